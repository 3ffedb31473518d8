// Element types as values, for kernel files and for the host.
#pragma once
#include <cubex/ir/sorts.hpp>

namespace cubex {

/// `ElementType::f32` and so on, with `boolean` for bool.
using ElementType = detail::Elem;

/// `ElementType::none` for any other type, such as a struct.
template <class T> inline constexpr ElementType element_type_of = ElementType::none;
template <class T> inline constexpr ElementType element_type_of<const T> = element_type_of<T>;
#define CUBEX_ROW(name, type, bits) template <> inline constexpr ElementType element_type_of<type> = ElementType::name;
CUBEX_DETAIL_ELEMS(CUBEX_ROW)
#undef CUBEX_ROW

constexpr std::size_t element_bytes(ElementType type) { return static_cast<std::size_t>(detail::bits_of(type) / 8); }
constexpr const char* element_name(ElementType type) { return detail::spelling_of(type); }

}  // namespace cubex
