// The three ways to add a product to a variable.
#include <algorithm>
#include <numeric>

#include "passes/matrices/elements.hpp"
#include "passes/tiles/registers/distributor.hpp"

namespace cubex::detail::gen::tiling {
namespace {

// Of a unit, in one turn of the loop over the depth.
constexpr u32 most_scalar_products = 1024;
constexpr u32 most_unrolled_depth = 32;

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

u32 slices_of(const Inst& product) { return depth_of(product) / slice_of(product.args[2]->type.elem); }

// That of a loop's body, if its last slice can be held over; or null.
Value sole_product(const Block& body) {
    const auto found = std::ranges::find(body, Op::tile_accumulate, &Inst::op);
    if (found == body.end() || jumps_out(body)) return nullptr;
    const Inst& product = **found;
    const auto is_in_the_way = [&](const Inst& inst) {
        return &inst != &product &&
               (&inst == product.args[0] || inst.op == Op::tile_accumulate || uses(inst, product.args[0]));
    };
    const bool suits = Product::of(product).engine == Engine::fragments && !Product::of(product).overwrites &&
                       product.args[1]->op != Op::var && slices_of(product) > 1 && !contains(body, is_in_the_way);
    return suits ? &product : nullptr;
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
    const u32 unrolled = std::min(most_scalar_products / layout.own(), most_unrolled_depth);
    const u32 together = std::gcd(depth / run, std::bit_floor(std::max(unrolled / run, 1U)));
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

// Those of an `a` in registers are left out.
Distributor::Slice Distributor::declare_slice(const Inst& old) {
    const Variable& sums = variables_.at(old.args[0]);
    const Elem elem = old.args[2]->type.elem;
    Slice slice{Values(old.args[1]->op == Op::var ? 0 : sums.fragments.size() / sums.across), Values(sums.across)};
    for (Value& a : slice.a)
        a = emit(Op::fragment, elem, {}, FragmentShape{Role::a, elem, sums.piece.rows, slice_of(elem)}.pack());
    for (Value& b : slice.b)
        b = emit(Op::fragment, elem, {}, FragmentShape{Role::b, elem, slice_of(elem), sums.piece.columns}.pack());
    return slice;
}

void Distributor::load_slice(const Inst& old, const Slice& slice, u32 number) {
    const Arrangement& arrangement = layouts_.products.at(old.args[0]).arrangement;
    const Term first(*this, number * slice_of(old.args[2]->type.elem));
    for (std::size_t side = 0; side < 2; ++side) {
        const Values& fragments = side == 0 ? slice.a : slice.b;
        const Digit digit = side == 0 ? arrangement.down : arrangement.across;
        const auto count = static_cast<u32>(fragments.size());
        for (u32 i = 0; i < count; ++i) {
            const FragmentShape shape = shape_of(fragments[i]);
            const u32 extent = side == 0 ? shape.rows : shape.columns;
            const Term own = digit.size == 1 ? Term(*this, i * extent) : (digit_of(digit) * count + i) * extent;
            const Position<Term> corner = side == 0 ? Position<Term>{own, first} : Position<Term>{first, own};
            emit(Op::load_fragment,
                 {},
                 {fragments[i], block_in(operand_of(old, side), corner, {shape.rows, shape.columns}).emit(*this)});
        }
    }
}

void Distributor::multiply_slice(const Inst& old, const Slice& slice) {
    const Variable& sums = variables_.at(old.args[0]);
    for (std::size_t i = 0; i < sums.fragments.size(); ++i)
        emit(Op::multiply_add, {}, {sums.fragments[i], slice.a[i / sums.across], slice.b[i % sums.across]});
}

void Distributor::multiply_fragments(const Inst& old) {
    const Variable& sums = variables_.at(old.args[0]);
    const u32 slices = slices_of(old);
    if (Product::of(old).overwrites) {
        for (const Value fragment : sums.fragments)
            emit(Op::fill_fragment, {}, {fragment, constant(sums.piece.elem, 0)});
    }
    const auto found = held_over_.find(&old);
    const bool is_held = found != held_over_.end();
    // Copies have one turn to arrive if there are two stages, and a lone plane on its scheduler does best with a few
    // long runs of them.
    const bool copies_early = is_held && (form_.stages == 2 || form_.units <= group_units);
    Slice last = is_held ? found->second : Slice{};
    for (u32 k = 0; k < slices; ++k) {
        Slice slice = is_held && k + 1 == slices ? found->second : declare_slice(old);
        load_slice(old, slice, k);
        if (old.args[1]->op == Op::var) {
            const Values& all = variables_.at(old.args[1]).fragments;
            for (std::size_t i = k; i < all.size(); i += slices) slice.a.push_back(all[i]);
        }
        if (copies_early && (k == 0 || k == slices / 2)) start_copies(k == 0 ? 2 : 1);
        multiply_slice(old, is_held ? std::exchange(last, slice) : slice);
        if (!copies_early) start_copies(slices - k);
    }
}

// Where a loop does nothing with its sums but add one product to them, the last slice of each turn is multiplied in the
// next. The tensor cores then have work while that turn's barrier is passed and its first slice is loaded.
Value Distributor::lower_loop(const Inst& old) {
    const Override within(loops_, loops_ + 1);
    const Value product = old.op == Op::for_ && form_.machine.most_sums == 0 ? sole_product(old.regions[0]) : nullptr;
    if (product == nullptr) return copy(old);
    const Slice& held = held_over_[product] = declare_slice(*product);
    for (const Values* side : {&held.a, &held.b}) {
        for (const Value fragment : *side) emit(Op::fill_fragment, {}, {fragment, constant(fragment->type, 0)});
    }
    const Value loop = copy(old);
    multiply_slice(*product, held);
    return loop;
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
