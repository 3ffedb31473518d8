// Matrices in shared memory, and asynchronous copies into it.
#pragma once
#include <cubex/lang/control.hpp>
#include <cubex/lang/memory.hpp>

namespace cubex::detail::front {

template <class T, int rank = 2> using TileMemory = Memory<T, Layout::tile, rank, Access::write>;

// Why something is not an array of scalars with at least two axes. The generator checks that it is a shared one.
template <class M>
inline constexpr Fault matrices_fault = first_of({operand_fault(sort_of<M>), Fault::needs_shared_tile});
template <class T, Layout layout, int rank>
inline constexpr Fault matrices_fault<Memory<T, layout, rank, Access::write>> =
    unless(is_scalar<T> && rank >= 2 && (layout == Layout::array || layout == Layout::tile), Fault::needs_shared_tile);

template <class M>
inline constexpr Fault tile_fault =
    first_of({matrices_fault<M>, unless(MemoryOf<M>::rank == 2, Fault::needs_shared_tile)});

template <int rows, int columns, class M, class... I>
struct Tiling : Gives<TileMemory<typename MemoryOf<M>::Element>,
                      first_of({matrices_fault<M>,
                                index_fault(sort_of<I>)...,
                                unless(sizeof...(I) == MemoryOf<M>::rank, Fault::bad_rank),
                                unless(rows > 0 && columns > 0, Fault::bad_extent)}),
                      M, I...> {};

template <class M>
struct Typing<Op::transposed, M> : Gives<TileMemory<typename MemoryOf<M>::Element>, tile_fault<M>, M> {};

// The lines of a tile run along its rows.
template <int lanes, class T, int rank, Elem elem>
struct Viewing<lanes, TileMemory<T, rank>, elem>
    : Gives<TileMemory<Number<elem, lanes>, rank>, unless(lanes == 0 || is_line_width(lanes), Fault::bad_width), T> {};

template <class P, class V> struct Typing<Op::copy_async, P, V> : Typing<Op::assign, P, V> {};

template <class T, std::size_t... extents> constexpr Fault swizzle_fault() {
    if constexpr (sizeof...(extents) < 2 || !is_scalar<T> || !is_storable<T>) {
        return Fault::bad_swizzle;
    } else {
        constexpr std::size_t all[] = {extents...};
        constexpr std::size_t row = all[sizeof...(extents) - 1] * sizeof(T);
        return unless(((extents != 0) && ...) && all[sizeof...(extents) - 2] % 8 == 0 &&
                          (row == 32 || row == 64 || row % 128 == 0),
                      Fault::bad_swizzle);
    }
}

template <Op op, int pending>
using Wait = MakeUnless<unless(pending >= 0 && pending <= 7, Fault::bad_count), op, void, static_cast<u64>(pending)>;

}  // namespace cubex::detail::front

namespace cubex::lang {

/// Declares a shared array whose last two axes are stored so that neither rows nor columns meet bank conflicts.
template <class T, std::size_t... extents>
inline constexpr auto swizzled =
    typename detail::front::Unless<detail::front::swizzle_fault<T, extents...>(), T>::template handle<
        detail::Node<detail::Op::shared, detail::Declared<detail::front::TileMemory<T, sizeof...(extents)>>, 1024,
                     detail::front::IntegerTree<extents>...>>{};

/// `tile_of<rows, columns>(array, i...)` is a part of a shared array or of a shared tile. It takes one coordinate for
/// each axis, and the last two count whole parts: `(1, 0)` begins at row `rows`.
template <int rows, int columns, class M, class... I>
constexpr detail::front::Build<detail::front::Tiling<rows, columns, detail::front::Type<M>, detail::front::Type<I>...>,
                               detail::Op::tile_of, u64{u32(rows)} << 32 | u32(columns), M, I...>
    tile_of(M, I...) {
    return {};
}

/// The transpose of a `Tile`, or a view of a shared tile with its rows and columns swapped.
template <class M> constexpr detail::front::Apply<detail::Op::transposed, 0, M> transposed(M) { return {}; }

/// `copy_async(place, value)` starts a store to shared memory (`cp.async`). It is quickest if the value is a line of 16
/// bytes of an `In`.
template <class P, class V>
CUBEX_DETAIL_KEEP constexpr detail::front::ApplyAt<detail::Op::copy_async, 0, P, V> copy_async(P, V) {
    return {};
}

/// Makes one group of the `copy_async` stores that this unit has started since its last commit.
inline constexpr detail::front::Bare<detail::Op::commit_copies> commit_copies{};

/// Waits for all of this unit's groups of `copy_async` but the latest `pending`. Other units need a barrier after it.
template <int pending> inline constexpr detail::front::Wait<detail::Op::wait_copies, pending> wait_copies{};

}  // namespace cubex::lang
