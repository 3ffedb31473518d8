// The meanings of the numbers of the operations on tiles.
#pragma once
#include <cubex/ir/ops.hpp>
#include <cubex/ir/sorts.hpp>
#include <initializer_list>

namespace cubex::detail {

// Of a tile_index or a tile_stack, and the way that a reduction or a scan goes.
enum class Along : u8 {
    column,  // from row to row
    row,
};

// Of a tile_reduce or a tile_scan. In a tree, a user's join is its second operand.
struct Join {
    Along along;
    Op op;             // add, min or max, or else call
    u32 function = 0;  // for call, in the value IR

    [[nodiscard]] constexpr u64 pack() const {
        return u64{function} << 32 | u64{static_cast<u8>(along)} << 16 | static_cast<u16>(op);
    }
    static constexpr Join of(u64 number) {
        return {static_cast<Along>(number >> 16 & 1), static_cast<Op>(number & 0xFFFF), static_cast<u32>(number >> 32)};
    }
};

inline constexpr u64 dot_in_tf32 = 1;
inline constexpr u64 adds_atomically = 1;  // of a tile_store

// What a dot of such operands gives, or none.
constexpr Elem dot_result(Elem operand) {
    return operand == Elem::i8    ? Elem::i32
           : operand == Elem::f64 ? operand
           : operand >= Elem::f16 ? Elem::f32
                                  : Elem::none;
}

// Of a multiply_arrays, whose operands are dense matrices.
struct ProductShape {
    u32 rows;
    u32 columns;
    u32 depth;

    [[nodiscard]] constexpr u64 pack() const { return u64{rows} << 40 | u64{columns} << 20 | depth; }
    static constexpr ProductShape of(u64 number) {
        const auto part = [&](int shift) { return static_cast<u32>(number >> shift & 0xF'FFFF); };
        return {part(40), part(20), part(0)};
    }
};

// Yes, no, or as suits the target.
struct Preference {
    i8 sign = 0;

    constexpr Preference() = default;
    constexpr Preference(bool wanted) : sign(wanted ? 1 : -1) {}
    [[nodiscard]] constexpr bool value_or(bool usual) const { return sign == 0 ? usual : sign > 0; }
};

// <cubex/tiles/schedule.hpp> says what the letters mean.
enum class Forms : u8 {
    nn = 1,        ///< Both tensors are row-major, with aligned rows.
    tn = 2,        ///< The first tensor is column-major, and the second row-major.
    nt = 4,        ///< The first tensor is row-major, and the second column-major.
    tt = 8,        ///< Both tensors are column-major.
    aligned = 15,  ///< All of `nn`, `tn`, `nt` and `tt`.
    ragged = 16,   ///< For each aligned form that stores by TMA, a twin that takes any output.
    general = 32,  ///< The form that takes any tensors, with narrow loads.
    all = 63,      ///< Every form.
};
constexpr Forms operator|(Forms a, Forms b) { return static_cast<Forms>(static_cast<u8>(a) | static_cast<u8>(b)); }

/// How a kernel of tiles is run. It changes no result but for the order of sums, and 0 leaves a choice to the target.
struct Schedule {
    int units = 0;              ///< The units of a cube that compute: a multiple of 32, up to 1,024.
    int stages = 0;             ///< The most stages of a software pipeline, up to 8.
    int cluster = 0;            ///< On Hopper, the 1, 2 or 4 cubes along x that share their loads by TMA multicast.
    int resident = 0;           ///< The cubes that should share an SM (occupancy).
    int band = 0;               ///< The cubes along x that run before y moves on, so that they share the L2 cache.
    Preference persistent{};    ///< `true` for a persistent kernel, whose cubes each take many positions in turn.
    bool hopper = true;         ///< Whether to use TMA and wgmma on a device that has them.
    Preference tensor_cores{};  ///< `true` is only for devices with tensor cores, and `false` does without them.
    Forms forms = Forms::all;   ///< The forms to build. A call that suits none goes on to the later variants.

    /// Whether `forms` includes any of these.
    [[nodiscard]] constexpr bool has(Forms any) const { return (static_cast<u8>(forms) & static_cast<u8>(any)) != 0; }
    /// Whether every member is within its range.
    [[nodiscard]] constexpr bool is_sound() const {
        const auto within = [](int value, int most) { return value >= 0 && value <= most; };
        return within(units, 1024) && units % 32 == 0 && within(stages, 8) && within(cluster, 4) && cluster != 3 &&
               within(resident, 32) && within(band, 255) && has(Forms::aligned | Forms::general);
    }
    /// \private
    [[nodiscard]] constexpr u64 pack() const {
        const int choices = (persistent.sign + 1) << 3 | (tensor_cores.sign + 1) << 1 | (hopper ? 1 : 0);
        u64 number = 0;
        for (const int part : {units / 32, stages, cluster, resident, band, choices, static_cast<int>(forms)})
            number = number << 8 | static_cast<u8>(part);
        return number;
    }
    /// \private
    static constexpr Schedule of(u64 number) {
        const auto part = [&](int i) { return static_cast<int>(number >> (48 - 8 * i) & 0xFF); };
        const auto preference = [](int bits) { return bits == 1 ? Preference{} : Preference{bits == 2}; };
        return {32 * part(0),
                part(1),
                part(2),
                part(3),
                part(4),
                preference(part(5) >> 3),
                (part(5) & 1) != 0,
                preference(part(5) >> 1 & 3),
                static_cast<Forms>(part(6))};
    }
};

}  // namespace cubex::detail
