// NVRTC. Where cubex was built without it, compiling throws UserError.
#pragma once
#include <cubex/ir/elements.hpp>
#include <string>

namespace cubex::detail::gen::cuda {

// A cubin for sm_XX, or PTX with its last zero for compute_XX. `notes` gets what ptxas says of a cubin's costs.
// Safe from many threads.
std::string compile_cuda(const std::string& source, const std::string& architecture, std::string& notes);

// All that decides what compile_cuda gives, but for the text of the source.
std::string cuda_compiler_identity(const std::string& source, const std::string& architecture);

// Such as 13000 for 13.0.
u32 cuda_version();

}  // namespace cubex::detail::gen::cuda
