#include "vulkan/context.hpp"

#include "common/errors.hpp"
#include "vulkan/built_in/rounding.hpp"

namespace cubex::detail::vulkan {

// Only one thread loads at a time.
std::unique_ptr<Program> VulkanContext::load(const Variant& variant, const Image& image, const Code& code, Triple dim) {
    if (!device.gpu.sets_rounding && (image.features & feature_special_floats) != 0) {
        if (!rounds_to_nearest_) rounds_to_nearest_ = rounds_to_nearest(device.gpu, pipelines_, mapped, *make_queue());
        if (!*rounds_to_nearest_)
            fail(ErrorCode::no_code, {"it needs floats that round to nearest, which the device lacks"});
    }
    return pipelines_.make(variant, image, code, dim);
}

std::unique_ptr<Context> Gpu::open() { return std::make_unique<VulkanContext>(*this); }

}  // namespace cubex::detail::vulkan
