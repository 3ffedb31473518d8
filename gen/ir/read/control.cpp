// Blocks, binders, branches and jumps.
#include <algorithm>
#include <set>

#include "ir/read/reader.hpp"

namespace cubex::detail::gen {
namespace {

bool is_declaration(Op op) { return op == Op::var || op == Op::ref; }

bool is_tuple(const Operand& operand) { return operand.form.is_record() && operand.form.info->is_tuple(); }

// A name may stand for an element by way of `ref`, but its bounds were checked where that was written.
bool is_harmless(const Tree& tree) {
    const Effect effect = info(tree.op).effect;
    const bool touches =
        tree.op == Op::index || tree.op == Op::element || tree.type->sort.kind == Sort::Kind::statement;
    return (effect == Effect::pure || effect == Effect::syntax) && !touches &&
           std::ranges::all_of(tree.args, is_harmless);
}

// As the front end has it, where a Vec is a kind of line.
Sort sort_in_rules(const Form& form) {
    return form.is_vector() ? Sort{Sort::Kind::number,
                                   form.info->element->sort.elem,
                                   static_cast<int>(form.info->count),
                                   false,
                                   0,
                                   true}
                            : form.sort;
}

bool converts(const Form& given, const Form& wanted) {
    return convert_fault(sort_in_rules(wanted), sort_in_rules(given)) == Fault::none &&
           (!wanted.is_record() || wanted.is_vector() || wanted.info == given.info);
}

bool breaks_out(const Tree& tree) {
    if (is_loop(tree.op) || tree.op == Op::while_) return false;
    return tree.op == Op::break_ || std::ranges::any_of(tree.args, breaks_out);
}

bool always_jumps(const Tree& tree) {
    const std::span<const Tree> args = tree.args;
    switch (tree.op) {
        case Op::block:
        case Op::let:
        case Op::case_: return std::ranges::any_of(args, always_jumps);
        case Op::if_: return args.size() == 3 && std::ranges::all_of(args.subspan(1), always_jumps);
        case Op::switch_: return args.back().args.size() == 1 && std::ranges::all_of(args.subspan(1), always_jumps);
        case Op::loop: return !breaks_out(args[0]);
        default: return info(tree.op).effect == Effect::jumps;
    }
}

}  // namespace

Operand Reader::read_statement(const Tree& tree) {
    // A lone name, literal or jump says less than the statement around it.
    const Override at(source, tree.args.empty() && source != nullptr ? source : &tree);
    return read_value(tree);
}

void Reader::read_for_effect(const Tree& tree) {
    const auto before = std::ssize(function.pool);
    if (read_statement(tree).kind == Operand::Kind::none) return;
    const auto acts = [](const Inst& inst) {
        return info(inst.op).effect == Effect::writes || info(inst.op).effect == Effect::jumps;
    };
    if (std::none_of(function.pool.begin() + before, function.pool.end(), acts)) {
        throw UserError("this value is worked out and then dropped: assign it, or remove it", &tree);
    }
}

// What it defines lasts for the scope around it.
void Reader::read_in_scope(const Tree& tree) { tree.op == Op::define ? read_definition(tree) : read_for_effect(tree); }

Operand Reader::read_block(const Tree& tree) {
    const Scope scope(*this);
    const bool gives = tree.type->sort.kind != Sort::Kind::statement;
    for (const Tree& statement : tree.args) {
        if (gives && &statement == &tree.args.back()) return read_statement(statement);
        read_in_scope(statement);
    }
    return {};
}

void Reader::bind(u64 level, Operand operand) {
    for (Value& value : operand.values) {
        if (is_narrow_float(value->type.elem)) value = apply(Op::rounded, {value});
    }
    if (names_.size() <= level) names_.resize(level + 1);
    names_[level] = std::move(operand);
}

Operand Reader::read_binder(const Tree& tree) {
    const Scope scope(*this);
    u64 level = tree.number;
    for (const Tree& arg : std::span(tree.args).first(tree.args.size() - 1)) {
        if (arg.op == Op::define) {
            read_definition(arg);
            continue;
        }
        const Operand operand = is_declaration(arg.op) ? read(arg) : read_value(arg);
        if (tree.op == Op::call) {
            bind(level++, operand);
        } else if (operand.kind == Operand::Kind::value && is_tuple(operand)) {
            for (std::size_t part = 0; part < operand.form.info->count; ++part) bind(level++, part_of(operand, part));
        } else if (operand.kind != Operand::Kind::none) {
            bind(level++, alone(operand));
        }
    }
    return tree.op == Op::call ? read_call(tree.args.back()) : read_statement(tree.args.back());
}

Reader::Exit Reader::leave(const Tree& tree) {
    Operand value = read_statement(tree);
    return {block, block->size(), std::move(value), &tree};
}

// Declares variables before the instruction at `before`, has each exit store its value, and reads them afterwards.
Operand Reader::join(std::size_t before, const Form& form, const std::vector<Exit>& exits) {
    const auto insert = [&](Block& into, std::size_t position, const auto& fill) {
        Block added;
        inside(added, fill);
        into.insert(into.begin() + static_cast<std::ptrdiff_t>(position), added.begin(), added.end());
    };
    Operand result;
    insert(*block, before, [&] {
        Values zeros;
        for (const Leaf& leaf : form.leaves()) zeros.push_back(constant(type_of(leaf.sort), 0));
        result = declare(form, zeros);
    });
    // Backwards, so that the positions of the others in the same block still hold.
    for (std::size_t i = exits.size(); i-- > 0;) {
        const Exit& exit = exits[i];
        const Override at(source, exit.statement);
        const Form& given = exit.value.form;
        if (!converts(given, form)) {
            throw UserError(concat("this gives ", spell(given.sort), " where the fn gives ", spell(form.sort)), source);
        }
        insert(*exit.block, exit.position, [&] {
            const Values values = convert_all(exit.value, form);
            for (std::size_t leaf = 0; leaf < values.size(); ++leaf) store(result.cells[leaf].root, values[leaf]);
        });
    }
    return settle(result);
}

Operand Reader::join_arms(std::size_t before, const std::vector<Exit>& exits) {
    for (const Exit& exit : exits) {
        const Form& form = exit.value.form;
        const auto suits = [&](const Exit& other) { return converts(other.value.form, form); };
        if (form.is_record() && std::ranges::all_of(exits, suits)) return join(before, form, exits);
        if (form.is_record() && !form.is_vector()) return {};
    }
    std::vector<Sort> sorts;
    sorts.reserve(exits.size());
    for (const Exit& exit : exits) sorts.push_back(exit.value.form.sort);
    std::vector<Sort> elements(sorts.size());
    std::ranges::transform(sorts, elements.begin(), element_sort);
    const Verdict met =
        over_tiles(meet(elements.data(), elements.data() + sorts.size()), sorts.data(), sorts.data() + sorts.size());
    // The front end refuses any use of the value of arms that do not agree.
    if (met.fault != Fault::none || met.result.kind == Sort::Kind::record) return {};
    return join(before, Form{met.result}, exits);
}

Operand Reader::read_call(const Tree& body) {
    std::vector<Exit> exits;
    const Override catching(returns_, &exits);
    const Override outside(loops_, 0);
    const std::size_t before = block->size();
    Inst* call = emit(Op::call, {});
    Exit end{};
    inside(call->regions[0], [&] { end = leave(body); });

    if (exits.empty()) {
        call->op = Op::block;  // it has no effect of its own after all
        block->pop_back();
        block->insert(block->end(), call->regions[0].begin(), call->regions[0].end());
        return alone(end.value);
    }

    // As in the front end: the last operand decides the type, unless it is a literal and a return_ is not.
    const Operand* deciding = &end.value;
    for (const Exit& exit : exits) {
        const bool better = deciding->kind == Operand::Kind::none ||
                            (deciding->kind == Operand::Kind::literal && exit.value.kind == Operand::Kind::value);
        if (better) deciding = &exit.value;
    }
    if (deciding->kind == Operand::Kind::none) return {};
    const Form form = alone(*deciding).form;
    if (end.value.kind != Operand::Kind::none) {
        exits.push_back(end);
    } else if (!always_jumps(body)) {
        throw UserError("this fn returns a value, and may also reach its end with none: end it with a value", &body);
    }
    return join(before, form, exits);
}

Operand Reader::read_if(const Tree& tree) {
    const Value condition = read_as(tree.args[0], Elem::boolean);
    const std::size_t before = block->size();
    Inst* branch = emit(Op::if_, {}, {condition});
    if (tree.args.size() == 2) {
        inside(branch->regions[0], [&] { read_for_effect(tree.args[1]); });
        return {};
    }
    std::vector<Exit> exits;
    for (std::size_t arm = 0; arm < 2; ++arm)
        inside(branch->regions[arm], [&] { exits.push_back(leave(tree.args[arm + 1])); });
    return join_arms(before, exits);
}

// One if_ after another, so that the nesting does not grow with the number of cases.
Operand Reader::read_switch(const Tree& tree) {
    const Operand selector = alone(read_value(tree.args[0]));
    const std::size_t before = block->size();
    std::vector<Exit> exits;
    std::set<Value> seen;
    Value any = truth(false);
    for (const Tree& arm : std::span(tree.args).subspan(1)) {
        Value matches = arm.args.size() == 1 ? apply(Op::logical_not, {any}) : truth(false);
        for (const Tree& label : std::span(arm.args).first(arm.args.size() - 1)) {
            const Value value = convert(read(label), selector.form.sort);
            if (!seen.insert(value).second)
                throw UserError(concat("this switch_ has the case ", spell(label), " twice"), &tree);
            matches = apply(Op::bit_or, {matches, apply(Op::eq, {selector.values[0], value})});
        }
        any = apply(Op::bit_or, {any, matches});
        if_(matches, [&] { exits.push_back(leave(arm.args.back())); });
    }
    return tree.args.back().args.size() == 1 ? join_arms(before, exits) : Operand{};
}

// Where the second operand can do no harm it is evaluated at once, which lets range analysis see both.
Operand Reader::read_logic(const Tree& tree) {
    const bool both = tree.op == Op::and_then;
    if (tree.type->sort != number_sort(Elem::boolean) || is_harmless(tree.args[1])) return read_operation(tree);

    const Value first = read_as(tree.args[0], Elem::boolean);
    const Value result = variable(first);
    inside(emit(Op::if_, {}, {first})->regions[both ? 0 : 1],
           [&] { store(result, read_as(tree.args[1], Elem::boolean)); });
    return number(tree.type->sort, load(result));
}

Operand Reader::read_jump(const Tree& tree) {
    if (tree.op == Op::return_ && returns_ != nullptr) {
        Operand value = tree.args.empty() ? Operand{} : read_value(tree.args[0]);
        returns_->push_back({block, block->size(), std::move(value), &tree});
    } else if (tree.op == Op::return_) {
        if (!tree.args.empty()) throw UserError("a kernel returns no value: return_(x) stands only in a fn", source);
        emit(Op::terminate_, {});
        return {};
    } else if (tree.op != Op::terminate_ && loops_ == 0) {
        throw UserError(
            concat(info(tree.op).name, " is not inside a loop", returns_ != nullptr ? " of its own fn" : ""),
            source);
    }
    emit(tree.op, {});
    return {};
}

}  // namespace cubex::detail::gen
