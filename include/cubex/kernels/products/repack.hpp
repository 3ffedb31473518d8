// Tensor cores want rows of neighbours that are aligned to 16 bytes. These are the parts of steps that copy any other
// operand of a product to scratch memory, and pass the call on to the later variants.
#pragma once
#include <cubex/kernels/elementwise.hpp>
#include <cubex/kernels/products/operands.hpp>
#include <cubex/kernels/transpose.hpp>

namespace cubex::detail::blocks {

// A tensor over `buffer`, whose shape and strides are lambdas of the axis.
template <int rank> constexpr auto tensor_over(auto buffer, auto extent, auto stride) {
    return [=]<int... axis>(std::integer_sequence<int, axis...>) {
        return as_tensor(buffer, extent(lit<axis>)..., stride(lit<axis>)...);
    }(std::make_integer_sequence<int, rank>{});
}

// With its last two axes swapped, if `swaps` holds.
template <class X> constexpr auto swapped_if(auto swaps, X x) {
    constexpr int rank = rank_of<X>;
    auto source = [=](auto axis) {
        return select(swaps && axis >= lit<rank - 2>, lit<2 * rank - 3> - cast<usize>(axis), axis);
    };
    return tensor_over<rank>(
        x.storage(),
        [=](auto axis) { return x.shape(source(axis)); },
        [=](auto axis) { return x.stride(source(axis)); });
}

template <class X> constexpr auto swapped(X x) { return swapped_if(lit<true>, x); }

// Whether the axis `dense` has neighbours, and the rows along it are aligned.
template <class X> constexpr auto has_aligned_rows(X x, auto dense) {
    auto astray = sum_over<rank_of<X>>([=](auto axis) {
        auto stride = x.stride(axis);
        return cast<usize>(x.shape(axis) > 1_c &&
                           select(axis == dense, stride != 1_c, stride % lit<line_of<scalar_t<X>>> != 0_c));
    });
    return x.len() == 0_c || (astray == 0_c && is_aligned_to<16>(x));
}

// Calls `use` with uninitialised memory of the shape of `x`, in aligned rows. A long one starts on a line of the cache.
template <class X> constexpr auto with_aligned_room(X x, auto use) {
    using T = scalar_t<X>;
    auto columns = x.shape(last_axis<X>);
    auto multiple = select(columns > lit<128 / sizeof(T)>, lit<128 / sizeof(T)>, cast<usize>(lit<line_of<T>>));
    return let(
        div_ceil(columns, multiple) * multiple,
        [=](auto pitch) { return scratch<T>(rows_of(x) * pitch); },
        [=](auto pitch, auto memory) {
            auto stride = [=](auto axis) {
                auto rows =
                    product_over<rank_of<X> - 1>([=](auto other) { return select(other > axis, x.shape(other), 1_c); });
                return select(axis == last_axis<X>, 1_c, rows * pitch);
            };
            return let(tensor_over<rank_of<X>>(memory, shape_of(x), stride), use);
        });
}

// Whether its neighbours lie down its columns, and a tile that turned them would not be mostly idle.
template <class X> constexpr auto is_worth_turning(X x) {
    auto down = lit<rank_of<X> - 2>;
    return x.stride(down) == 1_c && x.stride(last_axis<X>) > 1_c && min(x.shape(down), x.shape(last_axis<X>)) >= 12_c;
}

template <class X> constexpr auto copy_rows(X from, auto to) {
    return launch(map_lines<rank_of<X>, Moving::scalars, Moving::anything>(types<scalar_t<X>>, types<>, same),
        from,
        to);
}

// To and from aligned rows.
template <class X> constexpr auto copy_in(X from, auto to) {
    return if_(is_worth_turning(from),
        launch(transpose<scalar_t<X>, rank_of<X>>(), swapped(from), to),
        copy_rows(from, to));
}

template <class X> constexpr auto copy_out(X from, auto to) {
    return if_(is_worth_turning(to),
        launch(transpose<scalar_t<X>, rank_of<X>>(), from, swapped(to)),
        copy_rows(from, to));
}

}  // namespace cubex::detail::blocks
