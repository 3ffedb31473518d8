// Reverse mode: a copy of the body, which fills the tapes, and then its instructions from the last to the first. A
// branch is taken again and a loop runs backwards, and each first works out again the values that it had.
#include <cubex/ir/float_bits.hpp>

#include "ir/errors.hpp"
#include "passes/gradients/adjoint_places.hpp"
#include "passes/gradients/differentiator.hpp"
#include "passes/gradients/tape.hpp"

namespace cubex::detail::gen::gradients {
namespace {

bool is_own(Value place) { return is_among(root_of(place)->op, Op::var, Op::local); }
bool may_end_early(const Inst& loop) { return contains(loop.regions[0], Op::break_); }

class Reverse : public Differentiator {
public:
    Reverse(const Task& task, const Function& body)
        : Differentiator(task, body), body_(body), places_(body, is_active_), notes_(body.pool.size()) {
        u32 position = 0;
        survey(body.body, position, 0);
    }

private:
    struct Notes {
        const Block* home = nullptr;
        u32 begins = 0;  // the position of itself, or of the outermost loop around it
        u32 position = 0;
        u32 last_store = 0;    // to a variable or an array
        Value step = nullptr;  // of a store that only adds this to its variable, and so leaves its adjoint as it is
        Value tape = nullptr;
        Slope adjoint{};             // from its own place so far
        std::vector<Slope> lanes{};  // likewise, for those of a line or the results of an invoke
        Shadow from_within{};
    };

    void survey(const Block& old, u32& position, u32 loop_begins) {
        for (const Inst* inst : old) {
            ++position;
            Notes& notes = notes_[inst->id];
            notes.home = &old;
            notes.begins = loop_begins != 0 ? loop_begins : position;
            notes.position = position;
            if (inst->op == Op::store) {
                notes.step = step_of(*inst);
                notes_[root_of(inst->args[0])->id].last_store = position;
            }
            for (const Block& region : inst->regions)
                survey(region, position, is_loop(inst->op) ? notes.begins : loop_begins);
        }
    }

    [[nodiscard]] Value step_of(const Inst& store) const {
        const Value place = store.args[0];
        const Value total = store.args[1];
        if (place->op != Op::var || total->op != Op::add) return nullptr;
        for (std::size_t side = 0; side < 2; ++side) {
            const Value before = total->args[side];
            if (before->op != Op::load || before->args[0] != place) continue;
            const Notes& read = notes_[before->id];
            if (read.home == notes_[store.id].home && read.position > notes_[place->id].last_store)
                return total->args[1 - side];
        }
        return nullptr;
    }

    [[nodiscard]] bool is_outermost(Value value) const { return notes_[value->id].home == &body_.body; }
    // Whether the reverse sweep can read from this place what `user` did.
    [[nodiscard]] bool lasts(Value place, const Inst& user) const {
        const Value root = root_of(place);
        return !is_own(root) || (is_outermost(root) && notes_[root->id].last_store < notes_[user.id].begins);
    }
    [[nodiscard]] bool needs_tape(const Inst& old) const {
        if (is_outermost(&old)) return false;
        if (is_among(old.op, Op::load, Op::tile_load)) return !lasts(old.args[0], old);
        const bool is_costly = is_long_function(old.op, old.type.elem) && turns_.loop == nullptr;
        return old.op == Op::result_of || is_costly;
    }

    // The forward sweep.

    Value rewrite(const Inst& old) override {
        if (old.op == Op::results) return sweep_back(old);
        const bool is_own_read = old.op == Op::accumulating && old.number == task_.number;
        if (is_loop(old.op) && is_active_(&old)) return run_loop(old);
        const Override idle(is_idle_, is_idle_ || (!old.regions.empty() && !is_active_(&old)));
        const Value made = is_own_read ? get(old.args[0]) : copy(old);
        if (!is_idle_ && needs_tape(old)) record(old, made);
        return made;
    }

    void record(const Inst& old, Value value) {
        inside(tapes_, [&] { notes_[old.id].tape = declare_tape(*this, value->type, turns_); });
        store(place_on_tape(*this, notes_[old.id].tape, value->type, turns_), value);
    }

