// The last few kernels that a device was given, for the message of a fault.
#pragma once
#include <array>
#include <atomic>

#include "common/errors.hpp"

namespace cubex::detail {

// Threads that launch at once may lose a name, which costs less than a lock would.
class RecentKernels {
public:
    static constexpr u32 count = 8;

    void add(const char* name) {
        const u32 last = last_.load(std::memory_order_relaxed);
        if (names_[last].load(std::memory_order_relaxed) == name) return;
        names_[(last + 1) % count].store(name, std::memory_order_relaxed);
        last_.store((last + 1) % count, std::memory_order_relaxed);
    }

    // The latest first.
    [[nodiscard]] std::string list() const {
        std::string names;
        for (u32 age = 0, last = last_; age < count; ++age) {
            if (const char* name = names_[(last + count - age) % count])
                names += concat(names.empty() ? "" : ", ", name);
        }
        return names;
    }

private:
    std::array<std::atomic<const char*>, count> names_{};
    std::atomic<u32> last_ = 0;
};

}  // namespace cubex::detail
