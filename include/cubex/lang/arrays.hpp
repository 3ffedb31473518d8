// Arrays as values, and as members of structs.
#pragma once
#include <cubex/lang/memory.hpp>

namespace cubex::detail::front {

// Small vectors, matrices and complex numbers specialise this too.
template <class A> struct Arrayed {};

template <class T, std::size_t n, Arrangement how> struct ArrayOf {
    using Element = typename Valued<T>::type;
    static constexpr std::size_t count = n;
    static constexpr Arrangement arrangement = how;
};
template <class T, std::size_t n> struct Arrayed<std::array<T, n>> : ArrayOf<T, n, Arrangement::array> {};

template <class A>
concept ArrayLike = requires { typename Arrayed<A>::Element; };

template <class A, class T = typename Arrayed<A>::Element> constexpr TypeInfo describe_array() {
    if (!is_element<T> || Arrayed<A>::count == 0) return {};
    return {.sort = {Sort::Kind::record},
            .element = &type_info<T>,
            .count = Arrayed<A>::count,
            .bytes = is_storable<T> ? sizeof(A) : 0,
            .alignment = alignof(A),
            .arrangement = Arrayed<A>::arrangement};
}

template <ArrayLike A, class I> struct Indexing<A, I> {
    using type = typename Arrayed<A>::Element;
    static constexpr Fault fault = bounded_fault(sort_of<I>, static_cast<int>(Arrayed<A>::count), Fault::bad_index);
};

}  // namespace cubex::detail::front

namespace cubex::detail {
template <front::ArrayLike A> inline constexpr TypeInfo type_info<A> = front::describe_array<A>();
}  // namespace cubex::detail
