#include "vulkan/commands/batcher.hpp"

#include <algorithm>
#include <utility>

#include "common/arithmetic.hpp"
#include "vulkan/commands/recording.hpp"

namespace cubex::detail::vulkan {
namespace {

constexpr std::size_t max_batches = 512;
// In units, or in words moved.
constexpr u64 heavy = 1 << 24;
constexpr std::chrono::microseconds old(200);
// Reading the clock costs a fifth of a launch's own work, so a batch that fills quickly does it less often.
constexpr u32 commands_per_look = 16;

}  // namespace

class Batcher::BatchMark final : public Mark {
public:
    BatchMark(std::shared_ptr<Batcher> owner, Serial batch, Stamps::Stamp time)
        : batcher(std::move(owner)), serial(batch), stamp_(time) {}
    ~BatchMark() override {
        if (stamp_.pool == VK_NULL_HANDLE) return;
        const std::scoped_lock lock(batcher->mutex_);
        batcher->stamps_.give_back(stamp_);
    }

    bool passed() noexcept override {
        Timeline& timeline = *batcher->timeline_;
        // What was submitted before a batch was lost may still be running.
        return timeline.has_ended(batcher->fault_ == VK_SUCCESS ? serial
                                                                : std::min(serial, batcher->submitted_.load()));
    }
    void wait() override { batcher->wait_for(serial); }
    double seconds_since(Mark& start) override {
        return batcher->stamps_.seconds_between(static_cast<BatchMark&>(start).stamp_, stamp_);
    }

