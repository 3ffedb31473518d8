// The checks behind View and Tensor.
#include <algorithm>
#include <cubex/runtime.hpp>

#include "common/arithmetic.hpp"
#include "common/errors.hpp"

namespace cubex::detail {

Region subregion(Region whole, u64 element_bytes, u64 first, u64 count) {
    const u64 size = whole.bytes / element_bytes;
    if (first > size || count > size - first) {
        fail(ErrorCode::invalid_argument,
             {"a view of ", count, " elements from offset ", first, " passes the end of ", size, " elements"});
    }
    return {whole.allocation, whole.offset + first * element_bytes, count * element_bytes};
}

void contiguous_strides(std::span<const std::size_t> shape, std::span<std::size_t> strides) {
    u64 stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        if (stride == too_many)
            fail(ErrorCode::invalid_argument, {"the size of shape ", show_list(shape), " overflows"});
        strides[axis] = stride;
        stride = saturating_product(stride, shape[axis]);
    }
}

std::size_t tensor_span(std::span<const std::size_t> shape, std::span<const std::size_t> strides,
                        std::size_t available) {
    if (volume(shape) == 0) return 0;
    u64 span = 1;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        span = saturating_sum(span, saturating_product(shape[axis] - 1, strides[axis]));
    }
    if (span > available) {
        fail(ErrorCode::invalid_argument,
             {"a tensor of shape ",
              show_list(shape),
              " and strides ",
              show_list(strides),
              " spans ",
              span == too_many ? "2^64 or more" : concat(span),
              " elements, but its buffer has ",
              available});
    }
    return span;
}

void check_slice(std::span<const std::size_t> shape, std::size_t axis, std::size_t begin, std::size_t end) {
    if (axis >= shape.size())
        fail(ErrorCode::invalid_argument, {"a tensor of shape ", show_list(shape), " has no axis ", axis});
    if (begin > end || end > shape[axis]) {
        fail(ErrorCode::invalid_argument,
             {"there is no slice from ", begin, " to ", end, " along axis ", axis, " of shape ", show_list(shape)});
    }
}

void check_contiguous(std::span<const std::size_t> shape, std::span<const std::size_t> strides) {
    if (volume(shape) == 0) return;
    for (std::size_t axis = shape.size(), stride = 1; axis-- > 0; stride *= shape[axis]) {
        if (shape[axis] == 1 || strides[axis] == stride) continue;
        fail(ErrorCode::invalid_argument,
             {"a tensor of shape ",
              show_list(shape),
              " and strides ",
              show_list(strides),
              " is not contiguous, so it cannot stand for a buffer: take it as a tensor, or use cubex::ops::copy"});
    }
}

void check_permutation(std::span<const std::size_t> axes) {
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        if (std::ranges::find(axes, axis) == axes.end())
            fail(ErrorCode::invalid_argument, {"the permutation ", show_list(axes), " leaves out axis ", axis});
    }
}

}  // namespace cubex::detail
