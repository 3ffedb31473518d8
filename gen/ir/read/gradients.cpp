// Derivatives. Each fn that is derived becomes a function of its own, for expand_gradients.

#include "ir/numbers.hpp"
#include "ir/read/reader.hpp"

namespace cubex::detail::gen {
namespace {

// Makes a function of some instructions. What they take from outside becomes more operands.
class Extractor : public Rewriter {
public:
    Extractor(Builder& reader, Values& operands) : reader_(reader), operands_(operands) {
        values_.assign(reader.function.pool.size(), nullptr);
    }

    Function extract(const Block& body) {
        rewrite_block(body);
        function.body.insert(function.body.begin(), inputs_.begin(), inputs_.end());
        return std::move(function);
    }

private:
    Value capture(Value outer) {
        const Override at(block, &inputs_);
        operands_.push_back(outer);
        return emit(Op::input, outer->type, {}, operands_.size() - 1);
    }

    Value get(Value old) override {
        if (!old->is_constant() && values_[old->id] == nullptr) values_[old->id] = capture(old);
        return Rewriter::get(old);
    }

    [[nodiscard]] bool is_outer(Value place) const {
        return values_[place->id] == nullptr || values_[place->id]->op == Op::input;
    }

    // No variable from outside changes while it runs, so it takes their values.
    Value rewrite(const Inst& old) override {
        const bool takes_variable = !old.args.empty() && old.args[0]->op == Op::var && is_outer(old.args[0]);
        if (is_position(old.op) || (old.op == Op::load && takes_variable))
            return capture(reader_.emit(old.op, old.type, old.args, old.number));
        return copy(old);
    }

