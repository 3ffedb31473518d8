// The reduction of any layout, and the second launch of a split one.
#pragma once
#include <cubex/kernels/reduce/problem.hpp>

namespace cubex::detail::blocks {

template <class P> constexpr auto reduce_anything() {
    constexpr auto body = [] {
        constexpr int rank = P::rank;
        constexpr int pieces = P::pieces;
        Let<"group", usize> group;
        Let<"part", usize> part;
        Let<"team", u32> team;
        Let<"member", u32> member;
        Let<"result", usize> result;
        Let<"at", Coordinates> at;
        Let<"start", usize> start;  // in storage, of the result's first element
        Let<"span", usize> span;
        Let<"end", usize> end;  // of this part, among those elements
        Let<"i", usize> i;
        Let<"piece", u32> piece;
        Let<"within", Coordinates> within;
        Var<"total", typename P::A> total;
        auto input = P::input;
        auto output = P::output;
        auto reduced = [=](auto axis) { return select(output.shape(axis) == 1_c, input.shape(axis), 1_c); };
        auto parts = P::parts * P::fold;
        auto axes = sum_over<rank>([=](auto axis) { return cast<usize>(reduced(axis) > 1_c); });
        auto step = sum_over<rank>([=](auto axis) { return select(reduced(axis) > 1_c, input.stride(axis), 0_c); });
        auto added = [=](auto index, auto offset) {
            return P::join(total, P::before(input.storage()[start + offset], index));
        };
        auto next = i + (piece << P::bits);
        auto add_regular = for_(i, range(part * span + member, end, lit<pieces> << P::bits),
            unroll(piece, range(lit<pieces>), total = select(next < end, added(next, next * step), total)));
        auto add_scattered = for_(i, range(part * span + member, end, 1_c << P::bits),
            within = coordinates<rank>(i, reduced),
            total = added(i, offset_at<rank>(within, strides_of(input))));
        return over_cubes(group, turns_of(output.len(), lit<log2_of<P::units>> - P::bits), part, parts,
            tuple(team, member) = P::role(),
            result = (group << (lit<log2_of<P::units>> - P::bits)) + team,
            at = coordinates<rank>(result, shape_of(output)),
            start = offset_at<rank>(at, strides_of(input)),
            span = div_ceil(P::count, parts),
            // A team past the last result takes an empty part, since it must reach the barriers of `team_reduce`.
            end = select(result < output.len(), min(P::count, (part + 1_c) * span), 0_c),
            var(total = typename P::Identity{}),
            if_(axes <= 1_c, add_regular, add_scattered),
            total = team_reduce<P::units>(total, P::join, P::gap, P::bits),
            if_(member == 0_c && result < output.len(),
                if_(parts == 1_c,
                    P::finish(offset_at<rank>(at, strides_of(output)), total),
                    P::partials[result * parts + part] = total)));
    };
    return general(kernel(cube<P::units>, P::taking(body)));
}

template <class P, int units, class... Extra> constexpr auto join_parts() {
    constexpr int pieces = 8;
    using A = typename P::A;
    return general(kernel(cube<units>, [](In<"partials", A> partials, typename P::Output output, Scalar<"count", usize>,
                                           Scalar<"parts", u32> parts, Extra...) {
        Let<"group", usize> group;  // of results
        Let<"turn", u32> turn;
        Let<"piece", u32> piece;
        Let<"at", Coordinates> at;
        Var<"total", A> total;
        VarOf<"held", local<A, pieces>> held;
        auto bits = team_bits<units>(div_ceil(parts, lit<pieces>));
        auto result = team_number<units>(group, bits);
        auto member = cast<u32>(unit_pos) & ((1_c << bits) - 1_c);
        auto part = ((turn * lit<pieces> + piece) << bits) + member;
        auto partial = partials.unchecked(min(result * parts + part, partials.len() - 1_c));
        return over_cubes(group, div_ceil(output.len(), lit<units> >> bits),
            var(total = typename P::Identity{}, held),
            // All the loads are in flight before the first join waits for one.
            for_(turn, range(turns_of(parts, bits + lit<log2_of<pieces>>)),
                unroll(piece, range(lit<pieces>), held[piece] = partial),
                unroll(piece, range(lit<pieces>), total = select(part < parts, P::join(total, held[piece]), total))),
            total = team_reduce<units>(total, P::join, cast<u32>(0_c), bits),
            if_(member == 0_c && result < output.len(),
                block(
                    at = coordinates<P::rank>(result, shape_of(output)),
                    P::finish(offset_at<P::rank>(at, strides_of(output)), total))));
    }));
}

}  // namespace cubex::detail::blocks
