// A lowered kernel as a SPIR-V 1.5 module for Vulkan 1.3.
#pragma once
#include "ir/kernel.hpp"
#include "targets/arguments.hpp"

namespace cubex::detail::gen::vulkan {

struct SpirvModule {
    std::vector<u32> words;
    // With the user's names, and without the reconvergence mode if SPIRV-Tools is too old to know it.
    std::vector<u32> for_reading;
    u32 features = 0;  // a set of Feature
};

struct Dialect {
    bool has_int64 = true;             // or else an address is a word_pair
    bool has_square_matrices = false;  // or else their shape is specialized
};

SpirvModule emit_spirv(const Kernel& kernel, const Function& function, const ArgumentBlock& block, u32 shared_bytes,
                       Dialect dialect);

// As Coded describes it.
std::string compact(const std::vector<u32>& words);

// Throws InternalError unless the module is valid for Vulkan 1.3, and returns its disassembly.
std::string check_spirv(const SpirvModule& module);

}  // namespace cubex::detail::gen::vulkan
