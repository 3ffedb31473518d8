// Stores of a product's results. In a fragment a unit has only two neighbours, so each plane lays out 16 of its rows in
// shared memory, up to 128 bytes of them at a time, and stores those whole.
#include <algorithm>
#include <numeric>

#include "ir/text.hpp"
#include "passes/matrices/elements.hpp"
#include "passes/tiles/registers/distributor.hpp"

namespace cubex::detail::gen::tiling {
namespace {

// Of such a part; or 0 unless the layout is that of fragments.
u32 width_of_part(const Layout& layout, u32 bytes) {
    const std::vector<Digit>& down = layout.rows.digits();
    const std::vector<Digit>& across = layout.columns.digits();
    const bool is_of_fragments = down.size() >= 2 && down[0] == Digit{8, 4} && down[1].is_own() &&
                                 down[1].size % 2 == 0 && across.size() >= 3 && across[0] == Digit{2, 0} &&
                                 across[1] == Digit{4, 1} && across[2].is_own();
    return is_of_fragments ? std::gcd(8 * across[2].size, 128 / bytes) : 0;
}

}  // namespace

Value Distributor::free_element(Value old, Position<Term> at) {
    if (!is_tile(old)) return get(old);
    if (old->op == Op::tile_transpose) return free_element(old->args[0], {at.column, at.row});
    if (old->type.elements() == 1) at = {{*this, 0U}, {*this, 0U}};
    if (old->op == Op::tile_index) return cast(old->type.rows > 1 ? at.row : at.column, old->type.elem);
    Values operands;
    for (const Value arg : old->args) operands.push_back(free_element(arg, at));
    return map_element(*old, operands);
}

Value Distributor::coordinate_at(const TileAccess& access, const TileAccess::Axis& axis, Position<Term> at) {
    const Value start = free_element(axis.coordinate, at);
    if (&axis != access.walked(Along::column) && &axis != access.walked(Along::row)) return start;
    return apply(Op::add, {start, cast(&axis == access.walked(Along::row) ? at.column : at.row, start->type.elem)});
}

void Distributor::send_by_map(const TileAccess& access, const SharedTile& part, Position<Term> corner) {
    if_(apply(Op::eq, {lane(), Term(*this, 0U)}), [&] {
        Values args{part.emit(*this), get(access.root)};
        for (const TileAccess::Axis& axis : access.axes) {
            const Value at = coordinate_at(access, axis, corner);
            args.push_back(cast(apply(Op::min, {at, like(at, max_coordinate)}), Elem::u32));
        }
        args.back() = apply(Op::bit_and, {args.back(), Term(*this, ~(16 / part.scalar_bytes() - 1))});
        emit(Op::store_tile_async, {}, args);
    });
}

// Scalars go down the columns of a tensor that lies that way.
void Distributor::send_by_lanes(const TileAccess& access, const SharedTile& part, Position<Term> corner) {
    const u32 lanes = access.facts.lanes;
    const u32 across = part.columns / lanes;
    const Value stride = get(access.axes.end()[-2].stride);
    const Value by_columns = lanes == 1 ? apply(Op::eq, {stride, like(stride, 1)}) : truth(false);
    const auto send = [&](Term turn) {
        const Term i = turn * warp_units + lane();
        const Position<Term> at{{*this, apply(Op::select, {by_columns, i % part.rows, i / across})},
                                {*this, apply(Op::select, {by_columns, i / part.rows, i % across * lanes})}};
        Value index = get(access.first);
        Value guard = truth(true);
        for (const TileAccess::Axis& axis : access.axes) {
            const Value coordinate = coordinate_at(access, axis, {corner.row + at.row, corner.column + at.column});
            const bool is_dense = lanes > 1 && &axis == &access.axes.back();
            guard = both(guard, apply(Op::lt, {coordinate, get(axis.extent)}));
            index = apply(Op::add, {index, is_dense ? coordinate : apply(Op::mul, {coordinate, get(axis.stride)})});
        }
        const Value run = load(part.place(at, static_cast<int>(lanes)));
        const Value place = emit(Op::address,
                                 run->type,
                                 {get(access.root), apply(Op::native_div, {index, like(index, lanes)}), guard},
                                 Step{run->type.bytes()}.pack());
        emit(Op::store, {}, {place, run}, static_cast<u64>(access.facts.cache));
    };
    const u32 turns = part.rows * across / warp_units;
    if (lanes * part.scalar_bytes() < 16) return repeat(*this, Op::for_, turns, send);
    for (u32 turn = 0; turn < turns; ++turn) send({*this, turn});
}

bool Distributor::store_by_planes(const TileAccess& access) {
    const Layout layout = layouts_.of(access.value);
    const u32 bytes = Type(access.type.elem).bytes();
    const u32 width = width_of_part(layout, bytes);
    const auto is_known = [&](const TileAccess::Axis& axis) {
        return !is_tile(axis.coordinate) || layouts_.is_free(axis.coordinate);
    };
    if (form_.is_frugal || width * bytes < 32 || layout.units() != form_.units || access.root->op != Op::buffer ||
        access.axes.size() < 2 || !std::ranges::all_of(access.axes, is_known) || access.facts.adds ||
        access.type.elem == Elem::boolean)
        return false;
    // A ring wants the room. Four units' pairs of words fill a sector of the cache as they are.
    if (form_.is_specialised && std::exchange(has_outlets_, true) && bytes >= 4) return false;
    // A tensor map would leave out the whole of a part that began before the tensor.
    const bool by_map = form_.maps_stores && access.facts.is_alone && is_mappable(access) &&
                        1U << access.facts.row_zeros >= fragment_side && 1U << access.facts.column_zeros >= width;

    // The next part's results are worked out while a tensor map reads the last's.
    const auto element = by_map && layouts_.is_for_store(access.value)
                             ? mapper(*access.value, layout)
                             : [held = own(access.value)](u32 row, u32 column) { return held.at(row, column); };

    const std::vector<u32> rows = layout.rows.offsets();
    const std::vector<u32> columns = layout.columns.offsets();
    const u32 in_part = width / 4;
    const u32 buffers = by_map && rows.size() / 2 * (columns.size() / in_part) % 2 == 0 ? 2 : 1;
    std::optional<Stages> stages;
    inside(form_.is_specialised ? declarations_ : *block, [&] {
        stages.emplace(*this,
                       form_.machine,
                       Type{access.type.elem, fragment_side, width},
                       buffers * form_.units / warp_units,
                       access.root->text);
    });
    if (by_map) note(concat("pipeline: each plane stores its rows of ", access.root->text, " by TMA"));

    const Position<Term> base{lane() / 4U, lane() % 4U * 2U};
    const Position<Term> corner{base_of(layout.rows) - base.row, base_of(layout.columns) - base.column};
    const auto store_parts = [&](const TileAccess& known) {
        u32 count = 0;
        for (u32 row = 0; row < rows.size(); row += 2) {
            for (u32 column = 0; column < columns.size(); column += in_part) {
                const SharedTile part = stages.value().at(Term(*this, plane_) * buffers + count++ % buffers);
                Values pairs;
                for (u32 i = 0; i < in_part; ++i)
                    pairs.push_back(
                        line({element(row + i % 2, column + i / 2 * 2), element(row + i % 2, column + i / 2 * 2 + 1)}));
                if (by_map) emit(Op::wait_stores, {}, {}, buffers - 1);
                emit(Op::sync_plane, {});
                for (u32 i = 0; i < in_part; ++i) store(shared_place(part, base, {i % 2 * 8, i / 2 * 8}, 2), pairs[i]);
                emit(Op::sync_plane, {});
                const Position<Term> at{corner.row + rows[row], corner.column + columns[column]};
                by_map ? send_by_map(known, part, at) : send_by_lanes(known, part, at);
            }
        }
    };
    // A wait shows that a buffer is free only if each part is stored, so the guard must skip the writes too.
    unless_false(get(access.guard), [&] { by_map ? store_parts(access) : by_alignment(access, store_parts); });
    return true;
}

}  // namespace cubex::detail::gen::tiling
