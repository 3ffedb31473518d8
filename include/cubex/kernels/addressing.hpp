// Where the elements of a tensor of any rank and strides lie, and how a unit moves several of them.
#pragma once
#include <cubex/kernels/common/calling.hpp>

namespace cubex::detail::blocks {

template <class X> inline constexpr int rank_of = decltype(X::rank())::value;
template <class X> inline constexpr auto last_axis = lit<rank_of<X> - 1>;

// Most of what follows takes a shape or strides as a lambda of the axis.
template <class X> constexpr auto shape_of(X x) {
    return [=](auto axis) { return x.shape(axis); };
}
template <class X> constexpr auto strides_of(X x) {
    return [=](auto axis) { return x.stride(axis); };
}

template <int axes, class Extent> constexpr auto product_over(Extent extent) {
    if constexpr (axes == 0) {
        return cast<usize>(1_c);
    } else {
        return product_over<axes - 1>(extent) * extent(lit<axes - 1>);
    }
}
template <int axes, class Term> constexpr auto sum_over(Term term) {
    if constexpr (axes == 0) {
        return cast<usize>(0_c);
    } else {
        return sum_over<axes - 1>(term) + term(lit<axes - 1>);
    }
}

// The rows of a tensor run along its last axis.
template <class X> constexpr auto rows_of(X x) { return product_over<rank_of<X> - 1>(shape_of(x)); }

template <int axes, class Condition, class Body> constexpr auto expects_over(Condition condition, Body body) {
    if constexpr (axes == 0) {
        return body;
    } else {
        return expects_over<axes - 1>(condition, expects(condition(lit<axes - 1>), body));
    }
}

template <int axes, class X, class Y, class Body> constexpr auto expects_shape(X x, Y y, Body body) {
    return expects_over<axes>([=](auto axis) { return x.shape(axis) == y.shape(axis); }, body);
}

// Each extent of `part` must be that of `whole`, or 1.
template <class X, class Y> constexpr auto fits_in(X part, Y whole) {
    return [=](auto axis) {
        return select(part.shape(axis) == 1_c, whole.shape(axis), part.shape(axis)) == whole.shape(axis);
    };
}

// A place in a tensor of any rank, with a lane for each axis.
using Coordinates = Line<usize, 8>;

// The coordinates of the `index`th element of the first `axes` axes. Those of extent 1 cost no division.
template <int axes>
inline constexpr auto coordinates = fn<"coordinates">([](auto index, auto extent) {
    Let<"axis", u32> axis;
    Let<"size", usize> size;
    Let<"outer", usize> outer;
    Var<"at", Coordinates> at;
    Var<"rest", usize> rest;
    auto inner_axes = reversed(range(1_c, lit<axes>));
    auto is_wide = limits<usize>::bits == 64_c;
    auto most = cast<usize>(limits<u32>::max);
    // A 64-bit division is so much code that this loop is not unrolled.
    auto in_64_bits = for_(axis, inner_axes,
        size = extent(axis),
        if_(size != 1_c, block(outer = rest / size, at[axis] = rest - outer * size, rest = outer)));
    // An index below `most` is also below an extent that is clamped to it, so the quotient is the same.
    auto clamped = cast<u32>(select(is_wide, min(extent(axis), most), extent(axis)));
    auto in_32_bits = unroll(axis, inner_axes,
        outer = if_(extent(axis) != 1_c, cast<usize>(cast<u32>(rest) / clamped), rest),
        at[axis] = rest - outer * extent(axis),
        rest = outer);
    return block(
        var(at = empty<Coordinates>(), rest = index),
        if_(lit<(axes > 1)> && is_wide && rest >= most, in_64_bits, in_32_bits),
        at[0_c] = rest,
        at);
});

template <int axes, class At, class Stride> constexpr auto offset_at(At at, Stride stride) {
    return sum_over<axes>([=](auto axis) { return at[axis] * stride(axis); });
}

// Where in its storage the row at these coordinates begins.
template <class X, class At> constexpr auto row_start(X x, At at) {
    return offset_at<rank_of<X> - 1>(at, strides_of(x)) / lit<lanes_of<X>>;
}

// From one element of an axis to the next. The stride of an axis with one element means nothing.
template <class X, class Axis> constexpr auto step_along(X x, Axis axis) {
    return select(x.shape(axis) > 1_c, x.stride(axis), 1_c);
}
template <class X> constexpr auto step_of(X x) { return step_along(x, last_axis<X>); }

// Whether an element lies nearer to the same one of another row than to the next of its own, as in a column-major
// matrix. Accesses are then coalesced if neighbouring units take neighbouring rows.
template <class X> constexpr auto lie_side_by_side(X x) {
    return sum_over<rank_of<X> - 1>([=](auto axis) {
        return cast<usize>(x.shape(axis) > 1_c && x.stride(axis) != 0_c && x.stride(axis) < step_of(x));
    }) != 0_c;
}

// `count` elements of a tensor's storage from `start`, `step` apart. Past them it reads as zero and ignores writes,
// unless the step is 0.
template <class X, class Start, class Count, class Step> struct Run {
    using Scalar = scalar_t<X>;
    static constexpr int lanes = lanes_of<X>;
    static constexpr auto count() { return Count{}; }

    // Calls `visit(piece, memory, offset)` for the elements `first`, `first + gap` and so on. With a running offset a
    // compiler has no addresses to hoist out of the caller's loop, where each would cost registers.
    template <int pieces, class Visit> static constexpr auto each(auto first, auto gap, Visit visit) {
        Let<"memory", decltype(X{}.storage())> memory;
        Let<"stride", decltype(gap * Step{})> stride;
        Let<"piece", u32> piece;
        Var<"offset", usize> offset;
        auto end = select(Count{} == 0_c, 0_c, Start{} + (Count{} - 1_c) * Step{} + 1_c);
        return block(
            memory = X{}.storage().slice(0_c, end),
            var(offset = Start{} + first * Step{}),
            stride = gap * Step{},
            unroll(piece, range(lit<pieces>), visit(piece, memory, offset), offset += stride));
    }
};
template <class X, class Start, class Count, class Step>
constexpr Run<X, Start, Count, Step> run_of(X, Start, Count, Step) {
    return {};
}

// `pieces` elements of a run, `gap` apart, as one line. All the loads are in flight at once.
template <int pieces, class R> constexpr auto load_spread(R, auto first, auto gap) {
    using All = Line<typename R::Scalar, pieces * R::lanes>;
    Let<"lane", u32> lane;
    Var<"loaded", All> loaded;
    auto load_piece = [=](auto piece, auto memory, auto offset) {
        // With no name of its own, what is loaded takes the one that the caller gives it.
        return let(memory[offset], [=](auto part) {
            return unroll(lane, range(lit<R::lanes>), loaded[piece * lit<R::lanes> + lane] = part[lane]);
        });
    };
    return block(var(loaded = empty<All>()), R::template each<pieces>(first, gap, load_piece), loaded);
}

// The reverse. `values` is evaluated before any other name is in scope, so it may hold a `load_spread`.
template <class R, class Values> constexpr auto store_spread(R, auto first, auto gap, Values values) {
    Let<"stored", Values> stored;
    auto store_piece = [=](auto piece, auto memory, auto offset) {
        return memory[offset] = make_line<R::lanes>([=](auto lane) { return stored[piece * lit<R::lanes> + lane]; });
    };
    return block(stored = std::move(values), R::template each<lanes_of<Values> / R::lanes>(first, gap, store_piece));
}

// The trip count of a loop that takes 2^bits of `count` at a time: `div_ceil` by a shift, which cannot overflow.
constexpr auto turns_of(auto count, auto bits) { return select(count == 0_c, 0_c, ((count - 1_c) >> bits) + 1_c); }

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// `offset_of(x, index)` is where element `index` of a tensor of scalars lies in its `storage()`, counting with the
/// last axis fastest.
inline constexpr auto offset_of = fn<"offset_of">([](auto x, auto index) {
    using namespace detail::blocks;
    constexpr int rank = rank_of<decltype(x)>;
    Let<"at", Coordinates> at;
    return if_(rows_of(x) == 1_c,
        index * x.stride(last_axis<decltype(x)>),
        block(at = coordinates<rank>(index, shape_of(x)), offset_at<rank>(at, strides_of(x))));
});

/// `element_of(x, index)` is element `index` of a tensor of scalars, counting with the last axis fastest, or zero past
/// the last.
inline constexpr auto element_of = fn<"element_of">([](auto x, auto index) {
    return x.storage()[select(index < x.len(), offset_of(x, index), limits<usize>::max)];
});

}  // namespace cubex::kernels
