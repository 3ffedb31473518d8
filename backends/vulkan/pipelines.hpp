// Turning SPIR-V into pipelines, which all share one layout: push constants, and no descriptors.
#pragma once
#include "vulkan/device.hpp"
#include "vulkan/heap.hpp"

namespace cubex::detail::vulkan {

class Pipeline final : public Program {
public:
    Pipeline(const LogicalDevice& device, VkPipelineLayout shared_layout) : handle(device), layout(shared_layout) {}

    Owned<VkPipeline, &DeviceApi::vkDestroyPipeline> handle;
    VkPipelineLayout layout;
    std::span<const Field> fields;
    std::unique_ptr<Block> tables;
};

class Pipelines {
public:
    // `mapped` gives room for tables.
    Pipelines(const LogicalDevice& device, Heap& mapped);

    [[nodiscard]] std::unique_ptr<Pipeline> make(const Variant& variant, const Image& image, const Code& code,
                                                 Triple dim) const;

private:
    // Through the file for `key`.
    void create(Pipeline& pipeline, const VkComputePipelineCreateInfo& info, u64 key) const;
    // For debuggers and profilers.
    void name(VkObjectType type, const void* handle, const char* text) const;

    const LogicalDevice& device_;
    Heap& mapped_;
    Owned<VkPipelineLayout, &DeviceApi::vkDestroyPipelineLayout> layout_;
};

}  // namespace cubex::detail::vulkan
