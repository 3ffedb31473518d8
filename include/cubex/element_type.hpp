// Element types as values, for kernel files and for the host.
#pragma once
#include <cubex/ir/sorts.hpp>

namespace cubex {

/// An element type as a value: `ElementType::f32` and so on, with `boolean` for `bool` and `none` for any other type.
using ElementType = detail::Elem;

/// The `ElementType` of `T`. It is `ElementType::none` for a type that has none, such as a struct.
template <class T> inline constexpr ElementType element_type_of = ElementType::none;
/// A const type has the `ElementType` of the type itself.
template <class T> inline constexpr ElementType element_type_of<const T> = element_type_of<T>;
#define CUBEX_ROW(name, type, bits) template <> inline constexpr ElementType element_type_of<type> = ElementType::name;
CUBEX_DETAIL_ELEMS(CUBEX_ROW)
#undef CUBEX_ROW

/// The size of one element of this type, in bytes. For `usize` and `isize` it is 4, the least that they may have.
constexpr std::size_t element_bytes(ElementType type) { return static_cast<std::size_t>(detail::bits_of(type) / 8); }
/// The name of this type, such as "f32", for messages.
constexpr const char* element_name(ElementType type) { return detail::spelling_of(type); }

}  // namespace cubex

namespace cubex::kernels {

/// The code that quantisation gives the largest magnitude: 127 for i8, 448 for e4m3, 57,344 for e5m2, and 7 for u8,
/// which holds two codes of 4 bits.
template <class Code>
inline constexpr f32 largest_code = std::is_same_v<Code, u8>     ? 7
                                    : std::is_same_v<Code, i8>   ? 127
                                    : std::is_same_v<Code, e4m3> ? 448
                                                                 : 57344;

}  // namespace cubex::kernels
