// Turning SPIR-V into pipelines, which all share one layout: push constants, and no descriptors.
#pragma once
#include "vulkan/device.hpp"

namespace cubex::detail::vulkan {

class Pipeline final : public Program {
public:
    Pipeline(const LogicalDevice& device, VkPipelineLayout shared_layout) : handle(device), layout(shared_layout) {}

    Owned<VkPipeline, &DeviceApi::vkDestroyPipeline> handle;
    VkPipelineLayout layout;
};

class Pipelines {
public:
    explicit Pipelines(const LogicalDevice& device);

    [[nodiscard]] std::unique_ptr<Pipeline> make(const Variant& variant, const Image& image, Triple dim) const;

private:
    // Through the file for `key`.
    void create(Pipeline& pipeline, const VkComputePipelineCreateInfo& info, u64 key) const;
    // For debuggers and profilers.
    void name(VkObjectType type, const void* handle, const char* text) const;

    const LogicalDevice& device_;
    Owned<VkPipelineLayout, &DeviceApi::vkDestroyPipelineLayout> layout_;
};

}  // namespace cubex::detail::vulkan
