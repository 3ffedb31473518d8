#include <algorithm>

#include "passes/analyse/dependence.hpp"
#include "passes/tiles/pass.hpp"
#include "passes/tiles/passes.hpp"

namespace cubex::detail::gen::tiling {
namespace {

// The cubes that run at once then cover about a square of a matrix product, and so share its operands in the cache.
constexpr u32 usual_band = 16;
// Smaller products are not bound by the rate at which they load.
constexpr u32 least_multicast_sums = 128 * 256;
constexpr u64 max_positions = 1 << 30;

Dependence on_position(const Function& function, u64 axis) {
    return {function, [&](const Inst& inst) {
                return inst.op == Op::cube_pos && (inst.number == axis || inst.number == all_axes);
            }};
}

// The cubes of a cluster must load alike, and one past the grid's end must touch nothing that changes. Only the loads
// and stores of tiles can be left out for it.
bool may_share_loads(const Function& function, const Form& form, const Dependence& on_x) {
    const std::set<Value> loads = operand_loads(function, form.kernel);
    const auto is_in_the_way = [&](const Inst& inst) {
        const Value root = is_among(inst.op, Op::load, Op::store) || is_token(&inst) ? root_of(inst.args[0]) : nullptr;
        const bool meets_others = is_atomic(inst.op) || is_among(inst.op, Op::print_, Op::fail) ||
                                  (root != nullptr && root->op == Op::buffer && !form.kernel.is_input(*root));
        return meets_others || (loads.contains(&inst) && on_x.of_flow_at(inst));
    };
    return !contains(function.body, is_in_the_way) &&
           std::ranges::any_of(loads, [&](Value load) { return !on_x.of(load); });
}

class CubeOrderer : public Rewriter {
public:
    CubeOrderer(const Function& old, const Kernel& kernel, CubeOrder order)
        : kernel_(kernel), order_(order), on_x_(on_position(old, 0)) {}

private:
    Term native(Op op) { return {*this, emit(op, Elem::u32, {}, 0)}; }
    Term least(Term a, Term b) { return {*this, apply(Op::min, {a, b})}; }

    // Clusters go down bands along x, and then across them.
    void find_position(Term index, Term down) {
        const Term across(*this, counts_[1]);
        const Term within = kernel_.axes > 2 ? index % (down * across) : index;
        Term x = kernel_.axes > 1 ? within % down : within;
        Term y = within / down;
        if (order_.band != 0) {
            const u32 band = std::max(order_.band / order_.cluster, 1U);
            const Term top = within / across / band * band;
            const Term height = least(Term(*this, band), down - top);
            x = top + (within - top * across) % height;
            y = (within - top * across) / height;
        }
        if (order_.cluster > 1) {
            x = x * order_.cluster + native(Op::cube_pos) % order_.cluster;
            exists_ = apply(Op::lt, {x, counts_[0]});
            x = least(x, Term(*this, counts_[0]) - Term(*this, 1U));
        }
        positions_ = {x, y, index / (down * across)};
        std::fill(positions_.begin() + kernel_.axes, positions_.end(), Term(*this, 0U));
    }

    void take_positions(const Inst& grid, const Block& rest) {
        for (const Value extent : args_of(grid)) counts_.push_back(cast(extent, Elem::u32));
        counts_.resize(3, Term(*this, 1U));
        const Term down = (Term(*this, counts_[0]) + (order_.cluster - 1)) / order_.cluster;
        const Term own = native(Op::cube_pos) / order_.cluster;
        if (order_.persistent == 0) {
            find_position(own, down);
            return Rewriter::rewrite_block(rest);
        }
        const Term total = down * Term(*this, counts_[1]) * Term(*this, counts_[2]);
        const Term all = native(Op::cube_count) / order_.cluster;
        const Term one(*this, 1U);
        Inst* rounds = emit(Op::for_, Elem::u32, {(total + all - one) / all}, takes_positions);
        inside(rounds->regions[0], [&] {
            // Rounds go back and forth, which evens out work that grows with the position.
            const Term round(*this, rounds);
            const Term index =
                round * all + Term(*this, apply(Op::select, {apply(Op::eq, {round % 2U, one}), all - one - own, own}));
            if_(apply(Op::lt, {index, total}), [&] {
                if (contains(rest, Op::shared)) emit(Op::sync_cube, {});
                find_position(index, down);
                Rewriter::rewrite_block(rest);
            });
        });
    }

    void rewrite_block(const Block& old) override {
        const auto grid = std::ranges::find(old, Op::grid, &Inst::op);
        if (grid == old.end() || order_.is_plain()) return Rewriter::rewrite_block(old);
        Rewriter::rewrite_block({old.begin(), grid});
        take_positions(**grid, {grid + 1, old.end()});
    }

    Value position(const Inst& old) {
        const bool counts = old.op == Op::cube_count;
        const Values& parts = counts ? counts_ : positions_;
        if (old.number != all_axes) return cast(parts[old.number], old.type.elem);
        Term all(*this, parts[2]);
        for (const std::size_t axis : {1U, 0U})
            all = all * Term(*this, counts_[axis]) + Term(*this, counts ? Term(*this, 0U) : parts[axis]);
        return cast(all, old.type.elem);
    }

