// Uniformity analysis: across which units a value, or the flow of control, may differ.
#pragma once
#include "ir/kernel.hpp"
#include "ir/target.hpp"

namespace cubex::detail::gen {

enum class Varies : u8 { by_cube, by_plane, by_unit };

// The plane size if it is known, or else 0.
inline u32 plane_dim_of(const Kernel& kernel, const Target& target) {
    return kernel.plane != 0 ? kernel.plane : target.plane_dim;
}

// Needs a function with no calls.
class Uniformity {
public:
    struct Flow {
        Varies varies = Varies::by_cube;
        const Inst* cause = nullptr;  // the branch, loop or jump that makes it so
    };

    Uniformity(const Function& function, const Kernel& kernel, const Target& target);

    // Among the units that are active where it is defined. For a branch or a loop, how units may part in it.
    [[nodiscard]] Varies of(Value value) const { return values_[value->id]; }
    // Which units may differ in whether they reach this instruction.
    [[nodiscard]] Flow flow_at(const Inst& inst) const { return flows_[inst.id]; }

private:
    void visit(const Block& block);
    void raise(Value value, Varies varies);
    [[nodiscard]] Flow flow_from(std::size_t depth) const;
    [[nodiscard]] Varies derive(const Inst& inst) const;

    const Kernel& kernel_;
    u32 plane_dim_;
    std::vector<Varies> values_;
    std::vector<Flow> flows_;
    std::vector<std::size_t> depths_;  // of declarations
    Values around_;                    // the branches and loops that enclose this point
    Flow ended_;                       // how units may differ in having terminated
    bool changed_ = false;
};

}  // namespace cubex::detail::gen
