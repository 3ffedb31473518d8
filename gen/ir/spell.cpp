#include "ir/spell.hpp"

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <cubex/ir/meanings/tiles.hpp>
#include <span>

#include "ir/errors.hpp"
#include "ir/numbers.hpp"
#include "ir/text.hpp"
#include "ir/tree.hpp"

namespace cubex::detail::gen {
namespace {

constexpr int max_depth = 8;
constexpr std::size_t max_spelled_length = 300;
constexpr std::size_t max_declarations = 4;

std::string spell_literal(const TypeInfo& type) {
    const char* sign = type.sort.negative ? "-" : "";
    if (type.sort.kind == Sort::Kind::whole) return concat(sign, type.sort.magnitude);
    if (type.text != nullptr) return concat(sign, type.text);
    char digits[32];
    return {digits, std::to_chars(digits, digits + sizeof digits, std::bit_cast<double>(type.sort.magnitude)).ptr};
}

std::string spell_typed_constant(const Tree& tree) {
    const Sort sort = tree.type->sort;
    if (!tree.args.empty()) return "lit<...>";
    if (sort.kind != Sort::Kind::number || sort.lanes != 0) return "empty()";
    if (is_size(sort.elem)) return concat(spell(sort), " constant");
    return spell_constant({.op = Op::constant, .type = sort.elem, .args = {}, .number = tree.number, .regions = {}});
}

std::string spell_parts(u64 number) {
    if ((number & of_complex) != 0) return (number & 0xFF) == 1 ? "re" : "im";
    std::string letters;
    for (; number != 0; number >>= 8) letters += "xyzw"[(number & 0xFF) - 1];
    return letters;
}

const char* maker_of(const TypeInfo& type) {
    constexpr const char* makers[] = {"make", "make", "vec", "mat", "complex"};
    return type.is_tuple() ? "tuple" : makers[static_cast<int>(type.arrangement)];
}

bool hides_body(const Tree& tree) {
    return is_among(tree.op, Op::call, Op::let, Op::for_, Op::unroll, Op::over, Op::over_cubes);
}

bool is_operator_call(const Tree& tree) {
    return tree.op == Op::called && std::ispunct(tree.args[0].type->text[0]) != 0 && tree.args[0].type->text[0] != '_';
}

std::string spell_at(const Tree& tree, int depth);

std::string spell_list(std::span<const Tree> trees, int depth) {
    return join(trees, ", ", [&](const Tree& tree) { return spell_at(tree, depth + 1); });
}

std::string spell_operand(const Tree& tree, int depth) {
    const std::string text = spell_at(tree, depth + 1);
    return symbol(tree.op) != nullptr || is_operator_call(tree) ? concat('(', text, ')') : text;
}

std::string spell_called(const Tree& tree, int depth) {
    const char* title = tree.args[0].type->text;
    const std::span<const Tree> args = std::span(tree.args[1].args).first(tree.args[1].args.size() - 1);
    // A compound assignment may have the old value between its operands.
    if (!is_operator_call(tree) || args.empty() || (args.size() > 2 && tree.number != by_operator))
        return concat(title, '(', spell_list(args, depth), ')');
    if (args.size() == 1) return title + spell_operand(args[0], depth);
    const Tree& left = args[0].op == Op::ref ? args[0].args[0] : args[0];
    return concat(spell_operand(left, depth), ' ', title, ' ', spell_operand(args.back(), depth));
}

// Without the `var` around it.
std::string spell_definition(const Tree& tree, int depth) {
    if (tree.number == several)
        return join(tree.args, ", ", [&](const Tree& one) { return spell_definition(one, depth); });
    return concat(spell_at(tree.args[0], depth + 1), " = ", spell_at(tree.args[1], depth + 1));
}

std::string spell_tile_operation(const Tree& tree, int depth) {
    const Sort sort = tree.type->sort;
    const std::string shape = concat('<', sort.rows(), ", ", sort.columns(), '>');
    const auto call = [&](const std::string& name) { return concat(name, '(', spell_list(tree.args, depth), ')'); };
    const bool is_by_rows = static_cast<Along>(tree.number) == Along::row;
    switch (tree.op) {
        case Op::tile_index: return concat(is_by_rows ? "column" : "row", "_index<", sort.rows() * sort.columns(), '>');
        case Op::tile_map: return spell_at(tree.args[0], depth);
        case Op::tile_broadcast: return call("broadcast" + shape);
        case Op::tile_slice: return call("slice" + shape);
        case Op::tile_stack: return call(is_by_rows ? "hstack" : "vstack");
        case Op::tile_item: return call("item");
        case Op::tile_dot: return call(tree.number == dot_in_tf32 ? "dot<tf32>" : "dot");
        case Op::tile_load: return call("load" + shape);
        case Op::tile_store: return call(tree.number == adds_atomically ? "atomic_add" : "store");
        default: {
            const Join how = Join::of(tree.number);
            const bool scans = tree.op == Op::tile_scan;
            const char* verb = how.op == Op::call  ? (scans ? "scan" : "reduce")
                               : how.op == Op::add ? (scans ? "cumsum" : "sum")
                                                   : info(how.op).name;
            return concat(how.along == Along::row ? "row_" : "column_",
                          verb,
                          '(',
                          spell_at(tree.args[0], depth + 1),
                          how.op == Op::call ? ", fn)" : ")");
        }
    }
}

std::string spell_at(const Tree& tree, int depth) {
    if (is_among(tree.op, Op::tile_element, Op::scheduled) && !tree.args.empty()) return spell_at(tree.args[0], depth);
    const std::span<const Tree> args = tree.args;
    const std::string name = info(tree.op).name;
    if (depth > max_depth && !args.empty() && !is_among(tree.op, Op::param, Op::name)) return "...";
    if (const char* sign = symbol(tree.op)) {
        return concat(spell_operand(args[0], depth), ' ', sign, ' ', spell_operand(args[1], depth));
    }
    if (is_among(tree.op, OpGroup::tile, Op::tile_broadcast)) return spell_tile_operation(tree, depth);
    switch (tree.op) {
        case Op::literal: return spell_literal(*tree.type);
        case Op::constant: return spell_typed_constant(tree);
        case Op::data: return tree.type->text != nullptr ? quote(tree.type->text) : "...";
        case Op::param: {
            const std::string text = args[0].type->text;
            return tree.number >> 32 == 0 ? text : concat(text, '[', static_cast<u32>(tree.number) >> 1, ']');
        }
        case Op::bound: return tree.means != nullptr ? spell_at(*tree.means, depth) : concat('v', tree.number);
        case Op::name: return args[0].type->text;
        case Op::define: {
            const bool is_var = tree.number == several || (args[0].op == Op::name && args[0].number == name_of_var);
            return is_var ? concat("var(", spell_definition(tree, depth), ')') : spell_definition(tree, depth);
        }
        case Op::called: return spell_called(tree, depth);
        case Op::swizzle: return concat(spell_operand(args[0], depth), '.', spell_parts(tree.number));
        case Op::make: return concat(maker_of(*tree.type), '(', spell_list(args, depth), ')');
        case Op::chosen: return concat(args[0].args[0].type->text, '[', spell_at(args[1], depth + 1), ']');
        case Op::list_len: return concat(spell_at(args[0], depth), ".len()");
        case Op::at_launch:
        case Op::cached: return spell_at(args[0], depth);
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
        case Op::index:
            if (const char* member = args[1].op == Op::member ? args[1].type->members()->name : nullptr)
                return concat(spell_operand(args[0], depth), '.', member);
            return concat(spell_operand(args[0], depth), '[', spell_at(args[1], depth + 1), ']');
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
        case Op::bit_cast:
            return concat(name, '<', spell(element_sort(tree.type->sort)), ">(", spell_list(args, depth), ')');
        case Op::local:
        case Op::shared: {
            if (args[0].op == Op::at_launch)
                return concat("shared_sized<", spell(tree.type->element->sort), ">(", spell_list(args, depth), ')');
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
        case Op::set_registers: return concat(name, '<', tree.number, '>');
        case Op::wait_stores:
            return tree.number == until_written ? "wait_written" : concat(name, '<', tree.number, '>');
        case Op::store_tile_async:
            return concat(tree.number == adds_tile ? "add_tile_async" : name, '(', spell_list(args, depth), ')');
        case Op::sync_cube:
            return tree.number == whole_cluster ? "sync_cluster" : tree.number == whole_grid ? "sync_grid" : name;
        case Op::extent:
            return concat(args.size() == 2 ? spell_at(args[1], depth) + ", " : "", spell_at(args[0], depth));
        case Op::derive: return spell_at(args.back(), depth);
        case Op::range: {
            const std::string plain = concat(name, '(', spell_list(args, depth), ')');
            const u64 most = tree.number >> most_turns_shift;
            return most == 0 ? plain : concat("at_most<", most, ">(", plain, ')');
        }
        case Op::break_unless: return concat(name, '(', spell_at(args[1], depth), ')');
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

// Those that `spell` shows, so none of a body.
void gather_names(const Tree& tree, std::vector<const TypeInfo*>& names) {
    if (tree.means != nullptr) return gather_names(*tree.means, names);
    if (names.size() == max_declarations) return;
    if (tree.op == Op::name && std::ranges::count(names, tree.args[0].type) == 0) names.push_back(tree.args[0].type);
    for (const Tree& arg : std::span(tree.args).first(tree.args.size() - (hides_body(tree) ? 1 : 0)))
        gather_names(arg, names);
}

}  // namespace

std::string spell_declarations(const Tree& tree) {
    std::vector<const TypeInfo*> names;
    gather_names(tree, names);
    if (names.empty()) return {};
    return "\n      names: " + join(names, ", ", [](const TypeInfo* name) {
               return concat(name->text, " (", name->file, ':', name->line, ')');
           });
}

std::string spell(const Tree& tree) {
    const std::string text = spell_at(tree, 0);
    return text.size() > max_spelled_length ? text.substr(0, max_spelled_length) + "..." : text;
}

std::string spell(const UserError& error) {
    return error.what() + (error.statement != nullptr ? "\n    " + spell_statement(*error.statement) : "");
}

std::string spell(Sort sort) {
    if (sort.is_literal()) return "a literal";
    if (sort.kind == Sort::Kind::record) return "a struct";
    if (sort.is_tile()) return concat("Tile<", spell(sort.elem), ", ", sort.rows(), ", ", sort.columns(), '>');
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