    // One that may end early leaves the count of its turns.
    Value run_loop(const Inst& old) {
        const Value counter =
            may_end_early(old) || old.op == Op::loop ? variable(constant(counter_of(old), 0)) : nullptr;
        Inst* loop = remake(old, old.type, args_of(old));
        inside(loop->regions[0], [&] {
            const Value turn = old.op == Op::loop ? load(counter) : loop;
            if (counter != nullptr) store(counter, apply(Op::add, {turn, like(turn, 1)}));
            const Override deeper(turns_, turns_.within(*this, old, turn));
            rewrite_block(old.regions[0]);
        });
        if (counter != nullptr) record(old, load(counter));
        return loop;
    }
    static Type counter_of(const Inst& loop) { return loop.op == Op::loop ? Elem::u64 : loop.type; }

    // The reverse sweep.

    Value sweep_back(const Inst& results) {
        const Override at(home_, &body_.body);
        declare_adjoints(body_.body);
        for (std::size_t i = 0; i < results.args.size(); ++i)
            add(results.args[i], given_slope(i, results.args[i]->type));
        gradients_.resize(own_.varied);
        go_back(body_.body);

        Values all;
        const auto type_of = [&](u32 i) { return task_.operands[own_.first_varied + i]->type; };
        for (u32 i = 0; i < own_.varied; ++i) {
            const Value sum = value_of(*this, gradients_[i], type_of(i));
            all.push_back(has_shadows_ ? apply(Op::add, {sum, number_like(*this, sum, 0)}) : sum);
        }
        for (u32 i = 0; i < own_.varied; ++i) all.push_back(live_of(*this, gradients_[i], type_of(i)));
        function.body.insert(function.body.begin(), tapes_.begin(), tapes_.end());
        return emit(Op::results, {}, all);
    }

    // A compiler may drop the addition of -0, but not of 0.
    void clear(Shadow shadow) {
        const Type type = shadow.value->type;
        store_slope(shadow, {constant(type, encode_float(-0.0, type.elem)), truth(false), true});
        has_shadows_ = true;
    }

    void declare_adjoints(const Block& old) {
        for (const Inst* inst : places_.sweep_of(old)) {
            if (!is_float(inst->type.elem)) continue;
            if (is_among(inst->op, Op::var, Op::local)) {
                shadows_[inst->id] = declare_shadow(*inst);
                if (inst->op == Op::var) clear(shadows_[inst->id]);
            } else if (places_.is_used_within(inst)) {
                notes_[inst->id].from_within = declare_variable(inst->type);
                clear(notes_[inst->id].from_within);
            }
        }
    }

    Value recall(const Inst& old, Type type) { return load(place_on_tape(*this, notes_[old.id].tape, type, turns_)); }

    void replay(const Inst& old) {
        const Effect effect = info(old.op).effect;
        const bool is_local_place = old.op == Op::address && is_own(&old) && !is_outermost(root_of(&old));
        if (notes_[old.id].tape != nullptr && old.regions.empty()) {
            set(old, recall(old, old.type));
        } else if ((effect == Effect::pure || effect == Effect::reads || old.op == Op::table) && !is_local_place) {
            const Override idle(is_idle_, true);
            rewrite_one(old);
        }
    }

    void reverse_region(const Block& old) {
        const Override at(home_, &old);
        for (const Inst* inst : old) replay(*inst);
        declare_adjoints(old);
        go_back(old);
    }

    void go_back(const Block& old) {
        for (const Inst* inst : places_.sweep_of(old)) {
            const Override from(source, inst->source);
            const Override exactly(precise, inst->precise);
            if (inst->op == Op::if_) {
                Inst* branch = emit(Op::if_, {}, args_of(*inst));
                for (std::size_t arm = 0; arm < 2; ++arm)
                    inside(branch->regions[arm], [&] { reverse_region(inst->regions[arm]); });
            } else if (is_loop(inst->op)) {
                reverse_loop(*inst);
            } else if (inst->op == Op::store) {
                const Shadow shadow = shadow_of(*inst->args[0]);
                const Value step = notes_[inst->id].step;
                add(step != nullptr ? step : inst->args[1], load_slope(shadow));
                if (step == nullptr) clear(shadow);
            } else if (inst->op == Op::invoke) {
                apply_rule(*inst);
            } else if (const Slope adjoint = take(*inst)) {
                pass_back(*inst, adjoint);
            }
        }
    }

