// Both roles run the kernel's own control flow. The producer keeps only the scalars that its loads need.
#include <algorithm>
#include <cubex/ir/geometry.hpp>

#include "ir/text.hpp"
#include "passes/analyse/dependence.hpp"
#include "passes/tiles/pass.hpp"
#include "passes/tiles/passes.hpp"

namespace cubex::detail::gen::tiling {
namespace {

constexpr u32 max_box_side = 256;

// What only the units that compute can know.
Dependence on_consumers(const Function& function, const Kernel& kernel) {
    return {function, [&](const Inst& inst) {
                const bool may_change = inst.op == Op::load && root_of(inst.args[0])->op == Op::buffer &&
                                        !kernel.is_input(*root_of(inst.args[0]));
                return is_of_tiles(inst) || may_change || is_atomic(inst.op) ||
                       is_among(inst.op, Op::shared, Op::unit_pos);
            }};
}

// Loads that stand together, and so share a ring.
struct Feed {
    Values loads;
    Value last_user;  // in their block
    bool is_in_loop;
};

class FeedFinder {
public:
    FeedFinder(const Function& function, const Form& form)
        : tainted(on_consumers(function, form.kernel)), loads_(operand_loads(function, form.kernel)) {
        survey(function.body, false);
    }

    Dependence tainted;
    std::vector<Feed> feeds;

private:
    [[nodiscard]] bool suits(const Inst& load) const {
        return loads_.contains(&load) && is_mappable(TileAccess::of(load)) && load.type.rows % 8 == 0 &&
               (load.type.rows <= max_box_side || load.type.rows % max_box_side == 0) &&
               suits_swizzle(load.type.columns * Type(load.type.elem).bytes()) && !tainted.of_flow_at(load) &&
               std::ranges::none_of(load.args, [&](Value arg) { return tainted.of(arg); });
    }

    void survey(const Block& block, bool is_in_loop) {
        for (auto at = block.begin(); at != block.end();) {
            const auto end = std::find_if_not(at, block.end(), [&](const Inst* inst) { return suits(*inst); });
            if (end == at) {
                const bool repeats = is_loop((*at)->op) && (*at)->number != takes_positions;
                for (const Block& region : (*at++)->regions) survey(region, is_in_loop || repeats);
                continue;
            }
            const Values loads(std::exchange(at, end), end);
            const auto last = std::find_if(block.rbegin(), block.rend(), [&](const Inst* inst) {
                return std::ranges::any_of(loads, [&](Value load) { return uses(*inst, load); });
            });
            if (!jumps_out(Block(end, last.base()))) feeds.push_back({loads, *last, is_in_loop});
        }
    }

    std::set<Value> loads_;
};

class Specialiser : public Rewriter {
public:
    Specialiser(const Function& old, Form& form) : form_(form), found_(old, form) {
        values_.assign(old.pool.size(), nullptr);
    }

    Function split(const Function& old) {
        for (const Feed& feed : found_.feeds) declare(feed);
        const Term unit(*this, emit(Op::unit_pos, Elem::u32, {}, all_axes));
        if_(is(unit, 0), [&] {
            for (const Line& line : lines_) {
                for (u32 stage = 0; stage < line.ring.stages; ++stage) {
                    emit(Op::init_barrier, {}, {barrier(line.full, {*this, stage}), Term(*this, 1U)});
                    emit(
                        Op::init_barrier,
                        {},
                        {barrier(line.empty, {*this, stage}), Term(*this, form_.units / warp_units * line.ring.cubes)});
                }
            }
        });
        emit(Op::sync_cube, {}, {}, form_.cluster > 1 ? whole_cluster : 0);
        // From a broadcast, a compiler knows that no plane is split.
        Inst* roles = if_(is({*this, apply(Op::plane_broadcast_first, {unit / group_units})}, form_.groups()), [&] {
            const Override role(produces_, true);
            set_registers();
            if_(is(unit, form_.units), [&] { run_role(old); });
        });
        inside(roles->regions[1], [&] {
            set_registers();
            run_role(old);
            emit(Op::wait_stores, {});
        });
        // No cube may end while another can still reach its shared memory.
        if (form_.cluster > 1) emit(Op::sync_cube, {}, {}, whole_cluster);
        return std::move(function);
    }

private:
    // A feed and its ring.
    struct Line {
        const Feed* feed;
        Ring ring;
        std::vector<Stages> stages;
        Value full = nullptr;
        Value empty = nullptr;
        Value turns = nullptr;  // that have been filled, or taken
        Value releases = nullptr;
    };

