#include "common/keep.hpp"

namespace cubex::detail {

void Keep::add(const Allocation& allocation) {
    const std::scoped_lock lock(mutex_);
    if (!held_.contains(&allocation)) held_.emplace(&allocation, Hold::another(allocation));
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

}  // namespace cubex::detail
