// Parameters, arrays, views of them, and where their elements lie.
#include <algorithm>
#include <cstring>

#include "ir/read/reader.hpp"

namespace cubex::detail::gen {
namespace {

constexpr u64 max_local_bytes = 128 << 10;
constexpr u64 max_array_bytes = 1 << 30;

}  // namespace

u16 Reader::position_of(const Tree& parameter) const {
    const auto& all = kernel_.parameters;
    const auto found = std::ranges::find_if(all, [&](const Parameter& candidate) {
        return candidate.name == parameter.args[0].type->text &&
               candidate.index == static_cast<u32>(parameter.number & ~param_is_list) >> 1;
    });
    if (found == all.end() || found->type != parameter.type) {
        throw UserError(
            concat(spell(parameter), " is not a parameter of this kernel; a kernel in steps cannot capture theirs"),
            source);
    }
    return static_cast<u16>(found - all.begin());
}

Value Reader::scaled(Op op, Value value, u32 factor) {
    return factor == 1 ? value : apply(op, {value, like(value, factor)});
}

// A narrow index cannot number them all.
Value Reader::is_choice(Value index, std::size_t choice) {
    const u64 most = mask_of(index->type.elem) >> (is_signed(index->type.elem) ? 1 : 0);
    return choice > most ? truth(false) : apply(Op::eq, {index, like(index, choice)});
}

// If there is no such choice it is `otherwise`, or failing that zero.
Value Reader::pick(const Values& choices, Value index, Value otherwise) {
    if (index->is_constant() && index->integer() >= 0 && index->number < choices.size()) return choices[index->number];
    Value chosen = otherwise != nullptr ? otherwise : like(choices[0], 0);
    for (std::size_t i = 0; i < choices.size(); ++i)
        chosen = apply(Op::select, {broadcast(is_choice(index, i), chosen->type.lanes), choices[i], chosen});
    return chosen;
}

Operand Reader::read_parameter(u16 position) {
    const Parameter& parameter = kernel_.parameters[position];
    const TypeInfo& type = parameter.element();
    const char* name = intern(parameter.label());
    const auto field = [&](Elem elem, Source from, u32 bytes, std::size_t index) {
        return emit(Op::argument,
                    elem,
                    {},
                    Slot{from, static_cast<u8>(bytes), position, static_cast<u16>(index)}.pack(),
                    name);
    };
    Operand result{parameter.is_memory() ? Operand::Kind::memory : Operand::Kind::value, Form::of(type)};

    if (!parameter.is_memory()) {
        for (const Leaf& leaf : leaves_of(type)) {
            const Type scalar = type_of(leaf.sort).elem;
            Values lanes;
            for (u32 lane = 0; lane < static_cast<u32>(type_of(leaf.sort).lanes); ++lane) {
                // Each field has at least 32 bits.
                Value value = field(scalar.bits() < 32 ? Elem::u32 : scalar.elem,
                                    Source::value,
                                    scalar.bytes(),
                                    leaf.offset + lane * scalar.bytes());
                if (scalar.bits() < 32)
                    value = scalar == Elem::boolean ? cast(value, Elem::boolean)
                                                    : bit_cast(cast(value, unsigned_of(scalar.bits())), scalar);
                lanes.push_back(value);
            }
            result.values.push_back(line(lanes));
        }
        return result;
    }

    const Type scalar = result.form.is_record() ? Elem::u8 : type.sort.elem;
    const Value root = emit(Op::buffer, scalar, {}, Slot{Source::address, 8, position}.pack(), name);
    for (const Leaf& leaf : leaves_of(type)) {
        result.cells.push_back(
            {root,
             type_of(leaf.sort),
             {result.form.is_record() ? static_cast<u32>(type.bytes) : scalar.bytes(), leaf.offset}});
        result.cells.back().is_of_record = result.form.is_record();
    }
    const auto measure = [&](Source from, std::size_t axis) { return field(usize_, from, Type(usize_).bytes(), axis); };
    result.name = name;
    result.is_list = parameter.is_list;
    result.writable = parameter.type->access == Access::write;
    result.length = measure(Source::length, 0);
    for (std::size_t axis = 0; parameter.is_tensor() && axis < parameter.type->count; ++axis) {
        result.shape.push_back(measure(Source::shape, axis));
        const bool packed = result.lanes() > 1 && axis + 1 == parameter.type->count;
        result.strides.push_back(packed ? size_constant(1) : measure(Source::stride, axis));
    }
    result.extents = parameter.is_tensor() ? result.shape : Values{result.length};
    result.extents.back() = scaled(Op::div, result.extents.back(), result.lanes());
    return result;
}

// Each member of a struct gets an array of its own, so that units which take one member meet no bank conflict.
Operand Reader::read_array(const Tree& tree) {
    Operand result{Operand::Kind::memory, Form::of(*tree.type->element)};
    result.name = tree.op == Op::local ? "a local array" : "a shared array";
    result.writable = true;

    Wide bytes = 0;
    for (const Leaf& leaf : result.form.leaves()) bytes += type_of(leaf.sort).bytes();
    const u64 limit = tree.op == Op::local ? max_local_bytes : max_array_bytes;
    Value count = size_constant(1);
    for (const Tree& extent : tree.args) {
        if (extent.op == Op::literal) bytes *= extent.type->sort.magnitude;
        if (bytes == 0 || bytes > limit)
            throw UserError(concat(result.name, " must have from 1 to ", limit, " bytes"), source);
        result.extents.push_back(extent.op == Op::at_launch ? read_sized_count(tree) : read_as(extent, Elem::usize));
        count = apply(Op::mul, {count, result.extents.back()});
    }
    result.length = scaled(Op::mul, count, result.lanes());

    const auto sized = std::ranges::find(sized_, &tree, &std::pair<const Tree*, u32>::first);
    u32 slot = sized != sized_.end() ? sized->second : 0;
    for (const Leaf& leaf : result.form.leaves()) {
        const Type type = type_of(leaf.sort);
        const auto make_root = [&] {
            const Value scalars = cast(scaled(Op::mul, count, static_cast<u32>(type.lanes) * leaf.count), Elem::u32);
            const Sizing sizing = sizing_of(tree, leaf, slot++);
            return emit(tree.op, type.elem, {scalars}, sized != sized_.end() ? sizing.pack() : sizing.low);
        };
        const u32 stride = result.form.is_record() ? type.bytes() * leaf.count : Type(type.elem).bytes();
        result.cells.push_back(
            {leaf.rank == 0 ? make_root() : result.cells[leaf.column].root, type, {stride, type.bytes() * leaf.rank}});
    }
    if (tree.type->layout == Layout::tile) {
        result.tile = tiling(result);
        result.tile->swizzled = true;
    }
    return result;
}

Operand Reader::read_table(const Tree& tree) {
    const TypeInfo& contents = *tree.args[0].type;
    const Type type = contents.element->sort.elem;
    if (contents.count == 0 || contents.count > 16384)
        throw UserError("a table must have from 1 to 16384 elements; upload a larger one", source);
    // It stands once, at the top, or unrolling would copy it.
    Value& table = tables_[&contents];
    if (table == nullptr) {
        Values entries;
        for (std::size_t i = 0; i < contents.count; ++i) {
            u64 bits = 0;
            std::memcpy(&bits, static_cast<const char*>(contents.data) + i * type.bytes(), type.bytes());
            entries.push_back(constant(type, bits));
        }
        Block first;
        inside(first, [&] { table = emit(Op::table, type, entries); });
        function.body.insert(function.body.begin(), first.front());
    }
    Operand result{Operand::Kind::memory, Form::of(*contents.element)};
    result.cells = {{table, type, {type.bytes()}}};
    result.name = "a table";
    result.length = size_constant(contents.count);
    result.extents = {result.length};
    return result;
}

Operand Reader::read_shared_of(const Tree& tree) {
    Operand view = read(tree.args[0]);
    const Value cube = read_as(tree.args[1], Elem::usize);
    const Value exists = apply(Op::lt, {cube, size_constant(kernel_.cluster)});
    const auto or_zero = [&](Value value) { return apply(Op::select, {exists, value, size_constant(0)}); };
    for (Cell& cell : view.cells) {
        if (cell.root->op == Op::shared_of) cell.root = cell.root->args[0];
        if (cell.root->op != Op::shared) throw UserError("shared_of takes a shared array", source);
        if (kernel_.cluster > 1)
            cell.root = emit(Op::shared_of, cell.root->type, {cell.root, cast(or_zero(cube), Elem::u32)});
    }
    view.length = or_zero(view.length);
    view.extents[0] = or_zero(view.extents[0]);
    return view;
}

Operand Reader::read_view(const Tree& tree) {
    Operand view = read(tree.args[0]);
    if (view.tile) return view_tile(view, Form::of(*tree.type->element));
    require(!view.is_barriers, "phase_barriers can only be indexed");
    Values ends;
    for (const Tree& end : std::span(tree.args).subspan(1)) ends.push_back(read_as(end, Elem::usize));
    if (view.gradient) view.gradient = std::make_shared<Operand>(view_of(tree, *view.gradient, ends));
    return view_of(tree, std::move(view), ends);
}

Operand Reader::view_of(const Tree& tree, Operand view, std::span<const Value> ends) {
    if (tree.op == Op::slice) {
        const Value end = apply(Op::min, {ends[1], scaled(Op::div, view.length, view.lanes())});
        const Value skipped = apply(Op::min, {ends[0], end});
        const Value first = scaled(Op::mul, skipped, view.lanes());
        view.first = view.first != nullptr ? apply(Op::add, {view.first, first}) : first;
        view.extents = {apply(Op::sub, {end, skipped})};
        view.length = scaled(Op::mul, view.extents[0], view.lanes());
        if (!std::string_view(view.name).starts_with("a slice")) view.name = intern(concat("a slice of ", view.name));
        return view;
    }
    if (tree.op == Op::view) {
        if (view.extents.size() > 1) {
            view.rows = view.extents;
            view.rows.back() = size_constant(view.rows.back()->number * view.lanes());
        }
        const Elem own = view.form.sort.elem;  // a gradient's may not be the tree's
        view.form = Form::of(*tree.type->element);
        view.form.sort.elem = own;
        Cell& cell = view.cells[0];
        cell.type = type_of(view.form.sort);
        if (cell.root->op == Op::buffer) {
            const auto from = std::span(kernel_.parameters).subspan(Slot::of(*cell.root).parameter);
            for (Parameter& one : from.first(kernel_.choices_for(*cell.root)))
                one.alignment = std::max(one.alignment, std::min(cell.type.bytes(), 16U));
        }
    }
    view.shape = view.strides = {};
    view.has_own_axes = false;
    view.extents = {scaled(Op::div, view.length, view.lanes())};
    return view;
}

Operand Reader::read_measure(const Tree& tree) {
    const Operand memory = read(tree.args[0]);
    if (tree.op == Op::lines) return size(memory.extents.back());

    // How many elements one step along each axis passes, counting with the last axis fastest.
    Values spans(memory.extents.size(), size_constant(1));
    for (std::size_t axis = spans.size() - 1; axis > 0; --axis)
        spans[axis - 1] = apply(Op::mul, {spans[axis], memory.extents[axis]});
    if (tree.op == Op::len) return size(apply(Op::mul, {spans[0], memory.extents[0]}));

    Values choices;
    if (tree.op == Op::coordinate) {
        const Value index = read_as(tree.args[1], Elem::usize);
        for (std::size_t axis = 0; axis < spans.size(); ++axis) {
            const Value passed = apply(Op::div, {index, spans[axis]});
            choices.push_back(axis == 0 ? passed : apply(Op::rem, {passed, memory.extents[axis]}));
        }
    } else if (memory.shape.empty()) {
        choices = tree.op == Op::shape ? memory.extents : spans;
    } else {
        choices = tree.op == Op::shape ? memory.shape : memory.strides;
    }
    return size(pick(choices, as_index(read_value(tree.args.back()))));
}

Operand Reader::element(const Operand& memory, std::span<const Operand> coordinates, u64 unchecked) {
    if (memory.tile) return tile_element(memory, coordinates, unchecked);
    if (const Value root = memory.cells[0].root; root->op == Op::fragment) {
        require(shape_of(root).role == Role::accumulator, "only an accumulator can be indexed or mapped");
    }
    if (coordinates.size() > memory.extents.size()) {
        const u64 columns = memory.rows.back()->number;
        require(columns % memory.lanes() == 0,
                "lines of ",
                memory.lanes(),
                " do not divide the rows of ",
                memory.name,
                ", which have ",
                columns,
                " scalars");
        Operand shaped = memory;
        shaped.extents = memory.rows;
        shaped.extents.back() = size_constant(columns / memory.lanes());
        return element(shaped, coordinates, unchecked);
    }
    const bool flat = coordinates.size() != memory.extents.size();
    const u32 lanes = memory.lanes();
    Value guard = truth(true);
    Value index = nullptr;  // counts elements
    for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
        const Operand& coordinate = coordinates[axis];
        const Value given = coordinate.kind == Operand::Kind::literal ? convert(coordinate, number_sort(Elem::usize))
                                                                      : coordinate.values[0];
        const char* name = coordinates.size() == 1 ? memory.name : intern(concat("axis ", axis, " of ", memory.name));
        guard =
            both(guard,
                 bounds(given, flat ? scaled(Op::div, memory.length, lanes) : memory.extents[axis], name, unchecked));

        Value term = cast(given, usize_);
        if (memory.strides.empty()) {
            if (index != nullptr) index = apply(Op::mul, {index, memory.extents[axis]});
        } else if (lanes == 1 || axis + 1 < coordinates.size()) {
            term = unwrapped(Op::mul, term, scaled(Op::div, memory.strides[axis], lanes));
        }
        index = index != nullptr ? unwrapped(Op::add, index, term) : term;
    }
    if (memory.first != nullptr)
        index = unwrapped(Op::add, memory.first, unwrapped(Op::mul, index, like(index, lanes)));

    Operand place{Operand::Kind::place, memory.form, {}, memory.cells};
    for (Cell& cell : place.cells) {
        cell.index = index;
        cell.guard = guard;
        if (memory.first == nullptr) cell.step.stride *= lanes;
    }
    if (memory.gradient) {
        Operand gradient = element(*memory.gradient, coordinates, 0);
        for (std::size_t leaf = 0; leaf < place.cells.size(); ++leaf) {
            gradient.cells[leaf].guard = both(gradient.cells[leaf].guard, guard);
            place.cells[leaf].gradient = std::make_shared<Cell>(gradient.cells[leaf]);
            place.cells[leaf].owner = memory.owner;
        }
    }
    return place;
}

}  // namespace cubex::detail::gen
