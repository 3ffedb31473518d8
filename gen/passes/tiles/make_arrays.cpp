// A map that has one use is worked out inside the loops of that use. Every other tile is a dense array.
#include <algorithm>

#include "passes/matrices/elements.hpp"
#include "passes/tiles/pass.hpp"
#include "passes/tiles/passes.hpp"

namespace cubex::detail::gen::tiling {
namespace {

// The partial results of a row, which a compiler can keep in vectors.
constexpr u32 reduced_together = 16;

class ArrayMaker : public ElementRewriter {
public:
    ArrayMaker(const Function& old, const Kernel& kernel, bool fuses)
        : ElementRewriter(kernel),
          fuses_(fuses),
          is_serial_(kernel.units() == 1),
          users_(users_of(old)),
          is_lazy_(users_.size()) {
        if (fuses) choose_lazy(old.body);
    }

    Function finish(const Function& old) {
        Function made = run(old);
        made.body.insert(made.body.begin(), declarations_.begin(), declarations_.end());
        return made;
    }

private:
    // Backwards, so that it is known where each user is worked out. A variable's value is the variable itself, unless
    // that changes before then.
    void choose_lazy(const Block& old) {
        std::map<Value, std::size_t> needed_at;
        for (std::size_t i = old.size(); i-- > 0;) {
            const Inst& inst = *old[i];
            for (const Block& region : inst.regions) choose_lazy(region);
            const Values& users = users_[inst.id];
            std::size_t last = i;
            const bool is_local = std::ranges::all_of(users, [&](Value user) { return needed_at.contains(user); });
            for (const Value user : users) last = is_local ? std::max(last, needed_at[user]) : last;
            if (inst.op == Op::tile_map) {
                const bool is_repeated = users.size() != 1 || (users[0]->op == Op::tile_map &&
                                                               users[0]->type.elements() != inst.type.elements());
                const bool is_scalar = Mapping::of(inst).op == Op::tile_map && !is_tile(inst.args[0]);
                is_lazy_[inst.id] = is_scalar || (is_local && !is_repeated && !reads_changing_memory(inst));
            } else if (inst.op == Op::load && inst.type.is_tile() && is_local) {
                is_lazy_[inst.id] = std::none_of(
                    old.begin() + static_cast<std::ptrdiff_t>(i),
                    old.begin() + static_cast<std::ptrdiff_t>(last),
                    [&](const Inst* other) { return other->op != Op::load && uses(*other, inst.args[0]); });
            }
            needed_at[&inst] = is_lazy_[inst.id] ? last : i;
        }
    }

    Value declare(Type type) {
        const Override at(block, &declarations_);
        return emit(Op::local, type.elem, {Term(*this, type.elements())}, 16);
    }

    Value place(Value array, Type type, Position<Term> at) {
        const Term row = type.rows == 1 ? Term(*this, 0U) : at.row * type.columns;
        return address(type.elem, array, type.columns == 1 ? row : row + at.column, {Type(type.elem).bytes()});
    }

    Value element(Value old, Position<Term> at) {
        if (!is_tile(old)) return get(old);
        if (old->op == Op::tile_index)
            return cast(old->type.rows > 1      ? at.row
                        : old->type.columns > 1 ? at.column
                                                : Term(*this, 0U),
                        old->type.elem);
        return old->op == Op::tile_map && is_lazy_[old->id] ? compute(*old, at) : load(place(get(old), old->type, at));
    }

    Value compute(const Inst& map, Position<Term> at) {
        const Override from(source, map.source);
        Values operands;
        for (const Value arg : map.args) operands.push_back(element(arg, at));
        return map_element(map, operands);
    }

    template <class Body> void each(u32 count, const Body& body, u64 order = 0) {
        if (count == 1) return body(Term(*this, 0U));
        repeat(*this, Op::for_, count, body);
        block->back()->number = order;
    }

    template <class Body> void each(Type type, const Body& body, u64 order = independent_turns) {
        each(
            type.rows,
            [&](Term row) { each(type.columns, [&](Term column) { body(Position<Term>{row, column}); }, order); },
            type.columns == 1 ? order : 0);
    }

    template <class Element> void fill(Value array, Type type, const Element& value_at) {
        each(type, [&](Position<Term> at) { store(place(array, type, at), value_at(at)); });
    }
    template <class Element> Value make(Type type, const Element& value_at) {
        const Value array = declare(type);
        fill(array, type, value_at);
        return array;
    }

    // What is known of an access: that its rows are dense, and then that all of it lies within the edges.
    enum class Known : u8 { nothing, dense, inside };