    const std::shared_ptr<Batcher> batcher;
    const Serial serial;

private:
    Stamps::Stamp stamp_;
};

Batcher::Batcher(LogicalDevice& device, Heap& mapped, Copier& copier)
    : device_(device),
      mapped_(mapped),
      copier_(copier),
      port_(device.next_port()),
      timeline_(std::make_shared<Timeline>(device)),
      pool_(device),
      stamps_(device) {}

Batcher::~Batcher() try { timeline_->wait(submitted_); } catch (const Error&) {
    // A lost device runs nothing more.
    return;
}

Batcher::Batch& Batcher::spare() {
    const auto is_free = [&](const Batch& batch) { return batch.serial <= timeline_->ended(); };
    auto found = std::ranges::find_if(batches_, is_free);
    if (found != batches_.end()) return *found;

    found = std::ranges::min_element(batches_, {}, &Batch::serial);
    if (batches_.size() == max_batches || (found != batches_.end() && timeline_->has_ended(found->serial))) {
        // The only wait in a launch, for a host that is all the batches ahead.
        timeline_->wait(found->serial);
        return *found;
    }
    VkCommandBuffer commands = pool_.allocate();
    batches_.emplace_back(device_, mapped_).tape.commands = commands;
    return batches_.back();
}

Batcher::Batch& Batcher::open() {
    if (open_ != nullptr) return *open_;
    device_.check(fault_, "queued work");
    Batch& batch = spare();
    learn();
    pool_.begin(batch.tape.commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    batch.tape.rewind();
    batch.timelines.clear();
    batch.semaphores.clear();
    batch.serials.clear();
    batch.stages.clear();
    batch.budget = {};
    batch.expected = 0;
    batch.alone.reset();
    open_ = &batch;
    weight_ = 0;
    opened_ = Clock::now();
    return batch;
}

Batcher::Batch& Batcher::open_for(double seconds) {
    if (open_ != nullptr && !open_->budget.has_room_for(seconds)) submit();
    open().budget.spend(seconds);
    return *open_;
}

// From the batches that have been seen to end.
void Batcher::learn() {
    for (Batch& batch : batches_) {
        if (batch.end.pool == VK_NULL_HANDLE || batch.serial > timeline_->ended()) continue;
        const double taken = stamps_.seconds_between(batch.start, batch.end);
        stamps_.give_back(std::exchange(batch.start, {}));
        stamps_.give_back(std::exchange(batch.end, {}));
        batch.alone ? durations_.note(*batch.alone, taken) : durations_.check(batch.expected, taken);
    }
}

void Batcher::recorded(u64 weight) {
    weight_ = saturating_sum(weight_, weight);
    if (!open_->budget.has_room_for(0)) return submit();
    const u32 commands = open_->budget.commands;
    const bool looks_at_clock = commands < commands_per_look || commands % commands_per_look == 0;
    const bool urgent = was_waited_for_.load(std::memory_order_relaxed) || weight_ >= heavy ||
                        (looks_at_clock && Clock::now() - opened_ > old);
    if (!urgent) return;
    if (submitted_ == 0 || timeline_->has_ended(submitted_ - 1)) {
        was_waited_for_ = false;
        return submit();
    }
    // Asking the driver is slow too.
    if (weight_ >= heavy) weight_ = 0;
    opened_ = Clock::now();
}

void Batcher::submit(VkCommandBuffer then) {
    Batch& batch = *std::exchange(open_, nullptr);
    const Serial serial = submitted_ + 1;
    const VkCommandBuffer commands[] = {batch.tape.commands, then};
    VkSemaphore timeline = timeline_->semaphore();
    auto values = tagged<VkTimelineSemaphoreSubmitInfo>(VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
    values.waitSemaphoreValueCount = static_cast<u32>(batch.serials.size());
    values.pWaitSemaphoreValues = batch.serials.data();
    values.signalSemaphoreValueCount = 1;
    values.pSignalSemaphoreValues = &serial;
    auto info = tagged<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
    info.pNext = &values;
    info.waitSemaphoreCount = values.waitSemaphoreValueCount;
    info.pWaitSemaphores = batch.semaphores.data();
    info.pWaitDstStageMask = batch.stages.data();
    info.commandBufferCount = then != VK_NULL_HANDLE ? 2 : 1;
    info.pCommandBuffers = commands;
    info.signalSemaphoreCount = 1;
    info.pSignalSemaphores = &timeline;

    if (batch.start.pool != VK_NULL_HANDLE) batch.end = stamps_.write(batch.tape.commands);
    if (then == VK_NULL_HANDLE) batch.tape.publish();
    VkResult result = device_.vkEndCommandBuffer(batch.tape.commands);
    if (result == VK_SUCCESS) {
        const std::scoped_lock lock(*port_.mutex);
        result = device_.vkQueueSubmit(port_.handle, 1, &info, VK_NULL_HANDLE);
    }
    // Whatever the cause, work that was promised is gone.
    if (result != VK_SUCCESS) fault_ = VK_ERROR_DEVICE_LOST;
    device_.check(result, "submitting a batch");
    submitted_ = batch.serial = serial;
}

void Batcher::dispatch(const Dispatch& work) {
    const std::scoped_lock lock(mutex_);
    const Durations::Kind kind = Durations::kind_of(work);
    std::optional<double> known = durations_.seconds(kind);
    if (!known) {
        timeline_->has_ended(submitted_);
        learn();
        known = durations_.seconds(kind);
    }
    const bool is_alone = !known || *known > Budget::most_seconds / 2;
    Batch& batch = open_for(is_alone ? 2 * Budget::most_seconds : *known);
    // A launch that is waited for at once is spared the stamps.
    if (batch.start.pool == VK_NULL_HANDLE && (is_alone || batch.budget.commands > 1))
        batch.start = stamps_.write(batch.tape.commands);
    if (is_alone) {
        batch.alone = kind;
    } else if (batch.start.pool != VK_NULL_HANDLE) {
        batch.expected += *known;
    }
    batch.tape.dispatch(work);
    recorded(saturating_product(volume(work.count), volume(work.dim)));
}

void Batcher::copy(Region source, Region destination) {
    if (copier_.suits(source, destination)) return copier_.copy(*this, source, destination);
    const std::scoped_lock lock(mutex_);
    open_for(transfer_seconds(source.bytes)).tape.copy(source, destination);
    // The bus is some fifty times slower than the device's own memory.
    const bool crosses = source.allocation->host != nullptr || destination.allocation->host != nullptr;
    recorded(crosses ? saturating_product(source.bytes, 16) : source.bytes / 4);
}

void Batcher::fill(Region destination, u32 word) {
    const std::scoped_lock lock(mutex_);
    open_for(transfer_seconds(destination.bytes)).tape.fill(destination, word);
    recorded(destination.bytes / 4);
}

void Batcher::replay(const Allocation& recording, const Issue& commands) {
    std::unique_lock lock(mutex_);
    timeline_->has_ended(submitted_);
    learn();
    const std::deque<Tape>& parts = static_cast<const Recording&>(recording).parts(commands, durations_, copier_);
    for (const Tape& part : parts) {
        open();
        submit(part.commands);
    }
    if (!parts.empty()) return;
    lock.unlock();
    commands(*this);
    flush();
}

SharedMark Batcher::mark(bool timed) {
    const std::scoped_lock lock(mutex_);
    const Stamps::Stamp stamp = timed ? stamps_.write(open().tape.commands) : Stamps::Stamp();
    return std::make_shared<BatchMark>(shared_from_this(), last_recorded(), stamp);
}

void Batcher::wait(Mark& mark) {
    const auto& other = static_cast<BatchMark&>(mark);
    if (other.batcher.get() == this) return;
    // A wait that came before its signal could block the VkQueue that both share.
    other.batcher->start(other.serial);

    const std::scoped_lock lock(mutex_);
    if (open_ != nullptr && open_->budget.commands != 0) submit();
    Batch& batch = open();
    batch.timelines.push_back(other.batcher->timeline_);
    batch.semaphores.push_back(other.batcher->timeline_->semaphore());
    batch.serials.push_back(other.serial);
    batch.stages.push_back(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}

void Batcher::start(Serial serial) {
    const std::scoped_lock lock(mutex_);
    device_.check(fault_, "queued work");
    if (serial > submitted_) submit();
}

void Batcher::wait_for(Serial serial) {
    start(serial);
    timeline_->wait(serial);
    was_waited_for_ = true;
}

void Batcher::flush() {
    const std::scoped_lock lock(mutex_);
    if (open_ != nullptr) submit();
}

void Batcher::finish() {
    std::unique_lock lock(mutex_);
    const Serial serial = last_recorded();
    lock.unlock();
    wait_for(serial);
}

}  // namespace cubex::detail::vulkan