    void reverse_loop(const Inst& old) {
        const Value count = notes_[old.id].tape != nullptr ? recall(old, counter_of(old)) : get(old.args[0]);
        const u64 most = most_turns(old).value_or(0);
        Inst* loop = emit(Op::for_, count->type, {count}, most <= mask_of(Elem::u32) ? most << most_turns_shift : 0);
        inside(loop->regions[0], [&] {
            const Value turn = apply(Op::sub, {apply(Op::sub, {count, like(count, 1)}), loop});
            set(old, turn);
            const Override deeper(turns_, turns_.within(*this, old, turn));
            reverse_region(old.regions[0]);
        });
    }

    void add_to(Shadow shadow, const Slope& slope) { store_slope(shadow, sum(*this, load_slope(shadow), slope)); }

    void add(Value old, const Slope& slope) {
        if (!slope || !is_active_(old)) return;
        Notes& notes = notes_[old->id];
        if (places_.place_of(old) != home_) return add_to(notes.from_within, slope);
        notes.adjoint = sum(*this, notes.adjoint, slope);
    }

    void add_to_lane(Value old, std::size_t lane, const Slope& slope) {
        Notes& notes = notes_[old->id];
        std::vector<Slope> apart;
        std::vector<Slope>& lanes = places_.place_of(old) == home_ ? notes.lanes : apart;
        lanes.resize(std::max({lanes.size(), lane + 1, static_cast<std::size_t>(old->type.lanes)}));
        lanes[lane] = sum(*this, lanes[lane], slope);
        add(old, joined_lanes(apart, old->type.elem));
    }

    Slope take(const Inst& old) {
        const Notes& notes = notes_[old.id];
        const Slope own = sum(*this, notes.adjoint, joined_lanes(notes.lanes, old.type.elem));
        return notes.from_within.value != nullptr ? sum(*this, own, load_slope(notes.from_within)) : own;
    }

    void pass_back(const Inst& old, const Slope& adjoint) {
        if (old.op == Op::input) {
            gradients_[old.number - own_.first_varied] = adjoint;
        } else if (old.op == Op::load) {
            add_to(shadow_of(*old.args[0]), adjoint);
        } else if (old.op == Op::accumulating && old.number == task_.number) {
            accumulate(*get(old.args[1]), adjoint);
        } else if (is_among(old.op, Op::extract, Op::result_of)) {
            add_to_lane(old.args[0], old.number, adjoint);
        } else if (old.op == Op::mul && old.args[0] == old.args[1]) {
            // A square's two terms are one product.
            const Value root = cast(get(old.args[0]), adjoint.value->type.elem);
            const Value twice = marked(*this, Op::add, root, root, sums_slopes);
            add(old.args[0], {apply(Op::mul, {adjoint.value, twice}), adjoint.live});
        } else {
            for (std::size_t i = 0; i < old.args.size(); ++i) {
                if (is_active_(old.args[i])) add(old.args[i], adjoint_of_operand(old, i, adjoint));
            }
        }
    }

