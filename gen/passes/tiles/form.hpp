// One of the forms that a kernel of tiles is lowered to: what it is for, and what has been chosen for it.
#pragma once
#include <map>

#include "ir/kernel.hpp"
#include "ir/matrices.hpp"
#include "ir/tiles.hpp"

namespace cubex::detail::gen::tiling {

inline constexpr u32 group_units = group_planes * warp_units;

template <class... Elems> constexpr u32 set_of(Elems... elems) { return (0U | ... | (1U << static_cast<int>(elems))); }

// A kind of device that a target has. It gives a list of these, the best first.
struct Machine {
    std::string name;          // for the names of variants
    u64 flags = 0;             // the ExportFlags that leave out every other back end
    bool is_serial = false;    // a cube is one thread, which works on whole tiles
    bool is_optional = false;  // a device of the target may be no such one, and so needs the later ones too
    bool has_planes = false;   // of 32 units
    u32 max_units = 256;       // unless a schedule asks for more
    u32 shared_bytes = 0;
    u32 usual_shared_bytes = 0;  // the most that stages take unless a schedule asks for more
    u32 operands = 0;            // the set of Elems that its fragments take
    u32 register_operands = 0;   // and of those whose `a` the units can make from their own elements
    bool hides_layout = false;   // whether it is not known which unit holds what of a fragment
    bool tests_layout = false;   // whether a kernel then tries a guess
    u32 most_sums = 0;           // if not 0, a cube grows until no unit has more of one product
    bool has_swizzles = false;   // whether its fragments take swizzled tiles
    bool has_async_copies = false;
    bool has_warpgroups = false;  // and tensor maps

    [[nodiscard]] bool takes(Elem operand) const { return (operands & set_of(operand)) != 0; }
    friend bool operator==(const Machine&, const Machine&) = default;
};

// What a form asks of a tensor or a buffer.
struct Alignment {
    bool by_columns = false;  // whether it is the last axis but one that has a stride of 1
    u32 lanes = 1;            // of which that axis's extent, the other strides and the address are multiples
};
using Alignments = std::map<u16, Alignment>;  // by parameter

struct Form {
    const Kernel& kernel;
    const Machine& machine;
    u32 units = 1;   // that compute
    u32 stages = 1;  // of the loads of a loop. With one, the next tile waits in registers
    u32 depth = 0;   // if not 0, no product is deeper
    u32 cluster = 1;
    bool is_specialised = false;    // one more warpgroup does nothing but load
    bool producer_gathers = false;  // all its units copy rows, and not only one by tensor maps
    u32 variable_words = 0;         // that a consumer has of tiles in variables
    bool maps_stores = false;       // tensor maps make those that they can
    bool keeps_apart = true;        // the operands of a loop's products, in shared memory
    bool is_frugal = false;         // it takes as little shared memory as it can
    std::vector<std::string> report{};

    [[nodiscard]] const Tiling& tiling() const { return kernel.tiling.value(); }
    [[nodiscard]] const Schedule& schedule() const { return tiling().schedule; }
    [[nodiscard]] u32 groups() const { return units / group_units; }
};

}  // namespace cubex::detail::gen::tiling
