#include "ops/request.hpp"

#include <algorithm>

#include "common/arithmetic.hpp"
#include "common/device_state.hpp"
#include "common/overlap.hpp"

namespace cubex::detail::ops {
namespace {

Argument as_argument(const Operand& operand) {
    return {.allocation = operand.region.allocation,
            .offset = operand.region.offset,
            .size = operand.region.bytes / operand.element_bytes(),
            .element_bytes = static_cast<u32>(operand.element_bytes()),
            .rank = static_cast<u32>(operand.rank),
            .shape = operand.shape.data(),
            .strides = operand.strides.data()};
}

bool are_same_elements(const Operand& a, const Operand& b) {
    if (address_of(a.region) != address_of(b.region) || a.element_bytes() != b.element_bytes()) return false;
    for (std::size_t axis = 0; axis < a.rank; ++axis) {
        if (a.shape[axis] > 1 && a.strides[axis] != b.strides[axis]) return false;
    }
    return std::ranges::equal(a.extents(), b.extents());
}

}  // namespace

void Request::refuse(std::initializer_list<Piece> why) const {
    fail(ErrorCode::invalid_argument, {"cannot run ", name_, " on ", stream.device().id(), ": ", text(why)});
}

Operand Request::take(const char* name, const Input& given) const {
    const Operand operand(name, given);
    const Allocation* allocation = operand.region.allocation;
    const DeviceState& device = Internals::state(stream.device());
    if (allocation != nullptr && &allocation->device->owner != &device)
        refuse({name, " is a buffer of ", allocation->device->adapter.as_other_than(device.adapter())});
    if (operand.size() == too_many) refuse({operand.describe(), " has more elements than can be counted"});
    return operand;
}

Operand Request::take_output(const char* name, const Output& given) const {
    const Operand operand = take(name, given);
    if (overlaps_itself(as_argument(operand)))
        refuse({operand.describe(),
                " has the strides ",
                show_list(std::span(operand.strides).first(operand.rank)),
                ", so its elements overlap"});
    return operand;
}

void Request::require_type(const Operand& operand, std::initializer_list<Elem> allowed) const {
    if (std::ranges::find(allowed, operand.elem) != allowed.end()) return;
    std::string names;
    for (const Elem& elem : allowed)
        names += text({names.empty() ? "" : &elem + 1 == allowed.end() ? " or " : ", ", spelling_of(elem)});
    refuse({operand.name, " holds ", spelling_of(operand.elem), ", and must hold ", names});
}

void Request::require_same_type(const Operand& a, const Operand& b) const {
    if (a.elem != b.elem)
        refuse({a.name, " holds ", spelling_of(a.elem), ", but ", b.name, " holds ", spelling_of(b.elem)});
}

void Request::require_shape(const Operand& operand, std::span<const std::size_t> wanted, const Operand& source) const {
    if (!std::ranges::equal(operand.extents(), wanted))
        refuse({operand.describe(), " does not match ", source.describe(), ": its shape must be ", show_list(wanted)});
}

void Request::require_one_axis(const Operand& operand) const {
    if (operand.rank != 1) refuse({operand.describe(), " must have one axis"});
}

void Request::require_axes(const Operand& operand, std::size_t count, const char* names) const {
    if (operand.rank != count) refuse({operand.describe(), " must have ", count, " axes: ", names});
}

void Request::require_dense_vector(const Operand& operand) const {
    require_one_axis(operand);
    if (operand.shape[0] > 1 && operand.strides[0] != 1)
        refuse({operand.name, " has a stride of ", operand.strides[0], ", and must have 1"});
}

void Request::require_apart(const Operand& output, const Operand& other, bool in_place) const {
    if (!overlap(as_argument(output), as_argument(other)) || (in_place && are_same_elements(output, other))) return;
    refuse({output.name, " overlaps ", other.name, in_place ? ", which it may only as the very same elements" : ""});
}

Operand Request::broadcast(const Operand& part, const Operand& whole) const {
    Operand spread = part;
    spread.rank = whole.rank;
    spread.shape = whole.shape;
    spread.strides = {};
    for (std::size_t back = 1; back <= part.rank; ++back) {
        const std::size_t extent = part.shape[part.rank - back];
        if (extent == 1) continue;
        if (back > whole.rank || extent != whole.shape[whole.rank - back])
            refuse({part.describe(), " does not broadcast to ", whole.describe()});
        spread.strides[whole.rank - back] = part.strides[part.rank - back];
    }
    return spread;
}

std::size_t Request::axis_of(const Operand& operand, int axis) const {
    const int rank = static_cast<int>(operand.rank);
    if (axis < -rank || axis >= rank) refuse({operand.describe(), " has no axis ", axis});
    return static_cast<std::size_t>(axis < 0 ? axis + rank : axis);
}

}  // namespace cubex::detail::ops
