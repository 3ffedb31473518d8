#pragma once
#include <string>

#include "support/system.hpp"

namespace test {

/// Sets an environment variable, and unsets it at the end of the scope.
class Setting {
public:
    Setting(const char* name, const std::string& value) : name_(name) { set_variable(name, value); }
    Setting(const Setting&) = delete;
    Setting& operator=(const Setting&) = delete;
    ~Setting() { unset_variable(name_); }

private:
    const char* name_;
};

}  // namespace test
