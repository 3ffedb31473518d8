// Fragments as local arrays, moved an element at a time. Each target that knows their layout starts from this.
#pragma once
#include "ir/kernel.hpp"
#include "ir/matrices.hpp"

namespace cubex::detail::gen {

// `loop` is for_ or unroll.
template <class Body> void repeat(Builder& out, Op loop, u32 count, const Body& body) {
    Inst* turn = out.emit(loop, Elem::u32, {Term(out, count)});
    out.inside(turn->regions[0], [&] { body(Term(out, turn)); });
}

// Shared memory that each plane has to itself, after the arrays that have been placed.
class PlaneScratch {
public:
    PlaneScratch(const Kernel& kernel, u32 bytes_each, u32& shared_bytes)
        : planes_(bytes_each == 0 ? 0 : kernel.units() / kernel.plane),
          bytes_each_(bytes_each),
          offset_(std::exchange(shared_bytes, shared_bytes + planes_ * bytes_each)) {}

    // A dense matrix that starts that many bytes in.
    SharedTile matrix(Builder& out, Elem elem, u32 rows, u32 columns, u32 skipped) const;

private:
    u32 planes_;
    u32 bytes_each_;
    u32 offset_;
};

class ElementLowerer : public Rewriter {
protected:
    struct Fragment {
        Value array;
        FragmentShape shape;
    };

    ElementLowerer(const Kernel& kernel, Op loop) : kernel_(kernel), loop_(loop) {}

    Value rewrite(const Inst& old) override;

    virtual Fragment declare(FragmentShape shape);
    virtual void fill(const Fragment& fragment, Value value);
    virtual void load_from(const Fragment& fragment, const SharedTile& tile);
    // `part` counts tiles.
    virtual void store_to(const Fragment& fragment, const SharedTile& tile, Position<Term> part);
    virtual void multiply_add(const Fragment& sums, const Fragment& a, const Fragment& b) = 0;
    // `lanes` elements from `first` on, which are in one run.
    virtual Value read(const Fragment& fragment, Term first, u32 lanes);
    virtual void write(const Fragment& fragment, Term first, Value value);

    Fragment fragment_of(Value old) { return {get(old), shape_of(old)}; }
    [[nodiscard]] u32 length(FragmentShape shape) const { return shape.rows * shape.columns / kernel_.plane; }
    Term lane() { return {*this, emit(Op::unit_pos_plane, Elem::u32)}; }
    virtual Position<Term> position(FragmentShape shape, Term element) {
        return shape.position(element, lane(), kernel_.plane);
    }
    // Calls `body(first)` for each `lanes` elements of a unit.
    template <class Body> void each(FragmentShape shape, u32 lanes, const Body& body) {
        repeat(*this, loop_, length(shape) / lanes, [&](Term turn) { body(turn * lanes); });
    }
    // Whether a unit's runs lie along the rows that a tile stores.
    [[nodiscard]] bool runs_along(FragmentShape shape, const SharedTile& tile) const {
        return kernel_.plane == warp_units && tile.transposed == (shape.role == Role::b);
    }

    const Kernel& kernel_;

private:
    Op loop_;
};

}  // namespace cubex::detail::gen
