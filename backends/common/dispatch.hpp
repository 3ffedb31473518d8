// Queueing a variant that fits: its argument block, and its grid in as many parts as the device needs.
#pragma once
#include "common/fit.hpp"

namespace cubex::detail {

struct Grid {
    Sizes extent;
    Sizes count;
    Sizes dim;
};

void dispatch(StreamState& stream, const Launcher& launcher, const Variant& variant, const Image& image,
              std::span<const Argument> arguments, const Grid& grid);

}  // namespace cubex::detail
