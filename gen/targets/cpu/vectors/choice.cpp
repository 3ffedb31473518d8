#include "targets/cpu/vectors/choice.hpp"

#include <algorithm>
#include <set>

#include "ir/text.hpp"
#include "ir/tree.hpp"

namespace cubex::detail::gen::cpu {
namespace {

// Cycles for each unit, alone and in vectors of about a dozen lanes.
struct Cost {
    double alone = 0;
    double together = 0;
};

constexpr Cost arithmetic{0.3, 0.04};
constexpr Cost division{3, 0.5};
constexpr Cost bounds_check{0.3, 0.04};
constexpr Cost branch{3, 0.15};  // of which a unit alone often guesses wrong
constexpr Cost lane_by_lane{1.5, 2};
constexpr double least_gain = 1.2;  // for code that is longer
constexpr double access = 0.5;
constexpr double usual_turns = 8;
constexpr double idle_lanes = 1.5;  // what a loop loses where they leave it one by one
constexpr u64 longest_private_array = 1024;

double cost_of(Spread spread) {
    switch (spread) {
        case Spread::one: return 0.04;
        case Spread::dense: return 0.08;
        case Spread::strided: return 0.25;
        case Spread::likely_dense: return 0.4;
        default: return 1.3;
    }
}

// What an operation costs, in those on 32 bits. Only AVX-512 multiplies or orders integers of 64.
double width_of(const Inst& inst) {
    const auto is_long = [](Value value) { return value->type.bits() == 64; };
    if (!is_long(&inst) && std::ranges::none_of(inst.args, is_long)) return 1;
    return is_float(inst.args[0]->type.elem) ? 2 : inst.op == Op::mul ? 14 : 5;
}

class Chooser {
public:
    Chooser(const Shapes& shapes, const Kernel& kernel) : shapes_(shapes), kernel_(kernel) {}

    Choice choose(const Inst& loop) {
        const Value count = loop.args[0];
        if (count->is_constant() && count->number < 4) obstacle_ = "a row has under 4 units";
        count_block(loop.regions[0], {1, 1});
        const bool vectorises = obstacle_.empty() && total_.together * least_gain < total_.alone;
        std::vector<std::string> parts;
        if (!obstacle_.empty()) parts.push_back(obstacle_);
        for (const auto& [how, names] : notes_) {
            if (vectorises || how >= Note::gathered)
                parts.push_back(concat(words[static_cast<int>(how)], join(names, ", ")));
        }
        if (notes_.empty()) return {vectorises, ""};
        return {vectorises,
                concat(vectorises ? "in vectors: " : "one unit at a time, which is quicker with ", join(parts, "; "))};
    }

private:
    enum class Note : u8 { dense, strided, tested, masked, gathered, scattered, atomics, by_lanes };
    static constexpr const char* words[] = {"dense ",
                                            "transposed in registers ",
                                            "dense where a test finds it so, or else gathered ",
                                            "masks for the loop over ",
                                            "gathers of ",
                                            "scatters to ",
                                            "atomics on ",
                                            "no vector form of "};

    [[nodiscard]] std::string name_of(Value root) const {
        if (root->op == Op::buffer && Slot::of(*root).source == Source::address)
            return kernel_.parameters[Slot::of(*root).parameter].name;
        return root->label != nullptr ? root->label : root->op == Op::shared ? "shared memory" : "";
    }

    void note(Note how, const std::string& name) {
        if (!name.empty()) notes_[how].insert(name);
    }

    Cost count_access(const Inst& inst) {
        const Inst& address = *inst.args[0];
        const Spread spread = shapes_.spread_of(address);
        const bool stores = inst.op == Op::store;
        if (spread != Spread::one) {
            note(spread == Spread::dense          ? Note::dense
                 : spread == Spread::strided      ? Note::strided
                 : spread == Spread::likely_dense ? Note::tested
                 : stores                         ? Note::scattered
                                                  : Note::gathered,
                 name_of(address.args[0]));
        }
        // The fields of an element move in pairs.
        const bool is_field =
            spread >= Spread::likely_dense && byte_step(address).stride >= 8 && address.type.bits() == 32;
        return {access, cost_of(spread) * (is_field ? 0.6 : 1)};
    }

