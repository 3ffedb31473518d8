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
    // The cache starts from `saved`, and is left there at the end.
    Pipelines(const LogicalDevice& device, std::vector<std::byte>& saved);
    Pipelines(const Pipelines&) = delete;
    Pipelines& operator=(const Pipelines&) = delete;
    ~Pipelines();

    [[nodiscard]] std::unique_ptr<Pipeline> make(const Variant& variant, const Image& image, Triple dim) const;

private:
    const LogicalDevice& device_;
    std::vector<std::byte>& saved_;
    Owned<VkPipelineLayout, &DeviceApi::vkDestroyPipelineLayout> layout_;
    Owned<VkPipelineCache, &DeviceApi::vkDestroyPipelineCache> cache_;
};

}  // namespace cubex::detail::vulkan
