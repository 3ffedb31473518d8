// The value IR as the simulator reads it. Private: a kernel set and the runtime must come from the same version.
//
// An image is a Header and then its instructions, memories, constants and data, in the host's byte order.
//
// Each lane of a value has a register, the lanes of a line in a row. The first registers hold the constants. An
// instruction's regions follow it, up to `end`. Operations are those of gen/ir/function.hpp, but for these:
//
//   argument                 `number` is its offset in the argument block
//   line(value)              copies registers
//   var(value)               assigns the variable at `result`, which is declared just before the instruction `link`
//   local, shared(count)     declares the memory `link`
//   load, store, atomic_*    (index, guard, values...) in the memory `link`; `number` is stride << 32 | offset.
//                            If `remote`, the register `end` says whose shared array it is
//   init_barrier, arrive, wait_phases, deliver    likewise
//   multiply_add             (sums, a, b), three local memories; `number` is a's FragmentShape | b's columns << 48
//   multiply_arrays          (sums, a, b), three local memories of the first unit; `number` is its ProductShape
//   in_bounds                `number` is access_unchecked wherever no target would check
//   if_                      its second region starts at `link`
//   print_, fail(slot, values)   writes the message `number` to the log, the memory `link`; `text` is Message::types
#pragma once
#include <cubex/ir/digest.hpp>
#include <cubex/ir/meanings/nodes.hpp>
#include <cubex/ir/ops.hpp>
#include <cubex/ir/sorts.hpp>

namespace cubex::detail::encoding {

// Raise it whenever the meaning of an image changes.
inline constexpr u64 revision = 2;

// Also changes by itself with the table of operations, whose order numbers them.
inline constexpr u64 version = [] {
    Digest sum;
    for (const OpInfo& row : op_table) sum.add(row.name);
    return sum.add(revision).value();
}();

struct Header {
    u64 version;
    u32 instructions;
    u32 memories;
    u32 constants;
    u32 data_bytes;
    u32 registers;
    u32 placed_bytes;  // if not 0, shared arrays lie at their own offsets in one block of this size
};

// Texts are offsets into the data, and end with a zero byte. The one at 0 is empty.
struct Instruction {
    u64 number = 0;
    u32 result = 0;
    u32 args[4] = {};
    u32 link = 0;
    u32 end = 0;
    u32 text = 0;
    u32 statement = 0;
    Op op{};
    Order order{};
    Elem elem{};  // of the result, or of the place that is accessed
    u8 lanes = 1;
    Elem operand{};  // of the first operand
    u8 operand_lanes = 1;
    bool remote = false;
    u8 unused[4] = {};
};

struct Memory {
    u32 offset = 0;  // of a buffer's address in the argument block, of a table in the data, or of a placed array
    u32 bytes = 0;   // of a table, or of one scalar of an array
    u32 name = 0;
    u32 declared = 0;  // as for a variable
    Op kind{};         // buffer, shared, local or table
    bool changes = false;
    bool is_chosen = false;  // a buffer whose address each access has in the register `end`
    u8 unused[4] = {};
};

}  // namespace cubex::detail::encoding
