#include <cubex/ir/geometry.hpp>

#include "ir/builder.hpp"
#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "passes/analyse/uniformity.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class PositionFixer : public Rewriter {
public:
    PositionFixer(const Kernel& kernel, const Target& target)
        : kernel_(kernel),
          plane_dim_(plane_dim_of(kernel, target)),
          fixed_(kernel.units() != 0),
          is_serial_(target.serialises_units) {}

private:
    // Positions are defined at the top, so that what is assumed of them holds everywhere.
    Value rewrite(const Inst& old) override {
        if (!is_position(old.op) && old.op != Op::max_planes) return copy(old);
        return cast(position(old.op, old.number, old.type.elem), old.type.elem);
    }

    void rewrite_block(const Block& old) override {
        if (block == &function.body) {
            walk(old, [&](const Inst& inst) {
                if (is_position(inst.op)) position(inst.op, inst.number, inst.type.elem);
            });
        }
        Rewriter::rewrite_block(old);
    }

    Value position(Op op, u64 axis, Elem elem = Elem::u32) {
        Value& known = known_[{op, axis, elem}];
        if (known == nullptr) known = define(op, axis, elem);
        return known;
    }

    Value number(u64 value) { return constant(Elem::u32, value); }
    Value between(Value value, Value low, Op comparison, Value high) {
        assume(Op::le, low, value);
        assume(comparison, value, high);
        return value;
    }

    Value define(Op op, u64 axis, Elem elem) {
        const u32 dim = axis == all_axes ? kernel_.units() : kernel_.cube[axis];
        const bool one_row = fixed_ && kernel_.units() == kernel_.cube[0];
        const bool one_cube = axis != all_axes && axis >= static_cast<u64>(kernel_.axes);
        const u32 least = plane_dim_ != 0 ? plane_dim_ : min_plane_dim;
        const u32 planes = ((fixed_ ? kernel_.units() : max_cube_units) + least - 1) / least;
        const auto itself = [&] { return emit(op, elem, {}, axis); };
        switch (op) {
            case Op::cube_dim:
                return fixed_ ? number(dim) : between(itself(), number(1), Op::le, number(max_cube_units));
            case Op::unit_pos:
                if (dim == 1) return number(0);
                if (axis == 0 && one_row) return position(op, all_axes);
                return between(itself(), number(0), Op::lt, position(Op::cube_dim, axis));
            case Op::cube_count:
                return one_cube ? number(1) : axis == all_axes && kernel_.axes == 1 ? position(op, 0) : itself();
            case Op::cube_pos:
                return one_cube ? number(0) : axis == all_axes && kernel_.axes == 1 ? position(op, 0) : itself();
            case Op::absolute_pos:
                if (axis == all_axes) return kernel_.axes == 1 && one_row ? position(op, 0, elem) : itself();
                return one_cube ? position(Op::unit_pos, axis) : dim == 1 ? position(Op::cube_pos, axis) : itself();
            case Op::plane_dim:
                return plane_dim_ != 0 ? number(plane_dim_)
                                       : between(itself(), number(min_plane_dim), Op::le, number(max_plane_dim));
            case Op::max_planes: return number(planes);
            case Op::plane_count:
                return fixed_ && plane_dim_ != 0 ? number(planes)
                                                 : between(itself(), number(1), Op::le, number(planes));
            case Op::plane_pos: return between(itself(), number(0), Op::lt, position(Op::plane_count, 0));
            default:
                // A loop over units is vectorised where it steps evenly with unit_pos. A GPU has this in a register.
                if (is_serial_ && planes == 1) return position(Op::unit_pos, all_axes);
                return between(itself(), number(0), Op::lt, position(Op::plane_dim, 0));
        }
    }

    const Kernel& kernel_;
    u32 plane_dim_;
    bool fixed_;
    bool is_serial_;
    std::map<std::tuple<Op, u64, Elem>, Value> known_;
};

}  // namespace

Function fix_positions(const Function& function, const Kernel& kernel, const Target& target) {
    if (kernel.plane != 0 && target.plane_dim != 0 && kernel.plane != target.plane_dim) {
        throw Unsupported(concat("it is for planes of ", kernel.plane, " units, and these have ", target.plane_dim));
    }
    if (kernel.cluster > 1 && !target.has_clusters) throw Unsupported("it has clusters, which need sm_90 or later");
    if (kernel.syncs_grid && !target.has_grid_barrier) throw Unsupported("it has a sync_grid, which only CUDA has");
    return PositionFixer(kernel, target).run(function);
}

}  // namespace cubex::detail::gen
