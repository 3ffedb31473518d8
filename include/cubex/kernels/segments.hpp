// Operations on segments: those that offsets give, as in a CSR matrix, and runs of equal keys. All take buffers of
// fewer than 2^32 - 2^16 elements. Offsets that fall, or pass the end, make the next wait throw.
#pragma once
#include <cubex/kernels/segments/by_key.hpp>
#include <cubex/kernels/segments/by_offsets.hpp>
#include <cubex/kernels/segments/sorting.hpp>

namespace cubex::kernels {

/// A launcher `(values, offsets, output, extra...)`. For each segment it joins `before(x, index, extra...)` of the
/// values from `offsets[segment]` up to the next offset, and stores `after(total, segment, extra...)`. `join(a, b)`
/// must be associative, and need not commute.
template <class T, class Index, class... Extra, class Identity, class Join, class Before = detail::blocks::Same,
    class After = detail::blocks::Narrowed<T>>
constexpr auto segmented_reduce(Identity, Join, Before = {}, After = {}) {
    using detail::blocks::segments::ByOffsets;
    return any_plane_size(ByOffsets<T, Index, Identity, Join, Before, After, Extra...>::reduce());
}

/// A launcher `(values, offsets, output, exclusive, extra...)` that scans each segment, and may work in place. It
/// stores `after(total, index, extra...)`. The offsets run from 0 to the number of values.
template <class T, class Index, class... Extra, class Identity, class Join, class Before = detail::blocks::Same,
    class After = detail::blocks::Narrowed<T>>
constexpr auto segmented_scan(Identity, Join, Before = {}, After = {}) {
    using detail::blocks::segments::ByOffsets;
    return any_plane_size(ByOffsets<T, Index, Identity, Join, Before, After, Extra...>::scan());
}

/// A launcher `(keys, offsets, sorted_keys, extra...)` that sorts each segment as `sort` does, and may work in place.
/// The offsets run from 0 to the number of keys.
template <class K, class Index, class... Extra, class KeyOf = std::remove_const_t<decltype(ordered_bits)>>
constexpr auto segmented_sort(KeyOf = {}) {
    using namespace detail::blocks;
    return any_plane_size(segments::Sorting<K, Index, KeyOf, List<>, List<Extra...>>::make());
}

/// The same as `(keys, values, offsets, sorted_keys, sorted_values, extra...)`.
template <class K, class V, class Index, class... Extra, class KeyOf = std::remove_const_t<decltype(ordered_bits)>>
constexpr auto segmented_sort_pairs(KeyOf = {}) {
    using namespace detail::blocks;
    return any_plane_size(segments::Sorting<K, Index, KeyOf, List<V>, List<Extra...>>::make());
}

/// A launcher `(keys, unique_keys, count, extra...)` that keeps the first of each run of neighbours for which
/// `equal(a, b, extra...)` holds. `count` gets their number, even if there is no room for them all.
template <class K, class... Extra, class Equal = detail::blocks::segments::AreEqual> constexpr auto unique(Equal = {}) {
    using namespace detail::blocks::segments;
    return any_plane_size(Runs<K, items_for(sizeof(K))>::template unique<Equal, Extra...>());
}

/// A launcher `(keys, values, unique_keys, output, count, extra...)` that does that, and reduces each run's values as
/// `segmented_reduce` does.
template <class K, class T, class... Extra, class Identity, class Join, class Before = detail::blocks::Same,
    class After = detail::blocks::Narrowed<T>>
constexpr auto reduce_by_key(Identity, Join, Before = {}, After = {}) {
    return any_plane_size(detail::blocks::segments::ByKey<K, T, Identity, Join, Before, After, Extra...>::make());
}

/// A launcher `(offsets, columns, values, x, y, extra...)` for the product of a sparse matrix in CSR form and a vector
/// (SpMV). It stores `after(sum, row, extra...)`. A column outside `x` reads as zero.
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
