#include <algorithm>
#include <cubex/runtime/any_tensor.hpp>

#include "common/arithmetic.hpp"
#include "common/device_state.hpp"
#include "common/memory/overlap.hpp"

namespace cubex {

namespace {

detail::Argument as_argument(const AnyTensor& tensor, detail::Region region) {
    const std::size_t bytes = element_bytes(tensor.type);
    return {.allocation = region.allocation,
            .offset = region.offset,
            .size = region.bytes / bytes,
            .element_bytes = static_cast<u32>(bytes),
            .rank = static_cast<u32>(tensor.rank),
            .shape = tensor.shape.data(),
            .strides = tensor.strides.data()};
}

}  // namespace

std::size_t AnyTensor::size() const { return detail::volume(extents()); }

bool AnyTensor::is_aligned(std::size_t bytes) const {
    return region_.bytes == 0 || (bytes != 0 && address_of(region_) % bytes == 0);
}

std::string AnyTensor::other_owner(const Device& device) const {
    const detail::DeviceState& user = detail::Internals::state(device);
    if (region_.allocation == nullptr || &region_.allocation->device->owner == &user) return {};
    return region_.allocation->device->adapter.as_other_than(user.adapter());
}

bool AnyTensor::overlaps(const AnyTensor& other) const {
    return overlap(as_argument(*this, region_), as_argument(other, other.region_));
}

bool AnyTensor::overlaps_itself() const { return detail::overlaps_itself(as_argument(*this, region_)); }

bool AnyTensor::coincides_with(const AnyTensor& other) const {
    if (!std::ranges::equal(extents(), other.extents()) || element_bytes(type) != element_bytes(other.type))
        return false;
    if (region_.bytes == 0 || other.region_.bytes == 0) return region_.bytes == other.region_.bytes;
    for (std::size_t axis = 0; axis < rank; ++axis) {
        if (shape[axis] > 1 && strides[axis] != other.strides[axis]) return false;
    }
    return region_.allocation->device == other.region_.allocation->device &&
           address_of(region_) == address_of(other.region_);
}

void AnyTensor::check_view(std::size_t bytes, bool writes) const {
    if (writes && !is_writable_) detail::fail(ErrorCode::invalid_argument, {"the elements of this tensor are const"});
    if (!is_aligned(bytes))
        detail::fail(ErrorCode::invalid_argument, {"this tensor is not aligned to ", bytes, " bytes"});
}

}  // namespace cubex
