// The untyped layer under buffers, views and tensors, which keeps their templates thin.
#pragma once
#include <cubex/ir/elements.hpp>
#include <memory>
#include <type_traits>
#include <vector>

namespace cubex::detail {

class Allocation;

// The door through which the runtime reaches inside the public handles.
struct Internals;

// Consecutive bytes of device memory.
struct Region {
    const Allocation* allocation = nullptr;  // null only if there are no bytes
    u64 offset = 0;
    u64 bytes = 0;
};

// Elements [first, first + count) of `whole`. Throws unless it holds them all.
Region subregion(Region whole, u64 element_bytes, u64 first, u64 count);

// Waits for the work on its allocation, on every stream, and copies `source` to the host.
void download(Region source, void* destination);

// Ends a buffer's ownership. The memory outlives the work that is queued on it.
void release(const Allocation* allocation) noexcept;

// Ownership that ends in `release`.
using Share = std::shared_ptr<const Allocation>;

// Makes the result one more owner of the region's allocation.
Share keep_alive(Region region);

// Throws unless the host can reach the region.
void* host_address(Region region);

template <class Range>
concept HostRange = requires(const Range& range) {
    requires std::is_pointer_v<decltype(std::data(range))>;
    std::size(range);
};

template <HostRange Range> using HostElement = std::remove_cvref_t<decltype(*std::data(std::declval<const Range&>()))>;

}  // namespace cubex::detail
