// Both roles run the kernel's own control flow. The producer keeps only the scalars and the indices that its loads
// need.
#include <algorithm>
#include <cubex/ir/geometry.hpp>

#include "ir/text.hpp"
#include "passes/tiles/feeds.hpp"
#include "passes/tiles/pass.hpp"
#include "passes/tiles/passes.hpp"

namespace cubex::detail::gen::tiling {
namespace {

class Specialiser : public Rewriter {
public:
    Specialiser(const Function& old, Form& form)
        : form_(form), feeds_(find_feeds(old, form)), tainted_(on_consumers(old, form.kernel)), users_(users_of(old)) {
        values_.assign(old.pool.size(), nullptr);
        form.producer_gathers = std::ranges::any_of(feeds_, &Feed::gathers);
        walk(old.body, [&](const Inst& inst) {
            if (inst.op == Op::var && is_tile(&inst))
                form.variable_words += inst.type.elements() * Type(inst.type.elem).bytes() / 4 / form.units;
        });
    }

    Function split(const Function& old) {
        for (const Feed& feed : feeds_) declare(feed);
        const Term unit(*this, emit(Op::unit_pos, Elem::u32, {}, all_axes));
        if_(is(unit, 0), [&] {
            for (const Line& line : lines_) {
                const u32 arrivals = line.feed->gathers() ? 1 + group_planes : 1;
                for (u32 stage = 0; stage < line.ring.stages; ++stage) {
                    emit(Op::init_barrier, {}, {barrier(line.full, {*this, stage}), Term(*this, arrivals)});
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
            is_first_ = is(unit, form_.units);
            if (!form_.producer_gathers) return void(if_(is_first_, [&] { run_role(old); }));
            run_role(old);
            emit(Op::wait_copies, {});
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
        // An arrival at another cube's barrier orders none of a unit's own reads.
        const auto is_for_tensor_cores = [&](Value user) {
            return is_by_groups(*user) && !must_turn(*user, 0, form_) && !must_turn(*user, 1, form_);
        };
        const TileAccess access = TileAccess::of(load);
        if (form_.cluster == 1 || !access.facts.is_multicast || access.gathers() ||
            !std::ranges::all_of(users_[load.id], is_for_tensor_cores))
            return {};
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
        form_.report.push_back(concat("pipeline: a producer warpgroup loads ",
                                      join(feed.loads,
                                           " and ",
                                           [&](Value load) {
                                               return name_of(load) + (TileAccess::of(*load).gathers() ? " by cp.async"
                                                                       : share_of(*load) ? " by multicast TMA"
                                                                                         : " by TMA");
                                           }),
                                      ", into a ring of ",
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

    // The phase ends once the copies have, so the producer need not wait for them.
    void announce(Value full) {
        emit(Op::deliver, {}, {full, Term(*this, 0U)});
        emit(Op::commit_copies, {});
        emit(Op::sync_plane, {});
        if_(is({*this, emit(Op::unit_pos_plane, Elem::u32)}, 0),
            [&] { emit(Op::arrive, {}, {full, Term(*this, 0U)}); });
    }

    // On the first lap there is nothing to wait for.
    void fill(const Line& line) {
        const Term turn(*this, load(line.turns));
        const Term stage = turn % line.ring.stages;
        const auto each_load = [&](bool gathers, const auto& visit) {
            for (std::size_t i = 0; i < line.stages.size(); ++i) {
                if (TileAccess::of(*line.feed->loads[i]).gathers() == gathers)
                    visit(*line.feed->loads[i], line.stages[i]);
            }
        };
        const auto start_loads = [&] {
            u32 bytes = 0;
            each_load(false, [&](const Inst& one, const Stages& /*stages*/) {
                bytes += one.type.elements() * Type(one.type.elem).bytes();
            });
            emit(Op::arrive, {}, {barrier(line.full, stage), Term(*this, bytes)});
            each_load(false, [&](const Inst& one, const Stages& stages) {
                start_load(one, stages.at(stage), barrier(line.full, stage));
            });
        };
        const auto wait = [&] { emit(Op::wait_phases, {}, {barrier(line.empty, stage), turn / line.ring.stages}); };
        store(line.turns, turn + 1U);
        // A unit that had no part in a phase could fall two behind.
        if (!line.feed->gathers()) {
            return void(if_(form_.producer_gathers ? is_first_ : truth(true), [&] {
                wait();
                start_loads();
            }));
        }
        wait();
        if_(is_first_, start_loads);
        each_load(true, [&](const Inst& one, const Stages& stages) {
            emit(Op::tile_copy, {}, {stages.at(stage).emit(*this), copy(one)}, copied_by_producer);
        });
        announce(barrier(line.full, stage));
    }

    void take(const Line& line) {
        const Term stage(*this, emit(Op::take_stage, Elem::u32, {line.full, line.empty, line.turns}, line.ring.pack()));
        for (std::size_t i = 0; i < line.stages.size(); ++i) {
            const Inst& load = *line.feed->loads[i];
            set(load, emit(Op::tile_view, load.type, {line.stages[i].at(stage).emit(*this)}));
        }
    }

    [[nodiscard]] bool is_for_producer(const Inst& old) const {
        if (tainted_.of(&old)) return false;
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
    std::vector<Feed> feeds_;
    Dependence tainted_;
    std::vector<Values> users_;
    std::vector<Line> lines_;
    bool produces_ = false;
    Value is_first_ = nullptr;  // of the producer's units
};

}  // namespace

Registers registers_of(const Form& form) {
    const u32 groups = form.groups();
    const u32 each = 512 / (static_cast<u32>(std::max(form.schedule().resident, 1)) * (groups + 1)) / 8 * 8;
    const u32 all = each * (groups + 1);
    const u32 few = form.producer_gathers ? 72 : groups > 2 ? 32 : 40;
    if (each >= 256 || each <= few) return {each, each};
    const u32 most = std::min((all - few) / groups / 8 * 8, 256U);
    if (!form.producer_gathers) return {few, most};
    // It keeps the coordinates of its rows in all that the consumers can spare.
    const u32 enough = std::min((form.variable_words * 3 / 2 + 40) / 8 * 8, most);
    return {std::min(all - groups * enough, 256U), enough};
}

bool has_work_for_producer(const Function& function, const Form& form) {
    return !form.tiling().has_units && form.units + group_units <= max_cube_units &&
           contains(function.body, is_by_groups) && !find_feeds(function, form).empty();
}

Function specialise_warps(const Function& function, Form& form) { return Specialiser(function, form).split(function); }

}  // namespace cubex::detail::gen::tiling
