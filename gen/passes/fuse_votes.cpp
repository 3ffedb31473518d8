// This is how units find their equals, a bit at a time. NVRTC tests each bit twice, in six instructions for three.
#include <bit>

#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

bool tests_bit(Value condition) {
    if (condition->op != Op::ne || !condition->args[1]->is(0)) return false;
    const Value masked = condition->args[0];
    return masked->op == Op::bit_and && masked->type == Elem::u32 && masked->args[1]->is_constant() &&
           std::has_single_bit(masked->args[1]->number);
}

class VoteFuser : public Rewriter {
public:
    explicit VoteFuser(const Function& old) : agreements_(old.pool.size()) {}

private:
    // The new vote stands where the old one does, among the same units. Whichever has no use goes later.
    Value rewrite(const Inst& old) override {
        if (old.op == Op::warp_ballot && tests_bit(old.args[0])) {
            const Values& tested = old.args[0]->args[0]->args;
            agreements_[old.id] =
                emit(Op::warp_agree, Elem::u32, {get(tested[0]), get(old.args[1])}, tested[1]->number);
        }
        if (old.op != Op::select) return copy(old);
        const Value vote = old.args[1];
        const bool fuses = agreements_[vote->id] != nullptr && vote->args[0] == old.args[0] &&
                           old.args[2]->op == Op::bit_not && old.args[2]->args[0] == vote;
        return fuses ? agreements_[vote->id] : copy(old);
    }

    Values agreements_;  // by each vote on a bit
};

}  // namespace

Function fuse_votes(const Function& function) { return VoteFuser(function).run(function); }

}  // namespace cubex::detail::gen
