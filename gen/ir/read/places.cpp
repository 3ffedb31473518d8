// Elements, lanes and members, and reading and writing them.
#include "ir/read/reader.hpp"

namespace cubex::detail::gen {

Value Reader::bounds(Value index, Value length, const char* name, u64 unchecked) {
    return emit(Op::in_bounds, Elem::boolean, {index, length}, unchecked, name);
}

Value Reader::place_of(const Cell& cell) {
    if (cell.index == nullptr) return cell.root;
    if (side_ == Side::host && (cell.root->op == Op::buffer || cell.root->op == Op::scratch)) {
        throw UserError(
            "an extent, a condition and the body of steps run on the host, and cannot read or write an element of a "
            "buffer",
            source);
    }
    return emit(Op::address, cell.type, {cell.root, cell.index, cell.guard}, cell.step.pack());
}

Value Reader::load_cell(const Cell& cell) {
    const Value whole = load(place_of(cell));
    if (cell.lane == nullptr) return whole;
    Values lanes;
    for (int lane = 0; lane < whole->type.lanes; ++lane) lanes.push_back(extract(whole, lane));
    return pick(lanes, cell.lane);
}

void Reader::store_cell(const Cell& cell, Value value) {
    const Value place = place_of(cell);
    if (cell.lane == nullptr) return store(place, value);
    const Value old = load(place);
    Values lanes;
    for (int lane = 0; lane < old->type.lanes; ++lane) {
        const Value chosen = apply(Op::eq, {cell.lane, like(cell.lane, static_cast<u64>(lane))});
        lanes.push_back(apply(Op::select, {chosen, value, extract(old, lane)}));
    }
    store(place, line(lanes));
}

Operand Reader::declare(const Form& form, const Values& values) {
    Operand place{Operand::Kind::place, form};
    for (const Value value : values) place.cells.push_back({variable(value), value->type});
    return place;
}

Operand Reader::part_of(const Operand& record, std::size_t member) {
    const MemberInfo* members = record.form.info->members();
    std::ptrdiff_t first = 0;
    for (std::size_t i = 0; i < member; ++i) first += std::ssize(leaves_of(*members[i].type));
    const std::ptrdiff_t last = first + std::ssize(leaves_of(*members[member].type));

    Operand part{record.kind, Form::of(*members[member].type)};
    if (record.kind == Operand::Kind::value) {
        part.values.assign(record.values.begin() + first, record.values.begin() + last);
    } else {
        part.cells.assign(record.cells.begin() + first, record.cells.begin() + last);
    }
    return part;
}

Operand Reader::lane_of(const Operand& line, const Operand& index) {
    const Value lane = as_index(index);
    const Sort sort = number_sort(line.form.sort.elem);
    const Value guard = bounds(lane, size_constant(line.lanes()), "a line", 0);
    if (line.kind == Operand::Kind::value) {
        Values lanes;
        for (int i = 0; i < line.values[0]->type.lanes; ++i) lanes.push_back(extract(line.values[0], i));
        return number(sort, pick(lanes, lane));
    }

    Cell cell = line.cells[0];
    if (cell.index == nullptr) {
        cell.lane = lane;
        return {Operand::Kind::place, {sort}, {}, {cell}};
    }
    cell.type.lanes = 1;
    cell.guard = both(cell.guard, guard);
    const u32 bytes = cell.type.bytes();
    if (lane->is_constant()) {
        cell.step.offset += static_cast<u32>(lane->number) * bytes;
    } else {
        // A struct has more scalars than its buffer has elements, so their count may pass 32 bits.
        const Elem wide = cell.step.stride > bytes * line.lanes() && cell.root->op == Op::buffer ? Elem::u64 : usize_;
        cell.index =
            apply(Op::add, {scaled(Op::mul, cast(cell.index, wide), cell.step.stride / bytes), cast(lane, wide)});
        cell.step.stride = bytes;
    }
    return {Operand::Kind::place, {sort}, {}, {cell}};
}

Operand Reader::read_index(const Tree& tree) {
    const Operand whole = read(tree.args[0]);
    const Tree& index = tree.args[1];
    if (whole.kind == Operand::Kind::memory)
        return element(whole, read_values(std::span(tree.args).subspan(1)), tree.number);
    if (!whole.form.is_record()) return lane_of(whole, read_value(index));
    if (index.op != Op::member) return part_of(whole, read(index).form.sort.magnitude);

    const TypeInfo& record = *whole.form.info;
    for (std::size_t member = 0; member < record.count; ++member) {
        if (record.members()[member].offset == index.type->members()->offset) return part_of(whole, member);
    }
    throw UserError("this member is not among those that the struct lists for Boost.Hana", source);
}

// The place is worked out first, and once. An update reads it before it evaluates the other operand.
Operand Reader::read_assignment(const Tree& tree) {
    const Operand place = read(tree.args[0]);
    Operand value;
    if (tree.op == Op::update) {
        const Operand operands[] = {settle(place), read_value(tree.args[1])};
        value = operate(static_cast<Op>(tree.number), operands);
    } else {
        value = read_value(tree.args[1]);
    }
    const Values values = convert_all(value, place.form);
    for (std::size_t leaf = 0; leaf < values.size(); ++leaf) store_cell(place.cells[leaf], values[leaf]);
    return {};
}

Operand Reader::read_atomic(const Tree& tree) {
    const Operand place = read(tree.args[0]);
    const Cell& cell = place.cells[0];
    if (cell.root->op == Op::var || cell.root->op == Op::local) {
        throw UserError(
            "an atomic needs an element of an Out or of a shared array, since no other unit sees a variable or a local "
            "array",
            source);
    }
    Values args{place_of(cell)};
    for (const Operand& operand : read_values(std::span(tree.args).subspan(1)))
        args.push_back(convert(operand, place.form.sort));
    const Value old = emit(tree.op, tree.op == Op::atomic_store ? Type{} : cell.type, args, tree.number);
    return tree.op == Op::atomic_store ? Operand{} : number(place.form.sort, old);
}

}  // namespace cubex::detail::gen
