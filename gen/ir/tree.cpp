#include "ir/tree.hpp"

#include <bit>
#include <charconv>
#include <cubex/ir/digest.hpp>
#include <span>

#include "ir/text.hpp"

namespace cubex::detail::gen {
namespace {

constexpr int max_depth = 8;
constexpr std::size_t max_length = 300;

Tree parse_next(const Token*& next) {
    const Token& token = *next++;
    Tree tree{token.op, token.number, token.type, {}};
    tree.args.reserve(token.operands);
    for (u32 i = 0; i < token.operands; ++i) tree.args.push_back(parse_next(next));
    return tree;
}

std::string spell_literal(const TypeInfo& type) {
    const char* sign = type.sort.negative ? "-" : "";
    if (type.sort.kind == Sort::Kind::whole) return concat(sign, type.sort.magnitude);
    if (type.text != nullptr) return concat(sign, type.text);
    char digits[32];
    return {digits, std::to_chars(digits, digits + sizeof digits, std::bit_cast<double>(type.sort.magnitude)).ptr};
}

std::string spell_at(const Tree& tree, int depth);

std::string spell_list(std::span<const Tree> trees, int depth) {
    return join(trees, ", ", [&](const Tree& tree) { return spell_at(tree, depth + 1); });
}

std::string spell_operand(const Tree& tree, int depth) {
    const std::string text = spell_at(tree, depth + 1);
    return symbol(tree.op) != nullptr ? concat('(', text, ')') : text;
}

std::string spell_at(const Tree& tree, int depth) {
    const std::span<const Tree> args = tree.args;
    const std::string name = info(tree.op).name;
    if (depth > max_depth && !args.empty() && tree.op != Op::param) return "...";
    if (const char* sign = symbol(tree.op)) {
        return concat(spell_operand(args[0], depth), ' ', sign, ' ', spell_operand(args[1], depth));
    }
    switch (tree.op) {
        case Op::literal: return spell_literal(*tree.type);
        case Op::constant: return concat(spell(tree.type->sort), " constant");
        case Op::data: return tree.type->text != nullptr ? quote(tree.type->text) : "...";
        case Op::param: {
            const std::string text = args[0].type->text;
            return tree.number >> 32 == 0 ? text : concat(text, '[', static_cast<u32>(tree.number) >> 1, ']');
        }
        case Op::bound: return concat('v', tree.number);
        case Op::neg: return '-' + spell_operand(args[0], depth);
        case Op::bit_not: return '~' + spell_operand(args[0], depth);
        case Op::logical_not: return '!' + spell_operand(args[0], depth);
        case Op::assign: return concat(spell_at(args[0], depth + 1), " = ", spell_at(args[1], depth + 1));
        case Op::update:
            return concat(spell_at(args[0], depth + 1),
                          ' ',
                          symbol(static_cast<Op>(tree.number)),
                          "= ",
                          spell_at(args[1], depth + 1));
        case Op::index: return concat(spell_operand(args[0], depth), '[', spell_at(args[1], depth + 1), ']');
        case Op::element: return concat(spell_operand(args[0], depth), '(', spell_list(args.subspan(1), depth), ')');
        case Op::len:
        case Op::lines:
        case Op::shape:
        case Op::stride:
        case Op::coordinate:
        case Op::slice:
        case Op::storage:
            return concat(spell_operand(args[0], depth), '.', name, '(', spell_list(args.subspan(1), depth), ')');
        case Op::cast:
        case Op::bit_cast: return concat(name, '<', spell(tree.type->sort), ">(", spell_list(args, depth), ')');
        case Op::local:
        case Op::shared: {
            const std::string kind = tree.type->layout == Layout::tile ? "swizzled" : name;
            return concat(kind, '<', spell(tree.type->element->sort), ", ", spell_list(args, depth), '>');
        }
        case Op::fragment: return spell(FragmentShape::of(tree.number));
        case Op::tile_of:
            return concat(name,
                          '<',
                          tree.number >> 32,
                          ", ",
                          static_cast<u32>(tree.number),
                          ">(",
                          spell_list(args, depth),
                          ')');
        case Op::wait_copies:
        case Op::wait_products:
        case Op::wait_stores:
        case Op::set_registers: return concat(name, '<', tree.number, '>');
        case Op::sync_cube: return tree.number == whole_cluster ? "sync_cluster" : name;
        case Op::extent: return spell_at(args[0], depth);
        case Op::launch: return concat("launch(..., ", spell_list(args.subspan(1), depth), ')');
        case Op::call: return concat("fn(", spell_list(args.first(args.size() - 1), depth), ')');
        case Op::let:
        case Op::for_:
        case Op::unroll:
        case Op::over:
        case Op::over_cubes: return concat(name, '(', spell_list(args.first(args.size() - 1), depth), ", ...)");
        case Op::unit_pos:
        case Op::cube_pos:
        case Op::cube_dim:
        case Op::cube_count:
        case Op::absolute_pos: return tree.number == all_axes ? name : concat(name, '_', "xyz"[tree.number]);
        default: return args.empty() ? name : concat(name, '(', spell_list(args, depth), ')');
    }
}

// By names, since operations and types are renumbered when one is added.
void add_tree(Digest& sum, const Tree& tree) {
    sum.add(info(tree.op).name).add(tree.args.size());
    sum.add(tree.op == Op::update ? Digest().add(info(static_cast<Op>(tree.number)).name).value() : tree.number);
    for (const TypeInfo* type = tree.type; type != nullptr; type = type->element) {
        sum.add(spell(type->sort)).add(type->sort.magnitude).add(type->sort.negative ? "-" : "").add(type->count);
        if (type->text != nullptr) sum.add(type->text);
    }
    for (const Tree& arg : tree.args) add_tree(sum, arg);
}

}  // namespace

u64 digest(const Tree& tree) {
    Digest sum;
    add_tree(sum, tree);
    return sum.value();
}

Tree parse(const Token* tokens) { return parse_next(tokens); }

std::string spell(const Tree& tree) {
    const std::string text = spell_at(tree, 0);
    return text.size() > max_length ? text.substr(0, max_length) + "..." : text;
}

std::string spell(Sort sort) {
    if (sort.is_literal()) return "a literal";
    if (sort.kind == Sort::Kind::record) return "a struct";
    return sort.lanes == 0 ? spell(sort.elem) : concat("Line<", spell(sort.elem), ", ", sort.lanes, '>');
}

std::string spell(FragmentShape shape) {
    constexpr const char* kinds[] = {"fragment_a", "fragment_b", "accumulator"};
    const char* type = shape.role != Role::accumulator && shape.elem == Elem::f32 ? "tf32" : spell(shape.elem);
    return concat(kinds[static_cast<int>(shape.role)], '<', type, ", ", shape.rows, ", ", shape.columns, '>');
}

const char* symbol(Op op) {
    switch (op) {
        case Op::add: return "+";
        case Op::sub: return "-";
        case Op::mul: return "*";
        case Op::div: return "/";
        case Op::rem: return "%";
        case Op::bit_and: return "&";
        case Op::bit_or: return "|";
        case Op::bit_xor: return "^";
        case Op::shl: return "<<";
        case Op::shr: return ">>";
        case Op::eq: return "==";
        case Op::ne: return "!=";
        case Op::lt: return "<";
        case Op::le: return "<=";
        case Op::gt: return ">";
        case Op::ge: return ">=";
        case Op::and_then: return "&&";
        case Op::or_else: return "||";
        default: return nullptr;
    }
}

}  // namespace cubex::detail::gen
