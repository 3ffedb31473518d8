#include "ir/tree.hpp"

namespace cubex::detail::gen {
namespace {

Tree parse_next(const Token*& next) {
    const Token& token = *next++;
    Tree tree{token.op, token.number, token.type, {}};
    tree.args.reserve(token.operands);
    for (u32 i = 0; i < token.operands; ++i) tree.args.push_back(parse_next(next));
    return tree;
}

const Tree* name_in(const Tree& argument) {
    if (argument.op == Op::ref) return name_in(argument.args[0]);
    if (argument.op == Op::bound) return argument.means;
    const bool is_name = is_among(argument.op, Op::name, Op::param, Op::literal, OpGroup::position);
    return is_name ? &argument : nullptr;
}

// `given` has what each level stands for, if that is known.
void name_arguments(Tree& tree, const std::vector<const Tree*>& given) {
    if (tree.op == Op::bound && tree.number < given.size()) tree.means = given[tree.number];
    if (!is_binder(tree)) {
        for (Tree& arg : tree.args) name_arguments(arg, given);
        return;
    }
    std::vector<const Tree*> inner = given;
    inner.resize(tree.number);
    for (Tree& arg : tree.args) {
        name_arguments(arg, inner);
        if (tree.op == Op::call) inner.push_back(name_in(arg));
    }
}

}  // namespace

Tree parse(const Token* tokens) {
    Tree tree = parse_next(tokens);
    name_arguments(tree, {});
    return tree;
}

bool is_binder(const Tree& tree) {
    if (is_among(tree.op, Op::for_, Op::unroll)) return tree.args.size() == 2;
    if (is_among(tree.op, Op::over, Op::over_cubes)) return tree.args[0].args.size() == 1;
    return is_among(tree.op, Op::let, Op::call);
}

}  // namespace cubex::detail::gen
