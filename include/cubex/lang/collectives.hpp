// Reductions and scans over a whole cube, and what a ballot says.
#pragma once
#include <cubex/lang/lines.hpp>
#include <cubex/lang/positions.hpp>
#include <cubex/lang/together.hpp>

namespace cubex::detail::collectives {

using namespace cubex::lang;

inline constexpr auto ends_plane = unit_pos_plane + 1_c == plane_dim || unit_pos + 1_c == cube_dim;

// Values are bound as variables, since `let` would unpack a tuple.

// Joins the parts of the first `planes` planes, in their order, so that every unit gets the same bits.
inline constexpr auto join_parts = fn([](auto parts, auto planes, auto join) {
    return let(var(parts[0_c]), [=](auto total) {
        return block(for_(range(1_c, planes), [=](auto p) { return total = join(total, parts.unchecked(p)); }), total);
    });
});

// `part` is the result of a plane, as the unit that `writes` sees it. The last barrier frees the array for another use.
inline constexpr auto across_planes = fn([](auto part, auto writes, auto join) {
    return let(shared_per_plane<element_t<decltype(part)>>, [=](auto parts) {
        return block(
            if_(writes, parts.unchecked(plane_pos) = part),
            sync_cube,
            let(var(join_parts(parts, plane_count, join)), [](auto total) { return block(sync_cube, total); }));
    });
});

// One round of a Kogge-Stone scan, in which each unit joins the total of the unit `reach` below it.
template <class Total, class Reach, class Join> constexpr auto scan_round(Total total, Reach reach, Join join) {
    auto join_below = [=](auto before) { return total = select(unit_pos_plane >= reach, join(before, total), total); };
    return if_(reach < plane_dim, let(var(plane_shuffle_up(total, reach)), join_below));
}

// The inclusive scan of a plane whose active units are its first ones.
inline constexpr auto scan_plane = fn([](auto x, auto join) {
    return let(var(x), [=](auto total) {
        return block(unroll(range(7_c), [=](auto round) { return scan_round(total, 1_c << round, join); }), total);
    });
});

// `finish` takes a unit's inclusive scan within its plane, and gives the result once `carry` is applied.
inline constexpr auto scan_cube = fn([](auto x, auto join, auto finish) {
    return let(var(scan_plane(x, join)), shared_per_plane<element_t<decltype(x)>>, [=](auto own, auto parts) {
        return block(if_(ends_plane, parts.unchecked(plane_pos) = own),
                     sync_cube,
                     let(var(join_parts(parts, plane_pos, join)),
                         [=](auto carry) { return block(sync_cube, finish(own, carry)); }));
    });
});

inline constexpr auto add = fn([](auto a, auto b) { return a + b; });

// Narrow floats are accumulated in f32.
template <class X, class Reduce, class Join> constexpr auto reduce_numbers(X x, Reduce reduce, Join join) {
    return cast<scalar_t<X>>(across_planes(reduce(front::widened(std::move(x))), unit_pos_plane == 0_c, fn(join)));
}

}  // namespace cubex::detail::collectives

namespace cubex::lang {

/// `cube_reduce(x, join)` reduces the values of all units of the cube, in their order. The fn `join(a, b)` must be
/// associative, and need not commute. Every unit must reach it, and each gets the result.
inline constexpr auto cube_reduce = fn<"cube_reduce">([](auto x, auto join) {
    using namespace detail::collectives;
    return across_planes(scan_plane(x, join), ends_plane, join);
});

/// The scan of `x` by an associative fn, over the units of the cube up to and including this one. Every unit must reach
/// it.
inline constexpr auto cube_inclusive_scan = fn<"cube_inclusive_scan">([](auto x, auto join) {
    return detail::collectives::scan_cube(x, join, fn([=](auto own, auto carry) {
                                              return select(plane_pos == 0_c, own, join(carry, own));
                                          }));
});

/// The scan of `x` by an associative fn, from `identity`, over the units of the cube before this one. Every unit must
/// reach it.
inline constexpr auto cube_exclusive_scan = fn<"cube_exclusive_scan">([](auto x, auto identity, auto join) {
    return detail::collectives::scan_cube(
        x,
        join,
        fn([=](auto own, auto carry) {
            return let(var(select(unit_pos_plane == 0_c, identity, plane_shuffle_up(own, 1_c))),
                       [=](auto before) { return select(plane_pos == 0_c, before, join(carry, before)); });
        }));
});

/// The sum over all units of the cube, as CUB's `BlockReduce`. Every unit must reach it, and each gets the result.
inline constexpr auto cube_sum = fn<"cube_sum">([](auto x) {
    return detail::collectives::reduce_numbers(
        x,
        [](auto v) { return plane_sum(v); },
        [](auto a, auto b) { return a + b; });
});
/// The product over all units of the cube. Every unit must reach it, and each gets the result.
inline constexpr auto cube_prod = fn<"cube_prod">([](auto x) {
    return detail::collectives::reduce_numbers(
        x,
        [](auto v) { return plane_prod(v); },
        [](auto a, auto b) { return a * b; });
});
/// The least value in the cube, ignoring NaN. Every unit must reach it, and each gets the result.
inline constexpr auto cube_min = fn<"cube_min">([](auto x) {
    return detail::collectives::reduce_numbers(
        x,
        [](auto v) { return plane_min(v); },
        [](auto a, auto b) { return min(a, b); });
});
/// The greatest value in the cube, ignoring NaN. Every unit must reach it, and each gets the result.
inline constexpr auto cube_max = fn<"cube_max">([](auto x) {
    return detail::collectives::reduce_numbers(
        x,
        [](auto v) { return plane_max(v); },
        [](auto a, auto b) { return max(a, b); });
});

/// The prefix sum over the units of the cube, up to and including this one. Every unit must reach it.
inline constexpr auto cube_inclusive_sum = fn<"cube_inclusive_sum">([](auto x) {
    return cast<scalar_t<decltype(x)>>(cube_inclusive_scan(detail::front::widened(x), detail::collectives::add));
});
/// The prefix sum over the units of the cube before this one. Every unit must reach it.
inline constexpr auto cube_exclusive_sum = fn<"cube_exclusive_sum">([](auto x) {
    return cast<scalar_t<decltype(x)>>(cube_exclusive_scan(detail::front::widened(x), 0_c, detail::collectives::add));
});

/// How many units voted true in a `plane_ballot`.
inline constexpr auto ballot_count = fn<"ballot_count">([](auto ballot) { return lane_sum(count_ones(ballot)); });

/// How many units below this one voted true in a `plane_ballot`.
inline constexpr auto ballot_rank = fn<"ballot_rank">([](auto ballot) {
    auto lane = cast<u32>(unit_pos_plane);
    auto words = line(0_c, 1_c, 2_c, 3_c);
    auto below = select(words < lane / 32_c, limits<u32>::max, select(words == lane / 32_c, (1_c << lane) - 1_c, 0_c));
    return ballot_count(ballot & below);
});

}  // namespace cubex::lang
