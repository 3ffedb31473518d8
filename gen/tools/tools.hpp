// The vendors' offline tools. Where cubex was built without one, calling it throws UserError.
#pragma once
#include <string>

#include "emit/spirv.hpp"

namespace cubex::detail::gen {

// A cubin for sm_XX, or PTX with its last zero for compute_XX. `notes` gets what ptxas says of a cubin's costs.
// Safe from many threads.
std::string compile_cuda(const std::string& source, const std::string& architecture, std::string& notes);
// All that decides what compile_cuda gives, but for the text of the source.
std::string cuda_compiler_identity(const std::string& source, const std::string& architecture);
// Such as 13000 for 13.0.
u32 cuda_version();

// Throws InternalError unless the module is valid for Vulkan 1.3, and returns its disassembly.
std::string check_spirv(const SpirvModule& module);

}  // namespace cubex::detail::gen
