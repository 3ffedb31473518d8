#include "common/memory/staging.hpp"

#include <algorithm>
#include <cstring>

#include "common/arithmetic.hpp"
#include "common/device_state.hpp"

namespace cubex::detail {
namespace {

constexpr u64 slab_bytes = 4 << 20;
constexpr u64 alignment = 256;
constexpr std::size_t enough_slabs = 4;

void copy_directly(Queue& queue, Region region, const std::byte* host, bool to_host) {
    Allocation callers;
    callers.host = const_cast<std::byte*>(host);
    callers.address = reinterpret_cast<u64>(host);
    const Region other{&callers, 0, region.bytes};
    queue.copy(to_host ? region : other, to_host ? other : region);
    queue.finish();
}

}  // namespace

class Staging::Lease {
public:
    Lease(Staging& staging, u64 bytes)
        : staging_(staging), slab_(staging.take(bytes)), room{slab_->memory.get(), slab_->used, bytes} {}
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() {
        const std::scoped_lock lock(staging_.mutex_);
        staging_.slabs_.push_back(std::move(slab_));
    }

    // The room stays taken until the queue's work so far has ended.
    SharedMark commit(Queue& queue) {
        slab_->used += round_up(room.bytes, alignment);
        return slab_->readers.emplace_back(queue.mark(false));
    }

private:
    Staging& staging_;
    std::unique_ptr<Slab> slab_;

public:
    const Region room;
};

std::unique_ptr<Staging::Slab> Staging::take(u64 bytes) {
    while (true) {
        std::unique_lock lock(mutex_);
        for (auto slab = slabs_.begin(); slab != slabs_.end(); ++slab) {
            std::deque<SharedMark>& readers = (*slab)->readers;
            while (!readers.empty() && readers.front()->passed()) readers.pop_front();
            if (readers.empty()) (*slab)->used = 0;
            if ((*slab)->used + bytes > slab_bytes) continue;
            std::unique_ptr<Slab> taken = std::move(*slab);
            slabs_.erase(slab);
            return taken;
        }
        if (slabs_.size() < enough_slabs) break;
        const std::deque<SharedMark> readers = slabs_.front()->readers;
        lock.unlock();
        for (const SharedMark& reader : readers) reader->wait();
    }
    auto slab = std::make_unique<Slab>();
    slab->memory = device_.context->allocate(slab_bytes, Placement::pinned);
    if (!slab->memory)
        fail(ErrorCode::out_of_memory, {device_.adapter.label(), " has no pinned memory for a transfer"});
    return slab;
}

void Staging::prime(StreamState& stream) {
    const Lease lease(*this, 2 * alignment);
    const Region first{lease.room.allocation, 0, alignment};
    stream.queue->copy(first, {first.allocation, alignment, alignment});
    stream.queue->finish();
}

SharedMark Staging::write(Queue& queue, Region destination, const std::byte* source) {
    if (device_.adapter.is_host()) return copy_directly(queue, destination, source, false), nullptr;
    SharedMark end;
    for (u64 done = 0; done < destination.bytes; done += slab_bytes) {
        const Region piece = part(destination, done, slab_bytes);
        Lease lease(*this, piece.bytes);
        std::memcpy(on_host(lease.room), source + done, piece.bytes);
        queue.copy(lease.room, piece);
        end = lease.commit(queue);
        if (piece.bytes == slab_bytes) queue.flush();
    }
    return end;
}

void Staging::read(Queue& queue, Region source, std::byte* destination) {
    if (device_.adapter.is_host()) return copy_directly(queue, source, destination, true);
    std::optional<Lease> leases[2];
    const auto request = [&](u64 done) {
        const Region piece = part(source, done, slab_bytes);
        queue.copy(piece, leases[done / slab_bytes % 2].emplace(*this, piece.bytes).room);
        queue.flush();
    };
    request(0);
    for (u64 done = 0; done < source.bytes; done += slab_bytes) {
        queue.finish();
        if (done + slab_bytes < source.bytes) request(done + slab_bytes);
        const Region room = leases[done / slab_bytes % 2]->room;
        std::memcpy(destination + done, on_host(room), room.bytes);
    }
}

}  // namespace cubex::detail
