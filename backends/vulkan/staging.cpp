#include "vulkan/staging.hpp"

#include <algorithm>
#include <cstring>

#include "common/arithmetic.hpp"

namespace cubex::detail::vulkan {
namespace {

constexpr u64 half_bytes = u64{8} << 20;
constexpr u64 chunk_alignment = 256;

}  // namespace

Staging::~Staging() {
    if (block_) recorder_.retire(std::move(block_));
}

u64 Staging::reserve(u64 bytes) {
    if (!block_) block_ = Block::make(device_, 2 * half_bytes, Block::Use::staging);
    if (used_ + bytes > half_bytes) {
        recorder_.wait(last_use_[1 - half_]);
        half_ = 1 - half_;
        used_ = 0;
    }
    const u64 offset = half_ * half_bytes + used_;
    used_ += round_up(bytes, chunk_alignment);
    return offset;
}

void Staging::write(Place destination, std::span<const std::byte> source) {
    const std::scoped_lock lock(mutex_);
    for (u64 done = 0; done < source.size(); done += half_bytes) {
        const u64 bytes = std::min(half_bytes, source.size() - done);
        const u64 offset = reserve(bytes);
        std::memcpy(block_->mapped() + offset, source.data() + done, bytes);
        last_use_[half_] =
            recorder_.copy({block_->buffer(), offset}, {destination.buffer, destination.offset + done}, bytes, false);
    }
}

void Staging::read(Place source, std::span<std::byte> destination) {
    struct Chunk {
        Serial serial;
        u64 offset;
        std::span<std::byte> destination;
    };
    const auto request = [&](u64 done) {
        const u64 bytes = std::min(half_bytes, destination.size() - done);
        const u64 offset = reserve(bytes);
        last_use_[half_] =
            recorder_.copy({source.buffer, source.offset + done}, {block_->buffer(), offset}, bytes, true);
        return Chunk{last_use_[half_], offset, destination.subspan(done, bytes)};
    };
    const auto collect = [&](const Chunk& chunk) {
        recorder_.wait(chunk.serial);
        std::memcpy(chunk.destination.data(), block_->mapped() + chunk.offset, chunk.destination.size());
    };

    // Every chunk but the last fills a half, so the next one cannot land on it before it is collected.
    const std::scoped_lock lock(mutex_);
    Chunk pending = request(0);
    for (u64 done = half_bytes; done < destination.size(); done += half_bytes) {
        recorder_.wait(pending.serial);
        const Chunk next = request(done);
        collect(pending);
        pending = next;
    }
    collect(pending);
}

}  // namespace cubex::detail::vulkan
