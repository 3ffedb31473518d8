// What a generation of NVIDIA's GPUs has, and the passes for it.
#pragma once
#include "passes/pipeline.hpp"
#include "passes/tiles/form.hpp"

namespace cubex::detail::gen::cuda {

class Architecture final : public Lowering {
public:
    // 90 and true for sm_90a.
    Architecture(int number, bool exact);

    [[nodiscard]] std::vector<tiling::Machine> machines(const std::string& name) const;

private:
    [[nodiscard]] const char* lack_of(FragmentShape shape) const override;
    void lower_matrices(Run& run, const Kernel& kernel, Lowered& lowered) const override;
    void with_lines(Run& run) const override;
    void with_scalars(Run& run) const override;
    void with_assumptions(Run& run, const Kernel& kernel, Lowered& lowered) const override;
    void finish(Run& run, const Kernel& kernel, Lowered& lowered) const override;

    int number_;
};

}  // namespace cubex::detail::gen::cuda
