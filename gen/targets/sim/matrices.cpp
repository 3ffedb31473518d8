// What is asynchronous is done at once, by an agent that the simulator orders only after the right wait.
#include "passes/matrices/elements.hpp"
#include "targets/sim/passes.hpp"

namespace cubex::detail::gen::sim {
namespace {

class SimulatedLowerer : public ElementLowerer {
public:
    explicit SimulatedLowerer(const Kernel& kernel) : ElementLowerer(kernel, Op::for_) {}

private:
    template <class Body> void asynchronously(Async kind, const Body& body) {
        emit(Op::asynchronously, {}, {}, static_cast<u64>(kind));
        body();
        emit(Op::asynchronously, {}, {}, static_cast<u64>(Async::none));
    }

    void multiply_add(const Fragment& sums, const Fragment& a, const Fragment& b) override {
        emit(Op::multiply_add, {}, {sums.array, a.array, b.array}, a.shape.pack() | u64{b.shape.columns} << 48);
    }

    // Of `a`, each plane of a group takes its own rows.
    Fragment operand_of(Value old, Role role) {
        if (old->op == Op::fragment) return fragment_of(old);
        SharedTile tile = SharedTile::of(get(old));
        if (role == Role::a) {
            Value& corner = tile.transposed ? tile.column : tile.row;
            corner = Term(*this, corner) + Term(*this, emit(Op::plane_pos, Elem::u32)) % group_planes * fragment_side;
            (tile.transposed ? tile.columns : tile.rows) = fragment_side;
        }
        const Fragment operand = declare({role, tile.array->type.elem, tile.extents().row, tile.extents().column});
        load_from(operand, tile);
        return operand;
    }

    void multiply(const Inst& old) {
        const Fragment sums = fragment_of(old.args[0]);
        if (old.number == overwrites) fill(sums, constant(sums.shape.elem, 0));
        const Fragment a = operand_of(old.args[1], Role::a);
        multiply_add(sums, a, operand_of(old.args[2], Role::b));
    }

    // Calls `move(place in the tile, place in the tensor)` for each element.
    template <class Move> void for_elements(const Inst& old, const SharedTile& tile, const Move& move) {
        const Value buffer = get(old.args[1]);
        const Values corner = coordinates_of(old, args_of(old));
        Value index = constant(Elem::u64, 0);
        Value guard = truth(true);
        const auto step = [&](std::size_t axis, Term by) {
            const auto field = [&](Source from) {
                const Slot slot{from,
                                static_cast<u8>(Type(kernel_.index()).bytes()),
                                Slot::of(*buffer).parameter,
                                static_cast<u16>(axis)};
                return cast(emit(Op::argument, kernel_.index(), {}, slot.pack(), buffer->text), Elem::u64);
            };
            const Value coordinate = cast(Term(*this, corner[axis]) + by, Elem::u64);
            guard = both(guard, apply(Op::lt, {coordinate, field(Source::shape)}));
            index = apply(Op::add, {index, apply(Op::mul, {coordinate, field(Source::stride)})});
        };
        const std::size_t down = corner.size() - 2;
        for (std::size_t axis = 0; axis < down; ++axis) step(axis, Term(*this, 0U));
        repeat(*this, Op::for_, tile.extents().row, [&](Term row) {
            step(down, row);
            repeat(*this, Op::for_, tile.extents().column, [&](Term column) {
                step(down + 1, column);
                move(tile.place({row, column}),
                     emit(Op::address, buffer->type, {buffer, index, guard}, Step{tile.scalar_bytes()}.pack()));
            });
        });
    }

    void load_tile(const Inst& old) {
        for (u32 cube = 0; cube < (old.number == whole_cluster ? kernel_.cluster : 1); ++cube) {
            const auto there = [&](Value array) {
                return old.number == whole_cluster ? emit(Op::shared_of, array->type, {array, Term(*this, cube)})
                                                   : array;
            };
            SharedTile tile = SharedTile::of(get(old.args[0]));
            tile.array = there(tile.array);
            const Value barrier = get(old.args.back());
            asynchronously(Async::tile_load, [&] {
                for_elements(old, tile, [&](Value in_tile, Value in_tensor) { store(in_tile, load(in_tensor)); });
                const Value place =
                    address(barrier->type, there(barrier->args[0]), barrier->args[1], Step::of(*barrier));
                emit(Op::deliver, {}, {place, Term(*this, tile.rows * tile.columns * tile.scalar_bytes())});
            });
        }
    }

    Value rewrite(const Inst& old) override {
        switch (old.op) {
            case Op::copy_async: asynchronously(Async::copy, [&] { store(get(old.args[0]), get(old.args[1])); }); break;
            case Op::deliver: asynchronously(Async::copy, [&] { copy(old); }); break;
            case Op::multiply_add_async: asynchronously(Async::product, [&] { multiply(old); }); break;
            case Op::load_tile_async: load_tile(old); break;
            case Op::store_tile_async:
                asynchronously(Async::tile_store, [&] {
                    for_elements(old, SharedTile::of(get(old.args[0])), [&](Value in_tile, Value in_tensor) {
                        if (old.number == adds_tile) {
                            emit(Op::atomic_add, Elem::f32, {in_tensor, load(in_tile)});
                        } else {
                            store(in_tensor, load(in_tile));
                        }
                    });
                });
                break;
            case Op::set_registers: break;
            default: return ElementLowerer::rewrite(old);
        }
        return nullptr;
    }
};

}  // namespace

Function lower_simulated_matrices(const Function& function, const Kernel& kernel) {
    return SimulatedLowerer(kernel).run(function);
}

}  // namespace cubex::detail::gen::sim
