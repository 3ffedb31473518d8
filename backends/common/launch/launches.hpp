// What `launches_of` hears of.
#pragma once
#include "common/launch/dispatch.hpp"

namespace cubex::detail {

// Does nothing unless this thread is inside `launches_of`.
void note_launch(const Variant& variant, const Image& image, const Grid& grid);

}  // namespace cubex::detail
