// Fragments as NVIDIA's warps hold them from sm_80 on, with operands packed into words.
#pragma once
#include <string>

#include "passes/matrices/elements.hpp"

namespace cubex::detail::gen::cuda {

class WarpLowerer : public ElementLowerer {
protected:
    explicit WarpLowerer(const Kernel& kernel, bool is_from_hopper)
        : ElementLowerer(kernel, Op::unroll), is_from_hopper_(is_from_hopper) {}

    void instruction(std::string_view text, Values args = {}, Assembly kind = {});
    // The place of one register of a fragment.
    Value word(const Fragment& fragment, u32 index);
    // The address in shared memory of a scalar of an array.
    Term pointer_to(Value array, Term index);

    // As {%4, %5, %6}.
    static std::string operands(u32 first, u32 count);
    // As k16.f32.bf16.bf16, with `layout` after the depth.
    static std::string depth_and_types(Elem operand, std::string_view layout);

    Fragment declare(FragmentShape shape) override;

private:
    Value read(const Fragment& fragment, Term first, u32 lanes) override;
    void write(const Fragment& fragment, Term first, Value value) override;
    Position<Term> position(FragmentShape shape, Term element) override;
    void load_from(const Fragment& fragment, const SharedTile& tile) override;
    void store_to(const Fragment& fragment, const SharedTile& tile, Position<Term> part) override;
    void multiply_add(const Fragment& sums, const Fragment& a, const Fragment& b) override;
    void multiply_add(Elem operand, const Values& args);

    [[nodiscard]] bool moves_as_matrices(FragmentShape shape, const SharedTile& tile) const;
    void move_matrices(const Fragment& fragment, const SharedTile& tile, bool loads);

    bool is_from_hopper_;  // sm_90 or later
};

}  // namespace cubex::detail::gen::cuda
