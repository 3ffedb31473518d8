#include "passes/matrices/copies.hpp"
#include "ir/text.hpp"
#include "targets/cuda/passes.hpp"

namespace cubex::detail::gen::cuda {

namespace {

class AsyncCopyLowerer : public CopyLowerer {
public:
    AsyncCopyLowerer(const Function& old, const Kernel& kernel) : CopyLowerer(old, true), kernel_(kernel) {}

private:
    // Anything else could change before the instruction reads it.
    [[nodiscard]] bool is_input(Value root) const { return root->op == Op::buffer && kernel_.is_input(*root); }

    [[nodiscard]] bool has_instruction(const Inst& place, const Inst& value) const {
        if (value.op != Op::load || !is_input(root_of(value.args[0]))) return false;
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

    bool emit_natively(const Inst& old) override {
        if (old.op != Op::copy_async) {
            instruction(old.op == Op::wait_copies ? concat("cp.async.wait_group ", old.number, ';')
                                                  : "cp.async.commit_group;");
            return true;
        }
        if (!has_instruction(*old.args[0], *old.args[1])) return false;
        start_copy(*old.args[0], *old.args[1]->args[0]);
        return true;
    }

    const Kernel& kernel_;
};

}  // namespace

Function lower_async_copies(const Function& function, const Kernel& kernel) {
    return AsyncCopyLowerer(function, kernel).run(function);
}

}  // namespace cubex::detail::gen::cuda
