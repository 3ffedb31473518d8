#include "ir/target_name.hpp"

namespace cubex::detail::gen {

std::optional<TargetName> TargetName::parse(const std::string& text) {
    if (text == "vulkan") return TargetName{ImageFormat::spirv, 0, text};
    if (text == "sim") return TargetName{ImageFormat::ir, 0, text};
    for (int level = 0; level <= static_cast<int>(CpuLevel::avx512); ++level) {
        if (text == cpu_target_names[level]) return TargetName{ImageFormat::native, level, text};
    }
    if (!text.starts_with("sm_") && !text.starts_with("compute_")) return {};
    std::string number = text.substr(text.find('_') + 1);
    // PTX for a family would be taken for PTX that runs on any later GPU.
    if (number.ends_with('a') || (number.ends_with('f') && text.starts_with("sm_"))) number.pop_back();
    if (number.size() < 2 || number.size() > 3 || number.find_first_not_of("0123456789") != std::string::npos)
        return {};
    return TargetName{text.starts_with("sm_") ? ImageFormat::cubin : ImageFormat::ptx, std::stoi(number), text};
}

}  // namespace cubex::detail::gen
