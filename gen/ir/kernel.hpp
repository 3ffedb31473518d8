// A kernel once its type has been read.
#pragma once
#include <array>
#include <cubex/ir/contract.hpp>
#include <cubex/ir/meanings/tiles.hpp>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <algorithm>
#include <optional>
#include "ir/function.hpp"
#include "ir/gradients.hpp"
#include "ir/message.hpp"
#include "ir/tree.hpp"

namespace cubex::detail::gen {

struct Parameter {
    std::string name;
    const TypeInfo* type;  // a value's, or Memory
    bool optional = false;
    u32 index = 0;  // within its sequence
    u32 count = 0;  // of that sequence, or 0
    u32 alignment = 1;
    bool is_list = false;

    [[nodiscard]] bool is_memory() const { return type->sort.kind == Sort::Kind::memory; }
    [[nodiscard]] bool is_tensor() const { return is_memory() && type->layout == Layout::tensor; }
    [[nodiscard]] const TypeInfo& element() const { return is_memory() ? *type->element : *type; }
    [[nodiscard]] std::string label() const { return count == 0 ? name : name + '[' + std::to_string(index) + ']'; }
};

// A kernel or steps, and the ExportFlags that apply to it.
struct Exported {
    const Tree* tree;
    u64 flags;

    friend bool operator==(const Exported& a, const Exported& b) { return a.flags == b.flags && *a.tree == *b.tree; }
};

// One argument of a launch in steps. It takes its values, in order, from the instruction's operands.
struct Passing {
    enum class Kind : u8 {
        parameter,  // as it was given
        slice,   // of a parameter or of scratch: the memory, the first element, the count, and any extents and strides
        scalar,  // one value for each part
    };
    Kind kind;
    u32 number = 0;                          // the parameter's, or a scalar's bytes
    std::vector<std::pair<u32, u32>> parts;  // offset and bytes
    bool as_tensor = false;                  // whether it is a buffer, and the kernel takes a tensor
    u32 rank = 0;                            // of a slice that has been given axes
};

struct Launch {
    std::optional<std::size_t> step;  // its place in Kernel::steps; none for the later variants
    std::vector<Passing> arguments;
};

// What a kernel with tiles has besides. Each form that it is lowered to is a kernel with none.
struct Tiling {
    Schedule schedule{};
    bool has_units = false;  // whether the user fixed its cube, and so may speak of units
    std::vector<std::shared_ptr<const Function>> functions{};
};

// What such a form has besides.
struct TileForm {
    std::vector<std::string> targets{};  // the devices' that it is for
    bool is_serial = false;              // it has one unit, and no positions but its cube's
    bool is_checked = true;              // unless another form holds the same code
    std::vector<std::string> report{};
};

struct Kernel {
    std::string name;
    u64 flags = 0;
    u64 digest = 0;  // of its source
    std::vector<Parameter> parameters;
    Geometry geometry = Geometry::caller;
    int axes = 3;               // those of the grid that may hold more than one cube
    std::array<u32, 3> cube{};  // zeros if the caller chooses
    u32 plane = 0;
    u32 cluster = 1;
    u32 resident = 0;
    bool sizes_shared = false;  // whether a shared array is sized at launch
    bool syncs_grid = false;
    std::optional<Tiling> tiling;
    std::optional<TileForm> form;
    std::deque<Derivation> derivations;
    Function device;
    Function host;                             // checks the conditions and works out the extent, or runs the steps
    std::vector<Launch> launches;              // by the number of a launch instruction
    std::vector<std::vector<Exported>> steps;  // the kernels that suit a launch, once for all the launches that agree

    [[nodiscard]] Elem index() const { return (flags & export_wide_indices) != 0 ? Elem::u64 : Elem::u32; }
    [[nodiscard]] bool is_indirect() const { return (flags & export_indirect) != 0; }
    [[nodiscard]] bool is_gated() const { return (flags & export_gated) != 0; }
    [[nodiscard]] bool passes_on() const {
        return std::ranges::any_of(launches, [](const Launch& one) { return !one.step; });
    }

    // Those that the user wrote.
    [[nodiscard]] std::span<const Parameter> declared() const {
        return std::span(parameters).first(parameters.size() - (is_indirect() || is_gated() ? 1 : 0));
    }
    [[nodiscard]] u32 units() const { return cube[0] * cube[1] * cube[2]; }
    // The position of a buffer's parameter, or of the first in its Sequence.
    [[nodiscard]] u32 family_of(const Inst& buffer) const {
        const u32 position = Slot::of(buffer).parameter;
        return position - parameters[position].index;
    }
    // How many parameters a buffer may be, from that of its Slot on.
    [[nodiscard]] u32 choices_for(const Inst& buffer) const {
        return is_chosen_buffer(buffer) ? std::max(parameters[Slot::of(buffer).parameter].count, 1U) : 1;
    }
    // Whether nothing changes this buffer while the kernel runs.
    [[nodiscard]] bool is_input(const Inst& buffer) const {
        const Slot slot = Slot::of(buffer);
        if (slot.source == Source::list) return true;
        return slot.source == Source::address && parameters[slot.parameter].type->access == Access::read;
    }
};

// The kernels of a group, in order.
std::vector<Exported> flatten(const Tree& group, u64 flags = 0);
std::vector<Parameter> parameters_of(const Tree& kernel);
// The last of a gated kernel: a word that is 0 once the kernel is to do nothing.
Parameter gate_parameter();

Kernel read_kernel(const Exported& exported, std::string name);

// Reads a polyfill: its operands, and then its body.
Function read_function(const Tree& tree);

}  // namespace cubex::detail::gen
