// Refusals in place of what cubex was built without.
#include "config.hpp"
#include "ir/errors.hpp"
#include "tools/tools.hpp"

namespace cubex::detail::gen {

#if !CUBEX_WITH_CUDA
std::string cuda_compiler_identity(const std::string&, const std::string& architecture) {
    throw UserError("the target " + architecture + " needs a cubex built with -Dcuda=enabled");
}
u32 cuda_version() { return 0; }
std::string compile_cuda(const std::string&, const std::string& architecture, std::string&) {
    return cuda_compiler_identity("", architecture);
}
#endif

#if !CUBEX_WITH_VULKAN
std::string check_spirv(const SpirvModule&) {
    throw UserError("the target vulkan needs a cubex built with -Dvulkan=enabled");
}
SpirvModule emit_spirv(const Kernel&, const Function&, const ArgumentBlock&, u32) { return {}; }
#endif

}  // namespace cubex::detail::gen
