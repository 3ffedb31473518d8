#include "common/memory/keep.hpp"
#include "common/errors.hpp"

namespace cubex::detail {
namespace {

thread_local const OpenRecording* innermost = nullptr;

}  // namespace

void Keep::add(const Allocation& allocation) {
    const std::scoped_lock lock(mutex_);
    if (!held_.contains(&allocation)) held_.emplace(&allocation, Hold::another(allocation));
}

void Keep::add_written(Region region) {
    const std::scoped_lock lock(mutex_);
    if (region.bytes != 0) written_.emplace(region.allocation, region.offset, region.offset + region.bytes);
}

void Keep::add_written(const Keep& complete) {
    const std::scoped_lock lock(mutex_);
    written_.insert(complete.written_.begin(), complete.written_.end());
}

bool Keep::writes(Region region) {
    const std::scoped_lock lock(mutex_);
    return std::any_of(written_.lower_bound({region.allocation, 0, 0}),
                       written_.lower_bound({region.allocation, region.offset + region.bytes, 0}),
                       [&](const auto& run) { return std::get<2>(run) > region.offset; });
}

Hold Keep::take_spare(u64 bytes) {
    const std::scoped_lock lock(mutex_);
    const auto found = spare_.lower_bound(bytes);
    return found == spare_.end() ? Hold() : std::move(spare_.extract(found).mapped());
}

void Keep::add_spare(Hold scratch) {
    const std::scoped_lock lock(mutex_);
    const u64 bytes = scratch.get()->bytes;
    spare_.emplace(bytes, std::move(scratch));
}

OpenRecording::OpenRecording(Keep& keep) : keep_(keep), outer_(std::exchange(innermost, this)) {}

OpenRecording::~OpenRecording() { innermost = outer_; }

void OpenRecording::refuse_read(Region source) {
    for (const OpenRecording* open = innermost; open != nullptr && source.bytes != 0; open = open->outer_) {
        if (!open->keep_.writes(source)) continue;
        fail(ErrorCode::invalid_argument,
             {"cannot read to the host what the open recording writes: nothing of it has run. Read it after a replay"});
    }
}

}  // namespace cubex::detail
