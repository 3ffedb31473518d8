// Programmatic dependent launch.
#include <algorithm>

#include "ir/builder.hpp"
#include "targets/cuda/passes.hpp"

namespace cubex::detail::gen::cuda {
namespace {

bool must_wait(const Inst& inst) {
    const bool is_access = is_among(inst.op, Op::load, Op::store) || is_atomic(inst.op);
    return (is_access && root_of(inst.args[0])->op == Op::buffer) || is_among(inst.op, Op::assembly, Op::terminate_);
}

// Every unit waits, even one with nothing to do. So a kernel never ends before the last, and the next need wait for no
// earlier one.
class Waiter : public Rewriter {
    void instruction(const char* text) { emit(Op::assembly, {}, {}, Assembly{}.pack(), text); }

    void rewrite_block(const Block& old) override {
        if (block != &function.body) return Rewriter::rewrite_block(old);
        const auto first = std::ranges::find_if(old, [](Inst* inst) { return contains({inst}, must_wait); });
        Rewriter::rewrite_block({old.begin(), first});
        instruction("griddepcontrol.wait;");
        // After a larger grid the next starts as this one's cubes end. Any sooner, it would crowd the cores with room.
        Value cubes = constant(Elem::u32, 1);
        for (u16 axis = 0; axis < 3; ++axis)
            cubes = apply(Op::mul, {cubes, argument(Elem::u32, {Source::cube_count, 4, 0, axis})});
        if_(apply(Op::le, {cubes, argument(Elem::u32, {Source::device_cores, 4})}),
            [&] { instruction("griddepcontrol.launch_dependents;"); });
        Rewriter::rewrite_block({first, old.end()});
    }
};

}  // namespace

Function wait_for_last_kernel(const Function& function) { return Waiter().run(function); }

}  // namespace cubex::detail::gen::cuda
