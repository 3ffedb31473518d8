// Making tiles, applying a fn to their elements, and multiplying them.
#pragma once
#include <cubex/ir/meanings/tiles.hpp>
#include <cubex/lang/fragments.hpp>

namespace cubex::detail::front {

template <class T> using TileElement = Number<sort_of<T>.elem, 0>;

template <class T>
inline constexpr Fault tile_value_fault =
    first_of({operand_fault(sort_of<T>), unless(sort_of<T>.is_tile(), Fault::needs_tile)});

// The rule of an operation that gives a tile.
template <Elem elem, u32 rows, u32 columns, Fault fault, class... Shown>
using GivesTile = Gives<tiles::Tile<Number<elem, 0>, int(rows), int(columns)>,
                        first_of({fault, unless(is_tile_shape(int(rows), int(columns)), Fault::bad_tile)}), Shown...>;

// A fn is given the element of each tile among its arguments, and the other values as they are.
template <class A, class T = Type<A>> struct ElementArgument {
    using type = A;
};
template <Expression A, class T>
    requires(sort_of<T>.is_tile() || is_element<T>)
struct ElementArgument<A, T> {
    using type = Make<Op::tile_element, std::conditional_t<sort_of<T>.is_tile(), TileElement<T>, T>, 0, A>;
};

template <class Call, class... Ts> struct Mapping {
    static constexpr Sort element = sort_of<Type<Call>>;
    static constexpr Verdict verdict = over_tiles({.result = number_sort(element.elem)}, {sort_of<Ts>...});
    using Rule =
        GivesTile<element.elem, verdict.result.rows(), verdict.result.columns(),
                  first_of({operand_fault(element), unless(is_scalar<Type<Call>>, Fault::bad_tile_fn), verdict.fault}),
                  Ts...>;
    using handle = Build<Rule, Op::tile_map, 0, Call>;
};
template <> struct Calling<true> {
    template <class Lambda, class Title, class... A>
    using handle = typename Mapping<Calling<false>::handle<Lambda, Title, typename ElementArgument<A>::type...>,
                                    Type<A>...>::handle;
};

template <u32 rows, u32 columns, class V, Verdict met = meet({element_sort(sort_of<V>)})>
struct Broadcasting : GivesTile<met.result.elem, rows, columns,
                                first_of({met.fault,
                                          unless(met.result == number_sort(met.result.elem), Fault::bad_tile),
                                          unless(broadcasts(sort_of<V>, tile_sort(met.result.elem, rows, columns)),
                                                 Fault::mixed_shapes)}),
                                V> {};

template <Along along, int count>
using TileIndex = Build<
    GivesTile<Elem::usize, along == Along::column ? u32(count) : 1, along == Along::row ? u32(count) : 1, Fault::none>,
    Op::tile_index, static_cast<u64>(along)>;

template <u64 number, class A, class B, Sort a = sort_of<A>, Sort b = sort_of<B>>
struct Multiplying
    : GivesTile<dot_result(a.elem), a.rows(), b.columns(),
                first_of({tile_value_fault<A>,
                          tile_value_fault<B>,
                          unless(a.elem == b.elem && dot_result(a.elem) != Elem::none && a.columns() == b.rows() &&
                                     (number != dot_in_tf32 || a.elem == Elem::f32),
                                 Fault::bad_dot)}),
                A, B> {};
template <u64 number, class A, class B>
using Dot = Build<Multiplying<number, Type<A>, Type<B>>, Op::tile_dot, number, A, B>;

template <class A>
concept TileValue = Expression<A> && sort_of<Type<A>>.is_tile();

}  // namespace cubex::detail::front

namespace cubex::tiles {

/// A column with the numbers from 0 to `rows - 1`, as `usize`.
template <int rows> inline constexpr detail::front::TileIndex<detail::Along::column, rows> row_index{};
/// A row with the numbers from 0 to `columns - 1`, as `usize`.
template <int columns> inline constexpr detail::front::TileIndex<detail::Along::row, columns> column_index{};

/// A scalar, a row or a column, repeated to fill a tile.
template <int rows, int columns, class V>
constexpr detail::front::Build<detail::front::Broadcasting<u32(rows), u32(columns), detail::front::Type<V>>,
                               detail::Op::tile_broadcast, 0, V>
broadcast(V) {
    return {};
}

/// The matrix product of two tiles, on tensor cores where the device has them. It gives f32, or i32 for i8 and f64 for
/// f64. `c + dot(a, b)` accumulates, in the device's order.
template <detail::front::Kernelish A, detail::front::Kernelish B>
    requires(detail::front::TileValue<A> || detail::front::TileValue<B>)
constexpr detail::front::Dot<0, A, B> dot(A, B) {
    return {};
}

// It would quietly be the product of two elements.
template <detail::front::Kernelish A, detail::front::Kernelish B>
    requires(detail::is_scalar<detail::front::Type<A>> && detail::is_scalar<detail::front::Type<B>>)
constexpr auto dot(A a, B b) {
    static_assert(
        sizeof(A) == 0,
        "cubex: this is a dot of two scalars. A fn is given one element of each tile, and a plain lambda whole tiles");
    return a * b;
}

/// `dot<tf32>(a, b)` takes tiles of f32, of which only the top 10 bits of the mantissa count.
template <std::same_as<lang::tf32> Operand, class A, class B>
constexpr detail::front::Dot<detail::dot_in_tf32, A, B> dot(A, B) {
    return {};
}

}  // namespace cubex::tiles
