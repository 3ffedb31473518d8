// Transfers between the host and the device, through a fixed amount of mapped memory.
#pragma once
#include "vulkan/recorder.hpp"

namespace cubex::detail::vulkan {

// The memory has two halves, so that the host can work on one while the device works on the other.
class Staging {
public:
    Staging(LogicalDevice& device, Recorder& recorder) : device_(device), recorder_(recorder) {}
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging();

    void write(Place destination, std::span<const std::byte> source);
    void read(Place source, std::span<std::byte> destination);

private:
    // Returns the offset of memory that no queued copy uses, at most a half long.
    u64 reserve(u64 bytes);

    LogicalDevice& device_;
    Recorder& recorder_;
    std::mutex mutex_;
    std::unique_ptr<Block> block_;
    std::size_t half_ = 0;
    u64 used_ = 0;  // of that half
    Serial last_use_[2] = {};
};

}  // namespace cubex::detail::vulkan
