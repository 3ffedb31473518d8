// A fragment becomes a grid of the matrices that devices have. Their layout is hidden, so a cast goes through memory.
#include "ir/errors.hpp"
#include "passes/matrices/elements.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

class CooperativeLowerer : public Rewriter {
public:
    CooperativeLowerer(const Function& old, const Kernel& kernel, bool square, u32& shared_bytes)
        : plane_(kernel.plane),
          is_square_(square),
          scratch_(kernel, contains(old.body, Op::cast_fragment) ? 2 * matrix_bytes : 0, shared_bytes) {}

private:
    struct Grid {
        FragmentShape shape;  // of each
        u32 across;
        Values matrices;

        [[nodiscard]] Value at(u32 row, u32 column) const { return matrices[row * across + column]; }
    };

    static constexpr u32 matrix_bytes = 4 * fragment_side * fragment_side;

    Grid declare(FragmentShape whole) {
        const u32 depth = whole.elem == Elem::i8 ? 2 * fragment_side : fragment_side;
        const FragmentShape shape{whole.role,
                                  whole.elem,
                                  whole.role == Role::b ? depth : fragment_side,
                                  whole.role == Role::a ? depth : fragment_side};
        Grid grid{shape, whole.columns / shape.columns, {}};
        while (grid.matrices.size() < std::size_t{whole.rows} / shape.rows * grid.across)
            grid.matrices.push_back(emit(Op::fragment, shape.elem, {}, shape.pack()));
        return grid;
    }

    // The widest places tell a driver that it may load the widest. A small matrix of bytes may begin between them.
    void move(Op op, Value matrix, const SharedTile& tile, Position<u32> corner) {
        if (tile.swizzled) throw Unsupported("on Vulkan a fragment cannot take a swizzled tile: pad its rows", source);
        const Type piece{Elem::u32, is_square_ || tile.scalar_bytes() > 1 ? 4 : 2};
        const u32 scalars = piece.bytes() / tile.scalar_bytes();
        const Term index = tile.index(tile.turned<Term>({{*this, corner.row}, {*this, corner.column}}));
        emit(op,
             {},
             {matrix, address(piece, tile.array, index / scalars, {piece.bytes()})},
             tile.pitch / scalars * 2 + (tile.transposed ? 1 : 0));
    }

    void move_all(const Inst& old) {
        const Grid& grid = grids_.at(old.args[0]);
        const SharedTile tile = SharedTile::of(get(old.args[1]));
        const u32 down = tile.extents().row / grid.shape.rows;
        const u32 across = tile.extents().column / grid.shape.columns;
        const auto part = [&](std::size_t axis) {
            if (old.op == Op::load_fragment) return 0U;
            if (!old.args[2 + axis]->is_constant())
                throw Unsupported("on Vulkan the part of a fragment must be a constant: use unroll", source);
            return static_cast<u32>(old.args[2 + axis]->number);
        };
        for (u32 row = 0; row < down; ++row) {
            for (u32 column = 0; column < across; ++column)
                move(old.op,
                     grid.at(part(0) * down + row, part(1) * across + column),
                     tile,
                     {row * grid.shape.rows, column * grid.shape.columns});
        }
    }

    void convert(const Grid& to, const Grid& from) {
        const SharedTile before = scratch_.matrix(*this, from.shape.elem, fragment_side, fragment_side, 0);
        const SharedTile after = scratch_.matrix(*this, to.shape.elem, fragment_side, fragment_side, matrix_bytes);
        for (std::size_t i = 0; i < to.matrices.size(); ++i) {
            move(Op::store_fragment, from.matrices[i], before, {});
            emit(Op::sync_plane, {});
            repeat(*this, Op::unroll, fragment_side * fragment_side / plane_, [&](Term turn) {
                const Position<Term> at{{*this, 0U}, turn * plane_ + Term(*this, emit(Op::unit_pos_plane, Elem::u32))};
                store(after.place(at), cast(load(before.place(at)), to.shape.elem));
            });
            emit(Op::sync_plane, {});
            move(Op::load_fragment, to.matrices[i], after, {});
        }
        emit(Op::sync_plane, {});
    }

    void multiply_add(const Grid& sums, const Grid& a, const Grid& b) {
        for (u32 step = 0; step < a.across; ++step) {
            for (u32 i = 0; i < sums.matrices.size(); ++i)
                emit(Op::multiply_add,
                     {},
                     {sums.matrices[i], a.at(i / sums.across, step), b.at(step, i % sums.across)});
        }
    }

    // The loop runs once for each matrix, over as many elements as the device gives a unit.
    void map(const Inst& old) {
        const Value fragment = old.args[0]->args[0];
        const Override within(mapped_, fragment);
        for (const Value matrix : Values(grids_.at(fragment).matrices)) {
            set(*fragment, matrix);
            set(*old.args[0], emit(Op::fragment_length, Elem::u32, {matrix}));
            copy(old);
        }
    }

    Value rewrite(const Inst& old) override {
        const auto grid = [&](std::size_t operand) -> const Grid& { return grids_.at(old.args[operand]); };
        switch (old.op) {
            case Op::fragment: return grids_.insert_or_assign(&old, declare(shape_of(&old))).first->second.matrices[0];
            case Op::fill_fragment: {
                const Value value = get(old.args[1]);
                const Value bits = cast(bit_cast(value, unsigned_of(value->type.bits())), Elem::u32);
                for (const Value matrix : grid(0).matrices) emit(old.op, {}, {matrix, bits});
                break;
            }
            case Op::load_fragment:
            case Op::store_fragment: move_all(old); break;
            case Op::cast_fragment: convert(grid(0), grid(1)); break;
            case Op::multiply_add: multiply_add(grid(0), grid(1), grid(2)); break;
            case Op::for_:
                if (old.args[0]->op != Op::fragment_length) return copy(old);
                map(old);
                break;
            case Op::address:
                if (old.args[0]->op == Op::fragment && old.args[0] != mapped_ &&
                    (old.args[0]->number & in_any_order) == 0)
                    throw Unsupported("Vulkan hides which unit holds what of a fragment: use map_fragment, or a tile",
                                      source);
                return copy(old);
            default: return copy(old);
        }
        return nullptr;
    }

    u32 plane_;
    bool is_square_;
    PlaneScratch scratch_;
    std::map<Value, Grid> grids_;
    Value mapped_ = nullptr;
};

}  // namespace

Function lower_fragments(const Function& function, const Kernel& kernel, bool square, u32& shared_bytes) {
    return CooperativeLowerer(function, kernel, square, shared_bytes).run(function);
}

}  // namespace cubex::detail::gen::vulkan
