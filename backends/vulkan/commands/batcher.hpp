// A stream's commands, gathered into batches and submitted to a VkQueue.
#pragma once
#include <chrono>

#include "vulkan/built_in/copier.hpp"
#include "vulkan/commands/durations.hpp"
#include "vulkan/commands/tape.hpp"
#include "vulkan/commands/timeline.hpp"

namespace cubex::detail::vulkan {

// A submission costs as much as dozens of commands. So a batch goes when it is full, or when someone waits for it; and
// earlier only if the device is about to idle, and the batch is the first since a wait, is heavy, or is old.
//
// It is full when its Budget is. A launch of a kind whose time is not yet known has a batch to itself, which is timed.
class Batcher final : public Queue, public std::enable_shared_from_this<Batcher> {
public:
    Batcher(LogicalDevice& device, Heap& mapped, Copier& copier);
    ~Batcher() override;

    void dispatch(const Dispatch& work) override;
    void copy(Region source, Region destination) override;
    void fill(Region destination, u32 word) override;
    void replay(const Allocation& recording, const Issue& commands) override;
    SharedMark mark(bool timed) override;
    void wait(Mark& mark) override;
    void flush() override;
    void finish() override;

private:
    using Clock = std::chrono::steady_clock;
    class BatchMark;

    struct Batch {
        Batch(const LogicalDevice& device, Heap& mapped) : tape(device, mapped) {}

        Tape tape;
        Serial serial = 0;
        Budget budget;
        // Its time, from its second command, or of a launch that is alone.
        Stamps::Stamp start;
        Stamps::Stamp end;
        double expected = 0;                   // of those launches
        std::optional<Durations::Kind> alone;  // one whose time is long or unknown
        // What it waits for.
        std::vector<std::shared_ptr<Timeline>> timelines;
        std::vector<VkSemaphore> semaphores;
        std::vector<Serial> serials;
        std::vector<VkPipelineStageFlags> stages;
    };

    // Submits it if it is still open. Other threads may record while one waits.
    void start(Serial serial);
    void wait_for(Serial serial);

    // These need the lock.
    [[nodiscard]] Serial last_recorded() const { return submitted_ + (open_ != nullptr ? 1 : 0); }
    Batch& open();
    Batch& spare();
    Batch& open_for(double seconds);
    void learn();
    void recorded(u64 weight);
    void submit(VkCommandBuffer then = VK_NULL_HANDLE);

    LogicalDevice& device_;
    Heap& mapped_;
    Copier& copier_;
    const Port port_;
    const std::shared_ptr<Timeline> timeline_;
    std::atomic<VkResult> fault_ = VK_SUCCESS;  // of a batch that was lost, after which no result can be trusted

    std::mutex mutex_;
    CommandPool pool_;
    Stamps stamps_;
    Durations durations_;
    std::deque<Batch> batches_;
    std::atomic<Serial> submitted_ = 0;

    Batch* open_ = nullptr;
    u64 weight_ = 0;
    Clock::time_point opened_;
    std::atomic<bool> was_waited_for_ = true;
};

}  // namespace cubex::detail::vulkan
