// Each instruction that the whole cube reaches goes to one of three homes. What is the same for all units runs once,
// outside. Cheap arithmetic on positions is worked out again wherever it is used. The rest waits, and then runs in one
// loop over the units, which ends at a barrier or at control flow that they all share.
#include <algorithm>
#include <functional>

#include "passes/analyse/uniformity.hpp"
#include "targets/cpu/frame.hpp"
#include "targets/cpu/passes.hpp"

namespace cubex::detail::gen::cpu {
namespace {

constexpr u32 max_recomputed = 24;

bool writes_memory(const Inst& inst) {
    return is_atomic_or_fence(inst.op) || (inst.op == Op::store && inst.args[0]->op == Op::address);
}

class Serialiser : public Rewriter {
public:
    Serialiser(const Function& old, const Kernel& kernel, const Target& target)
        : uniformity_(old, kernel, target),
          frame_(*this, kernel.cube, plane_dim_of(kernel, target)),
          notes_(old.pool.size()),
          loops_{frame_.outside()} {}

    Function finish(const Function& old) {
        values_.assign(old.pool.size(), nullptr);
        rewrite_block(old.body);
        for (const auto& [id, copies] : copies_) connect(old.pool[id], copies);
        function.body.insert(function.body.begin(), frame_.declarations.begin(), frame_.declarations.end());
        return std::move(function);
    }

private:
    // `nested` is inside a branch or a loop in which units part.
    enum class Home : u8 { nested, outside, recomputed, loop };

    struct Note {
        Home home = Home::nested;
        u32 size = 0;           // of a recomputed value, in instructions
        std::size_t loop = 0;   // the one that defines it
        Value array = nullptr;  // that holds it for other loops
        Value flags = nullptr;  // of a shuffle: which units were active
    };

    // A variable within one loop.
    struct Copy {
        Value place = nullptr;
        bool changes = false;
    };

    [[nodiscard]] Home home(Value value) const { return value->is_constant() ? Home::outside : notes_[value->id].home; }
    [[nodiscard]] bool is_common(Value value) const { return uniformity_.of(value) == Varies::by_cube; }
    [[nodiscard]] const Frame::Units& here() const { return loops_[loop_]; }

    template <class Test> [[nodiscard]] bool any_waiting(const Test& test) const {
        return std::ranges::any_of(waiting_, [&](const Inst* inst) { return holds_any(*inst, test); });
    }

    // Choosing homes.

    void rewrite_block(const Block& old) override {
        if (loop_ != 0) return Rewriter::rewrite_block(old);
        for (const Inst* inst : old) inst->regions.empty() ? place(*inst) : place_control(*inst);
        close_loop();
    }

    void run_outside(const Inst& old) {
        if (!std::ranges::all_of(old.args, [&](Value arg) { return home(arg) == Home::outside; })) close_loop();
        notes_[old.id].home = Home::outside;
        rewrite_one(old);
    }

    void wait(const Inst& old) {
        notes_[old.id].home = Home::loop;
        waiting_.push_back(&old);
    }

    void place_control(const Inst& old) {
        const bool repeats = holds_any(old, [](const Inst& inst) { return is_loop(inst.op) && !is_short_loop(inst); });
        const bool concerns_cube = holds_any(old, [&](const Inst& inst) {
            return is_meeting(inst) || info(inst.op).effect == Effect::jumps ||
                   (inst.op == Op::store && home(inst.args[0]) == Home::outside && inst.args[0]->op == Op::var);
        });
        if (is_common(&old) && ((old.number != guards_access && !is_short_loop(old)) || concerns_cube)) {
            close_loop();
            return run_outside(old);
        }
        // What may be quicker one unit at a time should not stand in the way of its neighbours.
        if (repeats) close_loop();
        wait(old);
        if (repeats) close_loop();
    }

    void place(const Inst& old) {
        if (old.op == Op::sync_cube) return close_loop();
        if (is_meeting(old)) return meet(old);
        const Effect effect = info(old.op).effect;
        if (effect == Effect::jumps) close_loop();
        if (effect == Effect::jumps || effect == Effect::declares)
            return old.op != Op::var || is_common(&old) ? run_outside(old) : wait(old);

        if ((old.op == Op::load || old.op == Op::store) && old.args[0]->op == Op::var &&
            home(old.args[0]) == Home::outside) {
            if (old.op == Op::store &&
                any_waiting([&](const Inst& inst) { return inst.op == Op::load && inst.args[0] == old.args[0]; }))
                close_loop();
            return run_outside(old);
        }
        bool common = old.op != Op::unit_pos && root_of(&old)->op != Op::local;
        u32 size =
            is_float(old.type.elem) || old.op == Op::native_div || old.op == Op::native_rem ? max_recomputed + 1 : 1;
        for (const Value arg : old.args) {
            common = common && home(arg) == Home::outside;
            size += home(arg) == Home::loop ? max_recomputed : home(arg) == Home::recomputed ? notes_[arg->id].size : 0;
        }
        if (common && (effect == Effect::pure || (old.op == Op::load && !any_waiting(writes_memory))))
            return run_outside(old);
        // No array could hold these two.
        if (old.op != Op::address && old.op != Op::buffer && (effect != Effect::pure || size > max_recomputed))
            return wait(old);
        notes_[old.id] = {Home::recomputed, size};
    }

