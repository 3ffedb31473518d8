// Tiles of shared arrays, their elements, and copies into shared memory.
#include "ir/read/reader.hpp"

namespace cubex::detail::gen {

// A plain array is one tile for each of its matrices.
SharedTile Reader::tiling(const Operand& memory) {
    const Value array = memory.cells[0].root;
    require(array->op == Op::shared, "a tile lies in a shared array of this cube");
    if (memory.tile) return *memory.tile;
    const auto rows = static_cast<u32>(memory.extents.end()[-2]->number);
    const auto columns = static_cast<u32>(memory.extents.back()->number);
    const Term zero(*this, 0U);
    return {array, zero, zero, zero, rows, columns, rows, columns};
}

// One that is too large is a mistake, which the simulator reports. A device takes the last, and so stays in bounds.
Term Reader::read_below(const Tree& tree, u32 count, const std::string& what) {
    const Value given = as_index(read_value(tree));
    require(!given->is_constant() || given->number < count, "there are only ", count, ' ', what);
    bounds(given, size_constant(count), intern("the " + what), access_unchecked);
    return {*this, apply(Op::min, {cast(given, Elem::u32), Term(*this, count - 1)})};
}

Operand Reader::read_tile_of(const Tree& tree) {
    Operand view = read(tree.args[0]);
    SharedTile tile = tiling(view);
    const std::size_t leading = view.extents.size() - 2;
    Term matrix(*this, 0U);
    for (std::size_t axis = 0; axis < leading; ++axis) {
        const auto count = static_cast<u32>(view.extents[axis]->number);
        matrix = matrix * count + read_below(tree.args[axis + 1], count, concat("matrices along axis ", axis));
    }
    tile.first = Term(*this, tile.first) + matrix * (tile.height * tile.pitch);

    const Position<u32> wanted{static_cast<u32>(tree.number >> 32), static_cast<u32>(tree.number)};
    const Position<u32> whole = tile.extents();
    const Position<u32> matrix_extents = tile.turned<u32>({tile.height, tile.pitch});
    const auto corner = [&](std::size_t operand, u32 part, u32 all, u32 in_matrix, const char* way) {
        require(part <= all && (all % part == 0 || all == in_matrix),
                "tiles of ",
                wanted.row,
                " x ",
                wanted.column,
                " do not divide one of ",
                whole.row,
                " x ",
                whole.column);
        return read_below(tree.args[leading + operand], all / part, concat("tiles ", way)) * part;
    };
    const Position<Term> at =
        tile.turned<Term>({corner(1, wanted.row, whole.row, matrix_extents.row, "down"),
                           corner(2, wanted.column, whole.column, matrix_extents.column, "across")});
    tile.row = Term(*this, tile.row) + at.row;
    tile.column = Term(*this, tile.column) + at.column;
    tile.rows = tile.turned(wanted).row;
    tile.columns = tile.turned(wanted).column;

    view.tile = tile;
    view.name = "a tile";
    view.extents = {size_constant(wanted.row), size_constant(wanted.column)};
    return view;
}

Operand Reader::read_transposed(const Tree& tree) {
    Operand view = read(tree.args[0]);
    view.tile = tiling(view);
    view.tile->transposed = !view.tile->transposed;
    std::swap(view.extents[0], view.extents[1]);
    return view;
}

Operand Reader::view_tile(Operand tile, const Form& form) {
    tile.form = form;
    const Type type = tile.cells[0].type = type_of(form.sort);
    if (tile.lanes() == 1 && tile.tile->transposed) return tile;
    require(!tile.tile->transposed, "the lines of a tile run along its stored rows: take them before transposing it");
    require(tile.tile->columns % tile.lanes() == 0 && (!tile.tile->swizzled || type.bytes() <= 16),
            "lines must divide the rows of a tile, and in a swizzled one have at most 16 bytes");
    tile.extents.back() = size_constant(tile.tile->columns / tile.lanes());
    return tile;
}

Operand Reader::tile_element(const Operand& memory, std::span<const Operand> coordinates, u64 unchecked) {
    SharedTile tile = *memory.tile;
    Value guard = truth(true);
    std::vector<Term> at;
    for (std::size_t axis = 0; axis < coordinates.size(); ++axis) {
        const Value given = as_index(coordinates[axis]);
        const char* name = intern(concat("axis ", axis, " of ", memory.name));
        guard = both(guard, bounds(given, memory.extents[axis], name, unchecked));
        at.emplace_back(*this, cast(given, Elem::u32));
    }
    u32 span = tile.height * tile.pitch;
    for (std::size_t axis = at.size() - 2; axis-- > 0;) {
        tile.first = Term(*this, tile.first) + at[axis] * span;
        span *= static_cast<u32>(memory.extents[axis]->number);
    }
    Operand place{Operand::Kind::place, memory.form, {}, memory.cells};
    place.cells[0].index = cast(tile.index(tile.turned<Term>({at.end()[-2], at.back() * memory.lanes()})), usize_);
    place.cells[0].guard = guard;
    return place;
}

SharedTile Reader::read_tile(const Tree& tree) { return tiling(read(tree)); }

void Reader::read_copy(const Tree& tree) {
    const Operand place = read(tree.args[0]);
    require(place.cells[0].root->op == Op::shared, "copy_async stores in a shared array of this cube");
    const Values values = convert_all(read_value(tree.args[1]), place.form);
    for (std::size_t leaf = 0; leaf < values.size(); ++leaf)
        emit(Op::copy_async, {}, {place_of(place.cells[leaf]), values[leaf]});
}

}  // namespace cubex::detail::gen
