// A barrier that also orders buffers costs more: NVIDIA's Vulkan driver follows it with a fence, which waits for loads.
#include <algorithm>
#include <set>

#include "ir/builder.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

class BarrierNarrower : public Rewriter {
public:
    BarrierNarrower(const Function& old, const Kernel& kernel) : kernel_(kernel) { survey(old.body); }

private:
    // A fence counts too, since it may pass on what a barrier has ordered.
    [[nodiscard]] bool is_access(const Inst& inst) const {
        return inst.op == Op::fence || inst.op == Op::fence_cube || std::ranges::any_of(inst.args, [&](Value arg) {
                   return arg->op == Op::address && root_of(arg)->op == Op::buffer && !kernel_.is_input(*root_of(arg));
               });
    }

    // In a loop, an access comes both before and after every barrier.
    void survey(const Block& body) {
        const auto accesses = [&](const Inst& inst) { return is_access(inst); };
        for (const Inst* inst : body) {
            if (is_loop(inst->op) ? contains(inst->regions[0], accesses) : accesses(*inst)) {
                has_accessed_ = true;
                after_last_.clear();
            } else if (inst->op == Op::sync_cube || inst->op == Op::sync_plane) {
                (has_accessed_ ? after_last_ : before_first_).insert(inst);
            } else {
                for (const Block& region : inst->regions) survey(region);
            }
        }
    }

    Value rewrite(const Inst& old) override {
        if (!before_first_.contains(&old) && !after_last_.contains(&old)) return copy(old);
        return emit(old.op, {}, {}, orders_only_shared);
    }

    const Kernel& kernel_;
    bool has_accessed_ = false;
    std::set<Value> before_first_;
    std::set<Value> after_last_;
};

}  // namespace

Function narrow_barriers(const Function& function, const Kernel& kernel) {
    return BarrierNarrower(function, kernel).run(function);
}

}  // namespace cubex::detail::gen::vulkan
