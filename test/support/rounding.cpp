// Linked into the suites that round floats.
#include <cstdlib>
#include <string_view>

#include "support/excuse.hpp"

namespace {

const test::Excuse too_wide([]() -> std::string {
    const char* const width = std::getenv("LP_NATIVE_VECTOR_WIDTH");
    if (width == nullptr || std::string_view(width) != "512") return "";
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) return "";
#endif
    return "told to use vectors wider than the processor's, lavapipe rounds floats wrongly";
});

}  // namespace
