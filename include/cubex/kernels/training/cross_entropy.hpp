// Cross-entropy and its gradient in one kernel. A team reads a row of logits for its log-sum-exp, and reads it again,
// from the cache, to write the gradient.
#pragma once
#include <cubex/kernels/norms.hpp>
#include <cubex/kernels/products/operands.hpp>

namespace cubex::detail::blocks {

// A row may begin anywhere: scalars take what lies before its first whole line, and after its last.
template <class T, class Index, int lanes, int units> constexpr auto cross_entropy_in(auto suits) {
    using A = Widened<T>;
    using Fns = OnlineSoftmax<A>;
    return kernel(cube<units>, [=](InTensor<"logits", T, 2, in_place> logits, InTensor<"targets", Index, 1> targets,
                                   OutTensor<"losses", A, 1> losses, Optional<OutTensor<"gradient", T, 2>> gradient,
                                   Optional<InTensor<"weights", A, 1>> weights, Scalar<"scale", A> scale) {
        constexpr int in_flight = 4;
        Let<"group", usize> group;
        Let<"bits", u32> bits;
        Let<"row", usize> row;
        Let<"classes", usize> classes;  // or 0 past the last row
        Let<"head", usize> head;
        Let<"lines", usize> lines;
        Let<"target", usize> target;
        Let<"turn", usize> turn;
        Let<"edge", usize> edge;
        Let<"i", usize> i;
        Let<"chosen", A> chosen;
        Let<"weight", A> weight;
        Let<"rate", A> rate;
        Var<"own", decltype(Fns::identity)> own;
        Let<"whole", decltype(Fns::identity)> whole;
        VarOf<"found", local<Line<T, lanes>, in_flight>> found;
        auto team_size = team_bits<units>(logits.shape(1_c) / lit<lanes * in_flight>);
        auto member = unit_pos & ((1_c << bits) - 1_c);
        auto nth = member + ((turn * lit<in_flight> + i) << bits);
        auto line_in = [=](auto x) {
            auto place = (row * x.stride(0_c) + head) / lit<lanes> + nth * pick<lanes == 1>(step_of(x), 1_c);
            return as_lines<lanes>(x.storage())[select(nth < lines, place, limits<usize>::max)];
        };
        auto each_line = [=](auto turns, auto statement) {
            return for_(turn, turns,
                var(found),
                unroll(i, range(lit<in_flight>), found[i] = line_in(logits)),
                unroll(i, range(lit<in_flight>), if_(nth < lines, statement)));
        };
        auto turns = range(turns_of(lines, bits + lit<log2_of<in_flight>>));
        auto edges = range(member, classes - lines * lit<lanes>, cast<usize>(1_c) << bits);
        auto at_edge = select(edge < head, edge, edge + lines * lit<lanes>);
        auto take = [=](auto x) { return own = Fns::join(own, Fns::summarise(cast<A>(std::move(x)), lit<true>)); };
        auto slopes = fn([=](auto x, auto column) {
            return make_line<lanes_of<decltype(x)>>([=](auto lane) {
                auto share = quick_exp(cast<A>(x[lane]) - whole[Fns::peak]) * rate;
                return cast<T>(select(target == classes, 0_c, share - select(lane == target - column, weight, 0_c)));
            });
        });
        auto given = bit_cast<Bits<Index>>(targets[row]);
        auto is_ignored = given >> lit<8 * sizeof(Index) - 1> != 0_c;
        auto is_class = !is_ignored && cast<u64>(given) < cast<u64>(classes);
        auto body = over_cubes(group, div_ceil(logits.shape(0_c), lit<units> >> team_size),
            bits = team_size,
            row = team_number<units>(group, bits),
            classes = select(row < logits.shape(0_c), logits.shape(1_c), 0_c),
            head = min((0_c - row * logits.stride(0_c)) % lit<lanes>, classes),
            lines = (classes - head) / lit<lanes>,
            target = select(is_class, cast<usize>(given), classes),
            if_(member == 0_c && row < logits.shape(0_c),
                assert_<"the target of row {} is {}, and there are {} classes">(is_class || is_ignored, row, given,
                    classes)),
            chosen = cast<A>(logits(row, target)),
            var(own = Fns::identity),
            each_line(turns, take(found[i])),
            for_(edge, edges, take(line(logits(row, at_edge)))),
            whole = team_reduce<units>(own, Fns::join, cast<u32>(0_c), bits),
            sync_cube,  // all have read the target's logit
            if_(member == 0_c,
                losses[row] = select(target == classes, 0_c, whole[Fns::peak] - chosen + log(whole[Fns::sum]))),
            weight = scale * select(is_present(weights), weights[row], 1_c),
            rate = weight / whole[Fns::sum],
            if_(is_present(gradient),
                block(each_line(reversed(turns), line_in(gradient) = slopes(found[i], head + nth * lit<lanes>)),
                    for_(edge, edges, gradient(row, at_edge) = slopes(line(logits(row, at_edge)), at_edge)[0_c]))));
        auto are_level = (gradient.stride(0_c) - logits.stride(0_c)) % lit<lanes> == 0_c;
        auto are_in_step = step_of(logits) == 1_c && (!is_present(gradient) || (step_of(gradient) == 1_c && are_level));
        auto fits = [=](auto x, auto axis) {
            return select(is_present(x), x.shape(axis), logits.shape(axis)) == logits.shape(axis);
        };
        return expects(targets.len() == logits.shape(0_c),
            expects(losses.len() == logits.shape(0_c),
                expects(fits(weights, 0_c),
                    expects_over<2>([=](auto axis) { return fits(gradient, axis); },
                        when(suits(logits.shape(1_c)) && (lit<lanes == 1> || are_in_step), body)))));
    });
}

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// The softmax cross-entropy loss of logits, `[row, class]`, fused with its gradient. Its launcher takes
/// `(logits, targets, losses, gradient, weights, scale)`. A row whose target is negative is ignored. `gradient`, which
/// is optional and may be the logits, gets that of the sum of the losses, each times `scale` and its optional weight.
template <class T, class Index> constexpr auto cross_entropy() {
    using namespace detail::blocks;
    constexpr auto always = [](auto) { return lit<true>; };
    // Few enough long rows are then in hand at once for the L2 cache to keep them.
    constexpr auto is_long = [](auto classes) { return classes >= 16384_c; };
    return variants(
        only_for<target::cuda>(strided(cross_entropy_in<T, Index, line_of<T>, 1024>(is_long))),
        for_gpus(for_speed(strided(cross_entropy_in<T, Index, line_of<T>, 256>(always)))),
        general(cross_entropy_in<T, Index, 1, 256>(always)));
}

}  // namespace cubex::kernels
