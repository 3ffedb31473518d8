// Where a copy is an ordinary load and store, other work between the two hides the time that the load takes.
#include <algorithm>

#include "ir/text.hpp"
#include "passes/matrices/passes.hpp"
#include "passes/ranges.hpp"

namespace cubex::detail::gen {
namespace {

bool ends_delay(const Inst& inst) { return inst.op == Op::wait_copies || info(inst.op).effect == Effect::jumps; }

class CopyLowerer : public RangeRewriter {
public:
    CopyLowerer(const Function& old, const Kernel& kernel, const Target& target)
        : RangeRewriter(old), kernel_(kernel), target_(target) {}

private:
    // Anything else could change before the instruction reads it.
    [[nodiscard]] bool is_input(Value root) const { return root->op == Op::buffer && kernel_.is_input(*root); }

    [[nodiscard]] bool has_instruction(const Inst& place, const Inst& value) const {
        if (!target_.is(from_sm_80) || value.op != Op::load || !is_input(root_of(value.args[0]))) return false;
        const u32 bytes = place.type.bytes();
        return bytes >= 4 && ranges_.alignment_of(place) >= bytes && ranges_.alignment_of(*value.args[0]) >= bytes;
    }

    Value pointer_to(const Inst& place, Elem elem) {
        const Step step = Step::of(place);
        const Value index = cast(get(place.args[1]), elem);
        const Value passed = apply(Op::mul, {index, like(index, step.stride)});
        const Value first = emit(Op::pointer, elem, {get(place.args[0])});
        return apply(Op::add, {apply(Op::add, {first, passed}), like(index, step.offset)});
    }

    void instruction(std::string_view text, Values args = {}) {
        emit(Op::assembly, {}, std::move(args), Assembly{}.pack(), intern(text));
    }

    void start_copy(const Inst& to, const Inst& from) {
        const u32 bytes = to.type.bytes();
        const Value read = apply(Op::select, {get(from.args[2]), constant(Elem::u32, bytes), constant(Elem::u32, 0)});
        if_(get(to.args[2]), [&] {
            instruction(
                concat("cp.async.", bytes == 16 ? "cg" : "ca", ".shared.global.L2::128B [%0], [%1], ", bytes, ", %2;"),
                {pointer_to(to, Elem::u32), pointer_to(from, Elem::u64), read});
        });
    }

    void finish_delayed() {
        for (const auto& [place, value] : std::exchange(delayed_, {})) store(place, value);
    }

    void rewrite_block(const Block& old) override {
        const Override own(delayed_, {});
        RangeRewriter::rewrite_block(old);
        finish_delayed();
    }

    Value rewrite(const Inst& old) override {
        const auto holds_end = [](const Block& region) { return contains(region, ends_delay); };
        if (ends_delay(old) || std::ranges::any_of(old.regions, holds_end)) finish_delayed();
        if (old.op == Op::commit_copies || old.op == Op::wait_copies) {
            if (target_.is(from_sm_80))
                instruction(old.op == Op::wait_copies ? concat("cp.async.wait_group ", old.number, ';')
                                                      : "cp.async.commit_group;");
        } else if (old.op != Op::copy_async) {
            return copy(old);
        } else if (has_instruction(*old.args[0], *old.args[1])) {
            start_copy(*old.args[0], *old.args[1]->args[0]);
        } else {
            delayed_.emplace_back(get(old.args[0]), get(old.args[1]));
            if (target_.is(on_cpu)) finish_delayed();
        }
        return nullptr;
    }

    const Kernel& kernel_;
    const Target& target_;
    std::vector<std::pair<Value, Value>> delayed_;
};

}  // namespace

Function lower_copies(const Function& function, const Kernel& kernel, const Target& target) {
    return CopyLowerer(function, kernel, target).run(function);
}

}  // namespace cubex::detail::gen
