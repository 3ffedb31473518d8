#include "ir/builder.hpp"

#include <algorithm>

#include "ir/tiles.hpp"

namespace cubex::detail::gen {

Wide Inst::integer() const {
    const bool negative = is_signed(type.elem) && number > mask_of(type.elem) / 2;
    return negative ? Wide{number} - mask_of(type.elem) - 1 : Wide{number};
}

Function::Function(const Function& other) : Function(Rewriter().run(other)) {}

Inst* Builder::emit(Op op, Type type, Values args, u64 number, const char* text) {
    Inst& inst = function.pool.emplace_back();
    const bool rounds = precise && info(op).effect == Effect::pure && is_float(type.elem);
    inst = {op, type, std::move(args), number, text, {}, rounds, source, static_cast<u32>(function.pool.size() - 1)};
    inst.regions.resize(op == Op::if_ ? 2 : is_loop(op) || op == Op::call ? 1 : 0);
    if (op != Op::constant) block->push_back(&inst);
    return &inst;
}

Value Builder::apply(Op op, const Values& args) {
    const Rule rule = info(op).rule;
    Type type = args[rule == Rule::choice ? 1 : 0]->type;
    if (gives_bool(rule)) type.elem = Elem::boolean;
    if (rule == Rule::bit_count) type.elem = Elem::u32;
    if (rule == Rule::ballot || rule == Rule::match) type = {Elem::u32, 4};
    if (std::ranges::none_of(args, is_tile)) return emit(op, type, args);
    return op == Op::rounded && !may_be_unrounded(args[0]) ? args[0] : map(op, type.elem, args);
}

Value Builder::map(Op op, Elem elem, const Values& args, u32 tile_function) {
    Type type{elem, 1U, 1U};
    for (const Value arg : args)
        type = {elem, std::max(type.rows, arg->type.rows), std::max(type.columns, arg->type.columns)};
    return emit(Op::tile_map, type, args, Mapping{op, tile_function}.pack());
}

Value Builder::spread(Value value, Type tile) {
    return value->type == tile ? value : emit(Op::tile_map, tile, {value}, Mapping{Op::tile_map}.pack());
}

Value Builder::constant(Type type, u64 bits) {
    bits &= mask_of(type.elem);
    Value& known = function.constants[{type.elem, bits}];
    if (known == nullptr) known = emit(Op::constant, type.elem, {}, bits);
    return type.is_tile() ? spread(known, type) : broadcast(known, type.lanes);
}

Value Builder::cast(Value value, Elem elem) {
    if (value->type.elem == elem) return value;
    return is_tile(value) ? map(Op::cast, elem, {value}) : emit(Op::cast, {elem, value->type.lanes}, {value});
}

Value Builder::bit_cast(Value value, Type type) {
    if (value->type == type) return value;
    return is_tile(value) ? map(Op::bit_cast, type.elem, {value}) : emit(Op::bit_cast, type, {value});
}

Value Builder::line(const Values& lanes) {
    return lanes.size() == 1 ? lanes[0] : emit(Op::line, {lanes[0]->type.elem, static_cast<int>(lanes.size())}, lanes);
}

Value Builder::broadcast(Value value, int lanes) {
    return value->type.lanes == lanes ? value : line(Values(static_cast<std::size_t>(lanes), value));
}

Value Builder::extract(Value value, int lane) {
    if (value->op == Op::line) return value->args[static_cast<std::size_t>(lane)];
    return value->type.lanes == 1 ? value : emit(Op::extract, value->type.elem, {value}, static_cast<u64>(lane));
}

Value Builder::both(Value a, Value b) { return a->is(1) ? b : b->is(1) ? a : apply(Op::bit_and, {a, b}); }

Value Builder::variable(Value first) {
    const Value place = emit(Op::var, first->type);
    store(place, first);
    return place;
}

void Builder::label(Value value, const char* name) {
    if (value != nullptr && !value->is_constant() && value->label == nullptr) function.pool[value->id].label = name;
}

Function Rewriter::run(const Function& old) {
    values_.assign(old.pool.size(), nullptr);
    rewrite_block(old.body);
    if (old.result != nullptr) function.result = get(old.result);
    return std::move(function);
}

void Rewriter::rewrite_block(const Block& old) {
    for (const Inst* inst : old) {
        if (ends_in_jump(*block)) return;
        rewrite_one(*inst);
    }
}

void Rewriter::rewrite_one(const Inst& old) {
    const Override from(source, old.source != nullptr ? old.source : source);
    const Override exactly(precise, old.precise);
    const Value value = rewrite(old);
    set(old, value);
    if (old.label != nullptr) label(value, old.label);
}

Value Rewriter::get(Value old) { return old->is_constant() ? constant(old->type, old->number) : values_[old->id]; }

void Rewriter::set(const Inst& old, Value value) { values_[old.id] = value; }

Values Rewriter::args_of(const Inst& old) {
    Values args(old.args.size());
    std::transform(old.args.begin(), old.args.end(), args.begin(), [&](Value arg) { return get(arg); });
    return args;
}

Inst* Rewriter::remake(const Inst& old, Type type, Values args) {
    Inst* inst = emit(old.op, type, std::move(args), old.number, old.text);
    set(old, inst);
    return inst;
}

Value Rewriter::copy_as(const Inst& old, Type type, Values args) {
    Inst* inst = remake(old, type, std::move(args));
    for (std::size_t i = 0; i < old.regions.size(); ++i)
        inside(inst->regions[i], [&] { rewrite_block(old.regions[i]); });
    return inst;
}

}  // namespace cubex::detail::gen
