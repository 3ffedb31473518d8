// The meanings of a node's number, for the operations that are not on tiles.
#pragma once
#include <cubex/ir/elements.hpp>

namespace cubex::detail {

inline constexpr u64 all_axes = 3;
inline constexpr u64 access_unchecked = 1;
inline constexpr u64 whole_cluster = 1;  // of a sync_cube or a load_tile_async
inline constexpr u64 whole_grid = 4;     // of a sync_cube, in a tree
inline constexpr u64 overwrites = 1;     // of a multiply_add_async
inline constexpr u64 adds_tile = 2;      // of a store_tile_async
inline constexpr u64 until_written = 8;  // of a wait_stores
enum class Async : u8 { copy, tile_store, product, tile_load, none };
enum class Order : u8 { relaxed, acquire, release, acq_rel };
// Of a load or a store in a buffer. It never changes what is read.
enum class Cache : u8 {
    usual,      ///< No hint.
    streaming,  ///< The data is touched once, and so is evicted first.
    bypass_l1,  ///< The data is cached only in L2.
    keep,       ///< The data is touched again, and so is evicted last.
};
enum RangeFlag : u8 { range_is_inclusive = 1, range_is_reversed = 2 };
inline constexpr int most_turns_shift = 32;  // above those, a range has what at_most allows it, or 0
enum ExportFlag : u16 {
    export_unchecked = 1,
    export_report_bounds = 2,
    export_wide_indices = 4,
    export_not_for_cuda = 8,
    export_not_for_vulkan = 16,
    export_not_for_cpu = 32,
    export_indirect = 64,
    export_strided = 128,
    export_not_for_other_cuda = 256,  // than sm_90a
    export_for_speed = 512,
    export_later_variants = 1024,  // of an empty group, which stands for them
    export_any_plane_size = 2048,
    export_gated = 4096,  // it is launched in a loop that has a break_unless, and takes that loop's gate last
    export_early = 8192,
    export_for_none = export_not_for_cuda | export_not_for_other_cuda | export_not_for_vulkan | export_not_for_cpu,
};

// Above the flags, the number of a group of variants holds a packed Joining.
inline constexpr int joining_shift = 32;
inline constexpr u64 joining_bits = ~u64{0} << joining_shift;

// Those of a group's members. Of two ways to join axes, the inner one holds.
constexpr u64 flags_within(u64 outer, u64 group) {
    return ((group & joining_bits) != 0 ? outer & ~joining_bits : outer) | group;
}

// A parameter that is optional, or one of a sequence of `count`.
constexpr u64 param_number(bool optional, u64 index, u64 count) {
    return count << 32 | index << 1 | (optional ? 1 : 0);
}

// Or one that is a BufferList.
inline constexpr u64 param_is_list = u64{1} << 31;

// What a kernel fixes, with 0 for what it leaves open.
struct KernelOptions {
    u16 cube[3] = {};
    u8 plane = 0;
    u8 cluster = 0;
    u8 resident = 0;

    [[nodiscard]] constexpr u64 pack() const {
        return cube[0] | u64{cube[1]} << 16 | u64{cube[2]} << 32 | u64{resident} << 40 | u64{plane} << 48 |
               u64{cluster} << 56;
    }
    static constexpr KernelOptions of(u64 number) {
        const auto byte = [&](int i) { return static_cast<u8>(number >> (8 * i)); };
        return {{static_cast<u16>(number), static_cast<u16>(number >> 16), byte(4)}, byte(6), byte(7), byte(5)};
    }
};

// The operations on gradients, in trees.
//
//   derive(names..., call[, rule])   the names are those of its arguments, and then of a seed or of the tangents.
//                                    After a seed's name comes a `seed` leaf, which has the type of the result.
//                                    The rule of with_gradient is a call too, in which `seed` is a leaf
//   stop_gradient(value), accumulating(memory, gradient)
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
