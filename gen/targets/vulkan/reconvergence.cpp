// Vulkan promises that units which have parted come together again only where the whole cube does. An extension
// promises it where a whole plane does, and another everywhere.
#include "passes/analyse/uniformity.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

class Reconvergence {
public:
    Reconvergence(const Function& function, const Kernel& kernel, const Target& target)
        : uniformity_(function, kernel, target) {
        visit(function.body);
    }

    u32 features = 0;

private:
    [[nodiscard]] bool parts_units(const Inst& inst) const {
        return !inst.regions.empty() && uniformity_.of(&inst) == Varies::by_unit;
    }

    void visit(const Block& block) {
        for (const Inst* inst : block) {
            const Varies flow = uniformity_.flow_at(*inst).varies;
            if (flow == Varies::by_cube) has_parted_ = false;
            if ((info(inst->op).effect == Effect::together && !is_of_matrices(inst->op)) ||
                inst->op == Op::sync_plane) {
                if (flow == Varies::by_unit) features |= feature_divergent_planes;
                if (flow == Varies::by_plane && has_parted_) features |= feature_uniform_planes;
            }
            // A turn comes after all of the turn before.
            if (is_loop(inst->op))
                has_parted_ |= contains(inst->regions[0], [&](const Inst& inner) { return parts_units(inner); });
            const bool before = has_parted_;
            bool after = before || parts_units(*inst);
            for (const Block& region : inst->regions) {
                has_parted_ = before;
                visit(region);
                after |= has_parted_;
            }
            has_parted_ = after;
        }
    }

    Uniformity uniformity_;
    bool has_parted_ = false;  // whether a plane may have, since the whole cube was last together
};

}  // namespace

u32 reconvergence_for(const Function& function, const Kernel& kernel, const Target& target) {
    return Reconvergence(function, kernel, target).features;
}

}  // namespace cubex::detail::gen::vulkan
