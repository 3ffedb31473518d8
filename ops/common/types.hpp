// The ranks and the element types that the kernels are built for.
#pragma once
#include <algorithm>
#include <cubex/element_type.hpp>
#include <type_traits>

#include "named_types.hpp"

namespace cubex_ops {

using namespace cubex;

// The most at which the arguments of the usual kernels fit 128 bytes, which is all that some devices pass at once.
inline constexpr int kernel_rank = 6;

template <class... Ts> struct Among {
    template <class... More> constexpr Among<Ts..., More...> operator+(Among<More...>) const { return {}; }
};

inline constexpr Among<f16, bf16, f32, f64> floats;
inline constexpr Among<f16, bf16, f32> narrow_floats;
inline constexpr Among<f16, bf16> halves;
inline constexpr Among<f16, bf16, f32, f64, i32, u32, i64, u64> ordered;
inline constexpr Among<i32, u32, i64, u64> index_types;
inline constexpr Among<u32, u64> index_bits;

constexpr ElementType unsigned_of(std::size_t bytes) {
    return bytes == 1   ? ElementType::u8
           : bytes == 2 ? ElementType::u16
           : bytes == 4 ? ElementType::u32
                        : ElementType::u64;
}

// The unsigned integer of the same size, and that for signed integers alone.
constexpr ElementType as_bits(ElementType type) { return unsigned_of(element_bytes(type)); }
constexpr bool has_sign(ElementType type) {
    return type == ElementType::i8 || type == ElementType::i16 || type == ElementType::i32 || type == ElementType::i64;
}
constexpr ElementType without_sign(ElementType type) { return has_sign(type) ? as_bits(type) : type; }

// Those of a list for which `serves(kernel's type, named type)` holds of some type that the option ops_types names.
template <auto serves, class... Ts> constexpr auto serving(Among<Ts...>) {
    constexpr auto is_wanted = [](ElementType own) {
        return std::ranges::any_of(named_types, [=](ElementType named) { return serves(own, named); });
    };
    return (Among<>{} + ... + std::conditional_t<is_wanted(element_type_of<Ts>), Among<Ts>, Among<>>{});
}

constexpr bool is_itself(ElementType own, ElementType named) { return own == named; }
constexpr bool wraps_alike(ElementType own, ElementType named) { return own == without_sign(named); }
constexpr bool has_size_of(ElementType own, ElementType named) { return own == as_bits(named); }
constexpr bool holds_some(ElementType own, ElementType named) { return element_bytes(own) >= element_bytes(named); }

template <class... Ts> constexpr auto built(Among<Ts...> all) { return serving<is_itself>(all); }

// Signed integers wrap around as unsigned ones do.
inline constexpr auto summable = serving<wraps_alike>(Among<f16, bf16, f32, f64, u32, u64>{});
// What is only moved needs a kernel for each size, and if neighbours move together for each greater one.
inline constexpr auto sizes = serving<has_size_of>(Among<u8, u16, u32, u64>{});
inline constexpr auto joined_sizes = serving<holds_some>(Among<u8, u16, u32, u64>{});

}  // namespace cubex_ops