    Value is(Term a, u32 b) { return apply(Op::eq, {a, Term(*this, b)}); }
    Value barrier(Value array, Term stage) { return address(Elem::u64, array, stage, {8}); }

    // The part that one cube of the cluster loads for all, which is none if it cannot be cut evenly.
    [[nodiscard]] std::optional<Position<u32>> share_of(const Inst& load) const {
        if (form_.cluster == 1 || !TileAccess::of(load).facts.is_multicast) return {};
        const auto [rows, columns] = Position<u32>{load.type.rows, load.type.columns};
        if (columns * Type(load.type.elem).bytes() % (128 * form_.cluster) == 0)
            return Position<u32>{rows, columns / form_.cluster};
        if (rows % (8 * form_.cluster) == 0 && rows <= max_box_side)
            return Position<u32>{rows / form_.cluster, columns};
        return {};
    }

    void declare(const Feed& feed) {
        const bool is_shared = std::ranges::any_of(feed.loads, [&](Value load) { return share_of(*load).has_value(); });
        Line line{&feed, {feed.is_in_loop ? form_.stages : 1, is_shared ? form_.cluster : 1}, {}};
        for (const Value load : feed.loads)
            line.stages.emplace_back(*this,
                                     form_.machine,
                                     load->type,
                                     line.ring.stages,
                                     load->label != nullptr ? load->label : load->args[0]->text);
        line.full = emit(Op::shared, Elem::u64, {Term(*this, line.ring.stages)}, 16);
        line.empty = emit(Op::shared, Elem::u64, {Term(*this, line.ring.stages)}, 16);
        lines_.push_back(std::move(line));
        form_.report.push_back(
            concat("pipeline: a producer warpgroup loads ",
                   join(feed.loads,
                        " and ",
                        [&](Value load) { return name_of(load) + (share_of(*load) ? " (multicast)" : ""); }),
                   " by TMA, into a ring of ",
                   lines_.back().ring.stages));
    }

    void set_registers() {
        const Registers registers = registers_of(form_);
        if (registers.of_producer != registers.of_consumer)
            emit(Op::set_registers, {}, {}, produces_ ? registers.of_producer : registers.of_consumer);
    }

    void run_role(const Function& old) {
        for (Line& line : lines_) {
            line.turns = variable(Term(*this, 0U));
            line.releases = variable(Term(*this, 0U));
        }
        rewrite_block(old.body);
    }

    // A tensor map takes signed coordinates of 32 bits.
    Term map_coordinate(Value coordinate) {
        if (coordinate->type == Elem::u32) return {*this, coordinate};
        const Value lifted = apply(Op::add, {coordinate, like(coordinate, 1U << 31)});
        return {*this,
                apply(Op::select,
                      {apply(Op::lt, {lifted, like(lifted, 1ULL << 32)}),
                       cast(coordinate, Elem::u32),
                       Term(*this, 1U << 31)})};
    }

