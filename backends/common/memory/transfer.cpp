#include "common/memory/transfer.hpp"

#include <algorithm>
#include <cstring>

namespace cubex::detail {
namespace {

constexpr u64 bridge_bytes = 16 << 20;
constexpr u64 seed_bytes = 64 << 10;

void write_and_wait(Region destination, const void* source) {
    StreamState& stream = destination.allocation->device->transfers();
    write(Work(stream), destination, source);
    stream.finish(false);
}

// Through the host, since two drivers share no memory.
void copy_across(const Work& work, Region source, Region destination) {
    work.must_run("copy between devices");
    const bool inward = destination.allocation->device == &work.stream.device;
    if (!inward) finish_work_on(*destination.allocation);
    std::vector<std::byte> bridge(std::min(bridge_bytes, source.bytes));
    for (u64 done = 0; done < source.bytes; done += bridge_bytes) {
        const Region from = part(source, done, bridge_bytes);
        const Region to = part(destination, done, bridge_bytes);
        if (inward) {
            download(from, bridge.data());
            write(work, to, bridge.data());
        } else {
            read(work, from, bridge.data());
            write_and_wait(to, bridge.data());
        }
    }
}

// The bytes of elements without end, from some byte on.
std::vector<std::byte> repeated(std::span<const std::byte> element, u64 first, u64 bytes) {
    std::vector<std::byte> all(bytes);
    for (u64 i = 0; i < bytes; ++i) all[i] = element[(first + i) % element.size()];
    return all;
}

bool repeats_by_words(std::span<const std::byte> element) {
    for (std::size_t i = 0; i < element.size(); ++i) {
        if (element[i] != element[(i + 4) % element.size()]) return false;
    }
    return true;
}

}  // namespace

void copy(const Work& work, Region source, Region destination) {
    if (source.bytes == 0) return;
    if (source.allocation->device != destination.allocation->device) return copy_across(work, source, destination);
    work.use(source.allocation);
    work.write_to(destination);
    work.run("transfer", "copy", source.bytes, [&](Queue& queue) { queue.copy(source, destination); });
}

void fill(const Work& work, Region destination, std::span<const std::byte> element) {
    if (destination.bytes == 0) return;
    const auto write_part = [&](u64 first, u64 bytes) {
        if (bytes != 0) write(work, part(destination, first, bytes), repeated(element, first, bytes).data());
    };
    if (!repeats_by_words(element)) {
        // A few elements from the host, and then copies that each double what is done.
        u64 done = std::min(destination.bytes, std::max<u64>(1, seed_bytes / element.size()) * element.size());
        write_part(0, done);
        for (; done < destination.bytes; done *= 2) {
            const Region next = part(destination, done, done);
            copy(work, part(destination, 0, next.bytes), next);
        }
        return;
    }
    const u64 head = std::min(destination.bytes, -address_of(destination) % 4);
    const Region words = part(destination, head, (destination.bytes - head) / 4 * 4);
    write_part(0, head);
    write_part(head + words.bytes, destination.bytes - head - words.bytes);
    if (words.bytes == 0) return;
    std::byte bytes[4];
    for (u64 i = 0; i < 4; ++i) bytes[i] = element[(head + i) % element.size()];
    work.write_to(destination);
    work.run("transfer", "fill", words.bytes, [&](Queue& queue) { queue.fill(words, std::bit_cast<u32>(bytes)); });
}

SharedMark write(const Work& work, Region destination, const void* source) {
    if (destination.bytes == 0) return nullptr;
    if (work.keep != nullptr) {
        // Replays read the device's own memory faster, but filling that takes a submission.
        const bool may_submit = work.stream.kind != StreamState::Kind::commands;
        const Hold kept = may_submit ? work.allocate(destination.bytes, 1)
                                     : work.stream.device.pool.allocate_pinned(destination.bytes, 1);
        may_submit ? write_and_wait(kept.region(), source)
                   : void(std::memcpy(on_host(kept.region()), source, destination.bytes));
        copy(work, kept.region(), destination);
        return nullptr;
    }
    SharedMark end;
    work.write_to(destination);
    work.run("transfer", "write", destination.bytes, [&](Queue& queue) {
        end = work.stream.device.staging.write(queue, destination, static_cast<const std::byte*>(source));
    });
    return end;
}

void read(const Work& work, Region source, void* destination) {
    work.must_run("read to the host");
    OpenRecording::refuse_read(source);
    if (source.bytes == 0) return work.stream.finish(true);
    work.use(source.allocation);
    work.run("transfer", "read", source.bytes, [&](Queue& queue) {
        work.stream.device.staging.read(queue, source, static_cast<std::byte*>(destination));
    });
}

Region acquire(StreamState& stream, u64 count, u64 element_bytes, const void* contents) {
    const Work work(stream);
    Hold memory = work.allocate(count, element_bytes);
    if (contents != nullptr) {
        Ledger& ledger = memory.get()->ledger;
        ledger.ready = write(work, memory.region(), contents);
        ledger.unsettled = ledger.ready != nullptr;
    }
    return std::move(memory).publish();
}

// Where the default stream alone has used it, one wait does for its work and for the copy.
void download(Region source, void* destination) {
    if (source.allocation == nullptr) return;
    const Allocation& allocation = *source.allocation;
    OpenDevice& device = *allocation.device;
    require_usable(device.adapter);
    OpenRecording::refuse_read(source);
    const StreamState* const home = allocation.ledger.home.get();
    StreamState& usual = Internals::state(device.stream);
    if ((home == nullptr || home == &usual) && (allocation.ledger.visitors & ~usual.bit) == 0 &&
        device.streams.users(allocation).size() <= 1) {
        read(Work(usual), source, destination);
        usual.report();
    } else {
        finish_work_on(allocation);
        // It is no visitor, since its work ends before this returns.
        if (source.bytes != 0) {
            Work(device.transfers()).run("transfer", "read", source.bytes, [&](Queue& queue) {
                device.staging.read(queue, source, static_cast<std::byte*>(destination));
            });
        }
    }
    device.pool.sweep();
}

}  // namespace cubex::detail
