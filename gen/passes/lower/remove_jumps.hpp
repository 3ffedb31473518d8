// Jumps as flags, for the passes that cannot keep them.
#pragma once
#include <functional>

#include "ir/function.hpp"

namespace cubex::detail::gen {

// Replaces every jump whose target is chosen: the call or loop that it leaves, or null for terminate_. A chosen call is
// dissolved. A loop that such a jump leaves ends in `if_(flag) break_`, except an unroll, which skips its body instead.
Function remove_jumps(const Function& function, const std::function<bool(const Inst* target)>& chosen);

}  // namespace cubex::detail::gen
