// The settings that make a device pass for a lesser one.
#pragma once
#include <cubex/ir/elements.hpp>
#include <string>
#include <vector>

namespace cubex::detail::vulkan {

class Restraints {
public:
    // Throws if one makes no sense.
    static Restraints from_settings();

    // By Vulkan's own name for a feature or a property. Hiding one hides all whose names begin with its own.
    [[nodiscard]] bool hides(std::string_view name) const;

    u32 cube_units = ~0U;
    u32 shared_bytes = ~0U;
    u32 matrix_columns = 16;

private:
    std::vector<std::string> hidden_;  // in lower case
};

}  // namespace cubex::detail::vulkan
