// Structs, tuples and arrays as values. Each is only the list of its leaves.
#include <cstring>

#include "ir/read/reader.hpp"

namespace cubex::detail::gen {
namespace {

constexpr std::size_t max_leaves = 4096;

std::size_t count_leaves(const TypeInfo& type) {
    if (type.sort.kind != Sort::Kind::record) return 1;
    std::size_t count = type.is_array() ? type.count * count_leaves(*type.element) : 0;
    for (std::size_t i = 0; !type.is_array() && i < type.count; ++i) count += count_leaves(*type.member(i).type);
    if (count > max_leaves)
        throw UserError(concat("a struct or an array value may have at most ",
                               max_leaves,
                               " scalars and lines: use a buffer, or a local array"));
    return count;
}

// `around` is what each of its leaves would be, if it were the only one.
void gather_leaves(const TypeInfo& type, Leaf around, std::vector<Leaf>& leaves) {
    if (type.sort.kind != Sort::Kind::record) {
        around.sort = type.sort;
        return leaves.push_back(around);
    }
    const bool side_by_side = type.arrangement == Arrangement::array;
    for (u32 i = 0; i < type.count; ++i) {
        const MemberInfo member = type.member(i);
        Leaf inner = around;
        inner.offset += static_cast<u32>(member.offset);
        if (side_by_side) {
            inner.rank = around.rank * static_cast<u32>(type.count) + i;
            inner.count *= static_cast<u32>(type.count);
        } else {
            around.column += static_cast<u32>(count_leaves(*member.type));
        }
        gather_leaves(*member.type, inner, leaves);
    }
}

void append(Operand& whole, const Operand& part) {
    whole.values.insert(whole.values.end(), part.values.begin(), part.values.end());
    whole.cells.insert(whole.cells.end(), part.cells.begin(), part.cells.end());
}

}  // namespace

std::vector<Leaf> leaves_of(const TypeInfo& type) {
    std::vector<Leaf> leaves;
    leaves.reserve(count_leaves(type));
    gather_leaves(type, {}, leaves);
    return leaves;
}

Operand Reader::read_composite(const Tree& tree) {
    const std::vector<Operand> parts = read_values(tree.args);
    const Form whole = Form::of(*tree.type);
    Values values;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const Form form = tree.op == Op::line                              ? Form{number_sort(whole.sort.elem)}
                          : whole.is_vector() && parts[i].form.is_record() ? parts[i].form
                                                                           : Form::of(*tree.type->member(i).type);
        for (const Value value : convert_all(parts[i], form)) values.push_back(value);
    }
    if (whole.is_vector()) {
        for (Value& value : values) value = cast(value, type_of(tree.type->element->sort).elem);
    }
    return {Operand::Kind::value, whole, tree.op == Op::line ? Values{line(values)} : values};
}

Operand Reader::read_bytes(const Tree& tree) {
    Operand result{Operand::Kind::value, Form::of(*tree.type)};
    for (const Leaf& leaf : result.form.leaves()) {
        const Type scalar = leaf.sort.elem;
        Values lanes;
        for (u32 at = 0; at < type_of(leaf.sort).bytes(); at += scalar.bytes()) {
            u64 bits = 0;
            std::memcpy(&bits, static_cast<const char*>(tree.args[0].type->data) + leaf.offset + at, scalar.bytes());
            lanes.push_back(constant(scalar, bits));
        }
        result.values.push_back(line(lanes));
    }
    return result;
}

Operand Reader::read_swizzle(const Tree& tree) {
    const Operand whole = read(tree.args[0]);
    const u32 parts = static_cast<u32>(tree.number);
    if (parts <= 0xFF) return part_of(whole, parts - 1);
    Operand result{whole.kind, Form::of(*tree.type)};
    for (u32 left = parts; left != 0; left >>= 8) append(result, part_of(whole, (left & 0xFF) - 1));
    return result;
}

Operand Reader::part_of(const Operand& record, std::size_t member) {
    const TypeInfo& type = *record.form.info;
    const TypeInfo& own = *type.member(member).type;
    const auto count = static_cast<std::ptrdiff_t>(count_leaves(own));
    std::ptrdiff_t first = type.is_array() ? count * static_cast<std::ptrdiff_t>(member) : 0;
    for (std::size_t i = 0; !type.is_array() && i < member; ++i)
        first += static_cast<std::ptrdiff_t>(count_leaves(*type.member(i).type));

    Operand part{record.kind, Form::of(own)};
    if (record.kind == Operand::Kind::value) {
        part.values.assign(record.values.begin() + first, record.values.begin() + first + count);
    } else {
        part.cells.assign(record.cells.begin() + first, record.cells.begin() + first + count);
    }
    return part;
}

Operand Reader::element_of(const Operand& array, const Operand& index) {
    const std::size_t count = array.form.info->count;
    const Value at = as_index(index);
    if (index.kind == Operand::Kind::literal) return part_of(array, at->number);

    const Value guard = bounds(at, size_constant(count), array.form.is_vector() ? "a Vec" : "an array", 0);
    Operand element = part_of(array, 0);
    const auto each = [count](const auto& leaves, std::size_t leaf) {
        std::decay_t<decltype(leaves)> choices;
        for (; leaf < leaves.size(); leaf += leaves.size() / count) choices.push_back(leaves[leaf]);
        return choices;
    };
    for (std::size_t leaf = 0; leaf < element.values.size(); ++leaf)
        element.values[leaf] = pick(each(array.values, leaf), at);
    for (std::size_t leaf = 0; leaf < element.cells.size(); ++leaf)
        element.cells[leaf] = cell_at(each(array.cells, leaf), at, guard);
    return element;
}

// Cells that lie evenly in one array have an address. Any others are tried in turn.
Cell Reader::cell_at(std::vector<Cell> cells, Value index, Value guard) {
    Cell cell = cells[0];
    const u32 apart = cells.size() > 1 ? cells[1].step.offset - cell.step.offset : cell.type.bytes();
    if (cell.index != nullptr && cells.back().root == cell.root &&
        (cells.size() == 1 || cells[1].step.offset > cell.step.offset) &&
        cells.back().step.offset == cell.step.offset + apart * (cells.size() - 1)) {
        if (cell.gradient) {
            for (Cell& one : cells) one = Cell(*one.gradient);
            cell.gradient = std::make_shared<Cell>(cell_at(cells, index, guard));
        }
        cell.guard = both(cell.guard, guard);
        return stepped(cell, index, apart);
    }
    return {.root = cell.root, .type = cell.type, .choices = std::move(cells), .chosen = index};
}

// A scalar among the operands serves every lane.
Operand Reader::by_lanes(const Form& result, std::span<const Operand> operands,
                         const std::function<Operand(std::span<const Operand>)>& compute) {
    Operand whole{Operand::Kind::value, result};
    for (std::size_t lane = 0; lane < result.info->count; ++lane) {
        std::vector<Operand> lanes;
        for (const Operand& operand : operands)
            lanes.push_back(operand.form.is_record() ? part_of(operand, lane) : operand);
        append(whole, compute(lanes));
    }
    return whole;
}

}  // namespace cubex::detail::gen
