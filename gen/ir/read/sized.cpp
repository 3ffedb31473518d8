// What is known only at launch: the sizes of shared arrays, and which of a Sequence or a BufferList is meant.
#include <algorithm>

#include "ir/read/reader.hpp"

namespace cubex::detail::gen {
namespace {

bool has_definition(const Tree& tree) {
    return tree.op == Op::define || std::ranges::any_of(tree.args, has_definition);
}

// A name that is bound or defined outside `tree`, or null. `level` is the first that a binder within it gives.
const Tree* outer_name(const Tree& tree, u64 level, bool defines_names) {
    if (tree.op == Op::bound) return tree.number < level ? &tree : nullptr;
    if (tree.op == Op::name) return defines_names ? nullptr : &tree;
    for (const Tree& arg : tree.args) {
        const Tree* found = outer_name(arg, is_binder(tree) ? std::min(level, tree.number) : level, defines_names);
        if (found != nullptr) return found;
    }
    return nullptr;
}

const Tree& count_of(const Tree& array) { return array.args[0].args[0]; }

// Makes `memory` a buffer of another root.
void reroot(Operand& memory, Value root, Value length) {
    for (Cell& cell : memory.cells) cell.root = root;
    memory.name = root->text;
    memory.length = length;
    memory.is_list = false;
}

}  // namespace

// Each has one place in shared memory, where the turns of an unroll would each need their own.
void Reader::find_sized_arrays(const Tree& tree, bool is_unrolled) {
    if (tree.op != Op::shared || tree.args[0].op != Op::at_launch) {
        for (const Tree& arg : tree.args) find_sized_arrays(arg, is_unrolled || tree.op == Op::unroll);
        return;
    }
    const Override at(source, &tree);
    require(!is_unrolled, "shared_sized cannot stand in an unroll: declare it once, outside");
    if (const Tree* name = outer_name(count_of(tree), ~u64{0}, has_definition(count_of(tree)))) {
        throw UserError(concat("the launcher works out the count of shared_sized from the arguments, and ",
                               spell(*name),
                               " has a value only in the kernel: write the count in terms of the parameters"),
                        &tree);
    }
    sized_.emplace_back(&tree, sized_slots_);
    sized_slots_ += static_cast<u32>(std::ranges::count(Form::of(*tree.type->element).leaves(), 0U, &Leaf::rank));
    require(sized_slots_ <= max_sized_arrays,
            "a kernel may have ",
            max_sized_arrays,
            " arrays of shared_sized, where each member of a struct is one");
    kernel_.sizes_shared = true;
}

Sizing Reader::sizing_of(const Tree& array, const Leaf& leaf, u32 slot) const {
    return {std::max(static_cast<u32>(array.number), 16U), slot, type_of(leaf.sort).bytes() * leaf.count};
}

void Reader::take_shared() {
    const Override sizing(is_sizing_, true);
    for (auto [array, slot] : sized_) {
        const Override at(source, array);
        const Value count = read_as(count_of(*array), Elem::usize);
        const Override as_on_device(usize_, kernel_.index());
        for (const Leaf& leaf : Form::of(*array->type->element).leaves()) {
            if (leaf.rank != 0) continue;
            emit(Op::take_shared, {}, {count}, sizing_of(*array, leaf, slot++).pack());
        }
    }
}

// Where the device can work it out too, range analysis sees what it is made of.
Value Reader::read_sized_count(const Tree& array) {
    if (agrees_if_it_fits(count_of(array))) return read_as(count_of(array), Elem::usize);
    const u32 slot = std::ranges::find(sized_, &array, &std::pair<const Tree*, u32>::first)->second;
    return cast(argument(Elem::u32, {Source::shared_count, 4, 0, static_cast<u16>(slot)}), usize_);
}

Operand Reader::read_whole_parameter(const Tree& tree) {
    const Operand& operand = parameters_[position_of(tree)];
    if (operand.is_list)
        throw UserError(
            concat(operand.name, " is a BufferList, and not a buffer: take one of its buffers with [index]"),
            source);
    return operand;
}

// Of a launch, which may take a whole BufferList.
Operand Reader::read_argument(const Tree& tree) {
    return tree.op == Op::param ? parameters_[position_of(tree)] : read_value(tree);
}

Value Reader::list_length(u16 position) {
    return argument(usize_, {Source::list_length, static_cast<u8>(Type(usize_).bytes()), position});
}

Operand Reader::read_chosen(const Tree& tree) {
    const u16 position = position_of(tree.args[0]);
    const Operand given = read_value(tree.args[1]);
    const Value index =
        given.kind == Operand::Kind::literal ? convert(given, number_sort(Elem::usize)) : given.values[0];
    return kernel_.parameters[position].is_list ? chosen_of_list(position, index) : chosen_of_sequence(position, index);
}

Operand Reader::chosen_of_sequence(u16 first, Value index) {
    const Parameter& parameter = kernel_.parameters[first];
    const auto all = std::span(parameters_).subspan(first, parameter.count);
    // Only a report of bounds needs this.
    bounds(index, size_constant(all.size()), intern(parameter.name), 0);
    const auto choose = [&](const auto& part, Value otherwise = nullptr) {
        Values choices;
        for (const Operand& one : all) choices.push_back(part(one));
        return pick(choices, index, otherwise);
    };
    Operand result = all[0];
    for (std::size_t leaf = 0; leaf < result.values.size(); ++leaf)
        result.values[leaf] = choose([&](const Operand& one) { return one.values[leaf]; });
    if (!parameter.is_memory()) return result;

    const Inst& model = *all[0].cells[0].root;
    const Value which = side_ == Side::host ? cast(index, Elem::u64) : choose([&](const Operand& one) {
        return Value(emit(Op::pointer, Elem::u64, {one.cells[0].root}));
    });
    reroot(result,
           emit(Op::buffer, model.type, {which}, model.number, intern(concat("one of ", parameter.name))),
           choose([](const Operand& one) { return one.length; }));
    for (std::size_t axis = 0; axis < result.extents.size(); ++axis)
        result.extents[axis] = choose([&](const Operand& one) { return one.extents[axis]; });
    for (std::size_t axis = 0; axis < result.shape.size(); ++axis) {
        result.shape[axis] = choose([&](const Operand& one) { return one.shape[axis]; });
        // Strides that are all 1 then stay a constant.
        result.strides[axis] = choose([&](const Operand& one) { return one.strides[axis]; }, all[0].strides[axis]);
    }
    result.has_own_axes = parameter.is_tensor();
    return result;
}

Operand Reader::chosen_of_list(u16 position, Value index) {
    Operand result = parameters_[position];
    const Inst& model = *result.cells[0].root;
    const Value count = list_length(position);
    const Value at = apply(Op::select, {bounds(index, count, result.name, 0), cast(index, usize_), count});
    const auto root_at = [&](Value which) {
        return emit(Op::buffer, model.type, {which}, model.number, intern(concat("one of ", result.name)));
    };
    if (side_ == Side::host) {
        const Value root = root_at(at);
        reroot(result, root, emit(Op::length_of, usize_, {root}));
    } else {
        const Value entries = emit(Op::buffer, Elem::u64, {}, Slot{Source::list, 8, position}.pack(), result.name);
        const Value entry = load(address({Elem::u64, 2}, entries, at, {sizeof(ListEntry)}));
        const Value root = root_at(extract(entry, 0));
        reroot(result, root, cast(extract(entry, 1), usize_));
    }
    result.extents = {scaled(Op::div, result.length, result.lanes())};
    return result;
}

}  // namespace cubex::detail::gen
