// Instructions that each unit works out for itself.
#include <algorithm>
#include <cstring>
#include <cubex/ir/geometry.hpp>

#include "sim/machine.hpp"
#include "sim/numbers.hpp"

namespace cubex::detail::sim {
namespace {

// What only the passes leave: operations on the halves of a u32.
u64 packed_result(const Instruction& inst, u64 a, u64 b, u64 c) {
    if (inst.op == Op::unpack_f16) return convert(a & 0xFFFF, Elem::f16, Elem::f32);
    if (inst.op == Op::unpack_e4m3_pair)
        return convert(a & 0xFF, Elem::e4m3, Elem::f16) | convert(a >> 8 & 0xFF, Elem::e4m3, Elem::f16) << 16;
    if (inst.op == Op::pack_fp8_pair) {
        const auto to = static_cast<Elem>(inst.number);
        return inst.operand == Elem::f32 ? convert(a, Elem::f32, to) | convert(b, Elem::f32, to) << 8
                                         : convert(a & 0xFFFF, Elem::f16, to) | convert(a >> 16, Elem::f16, to) << 8;
    }
    if (inst.op != Op::pairwise) {
        const Elem half = inst.op == Op::pack_bf16 ? Elem::bf16 : Elem::f16;
        return convert(a, Elem::f32, half) | convert(b, Elem::f32, half) << 16;
    }
    const auto half = [&](int shift) {
        return float_result(static_cast<Op>(inst.number >> 8),
                            static_cast<Elem>(inst.number & 0xFF),
                            a >> shift & 0xFFFF,
                            b >> shift & 0xFFFF,
                            c >> shift & 0xFFFF);
    };
    return half(0) | half(16) << 16;
}

}  // namespace

void Machine::compute(const Instruction& inst) {
    const Mask active = plane_->active;
    const auto each = [&](const auto& result) {
        for (u32 part = 0; part < inst.lanes; ++part) {
            // An operand that the operation lacks is register 0, and there are at least as many as the result's lanes.
            const u64* const a = row(inst.args[0] + part);
            const u64* const b = row(inst.args[1] + part);
            const u64* const c = row(inst.args[2] + part);
            u64* const out = row(inst.result + part);
            for_units(active, [&](u32 lane) { out[lane] = result(a[lane], b[lane], c[lane]); });
        }
    };
    const Op op = inst.op;
    const Elem elem = inst.operand;
    if ((is_among(op, OpGroup::position) && op != Op::device_cores) || op == Op::native_cube_pos ||
        op == Op::max_planes) {
        u64* const out = row(inst.result);
        for_units(active, [&](u32 lane) { out[lane] = cut(position(inst, lane), inst.elem); });
        return;
    }
    switch (op) {
        case Op::argument: {
            u64 value = 0;
            std::memcpy(&value, &launch_.block[inst.number], static_cast<std::size_t>(bits_of(inst.elem) / 8));
            std::fill_n(row(inst.result), width_, value);
            return;
        }
        case Op::assume:
            for_units(active, [&](u32 lane) {
                if (row(inst.args[0])[lane] == 0)
                    stop(inst, {"this is a bug in cubex: what the generator assumes does not hold for ", who(lane)});
            });
            return;
        case Op::in_bounds: return check_bounds(inst);
        case Op::bit_cast: return reinterpret(inst);
        case Op::line: std::copy_n(row(inst.args[0]), std::size_t{inst.lanes} * width_, row(inst.result)); return;
        case Op::select: return each([](u64 a, u64 b, u64 c) { return a != 0 ? b : c; });
        case Op::cast:
        case Op::native_cast: return each([&](u64 a, u64, u64) { return convert(a, elem, inst.elem); });
        case Op::pack_f16:
        case Op::pack_bf16:
        case Op::native_pack_f16:
        case Op::pack_fp8_pair:
        case Op::unpack_e4m3_pair:
        case Op::unpack_f16:
        case Op::pairwise: return each([&](u64 a, u64 b, u64 c) { return packed_result(inst, a, b, c); });
        default:
            for (u32 part = 0; part < inst.lanes; ++part) {
                results_of(op,
                           elem,
                           active,
                           row(inst.result + part),
                           row(inst.args[0] + part),
                           row(inst.args[1] + part),
                           row(inst.args[2] + part));
            }
    }
}

void Machine::reinterpret(const Instruction& inst) {
    const auto from = static_cast<std::size_t>(bits_of(inst.operand) / 8);
    const auto to = static_cast<std::size_t>(bits_of(inst.elem) / 8);
    for_units(plane_->active, [&](u32 lane) {
        // Whole words are moved, and each is overwritten or cut where it passes its lane.
        std::byte bytes[17 * sizeof(u64)] = {};
        for (u32 part = 0; part < inst.operand_lanes; ++part)
            std::memcpy(bytes + part * from, &row(inst.args[0] + part)[lane], sizeof(u64));
        for (u32 part = 0; part < inst.lanes; ++part) {
            u64 word = 0;
            std::memcpy(&word, bytes + part * to, sizeof word);
            row(inst.result + part)[lane] = cut(word, inst.elem);
        }
    });
}

void Machine::assign(const Instruction& inst) {
    u64 differences = 0;
    for (u32 part = 0; part < inst.lanes; ++part) {
        const u64* const value = row(inst.args[0] + part);
        u64* const variable = row(inst.result + part);
        for_units(plane_->active, [&](u32 lane) {
            differences |= variable[lane] ^ value[lane];
            variable[lane] = value[lane];
        });
    }
    if (differences != 0) plane_->changed = std::min(plane_->changed, inst.link);
}

void Machine::check_bounds(const Instruction& inst) {
    const u64* const indices = row(inst.args[0]);
    const u64* const lengths = row(inst.args[1]);
    u64* const within = row(inst.result);
    for_units(plane_->active, [&](u32 lane) {
        const u64 index = extended(indices[lane], inst.operand);
        within[lane] = index < lengths[lane] ? 1 : 0;
        const bool is_checked = inst.number != access_unchecked;
        if (within[lane] != 0 || (is_checked && !cube_->first_stray.empty())) return;
        const std::string words = concat("index ",
                                         is_signed(inst.operand) ? Piece(static_cast<i64>(index)) : Piece(index),
                                         " is out of bounds for ",
                                         code_.text(inst.text),
                                         ", whose length is ",
                                         lengths[lane]);
        if (!is_checked) stop(inst, {words, ", in an unchecked access by ", who(lane)});
        cube_->first_stray = concat("\n  Before that, ",
                                    words,
                                    ", so that ",
                                    who(lane),
                                    " read zero or wrote nothing, in",
                                    statement(inst));
    });
}

u64 Machine::position(const Instruction& inst, u32 lane) const {
    const std::array<u32, 3>& dim = launch_.dim;
    const std::array<u32, 3>& count = launch_.count;
    const u64 axis = inst.number;
    const bool all = axis == all_axes;
    const u32 unit = plane_->first_unit + lane;
    const auto own = [&](u64 i) {
        return i == 0 ? unit % dim[0] : i == 1 ? unit / dim[0] % dim[1] : unit / dim[0] / dim[1];
    };
    const auto absolute = [&](u64 i) { return cube_->coordinates[i] * dim[i] + own(i); };
    switch (inst.op) {
        case Op::unit_pos: return all ? unit : own(axis);
        case Op::native_cube_pos:
        case Op::cube_pos: return all ? cube_->position : cube_->coordinates[axis];
        case Op::cube_dim: return all ? units_ : dim[axis];
        case Op::cube_count: return all ? u64{count[0]} * count[1] * count[2] : count[axis];
        case Op::absolute_pos:
            if (!all) return absolute(axis);
            return (absolute(2) * count[1] * dim[1] + absolute(1)) * count[0] * dim[0] + absolute(0);
        case Op::plane_dim: return width_;
        case Op::plane_pos: return plane_->first_unit / width_;
        case Op::plane_count: return cube_->planes.size();
        case Op::max_planes: return launch_.fixed_dim ? cube_->planes.size() : (max_cube_units + width_ - 1) / width_;
        default: return lane;
    }
}

}  // namespace cubex::detail::sim
