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

/// One tile above another, which has as many columns.
template <class A, class B> constexpr detail::front::Stack<detail::Along::column, A, B> vstack(A, B) { return {}; }
/// One tile to the left of another, which has as many rows.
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

/// A column with the sum of each row of a tile. Narrow floats are summed in f32.
CUBEX_BY(row_sum, tile_reduce, row, add)
/// A column with the least element of each row of a tile.
CUBEX_BY(row_min, tile_reduce, row, min)
/// A column with the greatest element of each row of a tile.
CUBEX_BY(row_max, tile_reduce, row, max)
/// The inclusive prefix sums of each row of a tile.
CUBEX_BY(row_cumsum, tile_scan, row, add)
/// `row_reduce(tile, join)` is a column with each row reduced by a fn that is associative and commutes.
CUBEX_WITH(row_reduce, tile_reduce, row)
/// `row_scan(tile, join)` is the inclusive scan of each row by an associative fn, which need not commute.
CUBEX_WITH(row_scan, tile_scan, row)

/// A row with the sum of each column of a tile. Narrow floats are summed in f32.
CUBEX_BY(column_sum, tile_reduce, column, add)
/// A row with the least element of each column of a tile.
CUBEX_BY(column_min, tile_reduce, column, min)
/// A row with the greatest element of each column of a tile.
CUBEX_BY(column_max, tile_reduce, column, max)
/// The inclusive prefix sums of each column of a tile.
CUBEX_BY(column_cumsum, tile_scan, column, add)
/// `column_reduce(tile, join)` is a row with each column reduced by a fn that is associative and commutes.
CUBEX_WITH(column_reduce, tile_reduce, column)
/// `column_scan(tile, join)` is the inclusive scan of each column by an associative fn, which need not commute.
CUBEX_WITH(column_scan, tile_scan, column)

#undef CUBEX_WITH
#undef CUBEX_BY

}  // namespace cubex::tiles
