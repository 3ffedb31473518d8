// Sampling a language model's next token, with no sort.
//
// A cube draws from its row in proportion to the weights. For top-p it then weighs what is likelier than the drawn
// token. If that is too much, it draws again from just those, which on average halves what may be refused.
#pragma once
#include <cubex/kernels/philox.hpp>
#include <cubex/kernels/sort/top.hpp>

namespace cubex::detail::blocks {

template <class T> struct Drawing {
    static constexpr int units = 256;
    static constexpr auto logit_of =
        fn<"logit_of">([](auto x) { return select(is_nan(x), limits<f32>::neg_infinity, cast<f32>(x)); });
    static constexpr auto key_of = fn([](auto x) { return ordered_bits(logit_of(x)); });
    using Rows = Top<T, 2, std::remove_const_t<decltype(key_of)>>;
    using Counters = InTensor<"counters", u32, 2>;
    using Tokens = Out<"tokens", u32>;
    using Temperature = Scalar<"temperature", f32>;
    using TopP = Scalar<"top_p", f32>;
    using MinP = Scalar<"min_p", f32>;
    using Seed = Scalar<"seed", Line<u32, 2>>;

    // A unit, chosen in proportion to its weight by a `chance` below 1. Whatever the rounding, it has some weight.
    static constexpr auto choose_unit = fn<"choose_unit">([](auto weight, auto chance) {
        Let<"before", f32> before;
        Let<"target", f32> target;
        return block(before = cube_exclusive_sum(weight),
            target = chance * cube_sum(weight),
            cube_max(select(weight > 0_c && before <= target, unit_pos, 0_c)));
    });

    static constexpr auto draw() {
        return strided(kernel(cube<units>, [](typename Rows::Input logits, typename Rows::Kept kept, Counters counters,
                                               Tokens tokens, Temperature temperature, TopP top_p, MinP min_p,
                                               Seed seed) {
            Let<"row", usize> row;
            Let<"count", usize> count;
            Let<"i", usize> i;
            Let<"round", u32> round;
            Let<"chances", Line<f32, 4>> chances;
            Let<"column", usize> column;
            Let<"stretch", usize> stretch;
            Let<"above", f32> above;
            Let<"weight", f32> weight;
            Var<"peak", f32> peak;
            Var<"floor", f32> floor;  // only what weighs more may be drawn
            Var<"limit", f32> limit;
            Var<"own", f32> own;
            Var<"left", f32> left;
            Var<"drawn", usize> drawn;
            auto token_at = fn([=](auto place) {
                return select(kept.len() == 0_c, place, cast<usize>(kept[row * count + place]));
            });
            auto weight_at = fn([=](auto place) {
                Let<"x", f32> x;
                Let<"share", f32> share;
                return block(x = logit_of(logits(row, token_at(place))),
                    share = select(x == peak, 1_c, fast::exp((x - peak) / temperature)),
                    select(share > floor && share >= min_p, share, 0_c));
            });
            auto weigh = [=](auto places) { return block(own = 0_c, for_(i, places, own += weight_at(i))); };
            auto own_places = range(unit_pos, count, lit<units>);
            // Those of the unit `column` are shared out again.
            auto second_places = [=](auto unit) {
                return range(column + unit * lit<units>, count, lit<units * units>);
            };
            auto counter = line(counters(row, 0_c), counters(row, 1_c), round, 0_c);
            return over_cubes(row, tokens.len(),
                count = select(kept.len() == 0_c, logits.shape(1_c), kept.len() / tokens.len()),
                var(peak = limits<f32>::neg_infinity, floor = 0_c, limit = 0_c, own = 0_c, drawn = 0_c),
                for_(i, own_places, peak = max(peak, logit_of(logits(row, token_at(i))))),
                peak = cube_max(peak),
                // Top-p counts in the whole distribution, and min-p comes after it.
                if_(top_p < 1_c,
                    block(for_(i, own_places,
                              weight = logit_of(logits(row, token_at(i))),
                              own += select(weight == peak, 1_c, fast::exp((weight - peak) / temperature))),
                        limit = top_p * cube_sum(own))),
                // Each round leaves out at least the token that was refused.
                for_(round, range(cast<u32>(count) + 1_c),
                    weigh(own_places),
                    above = cube_sum(own),
                    if_(assume_uniform(round != 0_c && (above < limit || above == 0_c)), break_),
                    chances = standard_uniform<f32>(philox(counter, seed)),
                    column = choose_unit(own, chances[0_c]),
                    weigh(second_places(unit_pos)),
                    stretch = choose_unit(own, chances[1_c]),
                    var(left = chances[2_c] * cube_max(select(unit_pos == stretch, own, 0_c))),
                    for_(i, second_places(stretch),
                        weight = weight_at(i),
                        if_(weight > 0_c && left >= 0_c, drawn = i),
                        left -= weight),
                    if_(top_p >= 1_c, break_),
                    floor = weight_at(drawn)),
                if_(unit_pos == 0_c, tokens[row] = cast<u32>(token_at(drawn))));
        }));
    }

    static constexpr auto make() {
        return steps([](typename Rows::Input logits, Counters counters, Tokens tokens, Temperature temperature,
                         Scalar<"top_k", usize> top_k, TopP top_p, MinP min_p, Seed seed) {
            auto k = select(temperature == 0_c, 1_c, select(top_k >= logits.shape(1_c), 0_c, top_k));
            auto finish = [=](auto kept) {
                return launch(draw(), logits, kept, counters, tokens, temperature, top_p, min_p, seed);
            };
            auto in_range = expects(temperature >= 0_c && temperature <= limits<f32>::max,
                expects(top_p >= 0_c && min_p <= 1_c, expects(k <= lit<most_top_k>, Rows::with_greatest(k, finish))));
            return expects(logits.shape(0_c) == tokens.len() && counters.shape(0_c) == tokens.len(),
                expects(logits.shape(1_c) > 0_c, std::move(in_range)));
        });
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// Samples a language model's next token from each row of logits. Its launcher takes
/// `(logits, counters, tokens, temperature, top_k, top_p, min_p, seed)`, and the filters apply in that order. A
/// temperature of 0 is greedy, and a `top_k` of 0 keeps all. A row's random numbers depend only on the seed and on its
/// one or two counters, such as its position.
template <class T> constexpr auto sample_tokens() {
    return early_launch(any_plane_size(detail::blocks::Drawing<T>::make()));
}

}  // namespace cubex::kernels
