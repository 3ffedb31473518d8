// Element types, and what generic code may ask about an expression.
#pragma once
#include <array>
#include <cubex/lang/detail/refusal.hpp>

namespace cubex::detail::front {

// The type that a value has when it meets no other.
template <class T> struct Alone {
    using type = T;
};
template <class T>
    requires(sort_of<T>.is_literal())
struct Alone<T> : std::conditional_t<meet({sort_of<T>}).fault == Fault::none,
                                     std::type_identity<Number<meet({sort_of<T>}).result.elem, 0>>,
                                     Reported<Fault::literal_does_not_fit, T>> {};

template <class T> struct ElementOf : Alone<T> {};
template <class T, Layout layout, int rank, Access access>
struct ElementOf<Memory<T, layout, rank, access>> : Alone<T> {};

template <class E> struct Element : ElementOf<E> {};
template <HasTree E> struct Element<E> : ElementOf<Type<E>> {};

template <class T>
inline constexpr bool is_element = sort_of<T>.kind == Sort::Kind::number || sort_of<T>.kind == Sort::Kind::record;

// What the host can hold: neither a tuple nor a type whose size the export decides.
template <class T>
inline constexpr bool is_storable =
    sort_of<T>.kind == Sort::Kind::number ? !is_size(sort_of<T>.elem) : type_info<T>.bytes != 0;

// To a kernel a C array is a std::array.
template <class T> struct Valued {
    using type = T;
};
template <class T, std::size_t n> struct Valued<T[n]> {
    using type = std::array<typename Valued<T>::type, n>;
};

}  // namespace cubex::detail::front

namespace cubex::lang {

using cubex::bf16, cubex::e4m3, cubex::e5m2, cubex::f16, cubex::f32, cubex::f64;
using cubex::i16, cubex::i32, cubex::i64, cubex::i8, cubex::isize;
using cubex::Line;
using cubex::u16, cubex::u32, cubex::u64, cubex::u8, cubex::usize;

/// Whether `T` is a scalar integer type, signed or unsigned.
template <class T>
concept Int = detail::is_scalar<T> && detail::is_int(detail::sort_of<T>.elem);
/// Whether `T` is a scalar floating-point type.
template <class T>
concept Float = detail::is_scalar<T> && detail::is_float(detail::sort_of<T>.elem);
/// Whether `T` is a scalar integer or floating-point type.
template <class T>
concept Numeric = Int<T> || Float<T>;

/// What a buffer may hold: any type of a kernel but a tuple, `usize` and `isize`.
template <class T>
concept Storable = detail::front::is_storable<T>;

/// The type of an expression's value, or of the elements of a buffer or an array.
template <class E> using element_t = typename detail::front::Element<std::remove_cvref_t<E>>::type;

/// The scalar type of an expression: `element_t<E>` without its `Line`.
template <class E> using scalar_t = detail::Number<detail::sort_of<element_t<E>>.elem, 0>;

/// The number of lanes of `element_t<E>`, and 1 for a scalar.
template <class E>
inline constexpr int lanes_of = detail::sort_of<element_t<E>>.lanes == 0 ? 1 : detail::sort_of<element_t<E>>.lanes;

/// The number of members of a struct or a tuple, and 0 for any other `element_t<E>`.
template <class E> inline constexpr int members_of = static_cast<int>(detail::type_info<element_t<E>>.count);

/// An expression whose value is a `T`.
template <class E, class T>
concept Of =
    detail::front::Expression<std::remove_cvref_t<E>> && std::is_same_v<detail::front::Type<std::remove_cvref_t<E>>, T>;

}  // namespace cubex::lang