    Slope adjoint_of_operand(const Inst& old, std::size_t operand, const Slope& adjoint) {
        const Type type = old.args[operand]->type;
        const auto part_from = [&](Value row, Value column) {
            return moved(adjoint, old.type, [&](Value whole) {
                return emit(Op::tile_slice, with_elem(type, whole->type.elem), {whole, row, column});
            });
        };
        const auto index = [&](u64 number) { return constant(task_.kernel.index(), number); };
        switch (old.op) {
            case Op::line:
                return moved(adjoint, old.type, [&](Value whole) { return extract(whole, static_cast<int>(operand)); });
            case Op::tile_item: return adjoint;
            case Op::tile_transpose:
                return moved(adjoint, old.type, [&](Value whole) { return transpose(*this, whole); });
            case Op::tile_slice: {
                const auto back = [&](std::size_t axis) { return apply(Op::sub, {index(0), get(old.args[axis])}); };
                const Value row = back(1);
                const Value column = back(2);
                const Value inside = live_of(*this, adjoint, old.type);
                return {part_from(row, column).value,
                        emit(Op::tile_slice, with_elem(type, Elem::boolean), {inside, row, column}),
                        true};
            }
            case Op::tile_stack: {
                const Type before = operand == 0 ? Type{Elem::none, 0U, 0U} : old.args[0]->type;
                const bool is_beside = static_cast<Along>(old.number) == Along::row;
                return part_from(index(is_beside ? 0 : before.rows), index(is_beside ? before.columns : 0));
            }
            case Op::tile_scan: {
                // The sums from each element to the end.
                const Value whole = value_of(*this, adjoint, type);
                const Value before = apply(Op::sub, {emit(old.op, whole->type, {whole}, old.number), whole});
                return {apply(Op::sub, {reduce(*this, whole, Join::of(old.number).along, Op::add), before})};
            }
            case Op::tile_reduce: return Join::of(old.number).op == Op::add ? adjoint : share_of_extreme(old, adjoint);
            case Op::tile_dot: {
                const Value whole = value_of(*this, adjoint, old.type);
                const Value other = transpose(*this, get(old.args[1 - operand]));
                return {operand == 0 ? multiply(old, whole, other) : multiply(old, other, whole)};
            }
            default: return summed_to(*this, scaled(old, operand, adjoint, type.elem), old.type, type);
        }
    }

    void accumulate(const Inst& place, const Slope& adjoint) {
        const Value whole = cast(value_of(*this, adjoint, place.type), place.type.elem);
        if (place.op == Op::tile_load) {
            TileAccess access = TileAccess::of(place);
            access.value = whole;
            access.guard = truth(true);
            access.facts.adds = true;
            access.emit(*this);
            return;
        }
        const Value live = live_of(*this, adjoint, place.type);
        const Type scalar = place.type.elem;
        for (int lane = 0; lane < place.type.lanes; ++lane) {
            const Step step{Step::of(place).stride, Step::of(place).offset + static_cast<u32>(lane) * scalar.bytes()};
            const Values at{place.args[0], place.args[1], both(place.args[2], extract(live, lane))};
            emit(Op::atomic_add, scalar, {emit(Op::address, scalar, at, step.pack()), extract(whole, lane)});
        }
    }

    void apply_rule(const Inst& old) {
        const Derivation custom = task_.kernel.derivations[old.number];
        std::vector<Slope> adjoints = notes_[old.id].lanes;
        adjoints.resize(results_of(*custom.body).size());
        for (const Value arg : old.args) {
            if (arg->op == Op::local && !lasts(arg, old))
                throw UserError("a fn with its own gradient cannot read an array that changes later: pass it values",
                                source);
        }
        Values operands = args_of(old);
        for (std::size_t i = 0; i < adjoints.size(); ++i) {
            Value& seed = operands[custom.first_seed + i];
            seed = cast(value_of(*this, adjoints[i], seed->type), seed->type.elem);
        }
        std::vector<Type> types;
        for (const Value result : results_of(*custom.rule)) types.push_back(result->type);
        const std::vector<Slope> given = from_rule(invoke({.body = custom.rule}, operands, types), adjoints);
        for (std::size_t i = 0; i < given.size(); ++i) add(old.args[i], given[i]);
    }

    const Function& body_;
    AdjointPlaces places_;
    std::vector<Notes> notes_;  // by id
    Block tapes_;
    Turns turns_;
    bool is_idle_ = false;         // whether the reverse sweep has no use for what is being copied
    bool has_shadows_ = false;     // whether a gradient of zero may be -0
    const Block* home_ = nullptr;  // that is being reversed
    std::vector<Slope> gradients_;
};

}  // namespace

Function derive_reverse(const Task& task, const Function& body) { return Reverse(task, body).run(body); }

}  // namespace cubex::detail::gen::gradients
