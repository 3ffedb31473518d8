// Operations among the active units of a plane.
#include "sim/machine.hpp"
#include "sim/numbers.hpp"

namespace cubex::detail::sim {
namespace {

Op joiner(Op reduction) {
    switch (reduction) {
        case Op::plane_all: return Op::bit_and;
        case Op::plane_any: return Op::bit_or;
        case Op::plane_min: return Op::min;
        case Op::plane_max: return Op::max;
        case Op::plane_sum:
        case Op::plane_inclusive_sum:
        case Op::plane_exclusive_sum: return Op::add;
        case Op::plane_prod:
        case Op::plane_inclusive_prod:
        case Op::plane_exclusive_prod: return Op::mul;
        default: unknown_operation(reduction);
    }
}

// Past the lower edge it wraps around, to far past the upper one.
u64 source_of(Op op, u64 lane, u64 operand) {
    switch (op) {
        case Op::plane_shuffle_xor: return lane ^ operand;
        case Op::plane_shuffle_up: return lane - operand;
        case Op::plane_shuffle_down: return lane + operand;
        default: return operand;
    }
}

}  // namespace

void Machine::cooperate(const Instruction& inst) {
    const Mask active = plane_->active;
    if (is_among(inst.op, OpGroup::masked)) {
        const u64* const masks = row(inst.args[info(inst.op).arity - 1]);
        for_units(active, [&](u32 lane) {
            if (masks[lane] != active)
                stop(inst,
                     {"this is a bug in cubex: ", who(lane), " has the mask ", masks[lane], ", and not ", active});
        });
    }
    switch (inst.op) {
        case Op::sync_plane:
        case Op::warp_sync: return cube_->order.sync_plane(plane_->first_unit, active);
        case Op::plane_elect:
            return for_units(active, [&](u32 lane) { row(inst.result)[lane] = lane == lowest(active) ? 1 : 0; });
        case Op::plane_ballot:
        case Op::warp_ballot: {
            Mask votes = 0;
            for_units(active, [&](u32 lane) { votes |= row(inst.args[0])[lane] << lane; });
            for (u32 word = 0; word < inst.lanes; ++word, votes >>= 32)
                for_units(active, [&](u32 lane) { row(inst.result + word)[lane] = static_cast<u32>(votes); });
            return;
        }
        case Op::plane_match:
        case Op::warp_agree: {
            const u64* const value = row(inst.args[0]);
            const u64 compared = inst.number != 0 ? inst.number : ~u64{0};
            return for_units(active, [&](u32 lane) {
                Mask peers = 0;
                for_units(active,
                          [&](u32 other) { peers |= Mask{((value[lane] ^ value[other]) & compared) == 0} << other; });
                for (u32 word = 0; word < inst.lanes; ++word, peers >>= 32)
                    row(inst.result + word)[lane] = static_cast<u32>(peers);
            });
        }
        case Op::native_shuffle:
        case Op::warp_shuffle: return shuffle(inst);
        case Op::warp_reduce: return reduce(inst, static_cast<Op>(inst.number));
        default: return is_among(inst.op, OpGroup::shuffle) ? shuffle(inst) : reduce(inst, inst.op);
    }
}

void Machine::reduce(const Instruction& inst, Op op) {
    const Mask active = plane_->active;
    const Op join = joiner(op);
    const bool inclusive = op == Op::plane_inclusive_sum || op == Op::plane_inclusive_prod;
    const bool exclusive = op == Op::plane_exclusive_sum || op == Op::plane_exclusive_prod;
    const Elem sum = inst.elem == Elem::f16 || inst.elem == Elem::bf16 ? Elem::f32 : inst.elem;
    for (u32 part = 0; part < inst.lanes; ++part) {
        const u64* const terms = row(inst.args[0] + part);
        u64* const out = row(inst.result + part);
        u64 total = convert(join == Op::mul ? 1 : 0, Elem::u32, sum);
        for_units(active, [&](u32 lane) {
            const u64 term = convert(terms[lane], inst.elem, sum);
            const u64 before = total;
            total = lane == lowest(active) ? term : result_of(join, sum, total, term);
            out[lane] = convert(exclusive ? before : total, sum, inst.elem);
        });
        if (inclusive || exclusive) continue;
        total = convert(total, sum, inst.elem);
        for_units(active, [&](u32 lane) { out[lane] = total; });
    }
}

void Machine::shuffle(const Instruction& inst) {
    const Mask active = plane_->active;
    const bool native = inst.op == Op::native_shuffle || inst.op == Op::warp_shuffle;
    const Op op = native ? static_cast<Op>(inst.number) : inst.op;
    for_units(active, [&](u32 lane) {
        const u64 source =
            op == Op::plane_broadcast_first ? lowest(active) : source_of(op, lane, row(inst.args[1])[lane]);
        const bool is_there = source < width_ && (active >> source & 1) != 0;
        // CUDA's own shuffles up and down give a unit its own value from past the edge.
        const bool is_defined = is_there || !native ||
                                (inst.op == Op::warp_shuffle &&
                                 is_among(op, Op::plane_shuffle_up, Op::plane_shuffle_down) && source >= width_);
        for (u32 part = 0; part < inst.lanes; ++part) {
            const u64 value = row(inst.args[0] + part)[is_there ? source : lane];
            row(inst.result + part)[lane] = is_defined ? value : cut(undefined_bits, inst.elem);
        }
    });
}

}  // namespace cubex::detail::sim
