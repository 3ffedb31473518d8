// The same kernels in OpenCL C, on PoCL. Its library is opened at run time, so the build needs nothing of it.
#pragma once
#include <array>
#include <memory>
#include <vector>

namespace pocl {

bool is_installed();

/// A kernel of pocl.cpp, whose arguments are copies of `inputs`, an output, and `size`.
class Kernel {
public:
    using Sizes = std::array<std::size_t, 2>;

    Kernel(const char* name, const std::vector<std::vector<float>>& inputs, std::size_t outputs, int size, Sizes grid,
           Sizes group);

    void queue() const;
    void wait() const;
    [[nodiscard]] std::vector<float> download() const;

private:
    using Handle = std::shared_ptr<void>;

    Handle context_, queue_, program_, kernel_;
    std::vector<Handle> buffers_;
    std::size_t outputs_;
    Sizes grid_, group_;
};

}  // namespace pocl
