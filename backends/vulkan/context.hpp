// A Vulkan device in use: its parts, put behind the back-end interface.
#pragma once
#include "vulkan/commands/batcher.hpp"
#include "vulkan/commands/recording.hpp"
#include "vulkan/pipelines.hpp"

namespace cubex::detail::vulkan {

class VulkanContext final : public Context {
public:
    explicit VulkanContext(const Gpu& gpu)
        : device(gpu),
          mapped(device),
          description(gpu),
          local_(device),
          pipelines_(device, mapped),
          copier_(gpu, pipelines_) {}

    std::shared_ptr<Queue> make_queue() override { return std::make_shared<Batcher>(device, mapped, copier_); }
    std::unique_ptr<Allocation> allocate(u64 bytes, Placement placement) override {
        return placement == Placement::device ? local_.allocate(bytes, Heap::Use::device)
                                              : mapped.allocate(bytes, Heap::Use::pinned);
    }
    u64 reserved_bytes() override { return local_.reserved_bytes(); }
    void trim() override { local_.trim(); }
    std::unique_ptr<Program> load(const Variant& variant, const Image& image, const Code& code, Triple dim) override;
    std::unique_ptr<Allocation> record(const Issue& /*issue*/) override {
        return std::make_unique<Recording>(device, mapped);
    }

    LogicalDevice device;
    Heap mapped;  // apart from the other, which can then be emptied
    const DeviceDescription description;

private:
    Heap local_;
    Pipelines pipelines_;
    Copier copier_;
    std::optional<bool> rounds_to_nearest_;  // once that has been tested
};

}  // namespace cubex::detail::vulkan
