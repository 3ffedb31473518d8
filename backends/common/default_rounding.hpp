// For a kernel that runs on the thread which launched it.
#pragma once
#include <cfenv>

namespace cubex::detail {

// The caller's thread may round another way, or flush subnormals, as one that is linked with -ffast-math does.
class DefaultRounding {
public:
    DefaultRounding() {
        std::fegetenv(&callers_);
        std::fesetenv(FE_DFL_ENV);
    }
    DefaultRounding(const DefaultRounding&) = delete;
    DefaultRounding& operator=(const DefaultRounding&) = delete;
    ~DefaultRounding() { std::fesetenv(&callers_); }

private:
    std::fenv_t callers_{};
};

}  // namespace cubex::detail
