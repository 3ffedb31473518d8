#include "passes/matrices/elements.hpp"

namespace cubex::detail::gen {

SharedTile PlaneScratch::matrix(Builder& out, Elem elem, u32 rows, u32 columns, u32 skipped) const {
    const u32 bytes = Type(elem).bytes();
    const Value array = out.emit(Op::shared, elem, {Term(out, planes_ * bytes_each_ / bytes)}, offset_);
    const Term first = Term(out, out.emit(Op::plane_pos, Elem::u32)) * (bytes_each_ / bytes) + skipped / bytes;
    const Term zero(out, 0U);
    return {array, first, zero, zero, rows, columns, rows, columns};
}

ElementLowerer::Fragment ElementLowerer::declare(FragmentShape shape) {
    return {emit(Op::local, shape.elem, {Term(*this, length(shape))}, 16), shape};
}

Value ElementLowerer::read(const Fragment& fragment, Term first, u32 lanes) {
    const Type type = fragment.shape.elem;
    return load(address({type.elem, static_cast<int>(lanes)}, fragment.array, first, {type.bytes()}));
}

void ElementLowerer::write(const Fragment& fragment, Term first, Value value) {
    store(address(value->type, fragment.array, first, {Type(fragment.shape.elem).bytes()}), value);
}

void ElementLowerer::fill(const Fragment& fragment, Value value) {
    const u32 run = kernel_.plane == warp_units ? fragment.shape.run() : 1;
    each(fragment.shape, run, [&](Term first) { write(fragment, first, broadcast(value, static_cast<int>(run))); });
}

void ElementLowerer::load_from(const Fragment& fragment, const SharedTile& tile) {
    const FragmentShape shape = fragment.shape;
    const u32 run = kernel_.plane == warp_units ? shape.run() : 1;
    const u32 together = runs_along(shape, tile) ? run : 1;
    each(shape, run, [&](Term first) {
        Values pieces;
        for (u32 i = 0; i < run; i += together)
            pieces.push_back(load(tile.place(position(shape, first + i), static_cast<int>(together))));
        write(fragment, first, line(pieces));
    });
}

void ElementLowerer::store_to(const Fragment& fragment, const SharedTile& tile, Position<Term> part) {
    const auto [rows, columns] = tile.extents();
    const FragmentShape shape{fragment.shape.role, fragment.shape.elem, rows, columns};
    const u32 run = kernel_.plane == warp_units ? shape.run() : 1;
    // A unit's elements of 16 rows of the part are neighbours among those of the whole.
    const u32 strip = fragment_side * shape.inner() / kernel_.plane;
    const u32 whole_strip = fragment_side * fragment.shape.inner() / kernel_.plane;
    each(shape, run, [&](Term first) {
        const Term strips = part.row * (rows / fragment_side) + first / strip;
        const Value values = read(fragment, strips * whole_strip + part.column * strip + first % strip, run);
        if (runs_along(shape, tile)) return store(tile.place(position(shape, first), static_cast<int>(run)), values);
        for (u32 i = 0; i < run; ++i)
            store(tile.place(position(shape, first + i)), extract(values, static_cast<int>(i)));
    });
}

Value ElementLowerer::rewrite(const Inst& old) {
    const Values& args = old.args;
    switch (old.op) {
        case Op::fragment: return declare(shape_of(&old)).array;
        case Op::fragment_length: return Term(*this, length(shape_of(args[0])));
        case Op::for_: {
            if (args[0]->op != Op::fragment_length) return copy(old);
            Inst* loop = emit(loop_, old.type, args_of(old));
            set(old, loop);
            inside(loop->regions[0], [&] { rewrite_block(old.regions[0]); });
            return loop;
        }
        case Op::fill_fragment: fill(fragment_of(args[0]), get(args[1])); break;
        case Op::set_fragment: {
            const Fragment fragment = fragment_of(args[0]);
            const u32 run = fragment.shape.run();
            for (u32 word = 0; word + 1 < args.size(); ++word)
                write(fragment,
                      {*this, word * run},
                      bit_cast(get(args[word + 1]), {fragment.shape.elem, static_cast<int>(run)}));
            break;
        }
        case Op::load_fragment: load_from(fragment_of(args[0]), SharedTile::of(get(args[1]))); break;
        case Op::store_fragment:
            store_to(fragment_of(args[0]),
                     SharedTile::of(get(args[1])),
                     {{*this, get(args[2])}, {*this, get(args[3])}});
            break;
        case Op::cast_fragment: {
            const Fragment to = fragment_of(args[0]);
            each(to.shape, 2, [&](Term first) {
                write(to, first, cast(read(fragment_of(args[1]), first, 2), to.shape.elem));
            });
            break;
        }
        case Op::multiply_add: multiply_add(fragment_of(args[0]), fragment_of(args[1]), fragment_of(args[2])); break;
        default: return copy(old);
    }
    return nullptr;
}

}  // namespace cubex::detail::gen
