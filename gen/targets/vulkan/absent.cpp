// Refusals in place of SPIRV-Headers and SPIRV-Tools.
#include "ir/errors.hpp"
#include "targets/vulkan/emit.hpp"

namespace cubex::detail::gen::vulkan {

SpirvModule emit_spirv(const Kernel& /*kernel*/, const Function& /*function*/, const ArgumentBlock& /*block*/,
                       u32 /*shared_bytes*/, Dialect /*dialect*/) {
    return {};
}

std::string compact(const std::vector<u32>& /*words*/) { return {}; }

std::string check_spirv(const SpirvModule& /*module*/) {
    throw UserError("the target vulkan needs a cubex built with -Dvulkan=enabled");
}

}  // namespace cubex::detail::gen::vulkan
