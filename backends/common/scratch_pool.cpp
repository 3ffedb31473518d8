#include "common/scratch_pool.hpp"

#include "common/arithmetic.hpp"
#include "common/device_state.hpp"
#include "common/text.hpp"

namespace cubex::detail {

const Allocation* ScratchPool::reuse(u64 bytes) {
    const std::scoped_lock lock(mutex_);
    Block* best = nullptr;
    for (Block& block : blocks_) {
        if (block.lent || block.allocation->bytes < bytes) continue;
        if (best == nullptr || block.allocation->bytes < best->allocation->bytes) best = &block;
    }
    if (best == nullptr) return nullptr;
    best->lent = true;
    return best->allocation.get();
}

const Allocation& ScratchPool::borrow(u64 count, u64 element_bytes) {
    if (const Allocation* idle = reuse(saturating_product(count, element_bytes))) return *idle;
    // Every idle block is too small. Dropping them keeps the pool to as many blocks as were ever on loan at once.
    trim();
    std::unique_ptr<Allocation> allocation = device_.allocate(count, element_bytes);
    const std::scoped_lock lock(mutex_);
    blocks_.push_back({std::move(allocation), true});
    return *blocks_.back().allocation;
}

void ScratchPool::give_back(const Allocation& allocation) noexcept {
    const std::scoped_lock lock(mutex_);
    for (Block& block : blocks_) {
        if (block.allocation.get() == &allocation) block.lent = false;
    }
}

void ScratchPool::trim() {
    const std::scoped_lock lock(mutex_);
    std::erase_if(blocks_, [](const Block& block) { return !block.lent; });
}

Scratch::Scratch(const Plan& plan, u64 count, u32 element_bytes)
    : stream_(&Internals::state(plan.stream)), argument_{.size = count, .element_bytes = element_bytes} {
    if (count == 0) return;
    try {
        argument_.allocation = &stream_->scratch.borrow(count, element_bytes);
    } catch (const Error& error) {
        fail(error.code(), {plan.launcher, " needs scratch memory: ", reason(error)});
    }
}

Scratch::~Scratch() {
    if (argument_.allocation != nullptr) stream_->scratch.give_back(*argument_.allocation);
}

}  // namespace cubex::detail
