// What generated device code and the runtime must agree on.
#pragma once
#include <cubex/ir/elements.hpp>

namespace cubex::detail {

// The back ends, in the order of Backend. Each has a folder in gen/targets and one in backends.
#define CUBEX_DETAIL_BACKENDS(X) X(cuda) X(vulkan) X(cpu) X(sim)

// What `joined_axes` may do with the axes of a kernel's first tensors.
struct Joining {
    /// \private
    static constexpr u8 most_tensors = 11;

    u8 tensors = 0;  ///< How many tensors take part, from the first: up to 11, of one rank.
    u8 kept = 0;     ///< How many last axes stay as they are.
    u8 lead = 0;     ///< The tensor whose strides give the order of the axes.
    /// Whether the axes are joined without being sorted. With a `repeated` output, only those along which it repeats
    /// keep their order.
    bool in_order = false;
    /// Whether the first `Scalar`, a `u32`, names an axis that stays apart, and in which extents may differ.
    bool has_axis = false;
    u16 repeated = 0;  ///< A bit for each tensor that is broadcast: it may have an extent of 1 where others have more.

    /// \private
    [[nodiscard]] constexpr u32 pack() const {
        return u32{repeated} << 16 | (has_axis ? 1U << 13 : 0) | (in_order ? 1U << 12 : 0) | u32{lead} << 8 |
               u32{kept} << 4 | tensors;
    }

    /// \private
    static constexpr Joining of(u32 bits) {
        const auto nibble = [&](int i) { return static_cast<u8>(bits >> (4 * i) & 15); };
        return {nibble(0),
                nibble(1),
                nibble(2),
                (nibble(3) & 1) != 0,
                (nibble(3) & 2) != 0,
                static_cast<u16>(bits >> 16)};
    }
};

// What decides the grid of a launch.
enum class Geometry : u8 {
    units,   // the host program counts units
    cubes,   // it counts cubes
    caller,  // the call gives a CubeCount
    steps,   // there are no images: the host program launches others
};

// Where the runtime finds one field of a kernel's argument block.
enum class Source : u8 {
    address,        // of a buffer's or a tensor's first element
    length,         // Argument::size
    shape,          // of axis `index`
    stride,         // of axis `index`
    present,        // 1, or 0 for an optional argument that was left out
    value,          // the bytes of a scalar, from byte `index`; zeros if it was left out
    cube_base,      // on axis `index`: the first cube of this part of a grid that was split
    cube_count,     // on axis `index`: the cubes of the whole grid
    extent,         // on axis `index`: what Plan::extent held
    device_cores,   // multiprocessors
    log_address,    // of the stream's log
    log_slot,       // the number under which the stream knows this variant's messages
    address_low,    // the low 32 bits of `address`
    constants,      // the address of the image's tables, where they lie in a buffer
    locals,         // the address of room for each unit of this part of the grid, where local arrays lie in a buffer
    arrivals,       // the address of a word that starts as 0, at which the cubes of a grid meet
    zero,           // which no compiler can know to be
    tensor_map,     // CUDA's description of a tensor, for the Box that is `index`. These fields come first
    list,           // the address of a BufferList's entries, which end with one of zeros
    list_length,    // the number of its buffers
    shared_count,   // of the shared array `index` among those that are sized at launch
    shared_offset,  // its bytes past the first of those
    reciprocal,     // the largest u64, divided by the extent of axis `index` unless that is 0
};

struct ListEntry {
    u64 address;
    u64 length;  // as Source::length
};

// In one kernel. Each member of a struct has an array of its own.
inline constexpr u32 max_sized_arrays = 16;

inline constexpr u32 tensor_map_bytes = 128;

// What one instruction moves between a tensor's last two axes and shared memory, where it is swizzled.
struct Box {
    u32 rows;         // up to 256
    u32 row_bytes;    // 32, 64 or 128
    bool transposed;  // whether those rows run along the last axis but one

    [[nodiscard]] constexpr u16 pack() const {
        return static_cast<u16>(rows << 4 | row_bytes / 32 << 1 | (transposed ? 1 : 0));
    }
    static constexpr Box of(u16 index) { return {u32{index} >> 4, (u32{index} >> 1 & 7) * 32, (index & 1) != 0}; }
};

// The instructions that code for the CPU may use.
enum class CpuLevel : u8 { baseline, avx2, avx512 };

// Runs some cubes of a grid on the CPU, `is_alone` if no other thread runs any. Otherwise a thread `begins` with its
// first run, and ends with an empty one. `frame` is its working memory, aligned to `frame_alignment`.
using CubeFunction = void(const void* block, const u32* cube_dim, const u32* cube_count, u64 first, u64 end,
                          bool is_alone, bool begins, void* frame);
inline constexpr u32 frame_alignment = 1024;

// A larger argument block lies in device memory, and the push constants hold only its address.
inline constexpr u32 push_constant_bytes = 128;
// CUDA's limit for the parameters of a kernel.
inline constexpr u32 max_argument_bytes = 4096;

// The log through which kernels print and fail, counted in 32-bit words, all zero at first. A record is the log slot
// times 65536 plus the index of a message, then that message's values; a 64-bit value has its low word first.
namespace log_layout {
inline constexpr u32 used = 0;      // words reserved by prints; a print that would pass the end is not written
inline constexpr u32 failed = 1;    // set by the first failure, which alone is recorded
inline constexpr u32 failure = 2;   // that record
inline constexpr u32 prints = 128;  // the records of prints, one after another
inline constexpr u32 words = 1U << 20;
inline constexpr u32 room = words - prints;

// Of a letter in a message's types.
constexpr bool takes_two_words(char type) { return type == 'I' || type == 'U' || type == 'd'; }
}  // namespace log_layout

}  // namespace cubex::detail
