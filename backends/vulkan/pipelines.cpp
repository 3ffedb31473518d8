#include "vulkan/pipelines.hpp"

#include "common/arithmetic.hpp"

namespace cubex::detail::vulkan {
namespace {

// The values of a module's specialization constants.
class Constants {
public:
    Constants(Triple dim, u32 plane, u32 unit_mask) {
        set(Specialization::cube_units, static_cast<u32>(volume(dim)));
        set(Specialization::cube_dim_x, dim[0]);
        set(Specialization::cube_dim_y, dim[1]);
        set(Specialization::cube_dim_z, dim[2]);
        set(Specialization::plane_dim, plane);
        set(Specialization::unit_mask, unit_mask);
    }

    [[nodiscard]] VkSpecializationInfo info() const { return {count, entries_, sizeof values_, values_}; }

private:
    static constexpr u32 count = static_cast<u32>(Specialization::unit_mask) + 1;

    void set(Specialization which, u32 value) {
        const auto id = static_cast<u32>(which);
        values_[id] = value;
        entries_[id] = {id, static_cast<u32>(id * sizeof value), sizeof value};
    }

    u32 values_[count] = {};
    VkSpecializationMapEntry entries_[count] = {};
};

}  // namespace

Pipelines::Pipelines(const LogicalDevice& device, std::vector<std::byte>& saved)
    : device_(device), saved_(saved), layout_(device), cache_(device) {
    const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, push_constant_bytes};
    auto layout = tagged<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
    layout.pushConstantRangeCount = 1;
    layout.pPushConstantRanges = &range;
    device.check(layout_.create(device.vkCreatePipelineLayout, layout), "making the pipeline layout");

    auto cache = tagged<VkPipelineCacheCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO);
    cache.initialDataSize = saved.size();
    cache.pInitialData = saved.data();
    device.check(cache_.create(device.vkCreatePipelineCache, cache), "making the pipeline cache");
}

Pipelines::~Pipelines() {
    std::size_t bytes = 0;
    if (device_.vkGetPipelineCacheData(device_.handle, cache_, &bytes, nullptr) != VK_SUCCESS || bytes == 0) return;
    saved_.resize(bytes);
    const VkResult result = device_.vkGetPipelineCacheData(device_.handle, cache_, &bytes, saved_.data());
    saved_.resize(result == VK_SUCCESS ? bytes : 0);
}

std::unique_ptr<Pipeline> Pipelines::make(const Variant& variant, const Image& image, Triple dim) const {
    const Gpu& gpu = device_.gpu;
    auto pipeline = std::make_unique<Pipeline>(device_, layout_);
    auto info = tagged<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
    info.layout = layout_;
    info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    info.stage.pName = variant.name;

    const u64 units = volume(dim);
    const u32 plane = variant.plane != 0 ? variant.plane : gpu.properties.plane_size;
    auto pin = tagged<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
    pin.requiredSubgroupSize = plane;
    if ((image.features & feature_planes) != 0) {
        // Pinning limits the planes in a cube, to 32 on lavapipe. A device with one plane size can do without it.
        const u64 most_when_pinned = u64{gpu.max_pinned_planes} * plane;
        if (units <= most_when_pinned) {
            info.stage.pNext = &pin;
        } else if (gpu.plane_size_varies) {
            pipeline->max_cube_units = static_cast<u32>(most_when_pinned);
            return pipeline;
        }
        if (units % plane == 0) info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    }

    const Constants constants(dim, plane, gpu.type == VK_PHYSICAL_DEVICE_TYPE_CPU ? 1U << 31 : 0);
    const VkSpecializationInfo specialization = constants.info();
    info.stage.pSpecializationInfo = &specialization;

    auto source = tagged<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    source.codeSize = image.code_bytes;
    source.pCode = reinterpret_cast<const u32*>(image.code);
    Owned<VkShaderModule, &DeviceApi::vkDestroyShaderModule> module(device_);
    device_.check(module.create(device_.vkCreateShaderModule, source), "loading a module");
    info.stage.module = module;

    const auto create =
        [&](VkDevice device, const auto* description, const VkAllocationCallbacks* host, VkPipeline* made) {
            return device_.vkCreateComputePipelines(device, cache_, 1, description, host, made);
        };
    device_.check(pipeline->handle.create(create, info), "making a pipeline");
    return pipeline;
}

}  // namespace cubex::detail::vulkan
