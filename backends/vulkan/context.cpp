// A Vulkan device in use: its parts, put behind the back-end interface.
#include "vulkan/staging.hpp"

namespace cubex::detail::vulkan {
namespace {

class Memory final : public Allocation {
public:
    Memory(Recorder& recorder, std::unique_ptr<Block> block) : recorder_(recorder), block_(std::move(block)) {
        address = block_->address();
    }
    ~Memory() override { recorder_.retire(std::move(block_)); }

    [[nodiscard]] VkBuffer buffer() const { return block_->buffer(); }

private:
    Recorder& recorder_;
    std::unique_ptr<Block> block_;
};

Place place(Region region) { return {static_cast<const Memory*>(region.allocation)->buffer(), region.offset}; }

class VulkanQueue final : public Queue {
public:
    explicit VulkanQueue(LogicalDevice& device) : recorder_(device), staging_(device, recorder_) {}

    Recorder& recorder() { return recorder_; }

    void dispatch(const Dispatch& work) override { recorder_.dispatch(work); }
    void copy(Region source, Region destination) override {
        recorder_.copy(place(source), place(destination), source.bytes, false);
    }
    void clear(Region destination) override { recorder_.clear(place(destination), destination.bytes); }
    void write(Region destination, const void* source) override {
        staging_.write(place(destination), {static_cast<const std::byte*>(source), destination.bytes});
    }
    void read(Region source, void* destination) override {
        staging_.read(place(source), {static_cast<std::byte*>(destination), source.bytes});
    }
    void finish() override { recorder_.finish(); }

private:
    Recorder recorder_;
    Staging staging_;
};

class VulkanContext final : public Context {
public:
    explicit VulkanContext(Gpu& gpu) : device_(gpu), pipelines_(device_, gpu.saved_pipelines), queue_(device_) {}

    Queue& queue() override { return queue_; }

    std::unique_ptr<Allocation> allocate(u64 bytes) override {
        queue_.recorder().reclaim();
        std::unique_ptr<Block> block = Block::try_make(device_, bytes, Block::Use::device);
        if (!block) return nullptr;
        return std::make_unique<Memory>(queue_.recorder(), std::move(block));
    }

    std::unique_ptr<Program> load(const Variant& variant, const Image& image, Triple dim) override {
        return pipelines_.make(variant, image, dim);
    }

private:
    LogicalDevice device_;
    Pipelines pipelines_;
    VulkanQueue queue_;
};

}  // namespace

std::unique_ptr<Context> Gpu::open() { return std::make_unique<VulkanContext>(*this); }

}  // namespace cubex::detail::vulkan
