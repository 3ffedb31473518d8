#pragma once
#include "common/backend.hpp"

namespace cubex::detail::cpu {

std::unique_ptr<Context> open_context(u32 threads);

}  // namespace cubex::detail::cpu
