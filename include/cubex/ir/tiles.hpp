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

// Which forms of a kernel are built for a GPU. The letters are those of its first two multiplied tensors, where `t` is
// column-major. With one tensor the second letter is `n`, and with none or more than two, both are.
enum class Forms : u8 {
    nn = 1,
    tn = 2,
    nt = 4,
    tt = 8,
    aligned = 15,  ///< those four
    ragged = 16,   ///< for each of them that stores by TMA, a twin that takes any output
    general = 32,  ///< the one that takes any tensors
    all = 63,
};
constexpr Forms operator|(Forms a, Forms b) { return static_cast<Forms>(static_cast<u8>(a) | static_cast<u8>(b)); }

// How a kernel of tiles is run. It changes no result but for the order of sums, and 0 leaves a choice to the target.
struct Schedule {
    int units = 0;              ///< of a cube, that compute
    int stages = 0;             ///< of a pipeline, at most
    int cluster = 0;            ///< cubes along x that share the tiles which they both load, on Hopper
    int resident = 0;           ///< cubes that share a core
    int band = 0;               ///< cubes along x that run before y moves on
    Preference persistent{};    ///< whether cubes stay, and take one position after another
    bool hopper = true;         ///< whether to use TMA and wgmma where there are such
    Preference tensor_cores{};  ///< whether to be only for devices that have them, or to do without
    Forms forms = Forms::all;   ///< a call that suits none of them goes on to the later variants

    [[nodiscard]] constexpr bool has(Forms any) const { return (static_cast<u8>(forms) & static_cast<u8>(any)) != 0; }
    [[nodiscard]] constexpr bool is_sound() const {
        const auto within = [](int value, int most) { return value >= 0 && value <= most; };
        return within(units, 1024) && units % 32 == 0 && within(stages, 8) && within(cluster, 4) && cluster != 3 &&
               within(resident, 32) && within(band, 255) && has(Forms::aligned | Forms::general);
    }
    [[nodiscard]] constexpr u64 pack() const {
        const int choices = (persistent.sign + 1) << 3 | (tensor_cores.sign + 1) << 1 | (hopper ? 1 : 0);
        u64 number = 0;
        for (const int part : {units / 32, stages, cluster, resident, band, choices, static_cast<int>(forms)})
            number = number << 8 | static_cast<u8>(part);
        return number;
    }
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
