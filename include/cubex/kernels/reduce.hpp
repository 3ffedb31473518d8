// Reductions along any axes. A team takes each result. With too few results to fill the device it is a split reduction:
// a team takes a part of one, and a second launch joins the partial results.
#pragma once
#include <cubex/kernels/reduce/general.hpp>
#include <cubex/kernels/reduce/pieces.hpp>

namespace cubex::detail::blocks {

template <class P> constexpr auto first_stages() {
    constexpr auto scalar = for_gpus(strided(reduce_pieces<P, false>()));
    if constexpr (Numeric<typename P::T>) {
        return variants(for_gpus(strided(reduce_pieces<P, true>())), scalar, reduce_anything<P>());
    } else {
        return variants(scalar, reduce_anything<P>());
    }
}

// The count and the description of a simple layout, as `Reduction` has them.
constexpr auto sort_axes(auto input, auto output) {
    using Axes = Line<u32, 4>;
    Let<"axis", u32> axis;
    Var<"count", usize> count;
    Var<"kept", Axes> kept;
    Var<"gaps", Axes> gaps;
    Var<"spacing", Axes> spacing;
    Var<"runs", Axes> runs;
    auto push = [](auto onto, auto x) { return onto = line(cast<u32>(x), onto[0_c], onto[1_c], onto[2_c]); };
    auto keep = block(push(kept, input.shape(axis)), push(gaps, input.stride(axis)), push(spacing, output.stride(axis)));
    auto take = block(
        count *= input.shape(axis),
        runs = line(cast<u32>(input.shape(axis)), runs[0_c], cast<u32>(input.stride(axis)), runs[2_c]));
    return block(
        var(count = 1_c, kept = fill<Axes>(1_c), gaps = empty<Axes>(), spacing = empty<Axes>()),
        var(runs = line<u32>(1_c, 1_c, 0_c, 0_c)),
        for_(axis, range(lit<rank_of<decltype(input)>>),
            if_(input.shape(axis) != 1_c, if_(output.shape(axis) == 1_c, take, keep))),
        tuple(count, kept, gaps, spacing, runs));
}

// The plan depends on the shape and strides alone, so that results are deterministic.
template <class P, class... Extra> constexpr auto plan_reduction() {
    return steps([](typename P::Input input, typename P::Output output, Extra... extra) {
        constexpr int wanted_cubes = 4096;
        // So many elements to a partial result keep the scratch memory under 1%.
        constexpr int least_part = 128 * sizeof(typename P::A) / sizeof(typename P::T);
        using Axes = Line<u32, 4>;
        Let<"simple", bool> simple;
        Let<"side_by_side", bool> side_by_side;
        Let<"by_lane", bool> by_lane;
        Let<"dense", bool> dense;
        Let<"across", bool> across;
        Let<"slots", usize> slots;
        Let<"length", usize> length;  // the pieces of a slot
        Let<"most_parts", usize> most_parts;
        Let<"bits", u32> bits;
        Let<"parts", u32> parts;
        Let<"partials", typename P::A[]> partials;
        Let<"count", usize> count;
        Let<"kept", Axes> kept;
        Let<"gaps", Axes> gaps;
        Let<"spacing", Axes> spacing;
        Let<"runs", Axes> runs;
        auto lanes = lit<P::lanes>;
        auto unit_bits = lit<log2_of<P::units>>;

        auto is_small = max(count, output.len(), input.storage().len(), output.storage().len()) <= 0x7FF0'0000_c;

        auto columns = cast<usize>(kept[0_c]);
        auto run = cast<usize>(runs[0_c]);
        auto strides = select(by_lane, runs[2_c], gaps[0_c]) | gaps[1_c] | gaps[2_c] | runs[3_c];
        auto flag = [](auto which, auto is_set) { return select(is_set, cast<u32>(which), 0_c); };
        auto plan = flag(P::simple, simple) | flag(P::across, across) | flag(P::by_lane, by_lane) |
                    flag(P::dense, dense) | flag(P::aligned, strides % lanes == 0_c);

        // Across, a cube's teams are enough for their loads to be coalesced, and no more if cubes are then too few.
        auto to_fill = team_bits<32>(lit<P::units * 512> / max(slots * most_parts, 1_c));
        auto bits_across = max(min(max(to_fill, 3_c), team_bits<32>(length / 16_c)),
            unit_bits - team_bits<P::units>(slots));
        auto bits_along = max(team_bits<P::units>(length / 12_c), team_bits<8>(div_ceil(length, lit<P::pieces + 1>)));
        auto parts_to_fill = div_ceil(lit<wanted_cubes>, max(turns_of(slots, unit_bits - bits), 1_c));
        auto parts_to_pay = length / (select(by_lane, cast<usize>(32_c), 8_c) << bits);

        auto body = block(
            tuple(count, kept, gaps, spacing, runs) = sort_axes(input, output),
            simple = is_small && count != 0_c && output.len() != 0_c && kept[3_c] == 1_c && run * runs[1_c] == count,
            side_by_side = columns > 1_c && gaps[0_c] < runs[2_c],
            by_lane = simple && columns > 1_c && (side_by_side || count < lanes),
            dense = input.storage().len() >= lanes &&
                    select(by_lane, gaps[0_c] == 1_c && columns * 2_c >= lanes && count >= 8_c, runs[2_c] == 1_c),
            across = side_by_side || by_lane || (columns > 1_c && gaps[0_c] < runs[3_c] && run < 8_c * lanes),
            slots = select(by_lane, output.len() / max(columns, 1_c) * div_ceil(columns, lanes), output.len()),
            length = select(simple && !by_lane, div_ceil(run, lanes) * runs[1_c], count),
            most_parts = max(count / lit<least_part>, 1_c),
            bits = select(across, bits_across, bits_along),
            parts = cast<u32>(max(min(parts_to_fill, parts_to_pay, most_parts), 1_c)),
            partials = scratch<typename P::A>(select(parts > 1_c, output.len() * parts, 0_c)),
            launch(first_stages<P>(), input, output, partials, count, parts, bits, plan, kept, gaps, spacing, runs,
                extra...),
            if_(parts > 1_c, launch(join_parts<P, Extra...>(), partials, output, count, parts, extra...)));
        return expects_over<P::rank>(fits_in(output, input), body);
    });
}

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A launcher `(input, output, extra...)` that reduces each axis along which the output's extent is 1. `join(a, b)`
/// must be associative and commute. It joins `before(x, index, extra...)`, and `after(total, count, extra...)` is
/// stored.
template <class T, int rank, class... Extra, class Identity, class Join, class Before = detail::blocks::Same,
    class After = detail::blocks::Narrowed<T>>
constexpr auto reduce(Identity, Join, Before = {}, After = {}) {
    using namespace detail::blocks;
    constexpr bool counts =
        uses_argument<decltype(call_leading(Before{}, Any<Widened<T>>{}, Any<usize>{}, Extra{}...)), 1>;
    return joined_axes<{.tensors = 2, .in_order = counts, .repeated = 0b10}>(
        plan_reduction<Reduction<T, rank, Identity, Join, Before, After, Extra...>, Extra...>());
}

}  // namespace cubex::kernels
