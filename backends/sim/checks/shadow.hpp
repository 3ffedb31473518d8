// The earlier accesses to each grain of memory, against which a new one is checked.
#pragma once
#include <array>
#include <memory>

#include "sim/checks/order.hpp"

namespace cubex::detail::sim {

enum class Touch : u8 { read, write, atomic_read, atomic_write };

// It holds a page only for the grains that are touched.
class Shadow {
public:
    struct Finding {
        Stamp rival;  // an access that races with this one, if it has a cube
        u32 written;  // the time of the last write before this access, or 0
    };

    // The shadow of shared memory serves one cluster after another.
    void forget() { ++era_; }

    Finding touch(u64 grain, Touch kind, const Stamp& now, CubeOrder& order);

private:
    static constexpr std::size_t page_grains = 32;

    // Of accesses that do not race with each other, two are kept, as far apart as can be. Where only barriers order
    // units, whatever races with any of them races with one of the two.
    using Pair = std::array<Stamp, 2>;
    struct Plain {
        Stamp write;
        Pair reads;
    };
    struct Atomic {
        Pair writes;
        Pair reads;
    };
    struct Page {
        u64 number = 0;
        u32 era = 0;
        std::array<Plain, page_grains> plain;
        std::unique_ptr<std::array<Atomic, page_grains>> atomic;
    };

    Page& page_of(u64 grain);

    u32 era_ = 0;
    std::unordered_map<u64, Page> pages_;
    std::array<Page*, 251> recent_{};
};

}  // namespace cubex::detail::sim