    Builder& reader_;
    Values& operands_;
    Block inputs_;
};

// The leaves of the gradients, each as the type of its argument.
std::vector<Leaf> varied_leaves(const Tree& tree) {
    std::vector<Leaf> all;
    for (const Tree& name : std::span(tree.args).first(DeriveShape::of(tree.number).varied)) {
        for (const Leaf& leaf : Form::of(*name.type).leaves()) all.push_back(leaf);
    }
    return all;
}

}  // namespace

// The names of the arguments stand for inputs while the call or the rule is read.
std::shared_ptr<const Function> Reader::read_derived(const Tree& tree, bool is_rule, u32 owner, Values& operands) {
    const DeriveShape shape = DeriveShape::of(tree.number);
    const bool is_custom = shape.how == Deriving::with_gradient;
    const Tree& call = tree.args.end()[is_custom && !is_rule ? -2 : -1];
    const Override deriving(is_deriving_, true);
    const Override renamed(names_, names_);
    const Override seeded(seed_, seed_);
    const Override sealed(sealed_owners_, is_custom ? owner : sealed_owners_);
    Block body;
    inside(body, [&] {
        u64 inputs = 0;
        const auto as_inputs = [&](Values& values) {
            for (Value& value : values) value = emit(Op::input, value->type, {}, inputs++);
        };
        for (const Tree& name : std::span(tree.args).first(shape.varied)) as_inputs(names_[name.number].values);
        for (const Tree& name : std::span(tree.args).subspan(shape.varied, shape.buffers)) {
            Operand& memory = names_[name.number];
            if (!memory.gradient || memory.owner != 0) continue;
            require(shape.how != Deriving::jvp,
                    "jvp takes every buffer for a constant: accumulating is for grad and vjp");
            if (!is_custom) memory.owner = owner;
        }
        if (is_rule) {
            const Form form = Form::of(*tree.type);
            const auto first = operands.begin() + static_cast<std::ptrdiff_t>(inputs);
            seed_ = {Operand::Kind::value, form, {first, first + std::ssize(form.leaves())}};
            as_inputs(seed_.values);
        }
        const Operand result = read_value(call);
        const bool is_one_gradient = is_rule && shape.varied == 1;
        emit(Op::results, {}, is_one_gradient ? convert_all(result, Form::of(*tree.args[0].type)) : result.values);
    });
    return std::make_shared<const Function>(Extractor(*this, operands).extract(body));
}

Operand Reader::read_derivative(const Tree& tree) {
    using Mode = Derivation::Mode;
    const DeriveShape shape = DeriveShape::of(tree.number);
    const bool is_custom = shape.how == Deriving::with_gradient;
    if (is_custom && !is_deriving_) return read_value(tree.args.end()[-2]);

    Values operands;
    for (const Tree& name : std::span(tree.args).first(shape.varied)) {
        const Operand& argument = names_[name.number];
        require(argument.kind == Operand::Kind::value, "a fn that is differentiated takes values, and not ref(place)");
        operands.insert(operands.end(), argument.values.begin(), argument.values.end());
    }
    const auto varied = static_cast<u32>(operands.size());
    const std::span<const Tree> given = std::span(tree.args).subspan(shape.varied + shape.buffers);
    const auto add_seeds = [&](const Tree& name, const Form& form) {
        for (const Value value : convert_all(read_value(name), form)) operands.push_back(value);
    };
    if (shape.how == Deriving::jvp) {
        for (std::size_t i = 0; i < shape.varied; ++i) add_seeds(given[i], Form::of(*tree.args[i].type));
    } else if (is_custom) {
        for (const Leaf& leaf : Form::of(*tree.type).leaves()) operands.push_back(constant(type_of(leaf.sort), 0));
    } else if (shape.how == Deriving::vjp) {
        add_seeds(given[0], Form::of(*given[1].type));
    } else {
        operands.push_back(constant(Elem::f32, encode_float(1, Elem::f32)));
    }

    const Mode mode = is_custom ? Mode::custom : shape.how == Deriving::jvp ? Mode::forward : Mode::reverse;
    Derivation& made =
        kernel_.derivations.emplace_back(Derivation{.mode = mode, .varied = varied, .first_seed = varied});
    const auto owner = static_cast<u32>(kernel_.derivations.size());
    made.body = read_derived(tree, false, owner, operands);
    if (is_custom) made.rule = read_derived(tree, true, owner, operands);

    const Value call = emit(Op::invoke, {}, operands, owner - 1);
    if (tree.type->sort.kind == Sort::Kind::statement) return {};
    Operand result{Operand::Kind::value, Form::of(*tree.type)};
    for (const Leaf& leaf : mode == Mode::reverse ? varied_leaves(tree) : result.form.leaves()) {
        const Type type = type_of(leaf.sort);
        const Value value = emit(Op::result_of, is_custom ? type : widened(type), {call}, result.values.size());
        result.values.push_back(cast(value, type.elem));
    }
    return result;
}

Operand Reader::read_stop_gradient(const Tree& tree) {
    Operand operand = alone(read_value(tree.args[0]));
    for (Value& value : operand.values) {
        if (is_deriving_) value = emit(Op::stop_gradient, value->type, {value});
    }
    return operand;
}

Operand Reader::read_accumulating(const Tree& tree) {
    Operand memory = read(tree.args[0]);
    const Operand gradient = read(tree.args[1]);
    require(memory.cells[0].root->op == Op::buffer && gradient.cells[0].root->op == Op::buffer && !memory.gradient,
            "accumulating takes two parameters, or parts of them");
    memory.gradient = std::make_shared<Operand>(gradient);
    return memory;
}

Value Reader::accumulate(Value loaded, Value place, u32 owner) {
    require(owner != 0, "accumulating stands only as an argument of grad(f) or vjp(f)");
    require(owner > sealed_owners_,
            "the gradient of this read would be lost: an accumulating buffer cannot be read by a fn that has its own "
            "rule, or that is applied to each element of a tile. Read it outside, and pass the value");
    return is_float(loaded->type.elem) ? emit(Op::accumulating, loaded->type, {loaded, place}, owner - 1) : loaded;
}

Value Reader::limit_turns(const Tree& range, Value count) {
    const Value most = like(count, range.number >> most_turns_shift);
    if (most->is(0)) return count;
    require(side_ == Side::device, "at_most stands only in a kernel: on the host, use expects");
    const std::string text = concat("a loop has more turns than it may: ", spell(range), spell_declarations(range));
    if_(apply(Op::gt, {count, most}), [&] { emit(Op::fail, {}, {}, 0, intern(escape_braces(text))); });
    return apply(Op::min, {count, most});
}

}  // namespace cubex::detail::gen
