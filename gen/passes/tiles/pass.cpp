#include "passes/tiles/pass.hpp"

#include <algorithm>

#include "ir/text.hpp"

namespace cubex::detail::gen::tiling {

namespace {

constexpr u32 least_turned_sums = 64;  // of a unit

}  // namespace

std::string name_of(Value tile) {
    if (tile->label != nullptr) return tile->label;
    if (tile->op == Op::tile_load && tile->args[0]->text != nullptr) return concat("a tile of ", tile->args[0]->text);
    if (is_among(tile->op, Op::load, Op::tile_transpose, Op::tile_slice, Op::tile_view, Op::shared_tile) ||
        is_map_by(tile, Op::cast))
        return name_of(tile->args[0]);
    return tile->source != nullptr ? "a tile in " + spell(*tile->source) : "a tile";
}

bool is_input_load(Value value, const Kernel& kernel) {
    if (value->op != Op::tile_load) return false;
    const Value root = value->args[0];
    return root->op == Op::table || (root->op == Op::buffer && kernel.is_input(*root));
}

bool is_mappable(const TileAccess& access) {
    return access.facts.is_of_parameter && access.axes.size() >= 2 && access.axes.size() <= 5 && !access.gathers() &&
           !access.facts.adds && access.facts.lanes * Type(access.type.elem).bytes() == 16;
}

bool jumps_out(const Inst& inst) {
    if (is_loop(inst.op)) return false;
    return info(inst.op).effect == Effect::jumps ||
           std::ranges::any_of(inst.regions, [](const Block& region) { return jumps_out(region); });
}

bool jumps_out(const Block& block) {
    return std::ranges::any_of(block, [](const Inst* inst) { return jumps_out(*inst); });
}

bool uses(const Inst& inst, Value value) {
    const auto takes = [&](const Inst& one) { return std::ranges::count(one.args, value) != 0; };
    return takes(inst) ||
           std::ranges::any_of(inst.regions, [&](const Block& region) { return contains(region, takes); });
}

std::vector<Values> users_of(const Function& function) {
    std::vector<Values> users(function.pool.size());
    walk(function.body, [&](const Inst& inst) {
        for (const Value arg : inst.args) users[arg->id].push_back(&inst);
    });
    return users;
}

std::set<Value> operand_loads(const Function& function, const Kernel& kernel) {
    std::set<Value> loads;
    std::set<Value> seen;
    Values pending;
    walk(function.body, [&](const Inst& inst) {
        if (is_among(inst.op, Op::tile_dot, Op::tile_accumulate))
            pending.insert(pending.end(), inst.args.end() - 2, inst.args.end());
        if (inst.op == Op::tile_put) pending.push_back(inst.args[1]);
    });
    while (!pending.empty()) {
        const Value value = pending.back();
        pending.pop_back();
        if (!is_tile(value) || !seen.insert(value).second) continue;
        if (is_input_load(value, kernel) && value->type.rows > 1 && value->type.columns > 1) loads.insert(value);
        if (is_among(value->op, Op::tile_map, Op::tile_transpose, Op::tile_slice, Op::tile_stack))
            pending.insert(pending.end(), value->args.begin(), value->args.end());
    }
    return loads;
}

// Warpgroups take other types than those of 16 bits only with their rows along the depth. A large block of scalars is
// quickest with them across it, since its factors then seldom meet in one bank of registers.
bool must_turn(const Inst& product, std::size_t side, const Form& form) {
    const Product how = Product::of(product);
    const Value operand = product.args[side + 1];
    const bool lies_along_depth = how.is_turned[side] == (side == 1);
    if (how.engine != Engine::scalars)
        return how.engine == Engine::warpgroups && operand->type.bits() != 16 && !lies_along_depth;
    return lies_along_depth && operand->op != Op::tile_view && operand->type.bits() == 32 &&
           product.args[0]->type.elements() >= least_turned_sums * form.units;
}

Stages::Stages(Builder& out, const Machine& machine, Type type, u32 count, const char* label) : type_(type) {
    const u32 bytes = Type(type.elem).bytes();
    is_swizzled_ = machine.has_swizzles && type.rows % 8 == 0 && suits_swizzle(type.columns * bytes);
    // An odd number of pieces of 16 bytes puts neighbouring rows in other banks.
    pitch_ = is_swizzled_ ? type.columns : ((type.columns * bytes + 15) / 16 | (type.rows > 1 ? 1 : 0)) * 16 / bytes;
    array_ = out.emit(Op::shared, type.elem, {Term(out, count * type.rows * pitch_)}, is_swizzled_ ? 1024 : 16);
    out.label(array_, label);
}

SharedTile Stages::at(Term stage) const {
    const Term zero(stage.builder(), 0U);
    return {array_,
            stage * (type_.rows * pitch_),
            zero,
            zero,
            type_.rows,
            type_.columns,
            type_.rows,
            pitch_,
            is_swizzled_};
}

Value ElementRewriter::rewrite(const Inst& old) {
    if (inputs_ == nullptr) return lower(old);
    return old.op == Op::input ? (*inputs_)[old.number] : copy(old);
}

Value ElementRewriter::paste(u32 index, const Values& inputs) {
    const Function& pasted = *kernel_.tiling.value().functions[index];
    const Override given(inputs_, &inputs);
    const Override own(values_, Values(pasted.pool.size()));
    rewrite_block(pasted.body);
    return get(pasted.result);
}

Value ElementRewriter::map_element(const Inst& map, const Values& operands) {
    const Override exactly(precise, map.precise);
    const Mapping how = Mapping::of(map);
    switch (how.op) {
        case Op::tile_map: return operands[0];
        case Op::call: return paste(how.function, operands);
        case Op::cast: return cast(operands[0], map.type.elem);
        case Op::bit_cast: return bit_cast(operands[0], map.type.elem);
        default: return apply(how.op, operands);
    }
}

Value ElementRewriter::join_elements(const Inst& join, Value first, Value second) {
    const Join how = Join::of(join.number);
    if (how.op != Op::call) return apply(how.op, {first, second});
    Values inputs = {first, second};
    for (const Value captured : std::span(join.args).subspan(1)) inputs.push_back(get(captured));
    return paste(how.function, inputs);
}

void sync(Builder& out, const Form& form) {
    if (form.is_specialised) {
        out.emit(Op::sync_units, {}, {Term(out, 0U)}, form.units);
    } else {
        out.emit(Op::sync_cube, {});
    }
}

Lookahead::Lookahead(const Inst& loop, const Kernel& kernel) : loop_(loop), inside_{&loop}, movable_{&loop} {
    std::set<Value> stored;
    walk(loop.regions[0], [&](const Inst& inst) {
        inside_.insert(&inst);
        if (is_among(inst.op, Op::store, Op::tile_accumulate)) stored.insert(inst.args[0]);
    });
    for (const Inst* inst : loop.regions[0]) {
        const Value root = inst->op == Op::load ? root_of(inst->args[0]) : nullptr;
        const bool is_constant = root == nullptr ? is_input_load(inst, kernel)
                                 : root->op == Op::buffer
                                     ? kernel.is_input(*root)
                                     : root->op == Op::table || (root->op == Op::var && !stored.contains(root));
        const bool is_light =
            info(inst->op).effect == Effect::pure && !is_among(inst->op, Op::tile_item, Op::tile_reduce, Op::tile_scan);
        if ((is_constant || is_light) && std::ranges::all_of(inst->args, [&](Value arg) { return reaches(arg); }))
            movable_.insert(inst);
    }
}

Value Lookahead::emit(Builder& out, Value value, Value turn, const std::function<Value(Value)>& outer) const {
    std::map<Value, Value> made{{&loop_, turn}};
    const std::function<Value(Value)> again = [&](Value old) {
        if (!inside_.contains(old)) return outer(old);
        if (const auto found = made.find(old); found != made.end()) return found->second;
        Values args(old->args.size());
        std::ranges::transform(old->args, args.begin(), again);
        const Override from(out.source, old->source);
        const Override exactly(out.precise, old->precise);
        const Value anew = out.emit(old->op, old->type, args, old->number, old->text);
        out.label(anew, old->label);
        return made[old] = anew;
    };
    return again(value);
}

}  // namespace cubex::detail::gen::tiling
