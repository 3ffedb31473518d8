// A host's numbers as elements.
#pragma once
#include <cmath>
#include <cstring>
#include <limits>

#include "common/request.hpp"

namespace cubex_ops {

inline constexpr Among<bool, i8, u8, i16, u16, i32, u32, i64, u64, e4m3, e5m2, f16, bf16, f32, f64> elements;

// The type in which the kernels compute with a float.
template <class T> using Real = std::conditional_t<sizeof(T) == 8, f64, f32>;

// For a kernel that finds the greatest `T`, as common/flips.hpp has it.
template <class T> auto flip_for(ElementType type, bool wants_least) {
    using Flip = std::conditional_t<sizeof(T) == 8, u64, u32>;
    const Flip sign = has_sign(type) ? Flip{1} << (8 * sizeof(Flip) - 1) : 0;
    return wants_least ? ~sign : sign;
}

// The bits of an element with this value. A float is rounded, and an integer or bool must hold it exactly.
inline u64 bits_for(const Request& request, ElementType type, long double value) {
    u64 bits = 0;
    request.with_type(elements, type, [&]<class T> {
        T element{};
        if constexpr (std::is_integral_v<T>) {
            if (!(value >= std::numeric_limits<T>::min() && value <= std::numeric_limits<T>::max()) ||
                value != std::trunc(value))
                request.refuse(element_name(type), " cannot hold the value ", show(value));
            element = static_cast<T>(value);
        } else {
            element = static_cast<T>(static_cast<std::conditional_t<std::is_floating_point_v<T>, T, double>>(value));
        }
        std::memcpy(&bits, &element, sizeof element);
    });
    return bits;
}

}  // namespace cubex_ops
