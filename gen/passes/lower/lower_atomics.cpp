#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class AtomicLowerer : public Rewriter {
public:
    explicit AtomicLowerer(const Function& old) : across_cubes_(contains(old.body, Op::shared_of)) {}

private:
    Value rewrite(const Inst& old) override {
        if (!is_atomic(old.op)) return copy(old);
        Values args = args_of(old);
        const Value place = args[0];
        const auto order = static_cast<Order>(old.number);
        const Op fence = root_of(place)->op == Op::shared && !across_cubes_ ? Op::fence_cube : Op::fence;

        Type type = place->type;
        if (is_float(type.elem) && is_among(old.op, OpGroup::atomic_move)) {
            type = unsigned_of(type.bits());
            args[0] = emit(Op::address, type, place->args, place->number);
            for (std::size_t i = 1; i < args.size(); ++i) args[i] = bit_cast(args[i], type);
        }
        if (order == Order::release || order == Order::acq_rel) emit(fence, {});
        const Value result = emit(old.op, old.op == Op::atomic_store ? Type{} : type, args);
        if (order == Order::acquire || order == Order::acq_rel) emit(fence, {});
        return bit_cast(result, old.type);
    }

    bool across_cubes_;
};

}  // namespace

Function lower_atomics(const Function& function) { return AtomicLowerer(function).run(function); }

}  // namespace cubex::detail::gen
