// Binary search.
#pragma once
#include <cubex/kernels/common/calling.hpp>

namespace cubex::kernels {

/// `comes_before(a, b)` is `a < b` with every NaN last, the order of sorted numbers. It does not tell -0 from 0.
inline constexpr auto comes_before = fn<"comes_before">([](auto a, auto b) { return a < b || (b != b && a == a); });

/// `partition_point(count, holds)` is a binary search for the first index below `count` at which `holds(index)` is
/// false, or else `count`. `holds` must be true up to some index and never after. Units with the same count take the
/// same number of iterations.
inline constexpr auto partition_point = fn<"partition_point">([](auto count, auto holds) {
    Let<"half", decltype(count)> half;
    Var<"first", decltype(count)> first;
    Var<"left", decltype(count)> left;
    return block(
        var(first = 0_c, left = count),
        while_(left != 0_c,
            half = left / 2_c,
            first = select(holds(first + half), first + (left - half), first),
            left = half),
        first);
});

/// `lower_bound(sorted, value)` is a binary search of a buffer for the first index at which `value` could be inserted.
inline constexpr auto lower_bound = fn<"lower_bound">([](auto sorted, auto value) {
    return partition_point(sorted.len(), fn([=](auto i) { return comes_before(sorted.unchecked(i), value); }));
});
/// `upper_bound(sorted, value)` is a binary search of a buffer for the last index at which `value` could be inserted.
inline constexpr auto upper_bound = fn<"upper_bound">([](auto sorted, auto value) {
    return partition_point(sorted.len(), fn([=](auto i) { return !comes_before(value, sorted.unchecked(i)); }));
});

/// A binary search for the lower or the upper bound of each value, by the order `less(a, b, extra...)`, which is
/// `comes_before` by default. Its launcher takes `(sorted, values, places, upper, extra...)`.
template <class T, class Index, class... Extra, class Less = std::remove_const_t<decltype(comes_before)>>
constexpr auto search_sorted(Less = {}) {
    constexpr auto search = kernel([](In<"sorted", T> sorted, In<"values", T> values, Out<"places", Index> places,
                                       Scalar<"upper", bool> upper, Extra... extra) {
        Let<"i", usize> i;
        Let<"value", T> value;
        auto less = [=](auto a, auto b) { return detail::blocks::call_leading(Less{}, a, b, extra...); };
        auto below = fn([=](auto j) { return less(sorted.unchecked(j), value); });
        auto not_above = fn([=](auto j) { return !less(value, sorted.unchecked(j)); });
        auto body = over(i, values.len(),
            value = values[i],
            places[i] =
                cast<Index>(if_(upper, partition_point(sorted.len(), not_above),
                    partition_point(sorted.len(), below))));
        return expects(places.len() == values.len(), expects(cast<u64>(sorted.len()) <= cast<u64>(limits<Index>::max),
                                                         body));
    });
    return variants(search, wide_indices(search));
}

}  // namespace cubex::kernels
