#include "ir/matrices.hpp"

namespace cubex::detail::gen {

SharedTile SharedTile::of(Value tile) {
    const Values& args = tile->args;
    const auto extent = [&](std::size_t i) { return static_cast<u32>(args[i]->number); };
    SharedTile made{args[0], args[1], args[2], args[3], extent(4), extent(5), extent(6), extent(7)};
    made.swizzled = (tile->number & 1) != 0;
    made.transposed = (tile->number & 2) != 0;
    return made;
}

Value SharedTile::emit(Builder& out) const {
    Values args{array, first, row, column};
    for (const u32 extent : {rows, columns, height, pitch}) args.push_back(Term(out, extent));
    return out.emit(Op::shared_tile, {}, args, (swizzled ? 1U : 0U) | (transposed ? 2U : 0U));
}

Term SharedTile::index(Position<Term> stored) const {
    Builder& out = stored.row.builder();
    const Term start(out, first);
    const Term down = Term(out, row) + stored.row;
    const Term along = Term(out, column) + stored.column;
    if (!swizzled) return start + down * pitch + along;

    const u32 piece = 16 / scalar_bytes();
    const Term twist = (rows % 8 == 0 ? stored.row : down) % 8U / (8 * piece / panel()) * piece;
    return start + along / panel() * (height * panel()) + down * panel() + (along % panel() ^ twist);
}

Value SharedTile::place(Position<Term> at, int lanes) const {
    return at.row.builder().address({array->type.elem, lanes}, array, index(turned(at)), {scalar_bytes()});
}

}  // namespace cubex::detail::gen
