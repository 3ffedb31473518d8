// A grid whose size an earlier kernel works out.
#pragma once
#include <cubex/runtime/geometry.hpp>
#include <cubex/runtime/view.hpp>

namespace cubex {

/// What a kernel exported with `indirect` takes for its `CubeCount`. When it runs, its cubes along x, y and z are the
/// first three of `counts`, cut down to `most`. An axis that `counts` does not reach has `most`.
class IndirectCount {
public:
    IndirectCount(View<const u32> counts, CubeCount most) : counts_(std::move(counts)), most_(most) {}

    [[nodiscard]] View<const u32> counts() const { return counts_; }
    [[nodiscard]] CubeCount most() const { return most_; }

private:
    View<const u32> counts_;
    CubeCount most_;
};

}  // namespace cubex
