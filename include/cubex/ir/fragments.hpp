// The shapes of fragments, and which unit of a plane holds which element.
#pragma once
#include <cubex/ir/sorts.hpp>

namespace cubex::detail {

inline constexpr u32 fragment_side = 16;
inline constexpr u32 max_fragment_side = 256;
// Those of an f32 that count as tf32.
inline constexpr u32 tf32_bits = 0xFFFF'E000;

// The planes that make one asynchronous product together, and their size.
inline constexpr u32 group_planes = 4;
inline constexpr u32 warp_units = 32;
// The device has one more, which is sync_cube's.
inline constexpr u32 named_barriers = 15;

enum class Role : u8 { a, b, accumulator };

// Of the accumulator for such operands, or none if they cannot be multiplied. An operand of f32 counts as tf32.
constexpr Elem sum_of(Elem operand) {
    if (operand == Elem::f64) return operand;
    return operand == Elem::i8 ? Elem::i32 : operand >= Elem::f16 ? Elem::f32 : Elem::none;
}

template <class N> struct Position {
    N row;
    N column;
};

struct FragmentShape {
    Role role;
    Elem elem;
    u32 rows;
    u32 columns;

    [[nodiscard]] constexpr u64 pack() const {
        return u64{rows} << 32 | u64{columns} << 16 | u64{static_cast<u8>(elem)} << 8 | static_cast<u8>(role);
    }
    static constexpr FragmentShape of(u64 number) {
        return {static_cast<Role>(number & 0xFF),
                static_cast<Elem>(number >> 8 & 0xFF),
                static_cast<u16>(number >> 32),
                static_cast<u16>(number >> 16)};
    }

    // B is laid out as its transpose would be, so both operands have their depth inside.
    [[nodiscard]] constexpr u32 outer() const { return role == Role::b ? columns : rows; }
    [[nodiscard]] constexpr u32 inner() const { return role == Role::b ? rows : columns; }
    // How many neighbours one unit holds, which for an operand fill a register.
    [[nodiscard]] constexpr u32 run() const {
        return role == Role::accumulator ? 2 : static_cast<u32>(31 / bits_of(elem) + 1);
    }

    [[nodiscard]] constexpr bool is_supported() const {
        const auto suits = [](u32 extent, u32 step) {
            return extent != 0 && extent <= max_fragment_side && extent % step == 0;
        };
        const bool typed = role == Role::accumulator ? elem == Elem::f32 || elem == Elem::i32 || elem == Elem::f64
                                                     : sum_of(elem) != Elem::none;
        return typed && suits(outer(), fragment_side) && suits(inner(), fragment_side * (bits_of(elem) == 8 ? 2 : 1));
    }

    // Where an element of a unit lies. For planes of 32 this is NVIDIA's layout, and other sizes deal out the same
    // sequence. `N` is a number, or code that works one out.
    template <class N> [[nodiscard]] constexpr Position<N> position(N element, N lane, u32 plane) const {
        if (plane != warp_units) {
            const N dealt = element * plane + lane;
            return position(dealt / warp_units, dealt % warp_units, warp_units);
        }
        const u32 across = inner() / (4 * run());
        const N word = element / run();
        const N out = lane / 4U + (word / (2 * across) * fragment_side + word % 2U * 8U);
        const N in = lane % 4U * run() + (word / 2U % across * (4 * run()) + element % run());
        return role == Role::b ? Position<N>{in, out} : Position<N>{out, in};
    }
};

}  // namespace cubex::detail
