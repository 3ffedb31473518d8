// The caller's own device, buffers and command buffers, and handles for the caller.
#include "common/memory/adopt.hpp"

#include <utility>
#include "common/streams/recording_queue.hpp"
#include "common/streams/work.hpp"
#include "vulkan/context.hpp"

namespace cubex {
namespace detail::vulkan {
namespace {

class CallersCommands final : public RecordingQueue {
public:
    CallersCommands(OpenDevice& device, VulkanContext& context, VkCommandBuffer commands)
        : device_(device), context_(context), commands_(commands) {}

    void done() {
        const std::scoped_lock lock(mutex_);
        if (round_ != nullptr) std::exchange(round_, nullptr)->ended = true;
    }

private:
    // What is recorded between two calls of `done`. It stays if the last never comes, since its work may yet run.
    struct Round final : Keep {
        Round(const Device& device, VulkanContext& context) : Keep(device), tape(context.device, context.mapped) {}

        Tape tape;
        std::shared_ptr<KernelLog> log;
    };

    Round& round() {
        if (round_ == nullptr) {
            const auto made = std::make_shared<Round>(device_.owner.handle(), context_);
            made->tape.commands = commands_;
            made->tape.shared = true;
            made->log = log.lock();
            device_.pool.lend(made);
            round_ = made.get();
        }
        return *round_;
    }

    Keep* keep() override {
        const std::scoped_lock lock(mutex_);
        return &round();
    }
    void dispatch(const Dispatch& work) override {
        const std::scoped_lock lock(mutex_);
        round().tape.dispatch(work);
    }
    void copy(Region source, Region destination) override {
        const std::scoped_lock lock(mutex_);
        round().tape.copy(source, destination);
    }
    void fill(Region destination, u32 word) override {
        const std::scoped_lock lock(mutex_);
        round().tape.fill(destination, word);
    }

    OpenDevice& device_;
    VulkanContext& context_;
    VkCommandBuffer commands_;
    std::mutex mutex_;
    Round* round_ = nullptr;

public:
    std::weak_ptr<KernelLog> log;
};

VulkanContext& context_of(const OpenDevice& device) { return static_cast<VulkanContext&>(*device.context); }

void require(bool given, const char* what) {
    if (!given) fail(ErrorCode::invalid_argument, {"cannot adopt a null Vulkan handle: ", what});
}

}  // namespace
}  // namespace detail::vulkan

using namespace detail;
using namespace detail::vulkan;

Device adopt_vulkan_device(const VulkanDevice& handles) {
    require(handles.get_instance_proc_addr != nullptr, "get_instance_proc_addr");
    require(handles.instance != VK_NULL_HANDLE, "instance");
    require(handles.physical_device != VK_NULL_HANDLE, "physical_device");
    require(handles.device != VK_NULL_HANDLE, "device");
    require(handles.create_info != nullptr, "create_info");
    require(handles.queue != VK_NULL_HANDLE, "queue");
    std::unique_ptr<Gpu> gpu;
    try {
        gpu = std::make_unique<Gpu>(Instance(handles.get_instance_proc_addr, handles.instance),
                                    handles.physical_device,
                                    handles);
    } catch (const Error& error) {
        fail(error.code(), {"cannot adopt this Vulkan device: ", reason(error)});
    }
    gpu->id = "vulkan:adopted";
    return DeviceState::adopt(std::move(gpu));
}

Stream adopt_vulkan_commands(const Device& device, VkCommandBuffer commands) {
    require(commands != VK_NULL_HANDLE, "the command buffer");
    OpenDevice& owner = open_as(device, Backend::vulkan);
    const auto queue = std::make_shared<CallersCommands>(owner, context_of(owner), commands);
    const Stream stream = owner.streams.open(queue, StreamState::Kind::commands);
    queue->log = Internals::state(stream).log;
    return stream;
}

void vulkan_commands_done(const Stream& stream) {
    StreamState& state = Internals::state(stream);
    if (state.kind != StreamState::Kind::commands)
        fail(ErrorCode::invalid_argument, {"vulkan_commands_done takes only a stream from adopt_vulkan_commands"});
    static_cast<CallersCommands&>(*state.queue).done();
    state.device.pool.sweep();
    state.report();
}

VulkanDevice vulkan_device(const Device& device) {
    const VulkanContext& context = context_of(open_as(device, Backend::vulkan));
    const Gpu& gpu = context.device.gpu;
    const Port port = context.device.first_port();
    return {gpu.instance.find,
            gpu.instance.handle,
            gpu.handle,
            context.device.handle,
            &context.description.info,
            gpu.queue_family,
            port.handle,
            port.mutex};
}

Region detail::adopt_buffer(const Device& device, VulkanBuffer run, Elements element, Owner owner) {
    OpenDevice& open = open_as(device, Backend::vulkan);
    const LogicalDevice& logical = context_of(open).device;
    require(run.buffer != VK_NULL_HANDLE, "the buffer");
    VkMemoryRequirements whole{};
    logical.vkGetBufferMemoryRequirements(logical.handle, run.buffer, &whole);
    if (run.bytes > whole.size || run.offset > whole.size - run.bytes || run.bytes % element.bytes != 0) {
        fail(ErrorCode::invalid_argument,
             {"cannot adopt ",
              run.bytes,
              " bytes from offset ",
              run.offset,
              " of a Vulkan buffer: ",
              run.bytes % element.bytes != 0 ? concat("they are not whole elements of ", element.bytes)
                                             : "they pass its end"});
    }
    auto block = std::make_unique<Block>();
    block->buffer = run.buffer;
    block->offset = run.offset;
    block->address = buffer_address(logical, run.buffer) + run.offset;
    const u64 bytes = adopted_bytes(open.adapter, block->address, element);
    return publish_adopted(open, std::move(block), bytes, std::move(owner));
}

VulkanBuffer detail::native_buffer(Region region) {
    if (region.allocation != nullptr) require_backend(region.allocation->device->adapter, Backend::vulkan);
    if (region.bytes == 0) return {};
    finish_work_on(*region.allocation);
    const auto& block = static_cast<const Block&>(*region.allocation);
    return {block.buffer, block.offset + region.offset, region.bytes};
}

}  // namespace cubex
