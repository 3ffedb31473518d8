// The three ways to add a product to a variable.
#include <numeric>

#include "passes/matrices/elements.hpp"
#include "passes/tiles/registers/distributor.hpp"

namespace cubex::detail::gen::tiling {
namespace {

// Of a unit, in one turn of the loop over the depth.
constexpr u32 most_scalar_products = 512;

// Both are as the product sees the tile.
SharedTile block_in(SharedTile tile, Position<Term> corner, Position<u32> sides) {
    Builder& out = corner.row.builder();
    const auto moved = [&](Value from, Term by) { return from->is(0) ? Value(by) : Value(Term(out, from) + by); };
    tile.row = moved(tile.row, tile.turned(corner).row);
    tile.column = moved(tile.column, tile.turned(corner).column);
    tile.rows = tile.turned(sides).row;
    tile.columns = tile.turned(sides).column;
    return tile;
}

}  // namespace

SharedTile Distributor::operand_of(const Inst& old, std::size_t side) {
    SharedTile tile = SharedTile::of(get(old.args[side + 1]->args[0]));
    tile.transposed = Product::of(old).is_turned[side];
    return tile;
}

void Distributor::multiply_scalars(const Inst& old) {
    const Variable& sums = variables_.at(old.args[0]);
    const Layout& layout = sums.layout;
    const Term zero(*this, 0U);
    if (Product::of(old).overwrites) {
        for (const Value cell : sums.cells) store(cell, constant(cell->type, 0));
    }
    start_copies(1);
    const u32 depth = depth_of(old);
    const u32 run = std::gcd(depth, 16 / Type(sums.type.elem).bytes());
    const u32 together = std::gcd(depth / run, std::bit_floor(std::max(most_scalar_products / run / layout.own(), 1U)));
    const u32 columns = layout.columns.own();
    repeat(*this, Op::for_, depth / run / together, [&](Term turn) {
        Held held = read(sums);
        for (u32 part = 0; part < together; ++part) {
            const Term first = turn * (together * run) + part * run;
            const Held a = read_shared(operand_of(old, 0), {layout.rows, {{run, 0}}}, {zero, first});
            const Held b = read_shared(operand_of(old, 1), {{{run, 0}}, layout.columns}, {first, zero});
            for (u32 k = 0; k < run; ++k) {
                for (u32 i = 0; i < layout.own(); ++i) {
                    // Back and forth, so that each shares a factor with the last.
                    const u32 row = i / columns;
                    const u32 column = row % 2 == 0 ? i % columns : columns - 1 - i % columns;
                    Value& sum = held.values[row * columns + column];
                    sum = apply(Op::add, {apply(Op::mul, {a.at(row, k), b.at(k, column)}), sum});
                }
            }
        }
        for (std::size_t i = 0; i < held.values.size(); ++i) store(sums.cells[i], held.values[i]);
    });
}

void Distributor::multiply_fragments(const Inst& old) {
    const Variable& sums = variables_.at(old.args[0]);
    const Arrangement& arrangement = layouts_.products.at(old.args[0]).arrangement;
    const Elem elem = old.args[2]->type.elem;
    const u32 slice = slice_of(elem);
    const u32 slices = depth_of(old) / slice;
    const FragmentShape piece = sums.piece;
    const auto down = static_cast<u32>(sums.fragments.size()) / sums.across;
    if (Product::of(old).overwrites) {
        for (const Value fragment : sums.fragments) emit(Op::fill_fragment, {}, {fragment, constant(piece.elem, 0)});
    }
    const auto load_operand = [&](FragmentShape shape, Position<Term> corner) {
        const Value fragment = emit(Op::fragment, elem, {}, shape.pack());
        const SharedTile whole = operand_of(old, shape.role == Role::a ? 0 : 1);
        emit(Op::load_fragment, {}, {fragment, block_in(whole, corner, {shape.rows, shape.columns}).emit(*this)});
        return fragment;
    };
    const auto corner_of = [&](Digit digit, u32 pieces, u32 index, u32 side) {
        return digit.size == 1 ? Term(*this, index * side) : (digit_of(digit) * pieces + index) * side;
    };
    for (u32 k = 0; k < slices; ++k) {
        const Term first(*this, k * slice);
        Values a;
        Values b;
        for (u32 i = 0; i < down; ++i) {
            a.push_back(old.args[1]->op == Op::var
                            ? variables_.at(old.args[1]).fragments[i * slices + k]
                            : load_operand({Role::a, elem, piece.rows, slice},
                                           {corner_of(arrangement.down, down, i, piece.rows), first}));
        }
        for (u32 j = 0; j < sums.across; ++j)
            b.push_back(load_operand({Role::b, elem, slice, piece.columns},
                                     {first, corner_of(arrangement.across, sums.across, j, piece.columns)}));
        for (std::size_t i = 0; i < sums.fragments.size(); ++i)
            emit(Op::multiply_add, {}, {sums.fragments[i], a[i / sums.across], b[i % sums.across]});
        start_copies(slices - k);
    }
}

void Distributor::multiply_by_groups(const Inst& old) {
    const Variable& sums = variables_.at(old.args[0]);
    const Arrangement& arrangement = layouts_.products.at(old.args[0]).arrangement;
    const u32 rows = group_planes * fragment_side;
    const u32 depth = depth_of(old);
    const Term zero(*this, 0U);
    const Value b = block_in(operand_of(old, 1),
                             {zero, digit_of(arrangement.across) * sums.piece.columns},
                             {depth, sums.piece.columns})
                        .emit(*this);
    for (u32 i = 0; i < sums.fragments.size(); ++i) {
        const Term top = (digit_of(arrangement.down) + i * arrangement.down.size) * rows;
        const Value a = old.args[1]->op == Op::var
                            ? variables_.at(old.args[1]).fragments[i]
                            : block_in(operand_of(old, 0), {top, zero}, {rows, depth}).emit(*this);
        emit(Op::multiply_add_async, {}, {sums.fragments[i], a, b}, Product::of(old).overwrites ? overwrites : 0);
    }
    start_copies(1);
}

}  // namespace cubex::detail::gen::tiling