    Value place_in(const TileAccess& old, Position<Term> at, Known known) {
        const bool is_inside = known == Known::inside;
        const Value root = get(old.root);
        const Elem wide = root->op == Op::buffer ? Elem::u64 : kernel_.index();
        Value index = cast(get(old.first), wide);
        Value guard = old.guard != nullptr && !is_inside ? get(old.guard) : truth(true);
        for (const TileAccess::Axis& axis : old.axes) {
            const bool is_last = &axis == old.walked(Along::row);
            Value coordinate = cast(element(axis.coordinate, at), is_inside ? wide : kernel_.index());
            if (is_last || &axis == old.walked(Along::column))
                coordinate = apply(Op::add, {coordinate, cast(is_last ? at.column : at.row, coordinate->type.elem)});
            if (!is_inside) guard = both(guard, apply(Op::lt, {coordinate, get(axis.extent)}));
            coordinate = cast(coordinate, wide);
            index = apply(
                Op::add,
                {index,
                 is_last && known != Known::nothing ? coordinate
                                                    : apply(Op::mul, {coordinate, cast(get(axis.stride), wide)})});
        }
        return emit(Op::address, old.type.elem, {root, index, guard}, Step{Type(old.type.elem).bytes()}.pack());
    }

    // Calls `visit(position, place)` for each element.
    template <class Visit> void access(const Inst& inst, const Visit& visit) {
        const TileAccess old = TileAccess::of(inst);
        const auto visit_all = [&](Known known) {
            each(
                old.type,
                [&](Position<Term> at) { visit(at, place_in(old, at, known)); },
                known != Known::nothing ? independent_turns : 0);
        };
        const auto either = [&](Value holds, Known known) {
            inside(if_(holds, [&] { visit_all(known); })->regions[1], [&] { visit_all(Known::nothing); });
        };
        if (!fuses_ || old.facts.adds || (old.gathers() && old.walked(Along::row) == nullptr))
            return visit_all(Known::nothing);
        const Value stride = get(old.axes.back().stride);
        const Value is_dense = apply(Op::eq, {stride, like(stride, 1)});
        if (old.gathers()) return either(is_dense, Known::dense);
        Value is_inside = both(old.guard != nullptr ? get(old.guard) : truth(true), is_dense);
        for (const TileAccess::Axis& axis : old.axes) {
            const u32 side = &axis == old.walked(Along::row)      ? old.type.columns
                             : &axis == old.walked(Along::column) ? old.type.rows
                                                                  : 1;
            const Value room = apply(Op::saturating_sub, {get(axis.extent), get(axis.coordinate)});
            is_inside = both(is_inside, apply(Op::le, {like(room, side), room}));
        }
        either(is_inside, Known::inside);
    }

    Value slice(const Inst& old) {
        const Type whole = old.args[0]->type;
        const Value array = dense(old.args[0], whole.elem);
        return make(old.type, [&](Position<Term> at) {
            const Value row = apply(Op::add, {get(old.args[1]), cast(at.row, kernel_.index())});
            const Value column = apply(Op::add, {get(old.args[2]), cast(at.column, kernel_.index())});
            const Value guard =
                both(apply(Op::lt, {row, like(row, whole.rows)}), apply(Op::lt, {column, like(row, whole.columns)}));
            const Term index = Term(*this, cast(row, Elem::u32)) * whole.columns + Term(*this, cast(column, Elem::u32));
            return load(emit(Op::address, whole.elem, {array, index, guard}, Step{Type(whole.elem).bytes()}.pack()));
        });
    }

    Value stack(const Inst& old) {
        const Value array = declare(old.type);
        Position<u32> corner{};
        for (const Value part : old.args) {
            each(part->type, [&](Position<Term> at) {
                store(place(array, old.type, {at.row + corner.row, at.column + corner.column}), element(part, at));
            });
            corner = static_cast<Along>(old.number) == Along::row ? Position<u32>{0, part->type.columns}
                                                                  : Position<u32>{part->type.rows, 0};
        }
        return array;
    }

    // A reduction or a scan, one element after another.
    Value join_in_order(const Inst& old) {
        const Value tile = old.args[0];
        const bool is_of_rows = Join::of(old.number).along == Along::row;
        const Value array = declare(old.type);
        Type edge = tile->type;
        Type rest = tile->type;
        (is_of_rows ? edge.columns : edge.rows) = 1;
        (is_of_rows ? rest.columns : rest.rows) -= 1;
        each(edge, [&](Position<Term> at) { store(place(array, old.type, at), element(tile, at)); });
        each(
            rest,
            [&](Position<Term> before) {
                const Position<Term> at{before.row + (is_of_rows ? 0 : 1), before.column + (is_of_rows ? 1 : 0)};
                const Value earlier = load(place(array, old.type, before));
                store(place(array, old.type, at), join_elements(old, earlier, element(tile, at)));
            },
            is_of_rows ? 0 : independent_turns);
        return array;
    }

    Value reduce_rows(const Inst& old) {
        const Value tile = old.args[0];
        const Type row{old.type.elem, 1, reduced_together};
        const Value parts = declare(row);
        const Value array = declare(old.type);
        each(tile->type.rows, [&](Term down) {
            const auto part = [&](Term column) { return place(parts, row, {down, column}); };
            fill(parts, row, [&](Position<Term> at) { return element(tile, {down, at.column}); });
            each(tile->type.columns / row.columns - 1, [&](Term turn) {
                fill(parts, row, [&](Position<Term> at) {
                    const Value earlier = load(part(at.column));
                    return join_elements(old, earlier, element(tile, {down, (turn + 1U) * row.columns + at.column}));
                });
            });
            for (u32 half = row.columns / 2; half > 0; half /= 2) {
                each(
                    half,
                    [&](Term column) {
                        const Value earlier = load(part(column));
                        store(part(column), join_elements(old, earlier, load(part(column + half))));
                    },
                    independent_turns);
            }
            store(place(array, old.type, {down, down}), load(part({*this, 0U})));
        });
        return array;
    }

