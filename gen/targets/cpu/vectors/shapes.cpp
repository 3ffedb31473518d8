#include "targets/cpu/vectors/shapes.hpp"

#include <algorithm>

namespace cubex::detail::gen::cpu {
namespace {

constexpr i64 longest_stride = 1 << 20;
constexpr i64 longest_step = 8;
constexpr u64 lane_bits = most_lanes - 1;

i64 signed_number(Value constant) {
    return constant->type.bits() == 32 ? static_cast<i32>(constant->number) : static_cast<i64>(constant->number);
}

bool is_whole_vectors(Value value, int depth = 8) {
    if (value->is_constant()) return (value->number & lane_bits) == 0;
    if (depth == 0 || !is_int(value->type.elem)) return false;
    const auto is_whole = [&](Value arg) { return is_int(arg->type.elem) && is_whole_vectors(arg, depth - 1); };
    switch (value->op) {
        case Op::add:
        case Op::sub:
        case Op::cast:
        case Op::bit_cast: return std::ranges::all_of(value->args, is_whole);
        case Op::mul:
        case Op::bit_and: return std::ranges::any_of(value->args, is_whole);
        case Op::native_shl:
            return is_whole(value->args[0]) || (value->args[1]->is_constant() && value->args[1]->number >= lane_shift);
        default: return false;
    }
}

}  // namespace

Shapes::Shapes(const Function& function)
    : loops_(function.pool.size()),
      shapes_(loops_.size()),
      parts_(loops_.size()),
      is_stored_(loops_.size()),
      holds_data_(loops_.size()),
      depths_(loops_.size()) {}

void Shapes::analyse(const Inst& loop) {
    loop_ = loops_[loop.id] = &loop;
    walk(loop.regions[0], [&](const Inst& inst) { loops_[inst.id] = &loop; });
    shapes_[loop.id] = {.stride = 1, .is_aligned = true};
    do {
        changed_ = false;
        visit(loop.regions[0]);
    } while (changed_);
}

bool Shapes::is_private(const Inst& address) const {
    return address.args[0]->op == Op::local && is_inside(address.args[0]);
}

i64 Shapes::step_of(const Inst& address) const {
    const Shape index = of(address.args[1]);
    if (is_private(address)) return index.is_uniform() ? 1 : 0;
    const i64 bytes = index.varies ? 0 : index.stride * byte_step(address).stride;
    return bytes % address.type.bytes() == 0 ? bytes / address.type.bytes() : 0;
}

Spread Shapes::spread_of(const Inst& address) const {
    const Shape index = of(address.args[1]);
    if (index.is_uniform() && !is_private(address)) return Spread::one;
    if (const i64 step = step_of(address); step >= 1 && step <= longest_step)
        return step == 1 ? Spread::dense : Spread::strided;
    const bool may_step = index.varies && !index.is_of_data && !is_private(address);
    return may_step && byte_step(address).stride <= 4 * address.type.bytes() ? Spread::likely_dense : Spread::scattered;
}

// Of integers that all step evenly, and not all by 0.
Shape Shapes::derive_even(const Inst& inst) const {
    constexpr Shape unknown{.varies = true};
    const Shape a = of(inst.args[0]);
    const Value right = inst.args.back();
    const Shape b = of(right);
    const bool is_constant = right->is_constant();
    const bool stays_aligned = (a.is_aligned && b.is_uniform() && is_whole_vectors(right)) ||
                               (b.is_aligned && a.is_uniform() && inst.op != Op::sub && is_whole_vectors(inst.args[0]));
    const auto times = [&](i64 factor) {
        return factor > -longest_stride && factor < longest_stride ? Shape{.stride = a.stride * factor} : unknown;
    };
    switch (inst.op) {
        case Op::add: return {.stride = a.stride + b.stride, .is_aligned = stays_aligned};
        case Op::sub: return {.stride = a.stride - b.stride, .is_aligned = stays_aligned};
        case Op::neg:
        case Op::bit_not: return times(-1);
        case Op::mul: return is_constant ? times(signed_number(right)) : unknown;
        case Op::native_shl: return is_constant && right->number < 20 ? times(i64{1} << right->number) : unknown;
        case Op::cast:
        case Op::bit_cast:
            return is_int(right->type.elem) && (inst.type.bits() <= right->type.bits() || a.is_aligned) ? a : unknown;
        case Op::select: {
            const Shape other = of(inst.args[1]);
            if (!a.is_uniform() || other.stride != b.stride) return unknown;
            return {.stride = b.stride, .is_aligned = other.is_aligned && b.is_aligned};
        }
        default: break;
    }
    // The lanes of an aligned value differ only in its lowest bits.
    if (is_among(inst.op, Op::bit_or, Op::bit_xor)) return stays_aligned ? Shape{false, 1, true} : unknown;
    if (!a.is_aligned || !b.is_uniform()) return unknown;
    // The value, or a constant that `op` has put into it.
    const auto shown = [&](Op op) { return right->op == op ? right->args[1] : right; };
    const Value ones = shown(Op::bit_or);
    if (inst.op == Op::bit_and && ones->is_constant() && (ones->number & lane_bits) == lane_bits) return a;
    const Value least = shown(Op::max);
    if (inst.op == Op::native_shr && least->is_constant() && least->integer() >= lane_shift) return {};
    if (!is_whole_vectors(right) || (inst.op != Op::bit_and && is_signed(inst.type.elem))) return unknown;
    return is_among(inst.op, Op::bit_and, Op::native_div) ? Shape{} : inst.op == Op::native_rem ? a : unknown;
}

Shape Shapes::derive(const Inst& inst) const {
    if (inst.op == Op::load && inst.args[0]->op == Op::var) return of(inst.args[0]);
    if (inst.op == Op::address) return {.varies = spread_of(inst) != Spread::one};
    if (is_atomic(inst.op)) return {.varies = true, .is_of_data = true};
    Shape all;
    for (const Value arg : inst.args) {
        all.varies |= !of(arg).is_uniform();
        all.is_of_data |= of(arg).is_of_data;
    }
    if (!all.varies) return {};
    const Value root = inst.op == Op::load ? root_of(inst.args[0]) : nullptr;
    all.is_of_data |= is_float(inst.type.elem) || (root != nullptr && (root->op != Op::local || holds_data_[root->id]));
    if (!is_int(inst.type.elem) || std::ranges::any_of(inst.args, [&](Value arg) { return of(arg).varies; }))
        return all;
    const Shape even = derive_even(inst);
    return !even.varies && std::abs(even.stride) < longest_stride ? even : all;
}

void Shapes::join(Value variable, Shape stored) {
    Shape& own = shapes_[variable->id];
    if (is_stored_[variable->id]) {
        const bool varies = own.varies || stored.varies || own.stride != stored.stride;
        stored = {varies,
                  varies ? 0 : own.stride,
                  !varies && own.is_aligned && stored.is_aligned,
                  own.is_of_data || stored.is_of_data};
    }
    changed_ |= own != stored;
    own = stored;
    is_stored_[variable->id] = true;
}

void Shapes::part(const Inst& control) {
    changed_ |= !parts_[control.id];
    parts_[control.id] = true;
}

bool Shapes::have_parted(std::size_t depth) const {
    return std::any_of(around_.begin() + static_cast<std::ptrdiff_t>(depth), around_.end(), [&](Value one) {
        return parts(*one);
    });
}

void Shapes::visit(const Block& block) {
    for (const Inst* inst : block) {
        if (!inst->regions.empty()) {
            // A loop's index is that of all the lanes that are still in it.
            if (!inst->args.empty() && !of(inst->args[0]).is_uniform()) part(*inst);
            around_.push_back(inst);
            for (const Block& region : inst->regions) visit(region);
            around_.pop_back();
        } else if (inst->op == Op::var) {
            depths_[inst->id] = around_.size();
        } else if (inst->op == Op::store && inst->args[0]->op == Op::var) {
            const Value variable = inst->args[0];
            const Shape stored = of(inst->args[1]);
            const bool in_loop = std::any_of(around_.begin() + static_cast<std::ptrdiff_t>(depths_[variable->id]),
                                             around_.end(),
                                             [](Value one) { return is_loop(one->op); });
            const bool is_partial = have_parted(depths_[variable->id]);
            join(variable, is_partial ? Shape{.varies = true, .is_of_data = stored.is_of_data || in_loop} : stored);
        } else if (info(inst->op).effect == Effect::jumps) {
            std::size_t depth = around_.size();
            while (depth > 0 && !is_loop(around_[depth - 1]->op)) --depth;
            if (depth > 0 && have_parted(depth)) part(*around_[depth - 1]);
        } else {
            shapes_[inst->id] = derive(*inst);
            if (inst->op == Op::store && of(inst->args[1]).is_of_data) holds_data_[root_of(inst->args[0])->id] = true;
        }
    }
}

}  // namespace cubex::detail::gen::cpu
