// Elements, lanes and members, and reading and writing them.
#include <numeric>

#include "ir/read/reader.hpp"

namespace cubex::detail::gen {

Value Reader::bounds(Value index, Value length, const char* name, u64 unchecked) {
    return emit(Op::in_bounds, Elem::boolean, {index, length}, unchecked, name);
}

Value Reader::place_of(const Cell& cell) {
    require(cell.choices.empty(),
            "this needs one place in memory, and a Vec, a Mat or a variable that is indexed at run time has none: use "
            "a std::array in a shared array, or a constant index");
    if (cell.index == nullptr) return cell.root;
    if (side_ == Side::host && (cell.root->op == Op::buffer || cell.root->op == Op::scratch)) {
        throw UserError(
            "an extent, a condition and the body of steps run on the host, and cannot read or write an element of a "
            "buffer",
            source);
    }
    return emit(Op::address, cell.type, {cell.root, cell.index, cell.guard}, cell.step.pack());
}

void Reader::on_choice(const Cell& cell, const std::function<void(const Cell&)>& access) {
    for (std::size_t i = 0; i < cell.choices.size(); ++i)
        if_(is_choice(cell.chosen, i), [&] { access(cell.choices[i]); });
}

Value Reader::load_cell(const Cell& cell) {
    if (!cell.choices.empty() && cell.root->op == Op::var) {
        Values values;
        for (const Cell& choice : cell.choices) values.push_back(load_cell(choice));
        return pick(values, cell.chosen);
    }
    if (!cell.choices.empty()) {
        const Value result = variable(constant(cell.type, 0));
        on_choice(cell, [&](const Cell& choice) { store(result, load_cell(choice)); });
        return load(result);
    }
    const Value place = place_of(cell);
    const Value whole = emit(Op::load, place->type, {place}, static_cast<u64>(cell.cache));
    if (cell.gradient) return accumulate(whole, place_of(*cell.gradient), cell.owner);
    if (cell.lane == nullptr) return whole;
    Values lanes;
    for (int lane = 0; lane < whole->type.lanes; ++lane) lanes.push_back(extract(whole, lane));
    return pick(lanes, cell.lane);
}

void Reader::store_cell(const Cell& cell, Value value) {
    if (!cell.choices.empty()) return on_choice(cell, [&](const Cell& choice) { store_cell(choice, value); });
    const Value place = place_of(cell);
    if (cell.lane == nullptr) {
        emit(Op::store, {}, {place, value}, static_cast<u64>(cell.cache));
        return;
    }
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

Operand Reader::lane_of(const Operand& line, const Operand& index) {
    const Value lane = as_index(index);
    const Sort sort = number_sort(line.form.sort.elem);
    const Value guard = bounds(lane, size_constant(line.lanes()), "a line", 0);
    if (line.kind == Operand::Kind::value) {
        Values lanes;
        for (int i = 0; i < line.values[0]->type.lanes; ++i) lanes.push_back(extract(line.values[0], i));
        return number(sort, pick(lanes, lane));
    }

    return {Operand::Kind::place, {sort}, {}, {lane_cell(line.cells[0], lane, guard)}};
}

Cell Reader::lane_cell(Cell cell, Value lane, Value guard) {
    if (!cell.choices.empty()) {
        for (Cell& choice : cell.choices) choice = lane_cell(choice, lane, guard);
        cell.type.lanes = 1;
        return cell;
    }
    if (cell.index == nullptr) {
        cell.lane = lane;
        return cell;
    }
    if (cell.gradient) cell.gradient = std::make_shared<Cell>(lane_cell(*cell.gradient, lane, guard));
    cell.type.lanes = 1;
    cell.guard = both(cell.guard, guard);
    return stepped(cell, lane, cell.type.bytes());
}

// The cell that lies `index` times `bytes` further on, within the same element.
Cell Reader::stepped(Cell cell, Value index, u32 bytes) {
    if (index->is_constant()) {
        cell.step.offset += static_cast<u32>(index->number) * bytes;
        return cell;
    }
    // A struct has more scalars than its buffer has elements, so their count may pass 32 bits.
    const u32 unit = std::gcd(cell.step.stride, bytes);
    const Elem wide = cell.is_of_record && cell.root->op == Op::buffer ? Elem::u64 : usize_;
    cell.index = apply(Op::add,
                       {scaled(Op::mul, cast(cell.index, wide), cell.step.stride / unit),
                        scaled(Op::mul, cast(index, wide), bytes / unit)});
    cell.step.stride = unit;
    return cell;
}

Operand Reader::read_index(const Tree& tree) {
    const Operand whole = read(tree.args[0]);
    const Tree& index = tree.args[1];
    if (whole.kind == Operand::Kind::memory)
        return element(whole, read_values(std::span(tree.args).subspan(1)), tree.number);
    if (!whole.form.is_record()) return lane_of(whole, read_value(index));
    if (whole.form.info->is_array()) return element_of(whole, read_value(index));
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
        const auto update = [&](std::span<const Operand> pair) { return operate(static_cast<Op>(tree.number), pair); };
        value = place.form.is_vector() ? by_lanes(place.form, operands, update) : update(operands);
    } else {
        value = read_value(tree.args[1]);
    }
    assign(place, value);
    return {};
}

void Reader::assign(const Operand& place, const Operand& value) {
    const Values values = convert_all(value, place.form);
    for (std::size_t leaf = 0; leaf < values.size(); ++leaf) store_cell(place.cells[leaf], values[leaf]);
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
    // Each lane of a Vec is atomic by itself.
    Values addresses;
    for (const Cell& lane : place.cells) addresses.push_back(place_of(lane));
    std::vector<Values> operands;
    for (const Operand& operand : read_values(std::span(tree.args).subspan(1)))
        operands.push_back(convert_all(operand, place.form));
    Operand old{Operand::Kind::value, place.form};
    for (std::size_t lane = 0; lane < addresses.size(); ++lane) {
        Values args{addresses[lane]};
        for (const Values& operand : operands) args.push_back(operand[lane]);
        old.values.push_back(emit(tree.op, tree.op == Op::atomic_store ? Type{} : cell.type, args, tree.number));
    }
    return tree.op == Op::atomic_store ? Operand{} : old;
}

}  // namespace cubex::detail::gen
