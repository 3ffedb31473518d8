#include "common/memory/memory_pool.hpp"

#include <algorithm>
#include <bit>

#include "common/arithmetic.hpp"
#include "common/device_state.hpp"
#include "common/errors.hpp"
#include "common/settings.hpp"

namespace cubex::detail {
namespace {

constexpr u64 least_block = 512;
constexpr u64 coarsest_step = 2 << 20;
constexpr u64 least_slack = 64 << 20;

// Eight sizes for each doubling, so that at most an eighth is wasted.
u64 size_class(u64 bytes) { return round_up(bytes, std::clamp(std::bit_floor(bytes) / 8, least_block, coarsest_step)); }

bool all_passed(const std::vector<SharedMark>& marks) {
    return std::ranges::all_of(marks, [](const SharedMark& mark) { return mark->passed(); });
}

}  // namespace

MemoryPool::MemoryPool(OpenDevice& device)
    : device_(device),
      reuses_(!device.adapter.capabilities.checks_memory && switch_setting("CUBEX_POOL").value_or(true)),
      slack_(std::max(least_slack, device.adapter.properties.memory_bytes / 16)),
      statistics_{.limit_bytes = std::min<u64>(device.owner.memory_limit, device.adapter.properties.memory_bytes)} {}

void MemoryPool::refuse(u64 count, u64 element_bytes, const std::string& reason) const {
    const std::string device = device_.adapter.label();
    fail(ErrorCode::out_of_memory,
         {"cannot allocate ", count, " elements of ", element_bytes, " bytes on ", device, ": ", reason});
}

u64 MemoryPool::checked_size(u64 count, u64 element_bytes) const {
    const u64 bytes = saturating_product(count, element_bytes);
    const u64 most = device_.adapter.properties.max_allocation_bytes;
    if (bytes == too_many) refuse(count, element_bytes, "the size overflows");
    if (bytes > most) refuse(count, element_bytes, concat("its largest allocation is ", most, " bytes"));
    return bytes;
}

void MemoryPool::count_use(u64 bytes) {
    statistics_.used_bytes += bytes;
    statistics_.peak_used_bytes = std::max(statistics_.peak_used_bytes, statistics_.used_bytes);
}

Allocation* MemoryPool::reuse(const StreamState* home, u64 capacity, u64 bytes) {
    const std::scoped_lock lock(mutex_);
    const auto shelf = idle_.find({home, capacity});
    if (shelf == idle_.end() || shelf->second.empty()) return nullptr;
    auto* const block = const_cast<Allocation*>(shelf->second.back().release());
    shelf->second.pop_back();
    idle_bytes_ -= capacity;
    count_use(bytes);
    block->ledger.holders.store(1, std::memory_order_relaxed);
    block->ledger.unsettled.store(true, std::memory_order_relaxed);
    return block;
}

Allocation* MemoryPool::make(u64 capacity, u64 bytes) {
    const std::scoped_lock lock(mutex_);
    if (statistics_.held_bytes + capacity > statistics_.limit_bytes) return nullptr;
    // Under the lock, so that the limit holds. A driver makes its allocations one at a time anyway.
    std::unique_ptr<Allocation> block = device_.context->allocate(capacity, Placement::device);
    if (!block) return nullptr;
    statistics_.held_bytes += capacity;
    count_use(bytes);
    block->device = &device_;
    block->ledger.capacity = capacity;
    return block.release();
}

// A host that runs ahead, or whose sizes keep changing, must not fill the device with dead memory.
void MemoryPool::shed() {
    std::unique_lock lock(mutex_);
    const bool crowded = idle_bytes_ > slack_;
    lock.unlock();
    if (crowded) evict(nullptr);
    sweep(false);
    drain(slack_);
}

Hold MemoryPool::allocate(StreamState* home, u64 count, u64 element_bytes) {
    const u64 bytes = checked_size(count, element_bytes);
    if (bytes == 0) return enrol(std::make_unique<Allocation>(), 0);
    const u64 capacity = reuses_ ? std::min(size_class(bytes), device_.adapter.properties.max_allocation_bytes) : bytes;

    Allocation* block = reuse(home, capacity, bytes);
    if (block == nullptr) {
        shed();
        block = make(capacity, bytes);
        if (block == nullptr) {
            trim();
            block = make(bytes, bytes);
        }
        if (block == nullptr) {
            const MemoryStatistics now = statistics();
            const bool capped =
                now.limit_bytes < device_.adapter.properties.memory_bytes && now.held_bytes + bytes > now.limit_bytes;
            const std::string cause = capped ? concat("that would pass its memory limit of ", now.limit_bytes, " bytes")
                                             : "it is out of memory";
            refuse(count, element_bytes, concat(cause, ", with ", now.used_bytes, " bytes in use"));
        }
        if (home != nullptr) block->ledger.home = home->shared_from_this();
    }
    block->bytes = bytes;
    return Hold(block);
}

Hold MemoryPool::allocate_pinned(u64 count, u64 element_bytes) {
    const u64 bytes = checked_size(count, element_bytes);
    if (bytes == 0) return enrol(std::make_unique<Allocation>(), 0);
    sweep();
    std::unique_ptr<Allocation> memory = device_.context->allocate(bytes, Placement::pinned);
    if (!memory) {
        trim();
        memory = device_.context->allocate(bytes, Placement::pinned);
    }
    if (!memory) refuse(count, element_bytes, "it is out of pinned memory");
    return enrol(std::move(memory), bytes);
}

Hold MemoryPool::enrol(std::unique_ptr<Allocation> allocation, u64 bytes) {
    allocation->device = &device_;
    allocation->bytes = bytes;
    return Hold(allocation.release());
}

void MemoryPool::lend(std::shared_ptr<Keep> keep) {
    const std::scoped_lock lock(mutex_);
    lent_.push_back(std::move(keep));
}

SharedMark MemoryPool::readiness(const Allocation& allocation) {
    Ledger& ledger = allocation.ledger;
    std::unique_lock lock(mutex_);
    SharedMark ready = ledger.ready;
    lock.unlock();
    if (!ready && !ledger.home->has_finished(ledger.epoch)) {
        ready = ledger.home->queue->mark(false);
        lock.lock();
        ledger.ready = ready;
        lock.unlock();
    }
    if (ready && !ready->passed()) return ready;
    ledger.unsettled = false;
    return nullptr;
}

void MemoryPool::retire(Owned allocation) noexcept {
    Ledger& ledger = allocation->ledger;
    ledger.ready.reset();
    if (ledger.capacity != 0) {
        const std::scoped_lock lock(mutex_);
        statistics_.used_bytes -= allocation->bytes;
        if (reuses_ && ledger.home && !ledger.home->closed && ledger.visitors == 0) {
            ledger.epoch = ledger.home->epoch();
            idle_bytes_ += ledger.capacity;
            idle_[{ledger.home.get(), ledger.capacity}].push_back(std::move(allocation));
            return;
        }
    }
    std::vector<SharedMark> marks;
    for (const auto& stream : device_.streams.users(*allocation)) {
        if (SharedMark mark = stream->end_of_work()) marks.push_back(std::move(mark));
    }
    defer(std::move(allocation), std::move(marks));
    sweep(false);
}

void MemoryPool::defer(Owned allocation, std::vector<SharedMark> marks) noexcept {
    const std::scoped_lock lock(mutex_);
    retired_bytes_ += allocation->ledger.capacity;
    retired_.push_back({std::move(marks), std::move(allocation)});
}

void MemoryPool::evict(const StreamState* stream) noexcept {
    std::vector<Owned> blocks;
    std::unique_lock lock(mutex_);
    for (auto shelf = idle_.lower_bound({stream, 0});
         shelf != idle_.end() && (stream == nullptr || shelf->first.first == stream);
         shelf = idle_.erase(shelf)) {
        idle_bytes_ -= shelf->first.second * shelf->second.size();
        std::ranges::move(shelf->second, std::back_inserter(blocks));
    }
    lock.unlock();

    std::shared_ptr<StreamState> home;
    SharedMark mark;
    for (Owned& block : blocks) {
        if (block->ledger.home != home) {
            home = block->ledger.home;
            mark = home->end_of_work();
        }
        const bool busy = mark && !home->has_finished(block->ledger.epoch);
        defer(std::move(block), busy ? std::vector{mark} : std::vector<SharedMark>());
    }
}

void MemoryPool::close(StreamState& stream) noexcept {
    std::unique_lock lock(mutex_);
    stream.closed = true;
    lock.unlock();
    evict(&stream);
    sweep();
}

// Adopted memory is destroyed outside the lock, since an owner's destructor may call back.
void MemoryPool::sweep(bool all) noexcept {
    std::vector<std::shared_ptr<Keep>> ended;
    std::unique_lock lock(mutex_);
    for (std::shared_ptr<Keep>& keep : lent_) {
        if (keep->ended) ended.push_back(std::move(keep));
    }
    std::erase(lent_, nullptr);
    lock.unlock();
    ended.clear();

    std::vector<Retired> done;
    lock.lock();
    auto end = retired_.begin();
    for (; end != retired_.end(); ++end) {
        if (all_passed(end->marks)) {
            const u64 capacity = end->allocation->ledger.capacity;
            retired_bytes_ -= capacity;
            statistics_.held_bytes -= capacity;
            // The driver has its memory back before anyone can count on that.
            if (capacity != 0) end->allocation.reset();
            done.push_back(std::move(*end));
        } else if (!all) {
            break;
        }
    }
    retired_.erase(std::remove_if(retired_.begin(), end, [](const Retired& entry) { return !entry.allocation; }), end);
    lock.unlock();
}

void MemoryPool::drain(u64 bytes) {
    std::unique_lock lock(mutex_);
    if (bytes != 0 && retired_bytes_ <= bytes) return;
    lock.unlock();
    sweep();

    std::vector<SharedMark> marks;
    lock.lock();
    u64 left = retired_bytes_;
    // Pinned and adopted memory counts for no bytes.
    for (auto entry = retired_.begin(); entry != retired_.end() && (bytes == 0 || left > bytes);
         left -= entry++->allocation->ledger.capacity)
        marks.insert(marks.end(), entry->marks.begin(), entry->marks.end());
    lock.unlock();
    device_.watched([&] {
        for (const SharedMark& mark : marks) mark->wait();
    });
    sweep();
}

void MemoryPool::trim() {
    sweep();
    evict(nullptr);
    drain(0);
    device_.context->trim();
}

MemoryStatistics MemoryPool::statistics() {
    sweep();
    const std::scoped_lock lock(mutex_);
    MemoryStatistics now = statistics_;
    now.reserved_bytes = std::max(now.held_bytes, device_.context->reserved_bytes());
    return now;
}

void MemoryPool::set_limit(u64 bytes) {
    std::unique_lock lock(mutex_);
    statistics_.limit_bytes = std::min(bytes, device_.adapter.properties.memory_bytes);
    const bool over = statistics_.held_bytes > statistics_.limit_bytes;
    lock.unlock();
    if (over) trim();
}

}  // namespace cubex::detail
