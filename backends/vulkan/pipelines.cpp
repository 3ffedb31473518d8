#include "vulkan/pipelines.hpp"

#include <cubex/ir/fragments.hpp>
#include <cubex/ir/spirv.hpp>

#include "common/arithmetic.hpp"
#include "vulkan/modules.hpp"
#include "vulkan/pipeline_files.hpp"

namespace cubex::detail::vulkan {
namespace {

// The values of a module's specialization constants.
class Constants {
public:
    Constants(const Gpu& gpu, const Image& image, Triple dim, u32 plane) {
        set(Specialization::cube_units, static_cast<u32>(volume(dim)));
        set(Specialization::cube_dim_x, dim[0]);
        set(Specialization::cube_dim_y, dim[1]);
        set(Specialization::cube_dim_z, dim[2]);
        set(Specialization::plane_dim, plane);
        set(Specialization::shared_bytes, image.shared_bytes);
        set(Specialization::unit_mask, gpu.type == VK_PHYSICAL_DEVICE_TYPE_CPU ? 1U << 31 : 0);
        set(Specialization::float_rows, gpu.float_product[0]);
        set(Specialization::float_columns, gpu.float_product[1]);
        set(Specialization::float_depth, gpu.float_product[2]);
        set(Specialization::integer_rows, gpu.integer_product[0]);
        set(Specialization::integer_columns, gpu.integer_product[1]);
        set(Specialization::integer_depth, gpu.integer_product[2]);
        const bool shares = (image.features & feature_shared_matrices) != 0;
        set(Specialization::shares_down, shares ? gpu.shares_down : 1);
        set(Specialization::shares_across, shares ? warp_units / plane / gpu.shares_down : 1);
    }

    [[nodiscard]] VkSpecializationInfo info() const { return {count, entries_, sizeof values_, values_}; }

private:
    static constexpr u32 count = static_cast<u32>(Specialization::count);

    void set(Specialization which, u32 value) {
        const auto id = static_cast<u32>(which);
        values_[id] = value;
        entries_[id] = {id, static_cast<u32>(id * sizeof value), sizeof value};
    }

    u32 values_[count] = {};
    VkSpecializationMapEntry entries_[count] = {};
};

}  // namespace

Pipelines::Pipelines(const LogicalDevice& device, Heap& mapped) : device_(device), mapped_(mapped), layout_(device) {
    const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, push_constant_bytes};
    auto layout = tagged<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
    layout.pushConstantRangeCount = 1;
    layout.pPushConstantRanges = &range;
    device.check(layout_.create(device.vkCreatePipelineLayout, layout), "making the pipeline layout");
}

void Pipelines::create(Pipeline& pipeline, const VkComputePipelineCreateInfo& info, u64 key) const {
    const std::string stored = read_pipeline_file(key);
    auto contents = tagged<VkPipelineCacheCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO);
    contents.initialDataSize = stored.size();
    contents.pInitialData = stored.data();
    Owned<VkPipelineCache, &DeviceApi::vkDestroyPipelineCache> cache(device_);
    device_.check(cache.create(device_.vkCreatePipelineCache, contents), "making a pipeline cache");

    const auto through_cache =
        [&](VkDevice device, const auto* description, const VkAllocationCallbacks* host, VkPipeline* made) {
            return device_.vkCreateComputePipelines(device, cache, 1, description, host, made);
        };
    device_.check(pipeline.handle.create(through_cache, info), "making a pipeline");

    std::size_t bytes = 0;
    if (!stored.empty() || device_.vkGetPipelineCacheData(device_.handle, cache, &bytes, nullptr) != VK_SUCCESS) return;
    std::string data(bytes, '\0');
    if (device_.vkGetPipelineCacheData(device_.handle, cache, &bytes, data.data()) == VK_SUCCESS)
        write_pipeline_file(key, data.substr(0, bytes));
}

void Pipelines::name(VkObjectType type, const void* handle, const char* text) const {
    const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                             nullptr,
                                             type,
                                             reinterpret_cast<u64>(handle),
                                             text};
    if (const auto set = device_.gpu.instance.vkSetDebugUtilsObjectNameEXT) set(device_.handle, &info);
}

std::unique_ptr<Pipeline> Pipelines::make(const Variant& variant, const Image& image, const Code& code,
                                          Triple dim) const {
    const Gpu& gpu = device_.gpu;
    auto pipeline = std::make_unique<Pipeline>(device_, layout_);
    pipeline->fields = image.fields;
    if (!image.constants.empty()) {
        pipeline->tables = mapped_.allocate(image.constants.size(), Heap::Use::arguments);
        if (!pipeline->tables) device_.check(VK_ERROR_OUT_OF_DEVICE_MEMORY, "allocating room for tables");
        std::memcpy(pipeline->tables->host, image.constants.data(), image.constants.size());
        pipeline->constants = pipeline->tables->address;
    }
    auto info = tagged<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
    info.layout = layout_;
    info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    info.stage.pName = code.entry;

    const u64 units = volume(dim);
    const u32 plane = gpu.plane_for(variant, image, units);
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

    const Constants constants(gpu, image, dim, plane);
    const VkSpecializationInfo specialization = constants.info();
    info.stage.pSpecializationInfo = &specialization;

    auto source = tagged<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    const std::vector<u32> words = module_for(gpu, code.bytes);
    source.codeSize = words.size() * sizeof(u32);
    source.pCode = words.data();
    Owned<VkShaderModule, &DeviceApi::vkDestroyShaderModule> module(device_);
    device_.check(module.create(device_.vkCreateShaderModule, source), "loading a module");
    name(VK_OBJECT_TYPE_SHADER_MODULE, module, variant.name);
    info.stage.module = module;

    Digest key = gpu.driver_digest;
    key.add(gpu.capabilities.features).add(gpu.sets_rounding ? 1U : 0U);
    key.add({reinterpret_cast<const char*>(code.bytes.data()), code.bytes.size()});
    key.add({static_cast<const char*>(specialization.pData), specialization.dataSize});
    create(*pipeline, info, key.value());
    name(VK_OBJECT_TYPE_PIPELINE, pipeline->handle, variant.name);
    return pipeline;
}

}  // namespace cubex::detail::vulkan
