// Which images a kernel has. A device takes the first whose features it has, so each asks less than the one before.
#pragma once
#include <functional>

#include "targets/vulkan/emit.hpp"
#include "targets/vulkan/lowering.hpp"

namespace cubex::detail::gen::vulkan {

struct Ladder {
    const Kernel& kernel;
    std::FILE* trace;
    std::function<Lowered(const Profile&)> lower;
    std::function<u32(const Lowered&, Dialect)> add;  // gives the image's features

    void descend() const;

private:
    void add_any_matrices(Lowered lowered) const;
    void add_plainer(Lowered lowered, u32 features, u32 lacking) const;
};

}  // namespace cubex::detail::gen::vulkan
