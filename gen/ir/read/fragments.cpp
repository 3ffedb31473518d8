// Fragments, and the checks that their shapes agree.
#include "ir/read/reader.hpp"

namespace cubex::detail::gen {

void Reader::require_planes(const char* what, u32 multiple) const {
    require(kernel_.plane != 0 && kernel_.units() != 0 && kernel_.units() % (kernel_.plane * multiple) == 0,
            what,
            multiple == 1 ? " needs a cube of whole planes" : " needs a cube of whole groups of four planes",
            ", as in kernel(cube<128>, plane<32>, ...)");
}

void Reader::require_product(FragmentShape sums, FragmentShape a, FragmentShape b) const {
    require(sums.role == Role::accumulator && a.role == Role::a && b.role == Role::b,
            "a product takes an accumulator, an a and a b, in that order");
    require(sums.elem == sum_of(a.elem), "products of ", spell(a.elem), " cannot be summed in ", spell(sums.elem));
    require(a.rows == sums.rows && a.columns == b.rows && b.columns == sums.columns,
            "the product of ",
            a.rows,
            " x ",
            a.columns,
            " and ",
            b.rows,
            " x ",
            b.columns,
            " does not give ",
            sums.rows,
            " x ",
            sums.columns);
}

Operand Reader::declare_fragment(const Tree& tree) {
    require_planes("a fragment", 1);
    const FragmentShape shape = FragmentShape::of(tree.number);
    const Type type = shape.elem;
    Operand result{Operand::Kind::memory, Form::of(*tree.type->element)};
    result.cells = {{emit(Op::fragment, type, {}, tree.number), type, {type.bytes()}}};
    result.name = "a fragment";
    result.writable = true;
    result.length = size_constant(shape.rows * shape.columns / kernel_.plane);
    result.extents = {result.length};
    return result;
}

Value Reader::read_accumulator(const Tree& tree) {
    const Value fragment = read_fragment(tree);
    require(shape_of(fragment).role == Role::accumulator,
            "this takes an accumulator, and was given a ",
            spell(shape_of(fragment)));
    return fragment;
}

SharedTile Reader::read_tile_for(const Tree& tree) {
    const SharedTile tile = read_tile(tree);
    require(tile.pitch * tile.scalar_bytes() % 16 == 0,
            "a fragment needs an array whose rows are a multiple of 16 bytes, and these have ",
            tile.pitch * tile.scalar_bytes());
    return tile;
}

void Reader::read_fragment_store(const Tree& tree) {
    const SharedTile tile = read_tile_for(tree.args[0]);
    const bool whole = tree.args.size() == 2;
    const Value fragment = whole ? read_fragment(tree.args[1]) : read_accumulator(tree.args[1]);
    const FragmentShape shape = shape_of(fragment);
    const auto [rows, columns] = tile.extents();
    const auto suits = [&](u32 part, u32 all) {
        return whole ? part == all : part % fragment_side == 0 && all % part == 0;
    };
    require(suits(rows, shape.rows) && suits(columns, shape.columns),
            "a tile of ",
            rows,
            " x ",
            columns,
            " cannot take ",
            whole ? "a " : "a part of an ",
            spell(shape));
    const Term down = whole ? Term(*this, 0U) : read_below(tree.args[2], shape.rows / rows, "parts down");
    const Term across = whole ? down : read_below(tree.args[3], shape.columns / columns, "parts across");
    emit(Op::store_fragment, {}, {fragment, tile.emit(*this), down, across});
}

void Reader::read_fragment_cast(const Tree& tree) {
    const Values args{read_fragment(tree.args[0]), read_accumulator(tree.args[1])};
    const FragmentShape to = shape_of(args[0]);
    const FragmentShape from = shape_of(args[1]);
    require(to.role != Role::b && to.run() == from.run() && to.rows == from.rows && to.columns == from.columns,
            "an ",
            spell(from),
            " can be cast to an accumulator of its shape or to such a fragment_a of f16 or bf16, ",
            "and not to ",
            spell(to),
            ": go through a tile");
    emit(Op::cast_fragment, {}, args);
}

Operand Reader::read_matrices(const Tree& tree) {
    switch (tree.op) {
        case Op::fragment: return declare_fragment(tree);
        case Op::fragment_length:
            return number(tree.type->sort, emit(tree.op, Elem::u32, {read_accumulator(tree.args[0])}));
        case Op::fragment_row:
        case Op::fragment_column: {
            const FragmentShape shape = shape_of(read_accumulator(tree.args[0]));
            const Term element = read_term(tree.args[1]);
            const auto [row, column] =
                shape.position(element, {*this, emit(Op::unit_pos_plane, Elem::u32)}, kernel_.plane);
            return size(cast(tree.op == Op::fragment_row ? row : column, usize_));
        }
        case Op::fill_fragment: {
            const Value fragment = read_fragment(tree.args[0]);
            emit(tree.op, {}, {fragment, read_as(tree.args[1], fragment->type.elem)});
            break;
        }
        case Op::load_fragment: {
            const Value fragment = read_fragment(tree.args[0]);
            const SharedTile tile = read_tile_for(tree.args[1]);
            const FragmentShape shape = shape_of(fragment);
            const auto [rows, columns] = tile.extents();
            require(rows == shape.rows && columns == shape.columns,
                    "a tile of ",
                    rows,
                    " x ",
                    columns,
                    " cannot fill a ",
                    spell(shape));
            emit(tree.op, {}, {fragment, tile.emit(*this)});
            break;
        }
        case Op::store_fragment: read_fragment_store(tree); break;
        case Op::cast_fragment: read_fragment_cast(tree); break;
        default: {
            const Values args{read_fragment(tree.args[0]), read_fragment(tree.args[1]), read_fragment(tree.args[2])};
            require_product(shape_of(args[0]), shape_of(args[1]), shape_of(args[2]));
            emit(tree.op, {}, args);
        }
    }
    return {};
}

}  // namespace cubex::detail::gen
