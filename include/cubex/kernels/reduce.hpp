// Reductions along any axes. A team takes each result. With too few results to fill the device it is a split reduction:
// a team takes a part of one, and a second launch joins the partial results.
#pragma once
#include <cubex/kernels/reduce/general.hpp>
#include <cubex/kernels/reduce/pieces.hpp>
#include <cubex/kernels/reduce/staged.hpp>

namespace cubex::detail::blocks {

template <class P> constexpr auto first_stages() {
    constexpr auto last = variants(for_gpus(strided(reduce_pieces<P, false>())), reduce_anything<P>());
    if constexpr (!P::has_vectors) {
        return last;
    } else if constexpr (!P::has_staging) {
        return variants(for_gpus(strided(reduce_pieces<P, true>())), last);
    } else {
        return variants(for_gpus(strided(reduce_staged<P>(), reduce_pieces<P, true>())), last);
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
    auto keep = block(
        push(kept, input.shape(axis)),
        push(gaps, input.stride(axis)),
        push(spacing, output.stride(axis)));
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

// The plan depends on the device, the shape and the strides alone, so that results are deterministic.
template <class P, class... Extra> constexpr auto plan_reduction() {
    return steps([](typename P::Input input, typename P::Output output, Extra... extra) {
        // So many elements to a partial result keep the scratch memory under 1%.
        constexpr int least_part = 128 * sizeof(typename P::A) / sizeof(typename P::T);
        using Axes = Line<u32, 4>;
        Let<"count", usize> count;
        Let<"kept", Axes> kept;
        Let<"gaps", Axes> gaps;
        Let<"spacing", Axes> spacing;
        Let<"given", Axes> given;
        Let<"runs", Axes> runs;
        Let<"simple", bool> simple;
        Let<"side_by_side", bool> side_by_side;
        Let<"by_lane", bool> by_lane;
        Let<"fold", u32> fold;
        Let<"across", bool> across;
        Let<"slots", usize> slots;
        Let<"length", usize> length;  // the pieces of a slot
        Let<"most_parts", usize> most_parts;
        Let<"bits", u32> bits;
        Let<"span", usize> span;
        Let<"parts", u32> parts;
        Let<"partials", typename P::A[]> partials;
        auto lanes = lit<P::lanes>;
        auto unit_bits = lit<log2_of<P::units>>;
        auto columns = cast<usize>(kept[0_c]);
        auto run = cast<usize>(runs[0_c]);

        auto is_small = max(count, output.len(), input.storage().len(), output.storage().len()) <= 0x7FF0'0000_c;
        auto is_matrix = simple && columns == output.len() && given[1_c] == 1_c;
        auto can_fold = lit<(P::has_vectors && !P::sees_index)> && is_matrix && by_lane && gaps[0_c] == 1_c &&
                        given[2_c] == columns && columns % lanes != 0_c && columns < 512_c &&
                        count >= lit<64 * least_part>;
        auto can_stage = is_matrix && runs[2_c] == 1_c && gaps[0_c] == count && columns >= lit<P::units> &&
                         count <= lit<Staging<typename P::T>::capacity / 16> &&
                         count % select(count < 32_c, cast<usize>(16_c), lit<Staging<typename P::T>::lanes>) != 0_c;
        auto is_dense = input.storage().len() >= lanes &&
                        select(by_lane, gaps[0_c] == 1_c && columns * fold * 2_c >= lanes && count >= 8_c,
                            runs[2_c] == 1_c);
        auto strides = select(by_lane, runs[2_c], gaps[0_c]) | gaps[1_c] | gaps[2_c] | runs[3_c];
        auto flag = [](auto which, auto is_set) { return select(is_set, cast<u32>(which), 0_c); };
        auto plan = flag(P::simple, simple) | flag(P::across, across) | flag(P::by_lane, by_lane) |
                    flag(P::dense, is_dense) | flag(P::aligned, strides % lanes == 0_c) |
                    flag(P::folded, fold != 1_c) | flag(P::staged, can_stage && parts == 1_c);

        // Across, a cube has 32 teams, so that loads are coalesced, or 8 if more would be idle or leave too few cubes.
        auto are_few = slots * most_parts < 128_c * device_cores || (slots < 256_c && slots % 32_c != 0_c);
        auto shared_across = select(length < 64_c, 0_c, select(are_few && length >= 256_c, cast<u32>(5_c), 3_c));
        auto to_fill_cube = unit_bits - team_bits<P::units>(slots);
        auto bits_across = select(to_fill_cube == 0_c, shared_across, max(shared_across, to_fill_cube, 3_c));
        auto bits_along = max(team_bits<P::units>(length / 24_c), team_bits<8>(div_ceil(length, lit<P::pieces + 1>)));
        // With few cores, parts are still short enough for a CPU's caches.
        auto groups = max(turns_of(slots, unit_bits - bits), 1_c);
        auto parts_to_fit = length / fold >> bits >> select(across, cast<u32>(6_c), 4_c);
        auto parts_to_fill = max(12_c * device_cores / groups, min(1024_c / groups, parts_to_fit));
        auto turn_bits = bits + lit<log2_of<P::pieces>>;
        auto wanted_parts = max(min(parts_to_fill, length >> bits >> 3_c, most_parts), 1_c);

        constexpr auto joins =
            variants(join_parts<P, 512, Extra...>(), only_for<target::vulkan>(join_parts<P, 256, Extra...>()));

        auto body = block(
            tuple(count, kept, gaps, spacing, given) = sort_axes(input, output),
            simple = is_small && count != 0_c && output.len() != 0_c && kept[3_c] == 1_c &&
                     cast<usize>(given[0_c]) * given[1_c] == count,
            side_by_side = columns > 1_c && gaps[0_c] < given[2_c],
            by_lane = simple && columns > 1_c && (side_by_side || count < lanes),
            fold = select(can_fold, cast<u32>(lanes), 1_c),
            runs = line(div_ceil(given[0_c], fold), given[1_c], given[2_c] * fold, given[3_c]),
            across = side_by_side || by_lane || (columns > 1_c && gaps[0_c] < runs[3_c] && run < 8_c * lanes),
            slots = select(by_lane, output.len() / max(columns, 1_c) * div_ceil(columns * fold, lanes), output.len()),
            length = select(simple, select(by_lane, run, div_ceil(run, lanes)) * runs[1_c], count),
            most_parts = max(count / fold / lit<least_part>, 1_c),
            bits = select(across, bits_across, bits_along),
            span = max(turns_of(div_ceil(length, wanted_parts), turn_bits), 1_c) << turn_bits,
            parts = cast<u32>(max(div_ceil(length, span), 1_c)),
            partials = scratch<typename P::A>(select(parts * fold > 1_c, output.len() * parts * fold, 0_c)),
            launch(first_stages<P>(), input, output, partials, count, parts, cast<u32>(span), bits, plan, kept, gaps,
                spacing, runs, extra...),
            if_(parts * fold > 1_c,
                launch(joins, partials, output, count, parts * fold, extra...)));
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
/// A deterministic reduction of each axis along which the output's extent is 1. Its launcher takes
/// `(input, output, extra...)`. It joins `before(x, index, extra...)` and stores `after(total, count, extra...)`, both
/// of which are optional. `join(a, b)` must be associative and commute.
constexpr auto reduce(Identity, Join, Before = {}, After = {}) {
    using namespace detail::blocks;
    using P = Reduction<T, rank, Identity, Join, Before, After, Extra...>;
    return joined_axes<{.tensors = 2, .in_order = P::sees_index, .repeated = 0b10}>(
        any_plane_size(plan_reduction<P, Extra...>()));
}

}  // namespace cubex::kernels