    void meet(const Inst& old) {
        const auto op = static_cast<Op>(old.number);
        Note& note = notes_[old.id];
        note.array = frame_.array(old.type);
        if (old.op == Op::warp_shuffle && !old.args[2]->is(1)) note.flags = frame_.array(Elem::boolean);
        close_loop([&] {
            const Value active = get(old.args.back());
            Value value = get(old.args[0]);
            if (note.flags != nullptr) frame_.write(note.flags, here().unit, active);
            if (old.op == Op::warp_reduce && !active->is(1))
                value = apply(Op::select, {active, value, frame_.neutral(op, old.type)});
            frame_.write(note.array, here().unit, value);
        });
        if (old.op == Op::warp_shuffle) return wait(old);
        if (old.number == over_cube) {
            note.home = Home::outside;
            return set(old, cast(frame_.greatest(note.array), old.type.elem));
        }
        frame_.combine(op, note.array);
        note = {Home::loop, 0, ~std::size_t{0}, note.array};
    }

    // Emitting.

    void close_loop(const std::function<void()>& then = {}) {
        if (waiting_.empty() && !then) return;
        loops_.push_back(frame_.open_loops());
        const Override within(loop_, loops_.size() - 1);
        inside(*here().body, [&] {
            for (const Inst* inst : std::exchange(waiting_, {})) {
                notes_[inst->id].loop = loop_;
                rewrite_one(*inst);
            }
            if (then) then();
        });
    }

    template <class Fill> void put_first(Block& into, const Fill& fill) {
        Block first;
        inside(first, fill);
        into.insert(into.begin(), first.begin(), first.end());
    }

    Copy& copy_of(Value variable) {
        Copy& own = copies_[variable->id][loop_];
        if (own.place == nullptr) put_first(*here().body, [&] { own.place = emit(Op::var, variable->type); });
        return own;
    }

    // Each loop that has a copy of a variable takes it from an array, and puts it back.
    void connect(const Inst& variable, const std::map<std::size_t, Copy>& copies) {
        if (copies.size() == 1) return;
        const Value array = frame_.array(variable.type);
        for (const auto& [loop, own] : copies) {
            const Frame::Units& units = loops_[loop];
            Block& body = *units.body;
            Block start;
            inside(start, [&] { store(own.place, frame_.read(array, units.unit, variable.type)); });
            const auto after = std::max(std::ranges::find(body, own.place), std::ranges::find(body, units.unit));
            body.insert(after + 1, start.begin(), start.end());
            if (own.changes) inside(body, [&] { frame_.write(array, units.unit, load(own.place)); });
        }
    }

    Value get(Value old) override {
        const Home found = home(old);
        if (found == Home::recomputed) return rewrite(*old);
        if (found == Home::loop && old->op == Op::var) return copy_of(old).place;
        Note& note = notes_[old->id];
        if (found != Home::loop || note.loop == loop_) return Rewriter::get(old);
        if (note.array == nullptr) {
            note.array = frame_.array(old->type);
            inside(*loops_[note.loop].body,
                   [&] { frame_.write(note.array, loops_[note.loop].unit, Rewriter::get(old)); });
        }
        return frame_.read(note.array, here().unit, old->type);
    }

    Value rewrite(const Inst& old) override {
        switch (old.op) {
            case Op::unit_pos: return here().position[old.number];
            case Op::assume_uniform: return get(old.args[0]);
            case Op::var: return home(&old) == Home::loop ? copy_of(&old).place : copy(old);
            case Op::local:
                return home(&old) == Home::outside ? frame_.array(old.type, old.args[0]->number) : copy(old);
            case Op::address:
                if (old.args[0]->op != Op::local || home(old.args[0]) != Home::outside) return copy(old);
                return frame_.element(get(old.args[0]), here().unit, get(old.args[1]));
            case Op::store:
                if (old.args[0]->op == Op::var && home(old.args[0]) == Home::loop) copy_of(old.args[0]).changes = true;
                return copy(old);
            case Op::warp_shuffle: {
                Note& note = notes_[old.id];
                return frame_.shuffle(static_cast<Op>(old.number),
                                      std::exchange(note.array, nullptr),
                                      note.flags,
                                      here().unit,
                                      get(old.args[1]));
            }
            default: return copy(old);
        }
    }

    Uniformity uniformity_;
    Frame frame_;
    std::vector<Note> notes_;
    std::vector<const Inst*> waiting_;
    std::deque<Frame::Units> loops_;  // the first is the outside
    std::size_t loop_ = 0;
    std::map<u32, std::map<std::size_t, Copy>> copies_;  // by variable and loop
};

}  // namespace

Function serialise_units(const Function& function, const Kernel& kernel, const Target& target) {
    return Serialiser(function, kernel, target).finish(function);
}

}  // namespace cubex::detail::gen::cpu
