// Loading and storing tiles.
#pragma once
#include <cubex/lang/memory.hpp>
#include <cubex/tiles/values.hpp>

namespace cubex::detail::front {

template <class M> inline constexpr bool holds_tiles = false;
template <class T, Layout layout, int rank, Access access>
inline constexpr bool holds_tiles<Memory<T, layout, rank, access>> =
    is_scalar<T> && (layout == Layout::buffer || layout == Layout::tensor || layout == Layout::array);

constexpr Fault coordinate_fault(Sort tile, Sort coordinate) {
    const bool is_whole = coordinate.kind == Sort::Kind::whole || (is_int(coordinate.elem) && coordinate.lanes == 0);
    return first_of({value_fault(element_sort(coordinate)),
                     unless(is_whole, Fault::bad_tile_access),
                     unless(broadcasts(coordinate, tile), Fault::mixed_shapes)});
}

template <class M, class... I> constexpr Fault access_fault(Sort tile) {
    const bool has_rows = sizeof...(I) > 1 || tile.rows() == 1 || any_of({sort_of<I>.rows() > 1 ...});
    return first_of({operand_fault(sort_of<M>),
                     unless(holds_tiles<M> && sizeof...(I) == MemoryOf<M>::rank, Fault::bad_tile_access),
                     coordinate_fault(tile, sort_of<I>)...,
                     unless(has_rows, Fault::bad_tile_access)});
}

template <int rows, int columns, class M, class... I>
struct Loading : GivesTile<sort_of<typename MemoryOf<M>::Element>.elem, u32(rows), u32(columns),
                           access_fault<M, I...>(tile_sort(Elem::none, u32(rows), u32(columns))), M, I...> {};

// It is a recipe like any other, unless its memory may change.
template <class T, class... Args>
struct Changing<Node<Op::tile_load, T, 0, Args...>> : Changing<Node<Op::element, T, 0, Args...>> {};

// A column may be stored along the one axis of a buffer too.
template <u64 number, class V, class M, class... I> constexpr Fault store_fault() {
    const Sort tile = sort_of<V>;
    const bool turns = sizeof...(I) == 1 && tile.columns() == 1 && !any_of({sort_of<I>.is_tile()...});
    return first_of({tile_value_fault<V>,
                     access_fault<M, I...>(turns ? tile_sort(tile.elem, 1, tile.rows()) : tile),
                     place_fault<typename MemoryOf<M>::Cell>,
                     detail::convert_fault(sort_of<typename MemoryOf<M>::Element>, element_sort(tile)),
                     number == adds_atomically ? judge(Op::atomic_add, {element_sort(tile)}).fault : Fault::none});
}
template <u64 number, class V, class M, class... I>
using TileStore =
    typename Unless<store_fault<number, Type<V>, Type<M>, Type<I>...>(), Type<V>,
                    Type<M>>::template handle<Node<Op::tile_store, void, number, TreeOf<V>, TreeOf<M>, TreeOf<I>...>>;

}  // namespace cubex::detail::front

namespace cubex::tiles {

/// `load<rows, columns>(x, coordinates...)` is the tile of the last two axes that begins there, with zeros past the
/// edges. A coordinate may be a tile, with one for each row or for each element.
template <int rows, int columns, class M, class... I>
constexpr detail::front::Build<detail::front::Loading<rows, columns, detail::front::Type<M>, detail::front::Type<I>...>,
                               detail::Op::tile_load, 0, M, I...>
load(M, I...) {
    return {};
}

/// `load<columns>(x, coordinates...)` is a tile of one row, from the last axis.
template <int columns, class M, class... I>
constexpr detail::front::Build<detail::front::Loading<1, columns, detail::front::Type<M>, detail::front::Type<I>...>,
                               detail::Op::tile_load, 0, M, I...>
load(M, I...) {
    return {};
}

/// `store(tile, y, coordinates...)` writes a tile to the last two axes, beginning there. It leaves out what is past the
/// edges.
template <class V, class M, class... I>
CUBEX_DETAIL_KEEP constexpr detail::front::TileStore<0, V, M, I...> store(V, M, I...) {
    return {};
}

/// `atomic_add(tile, y, coordinates...)` adds each element of a tile atomically to where `store` would write it.
template <detail::front::TileValue V, class M, class I, class... Rest>
CUBEX_DETAIL_KEEP constexpr detail::front::TileStore<detail::adds_atomically, V, M, I, Rest...> atomic_add(V, M, I,
                                                                                                           Rest...) {
    return {};
}

}  // namespace cubex::tiles