    void start_load(const Inst& load, SharedTile tile, Value full) {
        const TileAccess access = TileAccess::of(load, args_of(load));
        const std::optional<Position<u32>> share = share_of(load);
        if (share) {
            const Term cube = Term(*this, emit(Op::cube_pos, Elem::u32, {}, 0)) % form_.cluster;
            if (share->row != tile.rows) tile.row = cube * share->row;
            if (share->column != tile.columns) tile.column = cube * share->column;
            tile.rows = share->row;
            tile.columns = share->column;
        }
        tile.transposed = access.facts.is_turned;
        const u32 rows = std::exchange(tile.rows, std::min(tile.rows, max_box_side));
        for (u32 done = 0; done < rows; done += tile.rows) {
            Values at;
            for (const TileAccess::Axis& axis : access.axes) at.push_back(map_coordinate(axis.coordinate));
            at.end()[-2] = Term(*this, at.end()[-2]) + Term(*this, tile.row);
            at.back() = Term(*this, at.back()) + Term(*this, tile.column);
            if (tile.transposed) std::swap(at.end()[-2], at.back());
            at.insert(at.begin(), {tile.emit(*this), access.root});
            at.push_back(full);
            emit(Op::load_tile_async, {}, at, share ? whole_cluster : 0);
            tile.row = Term(*this, tile.row) + tile.rows;
        }
    }

    // On the first lap there is nothing to wait for.
    void fill(const Line& line) {
        const Term turn(*this, load(line.turns));
        const Term stage = turn % line.ring.stages;
        u32 bytes = 0;
        for (const Value one : line.feed->loads) bytes += one->type.elements() * Type(one->type.elem).bytes();
        emit(Op::wait_phases, {}, {barrier(line.empty, stage), turn / line.ring.stages});
        emit(Op::arrive, {}, {barrier(line.full, stage), Term(*this, bytes)});
        for (std::size_t i = 0; i < line.stages.size(); ++i)
            start_load(*line.feed->loads[i], line.stages[i].at(stage), barrier(line.full, stage));
        store(line.turns, turn + 1U);
    }

    void take(const Line& line) {
        const Term stage(*this, emit(Op::take_stage, Elem::u32, {line.full, line.empty, line.turns}, line.ring.pack()));
        for (std::size_t i = 0; i < line.stages.size(); ++i) {
            const Inst& load = *line.feed->loads[i];
            set(load, emit(Op::tile_view, load.type, {line.stages[i].at(stage).emit(*this)}));
        }
    }

    [[nodiscard]] bool is_for_producer(const Inst& old) const {
        if (found_.tainted.of(&old)) return false;
        const Effect effect = info(old.op).effect;
        if (old.op == Op::store) return root_of(old.args[0])->op != Op::buffer;
        return effect != Effect::writes || !old.regions.empty() || old.op == Op::assume;
    }

    Value rewrite(const Inst& old) override {
        for (const Line& line : lines_) {
            if (std::ranges::count(line.feed->loads, &old) == 0) continue;
            if (&old == line.feed->loads[0]) produces_ ? fill(line) : take(line);
            return produces_ ? nullptr : get(&old);
        }
        if (produces_) return is_for_producer(old) ? copy(old) : nullptr;
        Value made = nullptr;
        old.op == Op::sync_cube ? sync(*this, form_) : void(made = copy(old));
        for (const Line& line : lines_) {
            if (line.feed->last_user == &old)
                emit(Op::release_stage, {}, {line.empty, line.releases}, line.ring.pack());
        }
        return made;
    }

    Form& form_;
    FeedFinder found_;
    std::vector<Line> lines_;
    bool produces_ = false;
};

}  // namespace

Registers registers_of(const Form& form) {
    const u32 groups = form.groups();
    const u32 each = 512 / (static_cast<u32>(std::max(form.schedule().resident, 1)) * (groups + 1)) / 8 * 8;
    const u32 few = groups > 2 ? 32 : 40;
    if (each >= 256 || each <= few) return {each, each};
    return {few, std::min((each * (groups + 1) - few) / groups / 8 * 8, 256U)};
}

bool has_work_for_producer(const Function& function, const Form& form) {
    return !form.tiling().has_units && form.units + group_units <= max_cube_units &&
           contains(function.body, is_by_groups) && !FeedFinder(function, form).feeds.empty();
}

Function specialise_warps(const Function& function, Form& form) { return Specialiser(function, form).split(function); }

}  // namespace cubex::detail::gen::tiling
