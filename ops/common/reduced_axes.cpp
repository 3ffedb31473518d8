#include "common/reduced_axes.hpp"

#include <algorithm>

namespace cubex_ops {
namespace {

// The output with the input's rank, and an extent of 1 along each axis that is reduced.
Operand aligned_with(const Request& request, const Operand& input, std::optional<int> given, const Operand& output) {
    Operand aligned = output;
    aligned.rank = input.rank;
    if (given) {
        const std::size_t axis = request.axis_of(input, *given);
        Operand wanted = input;
        wanted.shape[axis] = 1;
        if (output.rank != input.rank && input.rank > 1) {
            const auto at = static_cast<std::ptrdiff_t>(axis);
            std::shift_right(aligned.strides.begin() + at, aligned.strides.end(), 1);
            aligned.shape = wanted.shape;
            std::shift_left(wanted.shape.begin() + at, wanted.shape.end(), 1);
            --wanted.rank;
        }
        request.require_shape(output, wanted.extents(), input);
    } else if (output.size() == 1) {
        aligned.shape.fill(1);
    } else if (!std::ranges::equal(output.extents(), input.extents(), [](std::size_t a, std::size_t b) {
                   return a == b || a == 1;
               })) {
        request.refuse(output.describe(),
                       " does not match ",
                       input.describe(),
                       ": it must have one element, or each extent of the input or 1");
    }
    for (std::size_t axis = 0; axis < aligned.rank; ++axis) {
        if (aligned.shape[axis] == 1) aligned.strides[axis] = 0;
    }
    return aligned;
}

Layout layout_of(const Operand& input, const Operand& aligned, bool counts) {
    Layout layout({input, aligned});
    for (std::size_t axis = 0; axis < input.rank; ++axis)
        layout.all()[axis].role = aligned.shape[axis] != input.shape[axis] ? 1 : 0;
    layout.sort_by(0, counts ? 1 : -1);
    layout.join();
    return layout;
}

}  // namespace

Reduction::Reduction(const Request& request, const Operand& input, std::optional<int> axis, const Operand& output,
                     bool counts)
    : request_(request), layout_(layout_of(input, aligned_with(request, input, axis, output), counts)) {
    request.require_apart(output, input);
}

}  // namespace cubex_ops
