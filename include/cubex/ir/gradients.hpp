// The operations on gradients, in trees.
//
//   derive(names..., call[, rule])   the names are those of its arguments, and then of a seed or of the tangents.
//                                    After a seed's name comes a `seed` leaf, which has the type of the result.
//                                    The rule of with_gradient is a call too, in which `seed` is a leaf
//   stop_gradient(value), accumulating(memory, gradient)
#pragma once
#include <cubex/ir/sorts.hpp>

namespace cubex::detail {

enum class Deriving : u8 { grad, vjp, jvp, with_gradient };

// The number of a derive. Its first names are the arguments that have a gradient, and the next are its buffers.
struct DeriveShape {
    Deriving how;
    u32 varied;
    u32 buffers;

    [[nodiscard]] constexpr u64 pack() const { return u64{buffers} << 32 | u64{varied} << 8 | static_cast<u8>(how); }
    static constexpr DeriveShape of(u64 number) {
        return {static_cast<Deriving>(number & 0xFF), static_cast<u32>(number) >> 8, static_cast<u32>(number >> 32)};
    }
};

}  // namespace cubex::detail
