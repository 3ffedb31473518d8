// The environment's say.
#pragma once
#include <cstdlib>
#include <string_view>

#include "common/text.hpp"

namespace cubex::detail {

// Empty if it is not set.
inline std::string_view setting(const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr ? value : "";
}

inline bool switch_setting(const char* name, bool unless_set) {
    const std::string_view value = setting(name);
    if (value.empty()) return unless_set;
    if (value != "0" && value != "1")
        fail(ErrorCode::invalid_argument, {name, " is \"", value, "\", and must be 0 or 1"});
    return value == "1";
}

}  // namespace cubex::detail