    Cost count_one(const Inst& inst) {
        const bool is_uniform = std::ranges::all_of(inst.args, [&](Value arg) { return shapes_.of(arg).is_uniform(); });
        if (inst.op == Op::buffer && !is_uniform) obstacle_ = "a buffer that each unit chooses";
        if (inst.op == Op::local && inst.args[0]->number > longest_private_array)
            obstacle_ = concat("an array of over ", longest_private_array, " elements in a unit's own branch");
        if (inst.op == Op::store && inst.args[0]->op == Op::var && !shapes_.is_inside(inst.args[0]))
            obstacle_ = "a variable that passes from one to the next";
        if (inst.op == Op::address || info(inst.op).effect == Effect::declares) return {};
        if (is_atomic(inst.op)) {
            note(Note::atomics, name_of(root_of(inst.args[0])));
            return shapes_.spread_of(*inst.args[0]) == Spread::one ? Cost{4, 1} : lane_by_lane;
        }
        if (is_among(inst.op, Op::load, Op::store) && inst.args[0]->op != Op::var) return count_access(inst);
        if (is_among(inst.op, Op::load, Op::store))
            return {0,
                    inst.op == Op::store && shapes_.of(inst.args[0]).varies ? arithmetic.together * width_of(inst) : 0};
        if (!inst.regions.empty()) {
            if (is_loop(inst.op) && shapes_.parts(inst))
                note(Note::masked, inst.label != nullptr ? inst.label : "a unit's own turns");
            return inst.op == Op::if_ && inst.number != guards_access && !is_uniform ? branch : bounds_check;
        }
        const bool divides = is_among(inst.op, Op::div, Op::fast_div, Op::sqrt, Op::fast_sqrt) ||
                             (is_among(inst.op, Op::native_div, Op::native_rem) && !inst.args[1]->is_constant());
        const Cost usual = divides ? division : arithmetic;
        if (is_uniform || !shapes_.of(&inst).varies) return {usual.alone, usual.alone / 12};
        if (has_vector_form(inst)) return {usual.alone, usual.together * width_of(inst)};
        note(Note::by_lanes, concat(info(inst.op).name, " of ", spell(inst.type.elem)));
        return {usual.alone, usual.alone + lane_by_lane.together};
    }

    void count_block(const Block& block, Cost times) {
        for (const Inst* inst : block) {
            const Cost own = count_one(*inst);
            total_.alone += times.alone * own.alone;
            total_.together += times.together * own.together;
            Cost inner = times;
            if (is_loop(inst->op)) {
                const bool is_counted = inst->op == Op::for_ && inst->args[0]->is_constant();
                const double turns = is_counted ? static_cast<double>(inst->args[0]->number) : usual_turns;
                inner = {times.alone * turns, times.together * turns * (shapes_.parts(*inst) ? idle_lanes : 1)};
            } else if (inst->op == Op::if_ && inst->number != guards_access) {
                inner = {times.alone * 0.6, times.together * (shapes_.parts(*inst) ? 0.8 : 0.6)};
            }
            for (const Block& region : inst->regions) count_block(region, inner);
        }
    }

    const Shapes& shapes_;
    const Kernel& kernel_;
    Cost total_;
    std::string obstacle_;
    std::map<Note, std::set<std::string>> notes_;
};

}  // namespace

bool has_vector_form(const Inst& inst) {
    if (is_among(inst.op, Op::native_div, Op::native_rem, Op::mul_hi)) return inst.type.bits() == 32;
    return is_among(inst.op, OpGroup::polynomial, OpGroup::comparison, OpGroup::partial) ||
           is_among(inst.op, Op::div, Op::neg, Op::abs, Op::copysign, Op::min, Op::max, Op::fma, Op::select) ||
           is_among(inst.op, Op::bit_and, Op::bit_or, Op::bit_xor, Op::bit_not, Op::logical_not) ||
           is_among(inst.op, Op::cast, Op::native_cast, Op::bit_cast, Op::count_ones, Op::leading_zeros) ||
           is_among(inst.op, Op::sqrt, Op::round, Op::floor, Op::ceil, Op::trunc, Op::is_nan, Op::is_inf) ||
           is_among(inst.op, Op::fast_div, Op::fast_recip, Op::fast_sqrt, Op::fast_rsqrt);
}

Choice choose(const Inst& loop, const Shapes& shapes, const Kernel& kernel) {
    return Chooser(shapes, kernel).choose(loop);
}

}  // namespace cubex::detail::gen::cpu
