// Operations on segments: those that offsets give, as in a CSR matrix, and runs of equal keys. All take buffers of
// fewer than 2^32 - 2^16 elements. Offsets that fall, or pass the end, make the next wait throw.
#pragma once
#include <cubex/kernels/segments/by_key.hpp>
#include <cubex/kernels/segments/by_offsets.hpp>
#include <cubex/kernels/segments/sorting.hpp>

namespace cubex::kernels {

/// A segmented reduction, in which segment `s` runs from `offsets[s]` up to the next offset. Its launcher takes
/// `(values, offsets, output, extra...)`. It joins `before(x, index, extra...)` and stores
/// `after(total, segment, extra...)`, both of which are optional. `join(a, b)` must be associative, and need not
/// commute.
template <class T, class Index, class... Extra, class Identity, class Join, class Before = detail::blocks::Same,
    class After = detail::blocks::Narrowed<T>>
constexpr auto segmented_reduce(Identity, Join, Before = {}, After = {}) {
    using detail::blocks::segments::ByOffsets;
    return any_plane_size(ByOffsets<T, Index, Identity, Join, Before, After, Extra...>::reduce());
}

/// A segmented scan (prefix sum), inclusive or exclusive. Its launcher takes
/// `(values, offsets, output, exclusive, extra...)`, and may work in place. It joins `before(x, index, extra...)` and
/// stores `after(total, index, extra...)`. The offsets run from 0 to the number of values.
template <class T, class Index, class... Extra, class Identity, class Join, class Before = detail::blocks::Same,
    class After = detail::blocks::Narrowed<T>>
constexpr auto segmented_scan(Identity, Join, Before = {}, After = {}) {
    using detail::blocks::segments::ByOffsets;
    return any_plane_size(ByOffsets<T, Index, Identity, Join, Before, After, Extra...>::scan());
}

/// A stable sort within each segment, by `key_of(x, extra...)` as in `sort`. Its launcher takes
/// `(keys, offsets, sorted_keys, extra...)`, and may work in place. The offsets run from 0 to the number of keys.
template <class K, class Index, class... Extra, class KeyOf = std::remove_const_t<decltype(ordered_bits)>>
constexpr auto segmented_sort(KeyOf = {}) {
    using namespace detail::blocks;
    return any_plane_size(segments::Sorting<K, Index, KeyOf, List<>, List<Extra...>>::make());
}

/// A stable key-value sort within each segment, by `key_of(x, extra...)` as in `sort`. Its launcher takes
/// `(keys, values, offsets, sorted_keys, sorted_values, extra...)`. The offsets run from 0 to the number of keys.
template <class K, class V, class Index, class... Extra, class KeyOf = std::remove_const_t<decltype(ordered_bits)>>
constexpr auto segmented_sort_pairs(KeyOf = {}) {
    using namespace detail::blocks;
    return any_plane_size(segments::Sorting<K, Index, KeyOf, List<V>, List<Extra...>>::make());
}

/// Keeps the first of each run of neighbouring keys for which `equal(a, b, extra...)` holds. Its launcher takes
/// `(keys, unique_keys, count, extra...)`. `count` gets their number, even if there is no room for them all.
template <class K, class... Extra, class Equal = detail::blocks::segments::AreEqual> constexpr auto unique(Equal = {}) {
    using namespace detail::blocks::segments;
    return any_plane_size(Runs<K, items_for(sizeof(K))>::template unique<Equal, Extra...>());
}

/// Reduces the values of each run of equal neighbouring keys, with the `fn`s of `segmented_reduce`. Its launcher takes
/// `(keys, values, unique_keys, output, count, extra...)`. `count` gets the number of runs.
template <class K, class T, class... Extra, class Identity, class Join, class Before = detail::blocks::Same,
    class After = detail::blocks::Narrowed<T>>
constexpr auto reduce_by_key(Identity, Join, Before = {}, After = {}) {
    return any_plane_size(detail::blocks::segments::ByKey<K, T, Identity, Join, Before, After, Extra...>::make());
}

/// The product of a sparse CSR matrix and a vector (SpMV), which stores `after(sum, row, extra...)`. Its launcher takes
/// `(offsets, columns, values, x, y, extra...)`. A column outside `x` reads as zero.
template <class T, class Index, class... Extra, class After = detail::blocks::Narrowed<T>>
constexpr auto csr_matvec(After = {}) {
    using namespace detail::blocks;
    using Columns = In<"columns", Index>;
    using Vector = In<"x", T>;
    using Result = ResultOf<After, Any<Widened<T>>, Any<usize>, Extra...>;
    constexpr auto product = fn<"product">([](auto value, auto index, auto columns, auto x, auto...) {
        return value * cast<Widened<T>>(x[columns.unchecked(index)]);
    });
    constexpr auto finish = fn<"finish">([](auto sum, auto row, auto, auto, auto... extra) {
        return call_leading(After{}, sum, row, extra...);
    });
    using Rows = decltype(segmented_reduce<T, Index, Columns, Vector, Extra...>(0_c, plus, product, finish));
    return steps([](In<"offsets", Index> offsets, Columns columns, In<"values", T> values, Vector x, Out<"y", Result> y,
                     Extra... extra) {
        return expects(columns.len() == values.len(), launch(Rows{}, values, offsets, y, columns, x, extra...));
    });
}

}  // namespace cubex::kernels
