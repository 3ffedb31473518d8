// Whether two arguments share memory, taking their strides into account.
#pragma once
#include <cubex/runtime/launch.hpp>

namespace cubex::detail {

// Whether some byte belongs to an element of each. Exact, except that it answers yes after a long and fruitless
// search, which takes several huge axes with unrelated strides.
bool overlap(const Argument& a, const Argument& b);

// Whether they cover the very same bytes. Neither is empty.
bool same_memory(const Argument& a, const Argument& b);

}  // namespace cubex::detail
