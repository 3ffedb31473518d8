// Vulkan leaves such a device a choice of only two ways, to nearest and toward zero, but for each operation.
#include "vulkan/built_in/rounding.hpp"

#include <array>
#include <cstring>

#include "common/launch/dispatch.hpp"
#include "common/launch/images.hpp"
#include "vulkan/built_in/variants.hpp"

namespace cubex::detail::vulkan {

bool rounds_to_nearest(const Gpu& gpu, const Pipelines& pipelines, Heap& mapped, Queue& queue) {
    // In each result, one and a half last places go up to two.
    constexpr float odd = 1 + 0x1p-23F;
    constexpr std::array<float, 3> nearest{1 + 0x1p-22F, 1.5F + 0x1p-22F, 0x1p24F + 4};
    const float addend = 0x1p-24F;
    const float factor = 1.5F;
    const u32 whole = (1U << 24) + 3;

    const Variant& variant = built_in_variant(BuiltIn::round);
    Objection silent(false);
    const Image& image = *choose_image(gpu, variant, silent);
    const std::unique_ptr<Pipeline> pipeline = pipelines.make(variant, image, image.code, {1, 1, 1});
    const std::unique_ptr<Block> results = mapped.allocate(sizeof nearest, Heap::Use::pinned);
    if (!results) gpu.check(VK_ERROR_OUT_OF_HOST_MEMORY, "testing how floats are rounded");
    std::memset(results->host, 0, sizeof nearest);

    const Argument arguments[] = {scalar_argument(odd),
                                  scalar_argument(addend),
                                  scalar_argument(factor),
                                  scalar_argument(whole),
                                  {results.get(), 0, nearest.size(), sizeof(float)}};
    const SizedShared none;
    std::byte block[push_constant_bytes];
    pack_arguments(image, *pipeline, arguments, {{1, 1, 1}, {1, 1, 1}, {1, 1, 1}, none}, block);
    queue.dispatch({*pipeline, variant.name, {1, 1, 1}, {1, 1, 1}, {block, image.block_bytes}});
    queue.finish();
    std::array<float, 3> found{};
    std::memcpy(found.data(), results->host, sizeof found);
    return found == nearest;
}

}  // namespace cubex::detail::vulkan
