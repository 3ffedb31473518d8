// Loads, stores and copies of tiles.
#include <algorithm>
#include <numeric>

#include "ir/text.hpp"
#include "passes/tiles/registers/distributor.hpp"

namespace cubex::detail::gen::tiling {
namespace {

// A tile with fewer elements for each unit is not worth a conversion.
constexpr u32 least_coalesced = 4;

}  // namespace

// An index counts lines. The part that a unit's elements share is worked out once, and the rest are constants or their
// products with a stride.
void Distributor::visit_places(const Inst& old, const Layout& layout, const Visit& visit) {
    const TileAccess access = TileAccess::of(old);
    const Elem usize = kernel_.index();
    const u32 lanes = std::gcd(layout.columns.run(), u32{access.facts.lanes});
    const Type type{access.type.elem, static_cast<int>(lanes)};
    const auto in_lines = [&](Value scalars) { return apply(Op::native_div, {scalars, like(scalars, lanes)}); };
    const auto number = [&](u32 value) { return constant(usize, value); };

    struct Way {
        Held coordinates;
        std::vector<u32> offsets;  // if elements add their own
        bool is_by_columns;
        bool may_straddle;
    };
    std::vector<Way> ways;
    for (const TileAccess::Axis& axis : access.axes) {
        const bool is_by_columns = &axis == access.walked(Along::row);
        Way& way = ways.emplace_back(Way{elements(axis.coordinate, layout),
                                         {},
                                         is_by_columns,
                                         access.may_straddle(is_by_columns ? Along::row : Along::column)});
        if (!is_by_columns && &axis != access.walked(Along::column)) continue;
        const Spread& spread = is_by_columns ? layout.columns : layout.rows;
        way.offsets = spread.offsets();
        const Value base = cast(base_of(spread), usize);
        for (Value& coordinate : way.coordinates.values) coordinate = apply(Op::add, {coordinate, base});
    }

    const u32 columns = layout.columns.own();
    for (u32 i = 0; i < layout.own(); i += lanes) {
        const Position<u32> own{i / columns, i % columns};
        Value common = in_lines(get(access.first));
        Value apart = number(0);
        Step step{type.bytes()};
        Value guard = access.guard != nullptr ? get(access.guard) : truth(true);
        for (std::size_t axis = 0; axis < ways.size(); ++axis) {
            const Way& way = ways[axis];
            const Value start = way.coordinates.at(own.row, own.column);
            const Value extent = get(access.axes[axis].extent);
            const Value stride = get(access.axes[axis].stride);
            const u32 offset = way.offsets.empty() ? 0 : way.offsets[way.is_by_columns ? own.column : own.row];
            const bool is_dense = axis + 1 == ways.size() && (lanes > 1 || stride->is(1));
            const auto scaled = [&](Value coordinate) {
                return is_dense ? in_lines(coordinate) : apply(Op::mul, {coordinate, in_lines(stride)});
            };
            common = apply(Op::add, {common, scaled(start)});
            if (way.may_straddle || way.offsets.empty()) {
                guard = both(guard, apply(Op::lt, {apply(Op::add, {start, number(offset)}), extent}));
                if (is_dense) {
                    // A division does not wrap around as a sum does.
                    apart = apply(
                        Op::add,
                        {apart, apply(Op::sub, {scaled(apply(Op::add, {start, number(offset)})), scaled(start)})});
                    continue;
                }
            } else {
                guard =
                    both(guard,
                         apply(Op::lt, {number(offset), apply(Op::sub, {extent, apply(Op::min, {extent, start})})}));
                if (is_dense) {
                    step.offset = offset * Type(type.elem).bytes();
                    continue;
                }
            }
            apart = apply(Op::add, {apart, scaled(number(offset))});
        }
        visit(own,
              lanes,
              emit(Op::address, type, {get(access.root), apply(Op::add, {common, apart}), guard}, step.pack()));
    }
}

// Unless the units of a plane have neighbours in a row, they take another layout to reach a buffer.
Layout Distributor::layout_for_access(const TileAccess& access, const Layout& wanted) const {
    const Layout usual = layouts_.usual(access.type);
    const u32 enough = std::min(usual.columns.run_of_plane(), 16 / Type(access.type.elem).bytes());
    const bool is_slow = access.root->op == Op::buffer && access.walked(Along::row) != nullptr &&
                         wanted.columns.run_of_plane() < std::min(enough, 8U) && access.type.rows > 1 &&
                         access.type.elements() >= least_coalesced * form_.units;
    return is_slow ? usual : wanted;
}

Held Distributor::load_tile(const Inst& old, const Layout& layout) {
    const TileAccess access = TileAccess::of(old);
    Held held{layout_for_access(access, layout), {}};
    visit_places(old, held.layout, [&](Position<u32> /*own*/, u32 lanes, Value place) {
        const Value run = emit(Op::load, place->type, {place}, static_cast<u64>(access.facts.cache));
        for (u32 lane = 0; lane < lanes; ++lane) held.values.push_back(extract(run, static_cast<int>(lane)));
    });
    return held;
}

void Distributor::store_tile(const Inst& old) {
    const TileAccess access = TileAccess::of(old);
    const Held held = elements(access.value, layout_for_access(access, layouts_.of(access.value)));
    if (store_by_map(old, held)) return;
    const Value is_own = is_first(held.layout);
    visit_places(old, held.layout, [&](Position<u32> own, u32 lanes, Value place) {
        Values run;
        for (u32 lane = 0; lane < lanes; ++lane) run.push_back(held.at(own.row, own.column + lane));
        place = emit(Op::address,
                     place->type,
                     {place->args[0], place->args[1], both(place->args[2], is_own)},
                     place->number);
        if (access.facts.adds) {
            emit(Op::atomic_add, place->type, {place, run[0]});
        } else {
            emit(Op::store, {}, {place, line(run)}, static_cast<u64>(access.facts.cache));
        }
    });
}

// Each plane lays out 16 of its rows in shared memory, up to 128 bytes of them at a time, and a tensor map stores
// those.
bool Distributor::store_by_map(const Inst& old, const Held& held) {
    const TileAccess access = TileAccess::of(old);
    const Layout& layout = held.layout;
    const std::vector<Digit>& down = layout.rows.digits();
    const std::vector<Digit>& across = layout.columns.digits();
    const bool is_of_fragments = down.size() >= 2 && down[0] == Digit{8, 4} && down[1].is_own() &&
                                 down[1].size % 2 == 0 && across.size() >= 3 && across[0] == Digit{2, 0} &&
                                 across[1] == Digit{4, 1} && across[2].is_own() && layout.units() == form_.units;
    if (!form_.is_specialised || form_.is_frugal || !access.facts.is_alone || !is_mappable(access) ||
        !is_of_fragments || access.type.elem == Elem::boolean)
        return false;
    const u32 bytes = Type(access.type.elem).bytes();
    const u32 width = std::gcd(8 * across[2].size, 128 / bytes);
    // A part that began before the tensor would be left out whole.
    if (width * bytes < 32 || 1U << access.facts.row_zeros < fragment_side || 1U << access.facts.column_zeros < width)
        return false;

    const std::vector<u32> rows = layout.rows.offsets();
    const std::vector<u32> columns = layout.columns.offsets();
    const u32 in_part = width / 4;
    const u32 buffers = rows.size() / 2 * (columns.size() / in_part) % 2 == 0 ? 2 : 1;
    std::optional<Stages> stages;
    inside(declarations_, [&] {
        stages.emplace(*this,
                       form_.machine,
                       Type{access.type.elem, fragment_side, width},
                       buffers * form_.units / warp_units,
                       access.root->text);
    });
    note(concat("pipeline: each plane stores its rows of ", access.root->text, " by TMA"));

    const Position<Term> base{lane() / 4U, lane() % 4U * 2U};
    const Position<Term> corner{base_of(layout.rows) - base.row, base_of(layout.columns) - base.column};
    // A wait shows that a buffer is free only if each part is stored, so the guard must skip the writes too.
    unless_false(get(access.guard), [&] {
        u32 part = 0;
        for (u32 row = 0; row < rows.size(); row += 2) {
            for (u32 column = 0; column < columns.size(); column += in_part) {
                const SharedTile tile = stages.value().at(Term(*this, plane_) * buffers + part++ % buffers);
                emit(Op::wait_stores, {}, {}, buffers - 1);
                emit(Op::sync_plane, {});
                for (u32 i = 0; i < in_part; ++i) {
                    const u32 first = column + i / 2 * 2;
                    store(shared_place(tile, base, {i % 2 * 8, i / 2 * 8}, 2),
                          line({held.at(row + i % 2, first), held.at(row + i % 2, first + 1)}));
                }
                emit(Op::sync_plane, {});
                if_(apply(Op::eq, {lane(), Term(*this, 0U)}), [&] {
                    Values args{tile.emit(*this), get(access.root)};
                    for (const TileAccess::Axis& axis : access.axes) {
                        Value at = get(axis.coordinate);
                        if (&axis == access.walked(Along::column))
                            at = apply(Op::add, {at, cast(corner.row + rows[row], at->type.elem)});
                        if (&axis == access.walked(Along::row))
                            at = apply(Op::add, {at, cast(corner.column + columns[column], at->type.elem)});
                        args.push_back(cast(apply(Op::min, {at, like(at, max_coordinate)}), Elem::u32));
                    }
                    args.back() = apply(Op::bit_and, {args.back(), Term(*this, ~(16 / bytes - 1))});
                    emit(Op::store_tile_async, {}, args);
                });
            }
        }
    });
    return true;
}

void Distributor::copy_tile(const Inst& old) {
    const SharedTile tile = SharedTile::of(get(old.args[0]));
    const Inst& source_load = *old.args[1];
    const Layout layout = blocked_layout(source_load.type, TileAccess::of(source_load).facts.lanes, form_.units);
    const Position<Term> base{base_of(layout.rows), base_of(layout.columns)};
    const std::vector<u32> rows = layout.rows.offsets();
    const std::vector<u32> columns = layout.columns.offsets();
    visit_places(source_load, layout, [&](Position<u32> own, u32 lanes, Value place) {
        const Value to = shared_place(tile, base, {rows[own.row], columns[own.column]}, lanes);
        copies_.insert(copies_.end(),
                       {emit(Op::address, to->type, {to->args[0], to->args[1], is_first(layout)}, to->number), place});
    });
}

// Starts an even share of those that wait.
void Distributor::start_copies(std::size_t parts_left) {
    const std::size_t count = (copies_.size() / 2 + parts_left - 1) / parts_left;
    for (std::size_t i = 0; i < count; ++i) emit(Op::copy_async, {}, {copies_[2 * i], load(copies_[2 * i + 1])});
    copies_.erase(copies_.begin(), copies_.begin() + 2 * static_cast<std::ptrdiff_t>(count));
}

}  // namespace cubex::detail::gen::tiling
