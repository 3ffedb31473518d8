#pragma once
#include <cstdlib>
#include <string>

namespace test {

/// Sets an environment variable, and unsets it at the end of the scope.
class Setting {
public:
    Setting(const char* name, const std::string& value) : name_(name) { setenv(name, value.c_str(), 1); }
    Setting(const Setting&) = delete;
    Setting& operator=(const Setting&) = delete;
    ~Setting() { unsetenv(name_); }

private:
    const char* name_;
};

}  // namespace test
