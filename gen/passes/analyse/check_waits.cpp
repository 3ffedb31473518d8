// Where the units of a plane move together, or run one after another, a unit that waits for its own cube would wait for
// ever.
//
// A wait is a loop whose end depends on an atomic, and which brings that end no nearer by itself. It may be for a unit
// of the same cube if the kernel changes that memory later, before the units have met again.
#include <algorithm>
#include <set>

#include "ir/errors.hpp"
#include "passes/lower/remove_jumps.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

bool changes_atomically(const Inst& inst) { return is_atomic(inst.op) && inst.op != Op::atomic_load; }

// What one turn of a loop works out, and from what.
class Turn {
public:
    explicit Turn(const Inst& loop) { survey(loop.regions[0], {}, false); }

    // The arrays that it polls. None if it retries an exchange, counts, or follows what it has read.
    [[nodiscard]] std::set<Value> awaited() const {
        const std::set<Value> deciding = sources(exits_, true);
        std::set<Value> polled;
        for (const Value value : deciding) {
            if (!is_atomic(value->op)) continue;
            const Value array = root_of(value->args[0]);
            if (stepped_.contains(array) || (value->op == Op::atomic_compare_exchange && expects_what_it_read(*value)))
                return {};
            polled.insert(array);
        }
        return polled.empty() || has_cycle(deciding) ? std::set<Value>{} : polled;
    }

    // Whether it changes that array and then leaves in the same turn. A driver may take such a change to lie after the
    // loop.
    [[nodiscard]] bool leaves_after_changing(Value array) const {
        const std::set<Value> deciding = sources(exits_, true);
        return std::any_of(changes_.begin(), changes_.begin() + changes_before_exit_, [&](Value change) {
            return root_of(change->args[0]) == array && !deciding.contains(change);
        });
    }

private:
    void survey(const Block& block, const Values& conditions, bool is_inner) {
        for (const Inst* inst : block) {
            own_.insert(inst);
            if (changes_atomically(*inst)) changes_.push_back(inst);
            if (inst->op == Op::terminate_ || (info(inst->op).effect == Effect::jumps && !is_inner)) {
                exits_.insert(exits_.end(), conditions.begin(), conditions.end());
                if (inst->op != Op::continue_) changes_before_exit_ = std::ssize(changes_);
            }
            if (is_among(inst->op, Op::atomic_add, Op::atomic_sub, Op::atomic_min, Op::atomic_max))
                stepped_.insert(root_of(inst->args[0]));
            if (inst->op == Op::store) {
                Stores& stores = stores_[root_of(inst->args[0])];
                stores.values.push_back(inst->args[1]);
                stores.conditions.insert(stores.conditions.end(), conditions.begin(), conditions.end());
            }
            Values within = inst->regions.empty() ? Values{} : conditions;
            if (inst->op == Op::if_) within.push_back(inst->args[0]);
            for (const Block& region : inst->regions) survey(region, within, is_inner || is_loop(inst->op));
        }
    }

    [[nodiscard]] Values inputs(Value value, bool with_conditions) const {
        Values found = value->args;
        const auto stores = value->op == Op::load ? stores_.find(root_of(value->args[0])) : stores_.end();
        if (stores != stores_.end()) {
            found.insert(found.end(), stores->second.values.begin(), stores->second.values.end());
            if (with_conditions)
                found.insert(found.end(), stores->second.conditions.begin(), stores->second.conditions.end());
        }
        std::erase_if(found, [&](Value input) { return !own_.contains(input); });
        return found;
    }

    [[nodiscard]] std::set<Value> sources(Values pending, bool with_conditions) const {
        std::set<Value> found;
        while (!pending.empty()) {
            const Value value = pending.back();
            pending.pop_back();
            if (!own_.contains(value) || !found.insert(value).second) continue;
            for (const Value input : inputs(value, with_conditions)) pending.push_back(input);
        }
        return found;
    }

    [[nodiscard]] bool expects_what_it_read(const Inst& exchange) const {
        return std::ranges::any_of(sources({exchange.args[1]}, false), [&](Value value) {
            return (value->op == Op::load || is_atomic(value->op)) &&
                   root_of(value->args[0]) == root_of(exchange.args[0]);
        });
    }

    // Takes away the values that no other needs, until none is left or those of a cycle are.
    [[nodiscard]] bool has_cycle(const std::set<Value>& values) const {
        std::map<Value, std::size_t> users;
        for (const Value value : values) {
            for (const Value input : inputs(value, false)) ++users[input];
        }
        Values unneeded;
        std::ranges::copy_if(values, std::back_inserter(unneeded), [&](Value value) { return !users.contains(value); });
        for (std::size_t next = 0; next < unneeded.size(); ++next) {
            for (const Value input : inputs(unneeded[next], false)) {
                if (--users[input] == 0) unneeded.push_back(input);
            }
        }
        return unneeded.size() != values.size();
    }

