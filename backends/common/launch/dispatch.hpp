// Queueing a variant that fits: its argument block, and its grid in as many parts as the device needs.
#pragma once
#include "common/launch/fit.hpp"
#include "common/launch/lists.hpp"

namespace cubex::detail {

struct Grid {
    Sizes extent;
    Sizes count;
    Sizes dim;
    const SizedShared& sized;
    u32 shared_bytes = 0;  // all of a cube's
    const ListTable* lists = nullptr;
    Argument locals{};  // if the image takes room for its local arrays, that of some cubes
};

// How much of that room to take.
u64 room_for_locals(const Variant& variant, const Image& image, const Grid& grid);

// Loads the image, or throws if it cannot have this grid.
const Program& prepare(OpenDevice& device, const Variant& variant, const Image& image, const Grid& grid);

// For a back end's own kernel, which has no messages and whose grid fits the device.
void pack_arguments(const Image& image, const Program& program, std::span<const Argument> arguments, const Grid& grid,
                    std::byte* block);

void dispatch(StreamState& stream, const Launcher& launcher, const Variant& variant, const Image& image,
              const Program& program, std::span<const Argument> arguments, const Grid& grid);

}  // namespace cubex::detail
