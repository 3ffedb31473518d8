// The backward passes of softmax and the norms, along the last axis.
#pragma once
#include <cubex/kernels/norms.hpp>
#include <cubex/kernels/products/parts.hpp>
#include <cubex/kernels/training/team_rows.hpp>

namespace cubex::detail::blocks {

template <class T, int rank> using SeedRows = InTensor<"output_gradient", T, rank, in_place>;
template <class T, int rank> using GradientRows = OutTensor<"input_gradient", T, rank>;

template <class T, int rank, int lanes, int held> constexpr auto softmax_gradient() {
    using Output = InTensor<"output", T, rank, in_place>;
    using R = TeamRows<Output, lanes, held>;
    return kernel(cube<R::units>,
        [](Output output, SeedRows<T, rank> seeds, GradientRows<T, rank> gradient,
            Scalar<"logarithm", bool> logarithm) {
            Let<"group", usize> group;
            Var<"total", Widened<T>> total;
            auto rows = R::in_group(group, seeds, [=](auto y, auto seed) {
                return block(var(total = 0_c),
                    R::each_piece(total += lane_sum(seed() * select(logarithm, 1_c, y()))),
                    total = R::join_team(total, plus),
                    R::each_piece(R::place_in(gradient) =
                                      cast<T>(if_(logarithm, seed() - quick_exp(y()) * total,
                                          y() * (seed() - total)))));
            });
            auto body = over_cubes(group, R::groups(), R::bits = R::team_size(), rows);
            return expects_shape<rank>(output, seeds,
                expects_shape<rank>(output, gradient, when(R::takes(output, seeds, gradient), body)));
        });
}

// It finds each row's statistics again. A cube sums its rows' terms of the vectors' gradients, and a second launch adds
// up those sums in a fixed order.
template <class T, class G, int rank> struct NormBackward {
    using A = Widened<T>;
    using Input = InTensor<"input", T, rank>;
    using Seeds = SeedRows<T, rank>;
    using ByInput = GradientRows<T, rank>;
    using Weights = Optional<InTensor<"weight", T, 1>>;
    using ByWeight = Optional<OutTensor<"weight_gradient", G, 1>>;
    using ByBias = Optional<OutTensor<"bias_gradient", G, 1>>;
    using Centred = Scalar<"centred", bool>;
    using Adds = Scalar<"accumulate", bool>;
    using AddsVectors = Scalar<"accumulate_vectors", bool>;

    template <int held> static constexpr int cubes_of_core = held == 0 || sizeof(T) == 2 ? 1 : 2;

    template <int lanes, int held> static constexpr auto for_rows() {
        using R = TeamRows<Input, lanes, held>;
        using Terms = Line<A, lanes>;
        constexpr Partials<A> partials;
        constexpr Weights weights;
        Let<"cube", usize> cube_number;
        Let<"group", usize> group;
        Let<"which", u32> which;
        Let<"scale", A> scale;
        Let<"pivot", A> pivot;
        Let<"shift", A> shift;
        Let<"rate", A> rate;
        Let<"apart", Terms> apart;
        Let<"pulled", Terms> pulled;
        Var<"first_sums", Line<A, 2>> first_sums;  // the largest size, and the mean
        Var<"sums", Line<A, 4>> sums;
        VarOf<"own", local<Terms, 2, std::max(held, 1)>> own;
        VarOf<"before", local<Line<T, lanes>, std::max(held, 1)>> before;
        auto share = 1_c / cast<A>(R::columns());
        auto if_centred = [](auto x) { return select(Centred{}, std::move(x), 0_c); };
        auto part = pick<held == 0>(team_number<R::units>(cube_number, R::bits), cube_number);
        auto in_partials = [=](auto nth) {
            auto place = (part * 2_c + nth) * (partials.shape(2_c) / lit<lanes>)+R::column();
            return as_lines<lanes>(partials.storage())[select(R::column() < R::lines(), place, limits<usize>::max)];
        };
        auto sum_of = [=](auto nth) {
            if constexpr (held == 0) {
                return in_partials(nth);
            } else {
                return own(nth, R::piece);
            }
        };
        auto weight = as_lines<lanes>(weights.storage())[R::column() * pick<held == 0>(step_of(weights), 1_c)];
        auto greater_and_sum = fn([](auto a, auto b) { return line(max(a[0_c], b[0_c]), a[1_c] + b[1_c]); });
        auto rows = R::in_group(group, Seeds{}, [=](auto x, auto seed) {
            auto name_terms = [=](auto... statements) {
                return R::each_piece(apart = select(R::exists(), fma(x(), scale, -pivot), 0_c),
                    pulled = seed() * select(is_present(weights), cast<A>(weight), 1_c),
                    statements...);
            };
            auto normalised = (apart - shift) * rate;
            auto slope = (sums[3_c] - shift * sums[2_c]) * rate;
            auto earlier = [] { return if_(Adds{}, R::place_in(ByInput{}), empty<Line<T, lanes>>()); };
            auto fetch = [=] {
                if constexpr (held == 0) {
                    return block();
                } else {
                    return R::each_piece(before[R::piece] = earlier());
                }
            };
            return block(var(before), var(first_sums = 0_c, sums = 0_c),
                fetch(),
                R::each_piece(first_sums = greater_and_sum(first_sums,
                                  line(lane_max(abs(x())), lane_sum(x() * share)))),
                first_sums = R::join_team(first_sums, greater_and_sum),
                scale = Scales<A>::of(line(first_sums[0_c]), Epsilon<T>{}),
                pivot = if_centred(first_sums[1_c] * scale),
                name_terms(sums += line(lane_sum(apart), dot(apart, apart), lane_sum(pulled), dot(pulled, apart))),
                sums = R::join_team(sums, plus) * share,
                shift = if_centred(sums[0_c]),
                rate = rsqrt(max(sums[1_c] - shift * shift + Epsilon<T>{} * scale * scale, limits<A>::min_positive)),
                name_terms(sum_of(0_c) += seed() * normalised,
                    sum_of(1_c) += seed(),
                    R::place_in(ByInput{}) = cast<T>(
                        (pulled - if_centred(sums[2_c]) - normalised * std::move(slope)) * rate * scale +
                        cast<A>(pick<held == 0>(earlier, [=] { return before[R::piece]; })()))));
        });
        auto both = [=](auto... statements) { return unroll(which, range(2_c), R::each_piece(statements...)); };
        auto all_rows = block(both(sum_of(which) = empty<Terms>()),
            for_(group, range(cube_number, R::groups(), cube_count_x), rows));
        auto cubes = pick<held == 0>(PartCount{} >> (lit<log2_of<R::units>> - R::team_size()), PartCount{});
        auto work = [=] {
            if constexpr (held == 0) {
                return all_rows;
            } else {
                return block(var(own), all_rows,
                    both(apart = team_reduce<R::units>(sum_of(which), plus, R::bits, lit<log2_of<R::units>> - R::bits),
                        if_(unit_pos >> R::bits == 0_c, in_partials(which) = apart)));
            }
        };
        return kernel(cube<R::units>, resident<cubes_of_core<held>>,
            [=](Input, Weights, Seeds, ByInput, Epsilon<T>, Centred, Adds, PartCount, Partials<A>) {
                return over_cubes(cube_number, cubes, R::bits = R::team_size(), work());
            });
    }

    static constexpr auto for_vectors() {
        return general(kernel(cube<256>, [](PartCount, FinishedPartials<A>, ByWeight, ByBias, AddsVectors adds) {
            return add_up_parts<A>([=](auto sum, auto, auto row, auto column) {
                auto leave = [=](auto to) {
                    return to[column] = cast<G>(sum + if_(adds, cast<A>(to[column]), empty<A>()));
                };
                return if_(row == 0_c, leave(ByWeight{}), leave(ByBias{}));
            });
        }));
    }

    template <int lanes, int held> static constexpr auto make() {
        using R = TeamRows<Input, lanes, held>;
        return steps([](Input input, Weights weights, Seeds seeds, ByInput gradient, ByWeight, ByBias, Epsilon<T>,
                         Centred, Adds, AddsVectors) {
            Let<"parts", usize> parts;
            Let<"memory", A[]> memory;
            auto pitch = div_ceil(R::columns(), 4_c) * 4_c;
            // The sums of long rows must stay smaller than the rows.
            auto most = select(R::columns() > 8192_c, R::groups() / 8_c, R::groups());
            auto cubes = clamp(most, 1_c, lit<(held == 0 ? 4 : cubes_of_core<held>)> * device_cores);
            auto partials = as_tensor(memory, parts, 2_c, pitch, 2_c * pitch, pitch, 1_c);
            auto rows = for_rows<lanes, held>();
            auto body = block(parts = pick<held == 0>(cubes << (lit<log2_of<R::units>> - R::team_size()), cubes),
                memory = scratch<A>(parts * 2_c * pitch),
                if_(pitch != R::columns(), launch(clear<A>, memory)),
                launch(pick<held == 0>(general(rows), strided(rows)), input, weights, seeds, gradient, Epsilon<T>{},
                    Centred{}, Adds{}, parts, partials),
                if_(is_present(ByWeight{}) || is_present(ByBias{}),
                    launch(for_vectors(), parts, partials, ByWeight{}, ByBias{}, AddsVectors{})));
            auto are_aligned = [](auto... all) {
                return ((is_aligned_to<16>(all) && all.storage().len() < 0x8000'0000_c) && ...);
            };
            auto suits = R::takes(input, seeds, gradient) &&
                         (lit<held == 0> || (are_aligned(input, seeds, gradient, weights) && step_of(weights) == 1_c));
            auto fits = [](auto vector) {
                return select(is_present(vector), vector.len(), R::columns()) == R::columns();
            };
            return expects_shape<rank>(input, seeds,
                expects_shape<rank>(input, gradient,
                    expects(fits(weights), expects(fits(ByWeight{}), expects(fits(ByBias{}), when(suits, body))))));
        });
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// The backward pass of `softmax` or `log_softmax` along the last axis, given its output. Its launcher takes
/// `(output, output_gradient, input_gradient, logarithm)`, and may work in place.
template <class T, int rank> constexpr auto softmax_backward() {
    using namespace detail::blocks;
    return joined_axes<{.tensors = 3, .kept = 1}>(
        held_or_not<T>([]<int lanes, int held> { return softmax_gradient<T, rank, lanes, held>(); }));
}

/// The backward pass of `layernorm` if it is `centred`, and otherwise of `rmsnorm`. Its launcher takes `(input, weight,
/// output_gradient, input_gradient, weight_gradient, bias_gradient, epsilon, centred, accumulate, accumulate_vectors)`.
/// The vectors are optional, and their gradients hold `G`. `accumulate` adds to the input's gradient, and
/// `accumulate_vectors` to the vectors'.
template <class T, int rank, class G = Widened<T>> constexpr auto norm_backward() {
    using namespace detail::blocks;
    return held_or_not<T>([]<int lanes, int held> { return NormBackward<T, G, rank>::template make<lanes, held>(); });
}

}  // namespace cubex::kernels
