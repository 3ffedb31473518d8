// What the generator's SPIR-V and the Vulkan back end must agree on.
#pragma once
#include <cubex/ir/elements.hpp>

namespace cubex::detail {

// A Vulkan workgroup is always one row of units, and the module derives the three axes from it.
//
// Lavapipe (Mesa 26.2) performs a load whose address is the same for the whole plane even where no unit is active, and
// so reads past a failed bounds check. Every address therefore has the unit's position added to it under `unit_mask`.
// For lavapipe that is a bit which no position has. Elsewhere it is 0, and the driver folds the sum away.
enum class Specialization : u8 {
    cube_units,
    cube_dim_x,
    cube_dim_y,
    cube_dim_z,
    plane_dim,
    shared_bytes,
    unit_mask,
    // The device's product of cooperative matrices, for floats and for integers. Each side is 8 or 16, but that the
    // depth for integers may be 32.
    float_rows,
    float_columns,
    float_depth,
    integer_rows,
    integer_columns,
    integer_depth,
    // How many planes share each fragment, as narrow_planes has them do, down and across.
    shares_down,
    shares_across,
    count
};

// A module is stored as numbers in LEB128: the words of its header, and for each instruction its opcode, the count of
// its operands, and those. An operand is four times a value, plus one of these. Nearly every id is new or recent, so
// code that repeats is stored as bytes that repeat, and two images of one kernel compress to little more than one.
enum class Coded : u8 {
    plain,   // the value is the word
    recent,  // the word is the value less than the mark
    ahead,   // it is the value more, and becomes the mark
    behind,  // it is the value less, and becomes the mark
};

inline constexpr u32 spirv_header_words = 5;

}  // namespace cubex::detail
