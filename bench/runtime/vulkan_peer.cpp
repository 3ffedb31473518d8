#include <cstdint>

#include "nudge_spirv.h"
#include "runtime/peers.hpp"
#include "support/vulkan_application.hpp"

namespace bench {
namespace {

using test::succeed;
using test::tagged;

// It works on cubex's own device and queue.
class Driver final : public Peer {
public:
    Driver(const cubex::Device& device, cubex::View<cubex::u32> y) : device_(device) {
        const cubex::VulkanBuffer run = cubex::vulkan_buffer(y);
        auto info = tagged<VkBufferDeviceAddressInfo>(VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO);
        info.buffer = run.buffer;
        arguments_.y = VULKAN(vkGetBufferDeviceAddress)(handle_, &info) + run.offset;

        const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof arguments_};
        auto layout = tagged<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
        layout.pushConstantRangeCount = 1;
        layout.pPushConstantRanges = &range;
        succeed(VULKAN(vkCreatePipelineLayout)(handle_, &layout, nullptr, &layout_));

        VkPhysicalDeviceMemoryProperties memory{};
        VULKAN(vkGetPhysicalDeviceMemoryProperties)(commands_.handles.physical_device, &memory);
        while ((memory.memoryTypes[memory_type_].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) == 0)
            ++memory_type_;
    }
    ~Driver() override {
        VULKAN(vkDestroyPipeline)(handle_, pipeline_, nullptr);
        VULKAN(vkDestroyPipelineLayout)(handle_, layout_, nullptr);
    }

private:
    void load() override {
        auto code = tagged<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
        code.codeSize = sizeof nudge_spirv;
        code.pCode = nudge_spirv;
        auto info = tagged<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
        info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
        info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
        info.stage.pName = "main";
        info.layout = layout_;
        succeed(VULKAN(vkCreateShaderModule)(handle_, &code, nullptr, &info.stage.module));
        succeed(VULKAN(vkCreateComputePipelines)(handle_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline_));
        VULKAN(vkDestroyShaderModule)(handle_, info.stage.module, nullptr);
    }
    void launch(int count) override {
        constexpr VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
        constexpr VkMemoryBarrier order{VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                        nullptr,
                                        VK_ACCESS_SHADER_WRITE_BIT,
                                        VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
        VkCommandBuffer commands = commands_.commands;
        commands_.begin();
        VULKAN(vkCmdBindPipeline)(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
        for (int i = 0; i < count; ++i) {
            VULKAN(vkCmdPipelineBarrier)(commands, stage, stage, 0, 1, &order, 0, nullptr, 0, nullptr);
            VULKAN(
                vkCmdPushConstants)(commands, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof arguments_, &arguments_);
            VULKAN(vkCmdDispatch)(commands, 1, 1, 1);
        }
        commands_.submit();
    }
    void wait() override { commands_.wait(); }
    void allocate(std::size_t bytes) override {
        const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, bytes, memory_type_};
        VkDeviceMemory memory = VK_NULL_HANDLE;
        succeed(VULKAN(vkAllocateMemory)(handle_, &info, nullptr, &memory));
        VULKAN(vkFreeMemory)(handle_, memory, nullptr);
    }

    struct Arguments {
        VkDeviceAddress y = 0;
        cubex::u32 count = 32;
        cubex::u32 key = 1;
    };

    cubex::Device device_;
    test::VulkanCommands commands_{cubex::vulkan_device(device_)};
    VkDevice handle_ = commands_.handles.device;
    Arguments arguments_;
    cubex::u32 memory_type_ = 0;
    VkPipelineLayout layout_ = VK_NULL_HANDLE;
    VkPipeline pipeline_ = VK_NULL_HANDLE;
};

}  // namespace

std::unique_ptr<Peer> vulkan_peer(const cubex::Device& device, cubex::View<cubex::u32> y) {
    return std::make_unique<Driver>(device, y);
}

}  // namespace bench
