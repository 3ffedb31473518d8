// What a module may count on of a Vulkan device, and the passes for it.
#pragma once
#include "passes/pipeline.hpp"

namespace cubex::detail::gen::vulkan {

class Profile final : public Lowering {
public:
    explicit Profile(bool adds_f32 = true, bool small = false);

    const bool has_atomic_add_f32;
    const bool has_small_matrices;

private:
    [[nodiscard]] const char* lack_of(FragmentShape shape) const override;
    void lower_matrices(Run& run, const Kernel& kernel, Lowered& lowered) const override;
    void with_scalars(Run& run) const override;
    void with_native_operations(Run& run, Lowered& lowered) const override;
    void finish(Run& run, const Kernel& kernel, Lowered& lowered) const override;
};

}  // namespace cubex::detail::gen::vulkan
