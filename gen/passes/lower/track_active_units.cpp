// Where the units of a plane may drift apart, the device cannot say which of them structured control flow brings to a
// point. That set is carried instead from the top of the kernel, and narrowed by a ballot wherever units part.
#include "ir/builder.hpp"
#include "passes/analyse/uniformity.hpp"
#include "passes/lower/remove_jumps.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

bool needs_mask(const Block& block) {
    return contains(block, [](const Inst& inst) { return inst.op == Op::warp_mask; });
}

class UnitTracker : public Rewriter {
public:
    UnitTracker(const Function& old, const Kernel& kernel, const Target& target)
        : uniformity_(old, kernel, target), units_(kernel.units()) {
        if (!needs_mask(old.body)) return;
        if (units_ != 0 && units_ % 32 == 0) {
            mask_ = number(~0U);
            return;
        }
        const Value before = apply(Op::mul, {position(Op::plane_pos), number(32)});
        const Value left = apply(Op::min, {apply(Op::sub, {position(Op::cube_dim, all_axes), before}), number(32)});
        mask_ = apply(Op::native_shr, {number(~0U), apply(Op::sub, {number(32), left})});
    }

private:
    Value number(u64 value) { return constant(Elem::u32, value); }
    Value position(Op op, u64 axis = 0) { return emit(op, Elem::u32, {}, axis); }
    Value ballot(Value condition) { return emit(Op::warp_ballot, Elem::u32, {condition, mask_}); }

    Value track_branch(const Inst& old) {
        const Value taking = ballot(get(old.args[0]));
        const Value masks[] = {taking, apply(Op::bit_xor, {mask_, taking})};
        Inst* branch = remake(old, old.type, args_of(old));
        for (std::size_t arm = 0; arm < 2; ++arm) {
            const Override narrowed(mask_, masks[arm]);
            inside(branch->regions[arm], [&] { rewrite_block(old.regions[arm]); });
        }
        return branch;
    }

    // Its only jump is a last `if_(flag) break_`, so all units that began a turn vote on the next.
    Value track_loop(const Inst& old) {
        const Values args = args_of(old);
        const Value staying = variable(args.empty() ? mask_ : ballot(apply(Op::ne, {args[0], like(args[0], 0)})));
        Inst* loop = remake(old, old.type, args);
        inside(loop->regions[0], [&] {
            Block body = old.regions[0];
            const Inst* exit =
                body.back()->op == Op::if_ && ends_in_jump(body.back()->regions[0]) ? body.back() : nullptr;
            if (exit != nullptr) body.pop_back();
            const Override narrowed(mask_, load(staying));
            rewrite_block(body);

            Value stays = args.empty() ? truth(true) : apply(Op::lt, {apply(Op::add, {loop, like(loop, 1)}), args[0]});
            if (exit != nullptr) stays = both(stays, apply(Op::logical_not, {get(exit->args[0])}));
            store(staying, ballot(stays));
            if (exit != nullptr) rewrite_one(*exit);
        });
        return loop;
    }

    Value rewrite(const Inst& old) override {
        if (old.op == Op::warp_mask) return mask_;
        if (old.op == Op::whole_plane) {
            if (uniformity_.flow_at(old).varies == Varies::by_unit) return truth(false);
            if (units_ != 0 && units_ % 128 == 0) return truth(true);
            return apply(
                Op::eq,
                {apply(Op::native_rem, {position(Op::cube_dim, all_axes), position(Op::plane_dim)}), number(0)});
        }
        if (old.regions.empty() || uniformity_.of(&old) != Varies::by_unit) return copy(old);
        if (!needs_mask(old.regions.front()) && !needs_mask(old.regions.back())) return copy(old);
        return old.op == Op::if_ ? track_branch(old) : track_loop(old);
    }

    Uniformity uniformity_;
    u32 units_;
    Value mask_ = nullptr;
};

}  // namespace

Function track_active_units(const Function& function, const Kernel& kernel, const Target& target) {
    std::map<const Inst*, bool> masked;
    const Function structured = remove_jumps(function, [&](const Inst* left) {
        if (!masked.contains(left)) masked[left] = needs_mask(left != nullptr ? left->regions[0] : function.body);
        return masked[left];
    });
    return UnitTracker(structured, kernel, target).run(structured);
}

}  // namespace cubex::detail::gen
