// Matrices in the value IR. All their indices are u32s.
//
//   shared_tile(shared, first, row, column, rows, columns, height, pitch)     as SharedTile has them
//   copy_async(place, value), commit_copies, wait_*                    a wait's `number` may still be pending after it
//   fragment                       `number` is its FragmentShape. An accumulator is also an array, for `address`
//   fragment_length(fragment)      stands only as the count of a loop that maps its elements, unless it is in_any_order
//   fill_fragment(fragment, value), load_fragment(fragment, tile), cast_fragment(to, from), multiply_add(sums, a, b)
//   set_fragment(fragment, words...)                   all that a unit holds of an operand, as u32s
//   store_fragment(fragment, tile, row, column)        the last two count tiles within the fragment
//   multiply_add_async(sums, a, b)                     `a` is a fragment or a tile, and `b` a tile
//   sync_units(name), arrive_units(name)               `number` counts the units
//   init_barrier(place, arrivals), arrive(place, bytes), wait_phases(place, count)
//   deliver(place, bytes)                              ends a load of a tile, where loops do it. Before that lowering,
//                                                      the phase waits for this unit's copies so far
//   load_tile_async(tile, buffer, coordinates..., barrier), store_tile_async(tile, buffer, coordinates...)
#pragma once
#include <cubex/ir/fragments.hpp>

#include "ir/builder.hpp"

namespace cubex::detail::gen {

// In the number of a fragment of 16 x 16: its elements may be addressed, in whatever order the device has them.
inline constexpr u64 in_any_order = u64{1} << 63;

// A tensor map's coordinates are signed.
inline constexpr u32 max_coordinate = 0x7FFF'FFFF;

// A u32 of the function that is being built, so that its arithmetic can be written as arithmetic.
class Term {
public:
    Term(Builder& out, Value value) : out_(&out), value_(value) {}
    Term(Builder& out, u32 number) : Term(out, out.constant(Elem::u32, number)) {}

    operator Value() const { return value_; }
    [[nodiscard]] Builder& builder() const { return *out_; }

    friend Term operator+(Term a, Term b) { return a.with(Op::add, b); }
    friend Term operator-(Term a, Term b) { return a.with(Op::sub, b); }
    friend Term operator*(Term a, Term b) { return a.with(Op::mul, b); }
    friend Term operator/(Term a, Term b) { return a.with(Op::native_div, b); }
    friend Term operator%(Term a, Term b) { return a.with(Op::native_rem, b); }
    friend Term operator^(Term a, Term b) { return a.with(Op::bit_xor, b); }
    friend Term operator+(Term a, u32 b) { return b == 0 ? a : a + Term(*a.out_, b); }
    friend Term operator*(Term a, u32 b) { return b == 1 ? a : a.with(Op::mul, {*a.out_, b}); }
    friend Term operator/(Term a, u32 b) { return b == 1 ? a : a.with(Op::native_div, {*a.out_, b}); }
    friend Term operator%(Term a, u32 b) { return a.with(Op::native_rem, {*a.out_, b}); }

private:
    [[nodiscard]] Term with(Op op, Term other) const { return {*out_, out_->apply(op, {value_, other.value_})}; }

    Builder* out_;
    Value value_;
};

// A part of a matrix in a shared array. All but `transposed` tell how it is stored. Its corner is a multiple of its
// extents.
//
// A swizzled matrix is stored in panels of at most 128 bytes a row, one after another. Within a row, pieces of 16 bytes
// change places by the row's number. That is what tensor maps write and asynchronous products read.
struct SharedTile {
    Value array;
    Value first;  // the matrix's first scalar
    Value row;
    Value column;
    u32 rows;
    u32 columns;
    u32 height;  // of the matrix
    u32 pitch;   // its columns
    bool swizzled = false;
    bool transposed = false;

    static SharedTile of(Value tile);
    Value emit(Builder& out) const;

    [[nodiscard]] u32 scalar_bytes() const { return array->type.bytes(); }
    // The scalars in a row of a panel.
    [[nodiscard]] u32 panel() const { return swizzled ? std::min(pitch, 128 / scalar_bytes()) : pitch; }
    // Turns what the kernel sees into what is stored, and back.
    template <class N> [[nodiscard]] Position<N> turned(Position<N> at) const {
        return transposed ? Position<N>{at.column, at.row} : at;
    }
    [[nodiscard]] Position<u32> extents() const { return turned<u32>({rows, columns}); }

    // Of a scalar in the array, from where it is stored within the tile.
    [[nodiscard]] Term index(Position<Term> stored) const;
    // The place of `lanes` neighbours that start where the kernel sees `at`.
    [[nodiscard]] Value place(Position<Term> at, int lanes = 1) const;
    // What one instruction of a tensor map moves.
    [[nodiscard]] Box box() const { return {rows, panel() * scalar_bytes(), transposed}; }
};

inline FragmentShape shape_of(Value fragment) { return FragmentShape::of(fragment->number); }

// The coordinates among the operands of a load_tile_async or a store_tile_async.
inline Values coordinates_of(const Inst& transfer, const Values& args) {
    return {args.begin() + 2, args.end() - (transfer.op == Op::load_tile_async ? 1 : 0)};
}

}  // namespace cubex::detail::gen