    struct Stores {
        Values values;
        Values conditions;
    };

    std::set<Value> own_;
    std::set<Value> stepped_;  // arrays that it adds to, or takes an extreme in
    std::map<Value, Stores> stores_;
    Values exits_;    // the conditions of its jumps
    Values changes_;  // its atomic ones, in order
    std::ptrdiff_t changes_before_exit_ = 0;
};

// What a unit's position must equal for the condition to be as given, or null.
Value chosen_unit(Value condition, bool holds) {
    const Values& sides = condition->args;
    if (condition->op == Op::logical_not) return chosen_unit(sides[0], !holds);
    if (condition->op == (holds ? Op::bit_and : Op::bit_or)) {
        const Value first = chosen_unit(sides[0], holds);
        return first != nullptr ? first : chosen_unit(sides[1], holds);
    }
    for (std::size_t side = 0; side < 2 && condition->op == (holds ? Op::eq : Op::ne); ++side) {
        const Value position = sides[side]->op == Op::cast ? sides[side]->args[0] : sides[side];
        if (position->op == Op::unit_pos || position->op == Op::absolute_pos) return sides[1 - side];
    }
    return nullptr;
}

class WaitChecker {
public:
    // `unit` is not null where one unit of the cube runs the block alone.
    void check(const Block& block, Value unit) {
        for (const Inst* inst : block) {
            if (inst->op == Op::sync_cube) waits_.clear();
            // Those who look back at other cubes share what they found, and then one of them posts.
            if (info(inst->op).effect == Effect::together)
                std::erase_if(waits_, [](const Wait& wait) { return wait.array->op != Op::shared; });
            if (changes_atomically(*inst)) refuse_waiters(root_of(inst->args[0]), unit);
            if (inst->op == Op::if_) check_branch(*inst, unit);
            if (!is_loop(inst->op)) continue;
            check(inst->regions[0], unit);
            if (inst->op != Op::loop || contains(inst->regions[0], Op::sync_cube)) continue;
            if (!contains(inst->regions[0], [](const Inst& inner) { return is_atomic(inner.op); })) continue;
            const Turn turn(*inst);
            for (const Value array : turn.awaited()) {
                waits_.push_back({inst, array, unit});
                if (unit == nullptr && turn.leaves_after_changing(array)) refuse(waits_.back());
            }
        }
    }

private:
    struct Wait {
        const Inst* loop;
        Value array;
        Value unit;
    };

    void check_branch(const Inst& branch, Value unit) {
        const auto unit_in = [&](std::size_t arm) {
            return unit != nullptr ? unit : chosen_unit(branch.args[0], arm == 0);
        };
        check(branch.regions[0], unit_in(0));
        check(branch.regions[1], unit_in(1));
        // Either arm may be the one that runs first.
        const auto is_in_else = [&](const Wait& wait) {
            return contains(branch.regions[1], [&](const Inst& inst) { return &inst == wait.loop; });
        };
        for (const Wait& wait : waits_) {
            const auto ends_it = [&](const Inst& inst) {
                return changes_atomically(inst) && root_of(inst.args[0]) == wait.array;
            };
            if (unit == nullptr && wait.array->op == Op::shared && is_in_else(wait) &&
                contains(branch.regions[0], ends_it))
                refuse(wait);
        }
    }

    void refuse_waiters(Value array, Value unit) const {
        for (const Wait& wait : waits_) {
            if (wait.array == array && (unit == nullptr || unit != wait.unit)) refuse(wait);
        }
    }

    [[noreturn]] static void refuse(const Wait& wait) {
        throw Unsupported(
            "a unit may spin in the loop below until another of its cube goes on, as on a lock, and only on CUDA "
            "can that other run meanwhile. Have one unit of the cube wait, under if_(unit_pos == 0_c, ...), "
            "or wait with sync_cube",
            wait.loop->source);
    }

    std::vector<Wait> waits_;  // since the units last met
};

}  // namespace

void check_waits(const Function& function, const Kernel& kernel) {
    if (kernel.units() == 1 || !contains(function.body, Op::loop) || !contains(function.body, changes_atomically))
        return;
    const Function whole = remove_jumps(function, [](const Inst* left) { return left == nullptr; });
    WaitChecker().check(whole.body, nullptr);
}

}  // namespace cubex::detail::gen
