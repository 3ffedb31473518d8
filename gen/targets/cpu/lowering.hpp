// The passes for any CPU.
#pragma once
#include "passes/pipeline.hpp"

namespace cubex::detail::gen::cpu {

class Processor final : public Lowering {
public:
    // It has planes of any size that a kernel asks for.
    explicit Processor(const Kernel& kernel, bool has_vectors = true);

private:
    [[nodiscard]] const char* lack_of(FragmentShape shape) const override;
    void lower_matrices(Run& run, const Kernel& kernel, Lowered& lowered) const override;
    void finish(Run& run, const Kernel& kernel, Lowered& lowered) const override;

    bool has_vectors_;
};

}  // namespace cubex::detail::gen::cpu
