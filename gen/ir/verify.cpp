#include <algorithm>
#include <cubex/ir/meanings/tiles.hpp>
#include <cubex/ir/rules.hpp>

#include "ir/builder.hpp"
#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "ir/tree.hpp"

namespace cubex::detail::gen {
namespace {

bool is_place(Value value) { return value->op == Op::address || value->op == Op::var || value->op == Op::input; }
bool is_array(Value value) {
    return value->op == Op::buffer || value->op == Op::shared || value->op == Op::shared_of || value->op == Op::local ||
           value->op == Op::table || value->op == Op::fragment || value->op == Op::input;
}

// Once small integers are widened, a byte or a short in memory is a u32 in a register.
bool holds(Type place, Type value) {
    return place == value || (value == Elem::u32 && (place == Elem::u8 || place == Elem::u16));
}

bool follows_rule(const Inst& inst) {
    const Rule rule = info(inst.op).rule;
    Sort sorts[3];
    std::transform(inst.args.begin(), inst.args.end(), sorts, [](Value arg) { return arg->type.sort(); });
    const Verdict verdict = judge(inst.op, sorts, sorts + inst.args.size());
    if (verdict.fault != Fault::none) return false;
    if (rule != Rule::shuffle &&
        !std::ranges::all_of(inst.args, [&](Value arg) { return arg->type.lanes == inst.args[0]->type.lanes; }))
        return false;
    if (rule == Rule::shift && inst.args[0]->type != inst.args[1]->type) return false;
    if (is_atomic(inst.op) && !is_place(inst.args[0])) return false;
    return inst.op == Op::atomic_store || verdict.result == inst.type.sort();
}

bool is_well_typed(const Inst& inst) {
    const Values& args = inst.args;
    if (is_size(inst.type.elem)) return false;
    if (info(inst.op).rule != Rule::special) return !inst.type.is_tile() && follows_rule(inst);
    switch (inst.op) {
        case Op::cast:
        case Op::native_cast: return args[0]->type.lanes == inst.type.lanes;
        case Op::bit_cast: return args[0]->type.bytes() == inst.type.bytes();
        case Op::line:
            return std::ssize(args) == inst.type.lanes &&
                   std::ranges::all_of(args, [&](Value arg) { return arg->type == inst.type.elem; });
        case Op::extract: return inst.type == args[0]->type.elem && inst.number < static_cast<u64>(args[0]->type.lanes);
        case Op::address:
            return is_array(args[0]) &&
                   (args[1]->type == Elem::u32 || args[1]->type == Elem::u64 || args[1]->type == word_pair) &&
                   args[2]->type == Elem::boolean;
        case Op::load: return is_place(args[0]) && holds(args[0]->type, inst.type);
        case Op::copy_async:
        case Op::store: return is_place(args[0]) && holds(args[0]->type, args[1]->type);
        case Op::tile_map:
            return std::ranges::all_of(args, [&](Value arg) { return broadcasts(arg->type.sort(), inst.type.sort()); });
        case Op::tile_dot:
            return args[0]->type.columns == args[1]->type.rows &&
                   inst.type == Type{dot_result(args[0]->type.elem), args[0]->type.rows, args[1]->type.columns};
        case Op::for_:
        case Op::unroll: return is_int(inst.type.elem) && args[0]->type == inst.type;
        case Op::if_:
        case Op::assume:
        case Op::when:
        case Op::expects: return args[0]->type == Elem::boolean;
        default: return info(inst.op).effect != Effect::syntax;
    }
}

class Verifier {
public:
    explicit Verifier(const Function& function) : function_(function), visible_(function.pool.size()) {}

    void check(const Block& block, int loops, bool in_call) {
        for (const Inst* inst : block) {
            const int arity = info(inst->op).arity;
            require(arity < 0 || arity == std::ssize(inst->args), *inst, "has the wrong number of operands");
            for (const Value arg : inst->args) {
                const bool own = arg != nullptr && arg->id < function_.pool.size() && arg == &function_.pool[arg->id];
                require(own && (arg->is_constant() || visible_[arg->id]),
                        *inst,
                        "uses a value that is not defined there");
            }
            require(is_well_typed(*inst), *inst, "is not well typed");
            require(loops > 0 || (inst->op != Op::break_ && inst->op != Op::continue_), *inst, "is not in a loop");
            require(in_call || inst->op != Op::return_, *inst, "is not in a call");

            visible_[inst->id] = true;
            const bool call = inst->op == Op::call;
            for (const Block& region : inst->regions)
                check(region, call ? 0 : loops + (is_loop(inst->op) ? 1 : 0), in_call || call);
            visible_[inst->id] = inst->regions.empty();
        }
        for (const Inst* inst : block) visible_[inst->id] = false;
    }

private:
    static void require(bool holds, const Inst& inst, const char* what) {
        if (holds) return;
        const auto type = [](Value value) { return value != nullptr ? spell(value->type.sort()) : "null"; };
        throw InternalError(concat(info(inst.op).name,
                                   '(',
                                   join(inst.args, ", ", type),
                                   ") giving ",
                                   type(&inst),
                                   ' ',
                                   what,
                                   inst.source != nullptr ? ", in " + spell(*inst.source) : ""));
    }

    const Function& function_;
    std::vector<bool> visible_;
};

}  // namespace

void verify(const Function& function) { Verifier(function).check(function.body, 0, false); }

}  // namespace cubex::detail::gen
