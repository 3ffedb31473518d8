#include "vulkan/restraints.hpp"

#include <algorithm>
#include <sstream>

#include "common/errors.hpp"
#include "common/settings.hpp"
#include "vulkan/features.hpp"

namespace cubex::detail::vulkan {

Restraints Restraints::from_settings() {
    constexpr const char* without = "CUBEX_VULKAN_WITHOUT";
    std::vector<const char*> known = Features::names();
    known.insert(known.end(),
                 {"shaderRoundingModeRTE", "shaderSignedZeroInfNanPreserve", "subgroupSupportedOperations"});

    Restraints restraints;
    std::string list = word_setting(without);
    std::ranges::replace(list, ',', ' ');
    std::istringstream words(list);
    for (std::string word; words >> word; restraints.hidden_.push_back(word)) {
        if (std::ranges::none_of(known, [&](const char* name) { return lower_case(name) == word; }))
            fail(ErrorCode::invalid_argument, {without, " has \"", word, "\", and takes only ", join_choices(known)});
    }
    restraints.cube_units = static_cast<u32>(number_setting("CUBEX_VULKAN_CUBE_UNITS", 1, ~0U).value_or(~0U));
    restraints.shared_bytes = static_cast<u32>(number_setting("CUBEX_VULKAN_SHARED_BYTES", 0, ~0U).value_or(~0U));
    if (choice_setting("CUBEX_VULKAN_MATRIX_COLUMNS", {"8", "16"}) == 0U) restraints.matrix_columns = 8;
    return restraints;
}

bool Restraints::hides(std::string_view name) const {
    return std::ranges::any_of(hidden_, [&](const std::string& word) { return lower_case(name).starts_with(word); });
}

}  // namespace cubex::detail::vulkan
