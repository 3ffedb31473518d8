// Refusals in place of NVRTC.
#include "ir/errors.hpp"
#include "targets/cuda/nvrtc.hpp"

namespace cubex::detail::gen::cuda {

std::string cuda_compiler_identity(const std::string& /*source*/, const std::string& architecture) {
    throw UserError("the target " + architecture + " needs a cubex built with -Dcuda=enabled");
}

std::string compile_cuda(const std::string& source, const std::string& architecture, std::string& /*notes*/) {
    return cuda_compiler_identity(source, architecture);
}

u32 cuda_version() { return 0; }

}  // namespace cubex::detail::gen::cuda
