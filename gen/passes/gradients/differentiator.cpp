#include "passes/gradients/differentiator.hpp"

#include "passes/gradients/rules.hpp"

namespace cubex::detail::gen::gradients {
namespace {

// An array whose indices are all constants can live in registers.
constexpr u64 most_cleared_in_line = 64;
// Computing more of a factor again would cost more than the division.
constexpr int most_depth_of_quotients = 2;

// A function of a tile's elements, as the body of a Derivation.
Function with_results(const Function& function) {
    Builder out;
    out.function = Function(function);
    out.emit(Op::results, {}, {std::exchange(out.function.result, nullptr)});
    return std::move(out.function);
}

}  // namespace

Differentiator::Differentiator(const Task& task, const Function& body)
    : task_(task),
      own_(task.kernel.derivations[task.number]),
      is_active_(task.kernel, task.number, body),
      shadows_(body.pool.size()) {}

Differentiator::Shadow Differentiator::declare_variable(Type type) {
    return {variable(constant(widened(type), 0)), variable(constant(with_elem(type, Elem::boolean), 0))};
}

Differentiator::Shadow Differentiator::declare_shadow(const Inst& root) {
    if (root.op == Op::var) return declare_variable(root.type);
    const Value count = get(root.args[0]);
    const auto cleared = [&](Type type) {
        const Value array = emit(Op::local, type, {count});
        const auto clear = [&](Value index) { store(address(type, array, index, {type.bytes()}), constant(type, 0)); };
        if (count->is_constant() && count->number <= most_cleared_in_line) {
            for (u64 i = 0; i < count->number; ++i) clear(like(count, i));
        } else {
            Inst* loop = emit(Op::for_, count->type, {count});
            inside(loop->regions[0], [&] { clear(loop); });
        }
        return array;
    };
    return {cleared(widened(root.type)), cleared(Elem::boolean)};
}

Differentiator::Shadow Differentiator::shadow_of(const Inst& place) {
    const Shadow whole = shadows_[root_of(&place)->id];
    if (place.op == Op::var) return whole;
    const auto within = [&](Value array) {
        const auto rescaled = [&](u32 bytes) { return bytes / Type(place.type.elem).bytes() * array->type.bytes(); };
        return emit(Op::address,
                    with_elem(place.type, array->type.elem),
                    {array, get(place.args[1]), get(place.args[2])},
                    Step{rescaled(Step::of(place).stride), rescaled(Step::of(place).offset)}.pack());
    };
    return {within(whole.value), within(whole.live)};
}

void Differentiator::store_slope(Shadow shadow, const Slope& slope) {
    store(shadow.value, value_of(*this, slope, shadow.value->type));
    store(shadow.live, live_of(*this, slope, shadow.live->type));
}

// A zero that is known now leaves out all that it would have multiplied.
Slope Differentiator::given_slope(std::size_t index, Type type) {
    const std::size_t operand = own_.first_seed + index;
    const Value given = task_.operands[operand];
    if (!is_float(type.elem) || given->is(0)) return {};
    const Value value =
        given->is_constant() ? constant(given->type, given->number) : emit(Op::input, given->type, {}, operand);
    return {cast(value, widened(type).elem)};
}

Slope Differentiator::scaled(const Inst& old, std::size_t operand, const Slope& slope, Elem elem) {
    if (!slope) return {};
    const Op op = operation_of(old);
    Values operands = op == Op::accumulating ? Values{} : args_of(old);
    Value result = get(&old);
    // Forward mode has a use for the quotients themselves.
    if (own_.mode == Derivation::Mode::reverse && !precise) {
        if (old.op == Op::mul) operands[1 - operand] = as_factor(old.args[1 - operand]);
        if (old.op == Op::div) result = as_factor(&old);
    }
    Slope made = op == Op::call ? scaled_by_function(old, operand, slope)
                                : scaled_by_rule(*this, op, operands, result, operand, slope);
    if (made) made.value = cast(made.value, widened(elem).elem);
    return made;
}

// A quotient's rule divides by the same number, so the two may share a reciprocal where the quotient only scales a
// slope.
Value Differentiator::as_factor(Value old, int depth) {
    const Value exact = get(old);
    if (old->precise || !is_active_(old) || is_narrow_float(old->type.elem)) return exact;
    if (old->op == Op::div && !get(old->args[1])->is_constant())
        return emit(Op::div, exact->type, args_of(*old), scales_slope);
    if (depth == most_depth_of_quotients || !is_among(old->op, Op::add, Op::mul, Op::line)) return exact;
    Values parts;
    for (const Value arg : old->args) parts.push_back(as_factor(arg, depth + 1));
    return parts == args_of(*old) ? exact : emit(old->op, exact->type, parts);
}

// The function gives one scalar, so its gradient serves both modes.
Slope Differentiator::scaled_by_function(const Inst& map, std::size_t operand, const Slope& slope) {
    auto& functions = task_.kernel.tiling.value().functions;
    Values operands = args_of(map);
    operands.push_back(slope.value);
    task_.kernel.derivations.push_back(
        {.mode = Derivation::Mode::reverse,
         .body = std::make_shared<const Function>(with_results(*functions[Mapping::of(map).function])),
         .first_varied = static_cast<u32>(operand),
         .varied = 1,
         .first_seed = static_cast<u32>(map.args.size())});
    const auto part = [&](u64 result, Elem elem) {
        Builder out;
        out.source = source;
        Values inputs;
        for (const Value one : operands)
            inputs.push_back(out.emit(Op::input, is_tile(one) ? one->type.elem : one->type, {}, inputs.size()));
        const Value call = out.emit(Op::invoke, {}, inputs, task_.kernel.derivations.size() - 1);
        out.function.result = out.emit(Op::result_of, elem, {call}, result);
        functions.push_back(std::make_shared<const Function>(std::move(out.function)));
        return Builder::map(Op::call, elem, operands, static_cast<u32>(functions.size() - 1));
    };
    const Value value = part(0, widened(map.args[operand]->type).elem);
    Slope made = only_where(*this, part(1, Elem::boolean), {value, slope.live});
    made.is_clean = slope.live == nullptr;
    return made;
}

Slope Differentiator::joined_lanes(std::span<const Slope> lanes, Elem elem) {
    if (std::ranges::none_of(lanes, &Slope::operator bool)) return {};
    Values values;
    Values lives;
    for (const Slope& lane : lanes) {
        values.push_back(value_of(*this, lane, elem));
        lives.push_back(live_of(*this, lane, elem));
    }
    return {line(values), std::ranges::count(lives, truth(true)) == std::ssize(lives) ? nullptr : line(lives), true};
}

Slope Differentiator::share_of_extreme(const Inst& old, const Slope& slope) {
    if (!slope) return {};
    const Value is_extreme = apply(Op::eq, {get(old.args[0]), get(&old)});
    const Value count = reduce(*this, cast(is_extreme, slope.value->type.elem), Join::of(old.number).along, Op::add);
    return only_where(*this, is_extreme, {apply(Op::div, {slope.value, count}), slope.live});
}

// A gradient needs more range than fp8 has.
Value Differentiator::multiply(const Inst& dot, Value a, Value b) {
    const Elem given = dot.args[0]->type.elem;
    const Elem elem = is_fp8(given) ? Elem::bf16 : given;
    return emit(Op::tile_dot,
                {dot.type.elem, a->type.rows, b->type.columns},
                {cast(a, elem), cast(b, elem)},
                dot.number);
}

Values Differentiator::invoke(const Derivation& derivation, const Values& operands, const std::vector<Type>& results) {
    task_.kernel.derivations.push_back(derivation);
    const Value call = emit(Op::invoke, {}, operands, task_.kernel.derivations.size() - 1);
    Values values;
    for (const Type type : results) values.push_back(emit(Op::result_of, type, {call}, values.size()));
    return values;
}

std::vector<Slope> Differentiator::from_rule(const Values& given, std::span<const Slope> taken) {
    Value any = truth(false);
    for (const Slope& slope : taken) any = apply(Op::bit_or, {any, is_live(*this, slope)});
    std::vector<Slope> slopes;
    for (const Value value : given) {
        const Type type = widened(value->type);
        slopes.push_back({cast(value, type.elem), type.is_tile() ? any : broadcast(any, type.lanes)});
    }
    return slopes;
}

}  // namespace cubex::detail::gen::gradients
