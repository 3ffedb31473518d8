#include "targets/cpu/frame.hpp"

#include <cubex/ir/geometry.hpp>
#include <limits>

#include "ir/numbers.hpp"

namespace cubex::detail::gen::cpu {
namespace {

// Keeps the rows of an array aligned for the widest vector, and out of each other's cache sets.
constexpr u64 row_padding = 16;

}  // namespace

Frame::Frame(Builder& out, const std::array<u32, 3>& cube, u32 plane_dim) : out_(out), plane_dim_(plane_dim) {
    const u64 most = cube[0] != 0 ? cube[0] * cube[1] * cube[2] : max_cube_units;
    const u64 multiple = std::max(plane_dim_, row_padding);
    row_ = (most + multiple - 1) / multiple * multiple + row_padding;
    out_.inside(declarations, [&] {
        for (u64 axis = 0; axis < 3; ++axis) {
            dims_[axis] = cube[0] != 0 ? number(cube[axis]) : out_.emit(Op::cube_dim, Elem::u32, {}, axis);
        }
        units_ = out_.apply(Op::mul, {out_.apply(Op::mul, {dims_[0], dims_[1]}), dims_[2]});
    });
}

Frame::Units Frame::outside() const { return {nullptr, {number(0), number(0), number(0)}, number(0)}; }

Frame::Units Frame::open_loops() {
    Units units = outside();
    const Override restore(out_.block, out_.block);
    for (std::size_t axis = 3; axis-- > 0;) {
        if (axis != 0 && dims_[axis]->is(1)) continue;
        Inst* loop = out_.emit(Op::for_, Elem::u32, {dims_[axis]}, axis == 0 ? independent_turns : 0);
        out_.block = units.body = loop->regions.data();
        units.position[axis] = loop;
        units.unit = plus(out_.apply(Op::mul, {units.unit, dims_[axis]}), loop);
    }
    return units;
}

Value Frame::array(Type type, u64 count) {
    const Override at_top(out_.block, &declarations);
    return out_.emit(Op::local, type == Elem::boolean ? Elem::u32 : type, {out_.constant(Elem::u32, count * row_)});
}

Value Frame::element(Value array, Value unit, Value index) {
    if (index != nullptr) unit = plus(out_.apply(Op::mul, {out_.cast(index, Elem::u32), number(row_)}), unit);
    return out_.address(array->type, array, unit, {array->type.bytes()});
}

Value Frame::read(Value array, Value unit, Type type) { return out_.cast(out_.load(element(array, unit)), type.elem); }

void Frame::write(Value array, Value unit, Value value) {
    const Value place = element(array, unit);
    out_.store(place, out_.cast(value, array->type.elem));
}

Value Frame::neutral(Op op, Type type) {
    const Op step = join_of(op);
    const Elem elem = type.elem;
    if (is_float(elem)) {
        return out_.constant(type,
                             encode_float(step == Op::add   ? -0.0
                                          : step == Op::mul ? 1
                                                            : std::numeric_limits<double>::quiet_NaN(),
                                          elem));
    }
    const u64 greatest = mask_of(elem) >> (is_signed(elem) ? 1 : 0);
    return out_.constant(type, step == Op::add ? 0 : step == Op::mul ? 1 : step == Op::min ? greatest : ~greatest);
}

void Frame::combine(Op op, Value array) {
    out_.emit(Op::combine_planes, {}, {array, units_, neutral(op, array->type)}, static_cast<u64>(op));
}

Value Frame::greatest(Value array) { return out_.emit(Op::greatest, array->type, {array, units_}); }

Value Frame::shuffle(Op op, Value values, Value flags, Value unit, Value distance) {
    const Value lane = out_.apply(Op::bit_and, {unit, number(plane_dim_ - 1)});
    const Op move = op == Op::plane_shuffle_xor ? Op::bit_xor : op == Op::plane_shuffle_up ? Op::sub : Op::add;
    const Value given = out_.cast(distance, Elem::u32);
    const Value source = is_among(op, Op::plane_broadcast_first, Op::plane_broadcast, Op::plane_shuffle)
                             ? given
                             : out_.apply(move, {lane, given});
    const Value other = plus(out_.apply(Op::sub, {unit, lane}), source);
    const Value in_plane = out_.apply(Op::lt, {out_.apply(Op::bit_or, {source, given}), number(plane_dim_)});
    const Value there = out_.apply(Op::select, {out_.both(in_plane, out_.apply(Op::lt, {other, units_})), other, unit});
    return read(values,
                flags == nullptr ? there : out_.apply(Op::select, {read(flags, there, Elem::boolean), there, unit}),
                values->type);
}

}  // namespace cubex::detail::gen::cpu
