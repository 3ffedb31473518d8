// Running one kernel's IR over a grid.
#pragma once
#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <cubex/ir/encoding.hpp>
#include "sim/settings.hpp"

namespace cubex::detail::sim {

using encoding::Instruction;

constexpr bool is_access(Op op) { return op == Op::load || op == Op::store || is_atomic(op); }

// A decoded image.
struct Code {
    // Throws Error unless this version of cubex made the image.
    explicit Code(std::span<const unsigned char> image);

    [[nodiscard]] const char* text(u32 offset) const { return data.c_str() + offset; }

    encoding::Header header{};
    std::vector<Instruction> instructions;
    std::vector<encoding::Memory> memories;
    std::vector<u64> constants;
    std::string data;

    bool orders = false;  // whether it has a fence, or an atomic that is not relaxed
    // Accesses are watched in grains of 2^n bytes: the smallest scalar that the kernel moves there.
    int global_grain = 3;
    int shared_grain = 3;
};

// The bytes at each address. Nothing outside them is touched.
struct HostMemory {
    std::multimap<u64, u64> own;
    std::multimap<u64, u64> adopted;  // these may overlap
};

struct Launch {
    const Code& code;
    Settings settings;
    std::array<u32, 3> count;
    std::array<u32, 3> dim;
    u32 cluster;
    bool fixed_dim;  // whether the kernel itself says so
    std::span<const std::byte> block;
    const HostMemory& memory;
};

// Returns how many operations the units ran. Throws Error, with the code kernel_failed, at the first fault.
u64 simulate(const Launch& launch);

}  // namespace cubex::detail::sim
