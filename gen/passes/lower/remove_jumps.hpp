// Jumps as flags, for the passes that cannot keep them.
#pragma once
#include <functional>

#include "ir/function.hpp"

namespace cubex::detail::gen {

// Replaces every jump whose target is chosen: the call or loop that it leaves, or null for terminate_. A chosen call is
// dissolved. A loop that such a jump leaves ends in `if_(flag) break_`, except an unroll, which skips its body instead.
Function remove_jumps(const Function& function, const std::function<bool(const Inst* target)>& chosen);

// Removes that ending from a loop's body and gives it, if it is there.
inline const Inst* take_exit(Block& body) {
    const Inst* last = body.back();
    if (last->op != Op::if_ || !ends_in_jump(last->regions[0])) return nullptr;
    body.pop_back();
    return last;
}

}  // namespace cubex::detail::gen
