#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "passes/analyse/uniformity.hpp"
#include "passes/tiles/pass.hpp"
#include "passes/tiles/passes.hpp"

namespace cubex::detail::gen::tiling {
namespace {

bool speaks_of_units(Op op) {
    return (is_position(op) && !is_among(op, Op::cube_pos, Op::cube_count)) || info(op).effect == Effect::together ||
           is_of_matrices(op) || is_among(op, Op::sync_plane, Op::max_planes);
}

void require_no_units(const Function& function) {
    walk(function.body, [](const Inst& inst) {
        if (!speaks_of_units(inst.op)) return;
        throw UserError(concat("a kernel with tiles leaves the number of its units to each target, and so cannot use ",
                               info(inst.op).name,
                               ". To work unit by unit, fix its cube, as in kernel(cube<128>, ...)"),
                        inst.source);
    });
}

}  // namespace

void check_tiles(const Function& function, const Kernel& kernel) {
    const Tiling& tiling = kernel.tiling.value();
    if (!tiling.has_units) return require_no_units(function);
    if (tiling.schedule.units != 0 && static_cast<u32>(tiling.schedule.units) != kernel.units())
        throw UserError(
            concat("its cube has ", kernel.units(), " units, and its schedule asks for ", tiling.schedule.units));

    const Uniformity uniformity(function, kernel, {});
    walk(function.body, [&](const Inst& inst) {
        if (!is_of_tiles(inst)) return;
        const std::string name = name_of(inst.op == Op::tile_store ? inst.args.end()[-2]
                                         : is_tile(&inst)          ? &inst
                                                                   : inst.args[0]);
        if (const Uniformity::Flow flow = uniformity.flow_at(inst); flow.varies != Varies::by_cube) {
            throw UserError(concat("the whole cube works on ",
                                   name,
                                   ", and not every unit is known to reach it, because units may part at the statement "
                                   "below. Move the tile out of it; or if the whole cube does agree, say so with "
                                   "assume_uniform(condition)"),
                            flow.cause->source);
        }
        for (const Value arg : inst.args) {
            if (is_tile(arg) || uniformity.of(arg) == Varies::by_cube) continue;
            throw UserError(concat("the whole cube works on ",
                                   name,
                                   ", and its units are not known to agree on ",
                                   arg->label != nullptr ? arg->label : "a scalar here",
                                   ": pass each unit's own through a shared array"),
                            inst.source);
        }
    });
}

}  // namespace cubex::detail::gen::tiling
