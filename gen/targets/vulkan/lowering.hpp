// What a module may count on of a Vulkan device, and the passes for it.
#pragma once
#include <cubex/ir/features.hpp>

#include "passes/pipeline.hpp"
#include "passes/tiles/form.hpp"

namespace cubex::detail::gen::vulkan {

// The features that only make a kernel quicker, so that it has an image without them too. The rarest comes first.
inline constexpr Feature quickening_features[] = {feature_fp8,
                                                  feature_atomic_min_max_f64,
                                                  feature_atomic_min_max_f32,
                                                  feature_atomic_add_f64,
                                                  feature_atomic_add_f32,
                                                  feature_f16,
                                                  feature_dot_product};

class Profile final : public Lowering {
public:
    // `lacking` is a set of those features. With feature_int64 it leaves nothing that is_hard_to_split.
    explicit Profile(u32 lacking = 0, bool square_matrices = true);

    [[nodiscard]] std::vector<tiling::Machine> machines() const;

private:
    [[nodiscard]] bool has(Feature feature) const { return (lacking_ & feature) == 0; }

    [[nodiscard]] const char* lack_of(FragmentShape shape) const override;
    void lower_matrices(Run& run, const Kernel& kernel, Lowered& lowered) const override;
    void with_lines(Run& run) const override;
    void with_scalars(Run& run) const override;
    void with_native_operations(Run& run, Lowered& lowered) const override;
    void with_assumptions(Run& run, const Kernel& kernel, Lowered& lowered) const override;
    void finish(Run& run, const Kernel& kernel, Lowered& lowered) const override;

    u32 lacking_;
    bool has_square_matrices_;
};

}  // namespace cubex::detail::gen::vulkan
