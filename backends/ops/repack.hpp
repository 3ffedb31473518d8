// Copies of operands that a quick kernel cannot take as they lie.
#pragma once
#include <utility>

#include "common/backend.hpp"
#include "ops/request.hpp"

namespace cubex::detail::ops {

// Whether one axis has neighbours, in rows that are aligned to 16 bytes.
template <class T, std::size_t rank> bool has_aligned_rows(const Tensor<T, rank>& x, std::size_t dense) {
    for (std::size_t axis = 0; axis < rank; ++axis) {
        const std::size_t stride = x.strides()[axis];
        if (x.shape()[axis] > 1 && (axis == dense ? stride != 1 : stride * sizeof(T) % 16 != 0)) return false;
    }
    return x.storage().size() == 0 || address_of(Internals::region(x.storage())) % 16 == 0;
}

// Stands in for tensors until it is destroyed, and then the pool has their memory back.
class Repacker {
public:
    explicit Repacker(const Stream& stream) : stream_(stream) {}

    template <class T, std::size_t rank>
    Tensor<const T, rank> input(const Tensor<const T, rank>& x, std::size_t dense) {
        if (has_aligned_rows(x, dense)) return x;
        const Tensor<T, rank> aligned = allocate<T>(x.shape(), dense);
        cubex::ops::copy(stream_, x, aligned);
        return aligned;
    }

    // `write(tensor)` fills the output, or what is then copied to it.
    template <class T, std::size_t rank> void output(const Tensor<T, rank>& x, const auto& write) {
        if (has_aligned_rows(x, rank - 1)) return write(x);
        const Tensor<T, rank> aligned = allocate<T>(x.shape(), rank - 1);
        write(aligned);
        cubex::ops::copy(stream_, aligned, x);
    }

private:
    template <class T, std::size_t rank>
    Tensor<T, rank> allocate(const std::array<std::size_t, rank>& shape, std::size_t dense) {
        // A long row starts on a line of the cache.
        const std::size_t multiple = (shape[dense] * sizeof(T) > 128 ? 128 : 16) / sizeof(T);
        std::array<std::size_t, rank> strides{};
        std::size_t size = (shape[dense] + multiple - 1) / multiple * multiple;
        for (std::size_t axis = rank; axis-- > 0;)
            strides[axis] = axis == dense ? 1 : std::exchange(size, size * shape[axis]);
        const Buffer<u8>& bytes = buffers_.emplace_back(stream_.allocate<u8>(size * sizeof(T)));
        return {Internals::view<T>(Internals::region(bytes.view())), shape, strides};
    }

    const Stream& stream_;
    std::vector<Buffer<u8>> buffers_;
};

}  // namespace cubex::detail::ops
