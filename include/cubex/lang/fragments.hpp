// Matrices that the units of a plane hold together, and their products.
#pragma once
#include <cubex/ir/fragments.hpp>
#include <cubex/lang/shared_tiles.hpp>

namespace cubex::lang {

/// TensorFloat-32, for the operands of a tensor core: f32 in memory, of which only the top 10 bits of the mantissa
/// count.
struct tf32 {};

}  // namespace cubex::lang

namespace cubex::detail::front {

template <Role role, class T, int rows, int columns> struct Fragment {
    static constexpr bool is_tf32 = std::is_same_v<T, lang::tf32>;
    using Stored = std::conditional_t<is_tf32, f32, T>;
    static constexpr FragmentShape shape{role, sort_of<Stored>.elem, u32(rows), u32(columns)};
    static constexpr bool asks_for_tf32 = role != Role::accumulator && shape.elem == Elem::f32;
    using handle = typename Unless<
        unless(is_scalar<Stored>&& shape.is_supported() && is_tf32 == asks_for_tf32, Fault::bad_fragment), T>::
        template handle<Node<Op::fragment, Declared<Memory<Stored, Layout::fragment, 1, Access::write>>, shape.pack()>>;
};

template <class M> inline constexpr Fault fragment_fault = first_of({operand_fault(sort_of<M>), Fault::needs_fragment});
template <class T> inline constexpr Fault fragment_fault<Memory<T, Layout::fragment, 1, Access::write>> = Fault::none;

template <class... Ms>
inline constexpr Fault alike_fault =
    unless((std::is_same_v<typename MemoryOf<Ms>::Element, typename MemoryOf<LastOf<Ms...>>::Element> && ...),
           Fault::mixed_types);

template <class F, class V>
struct Typing<Op::fill_fragment, F, V>
    : Gives<void, first_of({fragment_fault<F>, convert_fault<typename MemoryOf<F>::Element, V>()}), F, V> {};

template <class F, class M>
struct Typing<Op::load_fragment, F, M>
    : Gives<void, first_of({fragment_fault<F>, tile_fault<M>, alike_fault<F, M>}), F, M> {};

template <class M, class F, class... I>
struct Typing<Op::store_fragment, M, F, I...>
    : Gives<void,
            first_of({tile_fault<M>,
                      fragment_fault<F>,
                      alike_fault<F, M>,
                      index_fault(sort_of<I>)...,
                      unless(sizeof...(I) == 0 || sizeof...(I) == 2, Fault::bad_rank)}),
            M, F> {};

template <class To, class From>
struct Typing<Op::cast_fragment, To, From>
    : Gives<void, first_of({fragment_fault<To>, fragment_fault<From>}), To, From> {};

template <class C, class A, class B>
struct Typing<Op::multiply_add, C, A, B>
    : Gives<void, first_of({fragment_fault<C>, fragment_fault<A>, fragment_fault<B>, alike_fault<A, B>}), C, A, B> {};

template <class F> struct Typing<Op::fragment_length, F> : Gives<u32, fragment_fault<F>, F> {};

template <class F, class I>
struct Typing<Op::fragment_row, F, I> : Gives<usize, first_of({fragment_fault<F>, index_fault(sort_of<I>)}), F, I> {};
template <class F, class I> struct Typing<Op::fragment_column, F, I> : Typing<Op::fragment_row, F, I> {};

}  // namespace cubex::detail::front

namespace cubex::lang {

/// Declares the left operand of `multiply_add`: an uninitialised fragment, which the units of a plane hold together.
/// The kernel must fix `cube` and `plane`.
template <class T, int rows, int depth>
inline constexpr auto fragment_a = typename detail::front::Fragment<detail::Role::a, T, rows, depth>::handle{};
/// Declares the right operand of `multiply_add`, an uninitialised fragment.
template <class T, int depth, int columns>
inline constexpr auto fragment_b = typename detail::front::Fragment<detail::Role::b, T, depth, columns>::handle{};
/// Declares the uninitialised fragment to which `multiply_add` adds its products.
template <class T, int rows, int columns>
inline constexpr auto accumulator =
    typename detail::front::Fragment<detail::Role::accumulator, T, rows, columns>::handle{};

// A whole plane takes each of these steps together.
#define CUBEX_STEP(name, ...) \
    CUBEX_DETAIL_KEEP constexpr detail::front::Apply<detail::Op::name, 0, __VA_ARGS__> name(__VA_ARGS__) { return {}; }

/// `fill_fragment(fragment, value)` sets every element. A whole plane must reach it.
template <class F, class V> CUBEX_STEP(fill_fragment, F, V);

/// `load_fragment(fragment, tile)` loads from a shared tile of the same shape. A whole plane must reach it.
template <class F, class M> CUBEX_STEP(load_fragment, F, M);

/// `store_fragment(tile, fragment)` stores to a shared tile. With two more constants, which count tiles, it stores that
/// part of an accumulator. A whole plane must reach it.
template <class M, class F, class... I> CUBEX_STEP(store_fragment, M, F, I...);

/// `cast_fragment(to, from)` converts an accumulator to another, or to a `fragment_a` of f16 or bf16.
template <class To, class From> CUBEX_STEP(cast_fragment, To, From);

/// `multiply_add(accumulator, a, b)` is `accumulator += a * b` on the tensor cores (`mma.sync`, or cooperative
/// matrices). A whole plane must reach it.
template <class C, class A, class B> CUBEX_STEP(multiply_add, C, A, B);

#undef CUBEX_STEP

/// Replaces each element of an accumulator with `f(element)`.
template <class A, class F> CUBEX_DETAIL_KEEP constexpr auto map_fragment(A sums, F f) {
    return for_(range(detail::front::Apply<detail::Op::fragment_length, 0, A>{}),
                [=](auto i) { return sums.unchecked(i) = f(sums.unchecked(i)); });
}

/// `fragment_row(sums, i)` is the row in which this unit's `sums[i]` lies. Vulkan hides that, and so lacks this.
template <class F, class I> constexpr detail::front::Apply<detail::Op::fragment_row, 0, F, I> fragment_row(F, I) {
    return {};
}
/// `fragment_column(sums, i)` is the column in which this unit's `sums[i]` lies. Vulkan hides that, and so lacks this.
template <class F, class I> constexpr detail::front::Apply<detail::Op::fragment_column, 0, F, I> fragment_column(F, I) {
    return {};
}

}  // namespace cubex::lang
