// Turning, cutting and joining tiles, and reductions and scans along their rows and columns.
#pragma once
#include <cubex/tiles/values.hpp>

namespace cubex::detail::front {

template <class T, int rows, int columns>
struct Typing<Op::transposed, tiles::Tile<T, rows, columns>> : Gives<tiles::Tile<T, columns, rows>, Fault::none> {};

template <int rows, int columns, class T, class I, class J>
using Slicing =
    GivesTile<sort_of<T>.elem, u32(rows), u32(columns),
              first_of({tile_value_fault<T>, convert_fault<usize, I>(), convert_fault<usize, J>()}), T, I, J>;

template <Along along, class A, class B, Sort a = sort_of<A>, Sort b = sort_of<B>>
struct Stacking : GivesTile<a.elem, a.rows() + (along == Along::column ? b.rows() : 0),
                            a.columns() + (along == Along::row ? b.columns() : 0),
                            first_of({tile_value_fault<A>,
                                      tile_value_fault<B>,
                                      unless(a.elem == b.elem, Fault::mixed_types),
                                      unless(along == Along::row ? a.rows() == b.rows() : a.columns() == b.columns(),
                                             Fault::mixed_shapes)}),
                            A, B> {};
template <Along along, class A, class B>
using Stack = Build<Stacking<along, Type<A>, Type<B>>, Op::tile_stack, static_cast<u64>(along), A, B>;

template <Op op, Along along, class T, Fault fault, Sort tile = sort_of<T>>
struct Joined : GivesTile<tile.elem, op == Op::tile_reduce && along == Along::column ? 1 : tile.rows(),
                          op == Op::tile_reduce && along == Along::row ? 1 : tile.columns(),
                          first_of({tile_value_fault<T>, fault}), T> {};

template <Op op, Along along, Op join, class A>
using JoinedBy =
    Build<Joined<op, along, Type<A>, domain_fault(Rule::numeric, sort_of<Type<A>>)>, op, Join{along, join}.pack(), A>;

template <Op op, Along along, class A, class F> struct JoinedWith {
    using type = Refusal<first_of({tile_value_fault<Type<A>>, Fault::bad_tile_fn})>;
};
template <Op op, Along along, TileValue A, lang::is_fn F> struct JoinedWith<op, along, A, F> {
    using T = TileElement<Type<A>>;
    using Call = Result<F, Make<Op::tile_element, T, 0>, Make<Op::tile_element, T, 1>>;
    using type =
        Build<Joined<op, along, Type<A>, convert_fault<T, Type<Call>>()>, op, Join{along, Op::call}.pack(), A, Call>;
};

template <class T>
struct Typing<Op::tile_item, T>
    : Gives<TileElement<T>,
            first_of({tile_value_fault<T>, unless(sort_of<T>.rows() * sort_of<T>.columns() == 1, Fault::needs_tile)}),
            T> {};

}  // namespace cubex::detail::front

namespace cubex::tiles {

/// `slice<rows, columns>(tile, row, column)` is the part that begins there, with zeros past the edges.
template <int rows, int columns, class A, class I, class J>
constexpr detail::front::Build<
    detail::front::Slicing<rows, columns, detail::front::Type<A>, detail::front::Type<I>, detail::front::Type<J>>,
    detail::Op::tile_slice, 0, A, I, J>
slice(A, I, J) {
    return {};
}

/// One tile above another, and one to the left of another.
template <class A, class B> constexpr detail::front::Stack<detail::Along::column, A, B> vstack(A, B) { return {}; }
template <class A, class B> constexpr detail::front::Stack<detail::Along::row, A, B> hstack(A, B) { return {}; }

/// The one element of a tile of 1 x 1, as a scalar.
template <class A> constexpr detail::front::Apply<detail::Op::tile_item, 0, A> item(A) { return {}; }

#define CUBEX_BY(name, op, along, join)                                                                    \
    template <class A>                                                                                     \
    constexpr detail::front::JoinedBy<detail::Op::op, detail::Along::along, detail::Op::join, A> name(A) { \
        return {};                                                                                         \
    }
#define CUBEX_WITH(name, op, along)                                                                             \
    template <class A, class F>                                                                                 \
    constexpr typename detail::front::JoinedWith<detail::Op::op, detail::Along::along, A, F>::type name(A, F) { \
        return {};                                                                                              \
    }

// `row_sum(tile)` is a column with the sum of each row, and `row_cumsum(tile)` has the sums up to each element.
// `row_reduce(tile, join)` takes a fn that is associative and commutes; for `row_scan` it need not commute.
#define CUBEX_ALONG(along)                          \
    CUBEX_BY(along##_sum, tile_reduce, along, add)  \
    CUBEX_BY(along##_min, tile_reduce, along, min)  \
    CUBEX_BY(along##_max, tile_reduce, along, max)  \
    CUBEX_BY(along##_cumsum, tile_scan, along, add) \
    CUBEX_WITH(along##_reduce, tile_reduce, along)  \
    CUBEX_WITH(along##_scan, tile_scan, along)
CUBEX_ALONG(row)
CUBEX_ALONG(column)
#undef CUBEX_ALONG
#undef CUBEX_WITH
#undef CUBEX_BY

}  // namespace cubex::tiles
