// Shared ownership of an allocation inside the runtime. Unlike a Buffer, it does not keep the device open.
#pragma once
#include <utility>

#include "common/backend.hpp"

namespace cubex::detail {

class Hold {
public:
    Hold() = default;
    // Takes over one of the allocation's holders.
    explicit Hold(const Allocation* allocation) : allocation_(allocation) {}
    Hold(Hold&& other) noexcept : allocation_(std::exchange(other.allocation_, nullptr)) {}
    Hold& operator=(Hold other) noexcept {
        std::swap(allocation_, other.allocation_);
        return *this;
    }
    Hold(const Hold&) = delete;
    ~Hold();

    static Hold another(const Allocation& allocation) {
        allocation.ledger.holders.fetch_add(1, std::memory_order_relaxed);
        return Hold(&allocation);
    }

    [[nodiscard]] const Allocation* get() const { return allocation_; }
    [[nodiscard]] Region region() const { return {allocation_, 0, allocation_->bytes}; }
    // Gives up the holder, which the caller must take over.
    const Allocation* leak() { return std::exchange(allocation_, nullptr); }
    // Hands it to a public handle, which ends in `release`.
    Region publish() &&;

private:
    const Allocation* allocation_ = nullptr;
};

}  // namespace cubex::detail
