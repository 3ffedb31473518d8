// A grid whose size an earlier kernel works out.
#pragma once
#include <cubex/runtime/geometry.hpp>
#include <cubex/runtime/view.hpp>

namespace cubex {

/// The grid of an indirect launch (indirect dispatch), which is read from device memory when the kernel runs. A kernel
/// exported with `indirect` takes it in place of its `CubeCount`.
class IndirectCount {
public:
    /// The cubes along x, y and z are the first three of `counts`, cut down to `most`. An axis that `counts` does not
    /// reach has `most`.
    IndirectCount(View<const u32> counts, CubeCount most) : counts_(std::move(counts)), most_(most) {}

    /// The device memory that holds the number of cubes along each axis.
    [[nodiscard]] View<const u32> counts() const { return counts_; }
    /// The upper limit on the grid.
    [[nodiscard]] CubeCount most() const { return most_; }

private:
    View<const u32> counts_;
    CubeCount most_;
};

}  // namespace cubex