    Value rewrite(const Inst& old) override {
        if (old.op == Op::grid) return nullptr;
        if (order_.is_plain()) return copy(old);
        if (is_among(old.op, Op::cube_pos, Op::cube_count)) return position(old);
        if (order_.cluster == 1 || !is_among(old.op, Op::tile_load, Op::tile_store)) return copy(old);
        TileAccess access = TileAccess::of(old, args_of(old));
        if (old.op == Op::tile_load) access.facts.is_multicast = !on_x_.of(&old);
        if (access.root->op != Op::buffer || kernel_.is_input(*old.args[0])) return access.emit(*this);
        if (old.op == Op::tile_store) {
            access.guard = both(access.guard, exists_);
        } else {
            Value& extent = access.axes[0].extent;
            extent = apply(Op::select, {exists_, extent, like(extent, 0)});
        }
        return access.emit(*this);
    }

    const Kernel& kernel_;
    CubeOrder order_;
    Dependence on_x_;
    Values counts_;
    Values positions_;
    Value exists_ = nullptr;
};

class LaunchOrderer : public Rewriter {
public:
    LaunchOrderer(const Kernel& kernel, CubeOrder order) : kernel_(kernel), order_(order) {}

private:
    Value with(Op op, Value value, u64 number) { return apply(op, {value, like(value, number)}); }

    // The device works out the extents again, with its own usize.
    void require_small_operands(Value old) {
        if (!seen_.insert(old).second) return;
        for (const Value arg : old->args) {
            require_small_operands(arg);
            if (needs_whole_operands(old->op) && arg->type == Elem::u64)
                are_small_ = both(are_small_, with(Op::le, get(arg), mask_of(kernel_.index())));
        }
    }

    Value rewrite(const Inst& old) override {
        if (old.op != Op::extent) return copy(old);
        if (old.number == 0) are_small_ = truth(true);
        require_small_operands(old.args[0]);
        const Value extent = with(Op::min, get(old.args[0]), max_positions);
        total_ = old.number == 0 ? with(Op::div_ceil, extent, order_.cluster)
                                 : with(Op::min, apply(Op::mul, {total_, extent}), max_positions);
        if (old.number + 1 < static_cast<u64>(kernel_.axes)) return nullptr;

        emit(Op::when,
             {},
             {both(are_small_, with(Op::lt, total_, max_positions / order_.cluster))},
             0,
             "there are fewer than 2^30 cubes, and a usize holds what they are counted from");
        if (order_.persistent != 0) {
            const Value cores = cast(argument(Elem::u32, {Source::device_cores, 4}), Elem::u64);
            total_ = apply(
                Op::min,
                {total_, with(Op::max, with(Op::div, with(Op::mul, cores, order_.persistent), order_.cluster), 1)});
        }
        return emit(Op::extent, {}, {with(Op::mul, total_, order_.cluster)}, 0);
    }

    const Kernel& kernel_;
    CubeOrder order_;
    Value total_ = nullptr;
    Value are_small_ = nullptr;
    std::set<Value> seen_;
};

}  // namespace

CubeOrder choose_order(const Function& function, const Form& form) {
    if (!contains(function.body, Op::grid) || form.tiling().has_units) return {};
    const Dependence on_x = on_position(function, 0);
    const Dependence on_y = on_position(function, 1);
    // The largest product of which each operand is the same for a whole row or column of cubes.
    u32 crossed = 0;
    walk(function.body, [&](const Inst& inst) {
        if (inst.op != Op::tile_accumulate) return;
        const auto follows = [&](std::size_t x, std::size_t y) {
            return on_x.of(inst.args[x]) && !on_y.of(inst.args[x]) && on_y.of(inst.args[y]) && !on_x.of(inst.args[y]);
        };
        if (follows(1, 2) || follows(2, 1)) crossed = std::max(crossed, inst.args[0]->type.elements());
    });

    const Schedule& schedule = form.schedule();
    CubeOrder order;
    if (form.kernel.axes > 1)
        order.band = schedule.band != 0 ? static_cast<u32>(schedule.band) : crossed != 0 ? usual_band : 0;
    if (schedule.persistent.value_or(form.is_specialised))
        order.persistent = static_cast<u32>(std::max(schedule.resident, 1));
    if (form.is_specialised && may_share_loads(function, form, on_x))
        order.cluster = schedule.cluster != 0             ? static_cast<u32>(schedule.cluster)
                        : crossed >= least_multicast_sums ? 2
                                                          : 1;
    return order;
}

Function order_cubes(const Function& function, const Kernel& kernel, CubeOrder order) {
    return CubeOrderer(function, kernel, order).run(function);
}

Function order_launch(const Function& host, const Kernel& kernel, CubeOrder order) {
    return LaunchOrderer(kernel, order).run(host);
}

}  // namespace cubex::detail::gen::tiling