    Value dense(Value old, Elem elem, bool is_turned = false) {
        const bool is_array = old->op != Op::tile_index && (old->op != Op::tile_map || !is_lazy_[old->id]);
        if (is_array && old->type.elem == elem && !is_turned) return get(old);
        const Type type{elem,
                        is_turned ? old->type.columns : old->type.rows,
                        is_turned ? old->type.rows : old->type.columns};
        return make(type, [&](Position<Term> at) {
            return cast(element(old, is_turned ? Position<Term>{at.column, at.row} : at), elem);
        });
    }

    void accumulate(const Inst& old) {
        const Type type = old.args[0]->type;
        const Product product = Product::of(old);
        Values args{get(old.args[0])};
        for (std::size_t side = 0; side < 2; ++side) {
            const Value operand = old.args[side + 1];
            args.push_back(dense(operand, type.elem, product.is_turned[side]));
            // A product cannot write what it reads.
            if (args.back() == args[0])
                args.back() = make(type, [&](Position<Term> at) { return element(operand, at); });
        }
        if (product.overwrites) fill(args[0], type, [&](Position<Term> /*at*/) { return constant(type.elem, 0); });
        emit(Op::multiply_arrays, {}, args, ProductShape{type.rows, type.columns, depth_of(old)}.pack());
    }

    Value lower_tile(const Inst& old) {
        const auto first_operand = [&](Position<Term> at) {
            return element(old.args[old.op == Op::store ? 1 : 0], at);
        };
        const u64 cache =
            is_among(old.op, Op::tile_load, Op::tile_store) ? static_cast<u64>(TileAccess::of(old).facts.cache) : 0;
        switch (old.op) {
            case Op::var: return declare(old.type);
            case Op::load: return is_lazy_[old.id] ? get(old.args[0]) : make(old.type, first_operand);
            case Op::store: fill(get(old.args[0]), old.args[0]->type, first_operand); return nullptr;
            case Op::tile_map:
                return is_lazy_[old.id] ? nullptr : make(old.type, [&](Position<Term> at) { return compute(old, at); });
            case Op::tile_transpose: return dense(old.args[0], old.type.elem, true);
            case Op::tile_slice: return slice(old);
            case Op::tile_stack: return stack(old);
            case Op::tile_scan: return join_in_order(old);
            case Op::tile_reduce: {
                const bool has_parts =
                    Join::of(old.number).along == Along::row && old.args[0]->type.columns % reduced_together == 0;
                return fuses_ && has_parts ? reduce_rows(old) : join_in_order(old);
            }
            case Op::tile_accumulate: accumulate(old); return nullptr;
            case Op::tile_load: {
                const Value array = declare(old.type);
                access(old, [&](Position<Term> at, Value there) {
                    store(place(array, old.type, at), emit(Op::load, there->type, {there}, cache));
                });
                return array;
            }
            case Op::tile_store:
                access(old, [&](Position<Term> at, Value there) {
                    const Value value = element(old.args.end()[-2], at);
                    TileAccess::of(old).facts.adds ? emit(Op::atomic_add, there->type, {there, value})
                                                   : emit(Op::store, {}, {there, value}, cache);
                });
                return nullptr;
            default: return nullptr;
        }
    }

    template <class Fill> void by_first_unit(const Fill& work) {
        if (is_serial_) return work();
        if_(apply(Op::eq, {emit(Op::unit_pos, Elem::u32, {}, all_axes), Term(*this, 0U)}), work);
    }

    Value item(const Inst& old) {
        const Term zero(*this, 0U);
        if (is_serial_) return element(old.args[0], {zero, zero});
        emit(Op::sync_cube, {});
        const Value cell =
            address(old.type, emit(Op::shared, old.type, {Term(*this, 1U)}, 16), zero, {old.type.bytes()});
        by_first_unit([&] { store(cell, element(old.args[0], {zero, zero})); });
        emit(Op::sync_cube, {});
        return load(cell);
    }

    Value lower(const Inst& old) override {
        if (old.op == Op::tile_item) return item(old);
        if (old.op == Op::grid || (is_serial_ && old.op == Op::sync_cube)) return nullptr;
        if (!is_of_tiles(old)) return copy(old);
        Value array = nullptr;
        by_first_unit([&] { array = lower_tile(old); });
        return array;
    }

    bool fuses_;
    bool is_serial_;
    std::vector<Values> users_;
    std::vector<bool> is_lazy_;
    Block declarations_;
};

}  // namespace

Function make_arrays(const Function& function, const Kernel& kernel, bool fuses) {
    return ArrayMaker(function, kernel, fuses).finish(function);
}

}  // namespace cubex::detail::gen::tiling
