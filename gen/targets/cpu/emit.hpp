// A kernel that has been serialised, as C++ that includes no header.
#pragma once
#include "ir/kernel.hpp"
#include "targets/arguments.hpp"

namespace cubex::detail::gen::cpu {

struct CpuModule {
    std::string source;  // defines a CubeFunction, named by the macro CUBEX_ENTRY
    u64 frame_bytes;
};

CpuModule emit_cpu(const Kernel& kernel, const Function& function, const ArgumentBlock& block, u32 shared_bytes);

}  // namespace cubex::detail::gen::cpu
