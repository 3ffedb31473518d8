// Floats of any element type as their bits, for the generator and the simulator.
#pragma once
#include <cubex/ir/sorts.hpp>

namespace cubex::detail {

constexpr const FloatFormat& narrow_format(Elem elem) {
    return elem == Elem::f16    ? float_format<f16>
           : elem == Elem::bf16 ? float_format<bf16>
           : elem == Elem::e4m3 ? float_format<e4m3>
                                : float_format<e5m2>;
}

// Rounds to nearest even.
constexpr u64 encode_float(double value, Elem elem) {
    if (elem == Elem::f32) return std::bit_cast<u32>(static_cast<float>(value));
    return elem == Elem::f64 ? std::bit_cast<u64>(value) : narrow_format(elem).encode(value);
}

constexpr double decode_float(u64 bits, Elem elem) {
    if (elem == Elem::f32) return std::bit_cast<float>(static_cast<u32>(bits));
    return elem == Elem::f64 ? std::bit_cast<double>(bits) : narrow_format(elem).decode(static_cast<u32>(bits));
}

}  // namespace cubex::detail
