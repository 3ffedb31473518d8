#include <spirv-tools/libspirv.h>

#include <memory>

#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "targets/vulkan/emit.hpp"

namespace cubex::detail::gen::vulkan {

std::string check_spirv(const SpirvModule& module) {
    const std::vector<u32>& words = module.for_reading;
    const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(spvContextCreate(SPV_ENV_VULKAN_1_3),
                                                                               spvContextDestroy);

    spv_diagnostic diagnostic = nullptr;
    spv_text text = nullptr;
    constexpr u32 style = SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
    if (spvValidateBinary(context.get(), words.data(), words.size(), &diagnostic) != SPV_SUCCESS ||
        spvBinaryToText(context.get(), words.data(), words.size(), style, &text, &diagnostic) != SPV_SUCCESS) {
        const std::string why = concat("its SPIR-V is not valid: ", diagnostic->error);
        spvDiagnosticDestroy(diagnostic);
        throw InternalError(why);
    }
    std::string disassembly(text->str, text->length);
    spvTextDestroy(text);
    return disassembly;
}

}  // namespace cubex::detail::gen::vulkan
