// No GPU divides 64-bit integers. Mesa pastes in hundreds of instructions for each division, or on Intel over a
// thousand.
#include <set>

#include "ir/builder.hpp"
#include "targets/arguments.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

// The extent that an instruction divides by, or null. Dividing by 0 is dividing by 1.
Value extent_under(const Inst& inst) {
    if (!is_among(inst.op, Op::div, Op::rem, Op::mod_floor, Op::div_ceil) || inst.type != Elem::u64) return nullptr;
    const Value given = inst.args[1];
    const Value divisor = given->op == Op::max && given->args[1]->is(1) ? given->args[0] : given;
    return divisor->op == Op::argument && Slot::of(*divisor).source == Source::shape ? divisor : nullptr;
}

class Multiplier : public Rewriter {
    Value upper(Value value) { return cast(apply(Op::shr, {value, like(value, 32)}), Elem::u32); }

    // It is right, or one too small. The upper half of a reciprocal is the one for 32 bits.
    Value estimate(Value dividend, Value by) {
        const Value result = emit(Op::var, Elem::u64);
        Inst* branch = if_(apply(Op::eq, {upper(dividend), constant(Elem::u32, 0)}), [&] {
            store(result, cast(apply(Op::mul_hi, {cast(dividend, Elem::u32), upper(by)}), Elem::u64));
        });
        inside(branch->regions[1], [&] { store(result, apply(Op::mul_hi, {dividend, by})); });
        return load(result);
    }

    Value rewrite(const Inst& old) override {
        const Value extent = extent_under(old);
        if (extent == nullptr) return copy(old);
        const Slot slot = Slot::of(*extent);
        const Value dividend = get(old.args[0]);
        const Value divisor = apply(Op::max, {get(extent), like(dividend, 1)});
        const Value guess =
            estimate(dividend, argument(Elem::u64, {Source::reciprocal, 8, slot.parameter, slot.index}));
        const Value left = apply(Op::sub, {dividend, apply(Op::mul, {guess, divisor})});
        const Value is_short = apply(Op::le, {divisor, left});
        const Value rest = apply(Op::select, {is_short, apply(Op::sub, {left, divisor}), left});
        if (old.op == Op::rem || old.op == Op::mod_floor) return rest;
        const Value quotient = apply(Op::add, {guess, cast(is_short, Elem::u64)});
        return old.op == Op::div ? quotient
                                 : apply(Op::add, {quotient, cast(apply(Op::ne, {rest, like(rest, 0)}), Elem::u64)});
    }
};

}  // namespace

// A lone division is not worth a longer argument block, which may outgrow the push constants.
bool gains_by_reciprocals(const Function& function) {
    std::set<u64> extents;
    u32 divisions = 0;
    walk(function.body, [&](const Inst& inst) {
        const Value extent = extent_under(inst);
        if (extent == nullptr) return;
        extents.insert(extent->number);
        ++divisions;
    });
    return divisions > 1 && ArgumentBlock(function).bytes + 8 * extents.size() <= max_argument_bytes / 2;
}

Function use_reciprocals(const Function& function) { return Multiplier().run(function); }

}  // namespace cubex::detail::gen::vulkan
