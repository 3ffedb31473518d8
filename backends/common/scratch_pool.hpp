// Temporary memory for the launches of one stream.
#pragma once
#include <mutex>

#include "common/backend.hpp"

namespace cubex::detail {

// A block may be lent again as soon as it is returned: whatever uses it next is queued behind what used it last.
class ScratchPool {
public:
    explicit ScratchPool(OpenDevice& device) : device_(device) {}

    const Allocation& borrow(u64 count, u64 element_bytes);
    void give_back(const Allocation& allocation) noexcept;
    // Frees every block that is not on loan.
    void trim();

private:
    struct Block {
        std::unique_ptr<Allocation> allocation;
        bool lent;
    };

    const Allocation* reuse(u64 bytes);

    OpenDevice& device_;
    std::mutex mutex_;
    std::vector<Block> blocks_;
};

}  // namespace cubex::detail
