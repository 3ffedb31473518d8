// A target with axes keeps unit_pos and cube_dim on each. Another keeps those of a whole cube, which is one row, and
// cube_dim and the plane's positions. All keep native_cube_pos, which counts within one part of a split grid.
#include "ir/builder.hpp"
#include "passes/analyse/uniformity.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class PositionLowerer : public Rewriter {
public:
    PositionLowerer(const Function& old, const Kernel& kernel, const Target& target)
        : kernel_(kernel),
          has_axes_(target.has_unit_axes),
          keeps_vows_(target.serialises_units),
          plane_dim_(plane_dim_of(kernel, target)),
          uses_planes_(contains(old.body, [](const Inst& inst) {
              return info(inst.op).effect == Effect::together || inst.op == Op::sync_plane ||
                     inst.op == Op::plane_pos || inst.op == Op::unit_pos_plane;
          })) {}

private:
    Value rewrite(const Inst& old) override {
        if (old.op == Op::assume_uniform && !keeps_vows_) return get(old.args[0]);
        return is_position(old.op) ? position(old.op, old.number, old.type.elem) : copy(old);
    }

    Value position(Op op, u64 axis, Elem elem = Elem::u32) { return cast(define(op, axis, elem), elem); }
    Value native(Op op, u64 axis = 0) { return emit(op, Elem::u32, {}, axis); }
    Value number(u64 value) { return constant(Elem::u32, value); }
    // A launch is refused if a position that the kernel reads would not fit.
    Value mul(Value a, Value b) { return unwrapped(Op::mul, a, b); }

    Value volume(Op op, Elem elem) {
        return mul(mul(position(op, 0, elem), position(op, 1, elem)), position(op, 2, elem));
    }

    template <class Extent> Value linear(Op op, Elem elem, const Extent& extent) {
        Value total = position(op, 2, elem);
        for (u64 axis = 2; axis-- > 0;) {
            const Value passed = mul(total, extent(axis));
            total = unwrapped(Op::add, passed, position(op, axis, elem));
        }
        return total;
    }

    Value unit_position(u64 axis) {
        const auto dim = [&](u64 along) { return position(Op::cube_dim, along); };
        if (axis != all_axes && kernel_.cube[axis] == 1) return number(0);
        if (has_axes_) return axis == all_axes ? linear(Op::unit_pos, Elem::u32, dim) : native(Op::unit_pos, axis);
        // Nothing says which units share a plane, so they are numbered by their planes.
        Value unit = native(Op::unit_pos, all_axes);
        if (uses_planes_) {
            const Value plane = native(Op::plane_pos);
            const Value passed = mul(plane, position(Op::plane_dim, 0));
            unit = apply(Op::add, {passed, native(Op::unit_pos_plane)});
        }
        if (axis == all_axes) return unit;
        for (u64 below = 0; below < axis; ++below) unit = apply(Op::native_div, {unit, dim(below)});
        const bool last = axis == 2 || (kernel_.cube[2] == 1 && (axis == 1 || kernel_.cube[1] == 1));
        return last ? unit : apply(Op::native_rem, {unit, dim(axis)});
    }

    Value define(Op op, u64 axis, Elem elem) {
        const bool all = axis == all_axes;
        const bool one_cube = axis >= static_cast<u64>(kernel_.axes);
        const auto field = [&](Source from) { return argument(Elem::u32, {from, 4, 0, static_cast<u16>(axis)}); };
        const auto product = [&](Op a, Op b, u64 along) {
            const Value first = position(a, along, elem);
            return mul(first, position(b, along, elem));
        };
        switch (op) {
            case Op::unit_pos: return unit_position(axis);
            case Op::cube_dim:
                return all ? volume(op, elem) : kernel_.units() != 0 ? number(kernel_.cube[axis]) : native(op, axis);
            case Op::cube_count: return all ? volume(op, elem) : one_cube ? number(1) : field(Source::cube_count);
            case Op::cube_pos:
                if (all) return linear(op, elem, [&](u64 along) { return position(Op::cube_count, along, elem); });
                return one_cube ? number(0)
                                : apply(Op::add, {native(Op::native_cube_pos, axis), field(Source::cube_base)});
            case Op::absolute_pos:
                if (all)
                    return linear(op, elem, [&](u64 along) { return product(Op::cube_count, Op::cube_dim, along); });
                return unwrapped(Op::add,
                                 product(Op::cube_pos, Op::cube_dim, axis),
                                 position(Op::unit_pos, axis, elem));
            case Op::plane_dim: return plane_dim_ != 0 ? number(plane_dim_) : native(op);
            case Op::plane_count: {
                const Value size = position(Op::plane_dim, 0);
                const Value before = apply(Op::sub, {position(Op::cube_dim, all_axes), number(1)});
                return apply(Op::add, {apply(Op::native_div, {before, size}), number(1)});
            }
            default:
                if (!has_axes_) return native(op);
                return apply(op == Op::plane_pos ? Op::native_div : Op::native_rem,
                             {unit_position(all_axes), number(plane_dim_)});
        }
    }

    const Kernel& kernel_;
    bool has_axes_;
    bool keeps_vows_;
    u32 plane_dim_;
    bool uses_planes_;
};

}  // namespace

Function lower_positions(const Function& function, const Kernel& kernel, const Target& target) {
    return PositionLowerer(function, kernel, target).run(function);
}

}  // namespace cubex::detail::gen
