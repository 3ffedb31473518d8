// Elements that change units: in conversions, slices and stacks. They pass through shared memory, unless each unit has
// its own already.
#include <algorithm>
#include <numeric>

#include "ir/text.hpp"
#include "passes/tiles/registers/distributor.hpp"

namespace cubex::detail::gen::tiling {
namespace {

// Of one round of a conversion.
constexpr u32 usual_scratch_bytes = 32 << 10;
constexpr u32 frugal_scratch_bytes = 8 << 10;

enum class Overlap : u8 { none, some, all };

// Of the coordinates that units have at one offset, with `count` from `first` on.
Overlap overlap(u32 offset, u32 reach, Value first, u32 count) {
    if (!first->is_constant()) return Overlap::some;
    const i64 low = i64{offset} - static_cast<i32>(first->number);
    if (low + reach < 0 || low >= count) return Overlap::none;
    return low >= 0 && low + reach < count ? Overlap::all : Overlap::some;
}

u32 lanes_for(const Spread& columns, Elem elem) { return std::gcd(columns.run(), 16 / Type(elem).bytes()); }

}  // namespace

// Whole eights of rows and whole panels leave a swizzle as it is, and so can be a constant of the instruction.
Value Distributor::shared_place(const SharedTile& tile, Position<Term> base, Position<u32> offset, u32 lanes) {
    const Position<u32> near =
        tile.swizzled ? Position<u32>{offset.row % 8, offset.column % tile.panel()} : Position<u32>{};
    const u32 passed =
        (offset.row - near.row) * tile.panel() + (offset.column - near.column) * (tile.swizzled ? tile.height : 1);
    return address({tile.array->type.elem, static_cast<int>(lanes)},
                   tile.array,
                   tile.index({base.row + near.row, base.column + near.column}),
                   {tile.scalar_bytes(), passed * tile.scalar_bytes()});
}

// The corner is a multiple of the layout's runs.
Held Distributor::read_shared(const SharedTile& tile, const Layout& layout, Position<Term> corner) {
    if (tile.transposed) {
        SharedTile stored = tile;
        stored.transposed = false;
        return read_shared(stored, layout.transposed(), {corner.column, corner.row}).transposed();
    }
    const u32 lanes = lanes_for(layout.columns, tile.array->type.elem);
    const Position<Term> base{corner.row + base_of(layout.rows), corner.column + base_of(layout.columns)};
    const std::vector<u32> columns = layout.columns.offsets();
    Held held{layout, {}};
    for (const u32 row : layout.rows.offsets()) {
        for (std::size_t i = 0; i < columns.size(); i += lanes) {
            const Value run = load(shared_place(tile, base, {row, columns[i]}, lanes));
            for (int lane = 0; lane < run->type.lanes; ++lane) held.values.push_back(extract(run, lane));
        }
    }
    return held;
}

// It leaves out what does not lie in the shared tile.
void Distributor::write_shared(const SharedTile& tile, const Part& part) {
    const Layout& layout = part.held.layout;
    const auto [top, left] = part.corner;
    const u32 aligned = left->is_constant() ? std::gcd(static_cast<u32>(left->number), tile.columns) : 1;
    const u32 lanes = std::gcd(lanes_for(layout.columns, part.type.elem), aligned);
    const Position<Term> base{base_of(layout.rows), base_of(layout.columns)};
    const std::vector<u32> rows = layout.rows.offsets();
    const std::vector<u32> columns = layout.columns.offsets();
    unless_false(is_first(layout), [&] {
        for (u32 i = 0; i < part.held.values.size(); i += lanes) {
            const Position<u32> offset{rows[i / columns.size()], columns[i % columns.size()]};
            const Overlap least = std::min(overlap(offset.row, layout.rows.reach(), top, tile.rows),
                                           overlap(offset.column, layout.columns.reach(), left, tile.columns));
            if (least == Overlap::none) continue;
            const Value value = line({part.held.values.begin() + i, part.held.values.begin() + i + lanes});
            if (least == Overlap::all) {
                store(shared_place(
                          tile,
                          base,
                          {offset.row - static_cast<u32>(top->number), offset.column - static_cast<u32>(left->number)},
                          lanes),
                      value);
                continue;
            }
            const Position<Term> at{base.row + offset.row - Term(*this, top),
                                    base.column + offset.column - Term(*this, left)};
            if_(both(is_below(at.row, tile.rows), is_below(at.column, tile.columns)),
                [&] { store(tile.place(at, static_cast<int>(lanes)), value); });
        }
    });
}

Distributor::Part Distributor::part_of(Value old) {
    const Term zero(*this, 0U);
    if (old->op != Op::tile_slice || !layouts_.is_absorbed(old)) return {own(old), old->type, {zero, zero}};
    const auto corner = [&](std::size_t axis) { return Term(*this, static_cast<u32>(old->args[axis]->number)); };
    return {own(old->args[0]), old->args[0]->type, {corner(1), corner(2)}};
}

std::optional<Values> Distributor::find_in_registers(const Layout& layout, const std::vector<Part>& parts) {
    Values values(layout.own());
    const std::vector<u32> rows = layout.rows.offsets();
    const std::vector<u32> columns = layout.columns.offsets();
    for (const auto& [held, type, corner] : parts) {
        if (!corner.row->is_constant() || !corner.column->is_constant() ||
            !held.layout.rows.has_same_units(layout.rows) || !held.layout.columns.has_same_units(layout.columns))
            return {};
        const std::vector<u32> own_rows = held.layout.rows.offsets();
        const std::vector<u32> own_columns = held.layout.columns.offsets();
        for (std::size_t i = 0; i < values.size(); ++i) {
            const auto row =
                std::ranges::find(own_rows, static_cast<u32>(rows[i / columns.size()] + corner.row->number));
            const auto column =
                std::ranges::find(own_columns, static_cast<u32>(columns[i % columns.size()] + corner.column->number));
            if (row != own_rows.end() && column != own_columns.end())
                values[i] =
                    held.at(static_cast<u32>(row - own_rows.begin()), static_cast<u32>(column - own_columns.begin()));
        }
    }
    return std::ranges::count(values, nullptr) == 0 ? std::optional(values) : std::nullopt;
}

SharedTile Distributor::scratch(Type type) {
    if (loops_ > 0) sync(*this, form_);
    const Machine unswizzled;
    return Stages(*this, unswizzled, type, 1, nullptr).at({*this, 0U});
}

// Each element of the result lies in one of the parts, or else is zero.
Held Distributor::gather(const Inst& tile, const Layout& layout, const std::vector<Part>& parts) {
    if (std::optional<Values> found = find_in_registers(layout, parts)) return {layout, std::move(*found)};
    note(concat("conversion: ", name_of(&tile), " passes through shared memory, to ", describe(layout)));
    const Type type = tile.type;
    Type window = type;
    while (window.elements() * Type(type.elem).bytes() >
           (form_.is_frugal ? frugal_scratch_bytes : usual_scratch_bytes)) {
        u32& side = window.rows > 1 ? window.rows : window.columns;
        side = std::bit_ceil(side) / 2;
    }
    const SharedTile room = scratch(window);
    const u32 lanes = tile.op == Op::tile_slice ? 1 : std::gcd(lanes_for(layout.columns, type.elem), window.columns);
    const Position<Term> base{base_of(layout.rows), base_of(layout.columns)};
    const std::vector<u32> rows = layout.rows.offsets();
    const std::vector<u32> columns = layout.columns.offsets();
    Held held{layout, Values(layout.own(), constant(type.elem, 0))};

    const auto read_window = [&](Term top, Term left) {
        for (u32 i = 0; i < held.values.size(); i += lanes) {
            const Position<u32> offset{rows[i / columns.size()], columns[i % columns.size()]};
            const Overlap least = std::min(overlap(offset.row, layout.rows.reach(), top, room.rows),
                                           overlap(offset.column, layout.columns.reach(), left, room.columns));
            if (least == Overlap::none) continue;
            const Position<Term> at{base.row + offset.row - top, base.column + offset.column - left};
            Value guard = least == Overlap::all ? truth(true)
                                                : both(is_below(at.row, room.rows), is_below(at.column, room.columns));
            if (tile.op == Op::tile_slice) {
                guard =
                    both(guard, is_below(base.row + offset.row + Term(*this, parts[0].corner.row), parts[0].type.rows));
                guard = both(
                    guard,
                    is_below(base.column + offset.column + Term(*this, parts[0].corner.column), parts[0].type.columns));
            }
            const Value run = load(emit(Op::address,
                                        {type.elem, static_cast<int>(lanes)},
                                        {room.array, room.index(at), guard},
                                        Step{room.scalar_bytes()}.pack()));
            for (u32 lane = 0; lane < lanes; ++lane) {
                Value& value = held.values[i + lane];
                const Value found = extract(run, static_cast<int>(lane));
                value = value->is_constant() ? found : apply(Op::select, {guard, found, value});
            }
        }
    };
    const auto moved = [&](Value corner, u32 by) -> Value {
        if (corner->is_constant()) return constant(Elem::u32, corner->number + by);
        return Term(*this, corner) + by;
    };
    for (u32 top = 0; top < type.rows; top += window.rows) {
        for (u32 left = 0; left < type.columns; left += window.columns) {
            if (top + left != 0) sync(*this, form_);
            for (Part part : parts) {
                part.corner = {moved(part.corner.row, top), moved(part.corner.column, left)};
                write_shared(room, part);
            }
            sync(*this, form_);
            read_window(Term(*this, top), Term(*this, left));
        }
    }
    return held;
}

Held Distributor::convert(const Inst& tile, const Held& held, const Layout& layout) {
    const Term zero(*this, 0U);
    if (held.layout == layout) return held;
    return gather(tile, layout, {{held, tile.type, {zero, zero}}});
}

Held Distributor::slice(const Inst& old, const Layout& layout) {
    // Past any tile, and yet a corner that is a little below zero keeps its sign.
    const auto narrowed = [&](Value first) -> Value {
        const Value far = like(first, u64{1} << 30);
        const Value is_near = is_below(apply(Op::add, {first, far}), 1U << 31);
        if (!first->is_constant()) return cast(apply(Op::select, {is_near, first, far}), Elem::u32);
        const u64 lifted = (first->number + far->number) & mask_of(first->type.elem);
        return Term(*this, static_cast<u32>(lifted < 1U << 31 ? first->number : far->number));
    };
    return gather(old,
                  layout,
                  {{own(old.args[0]), old.args[0]->type, {narrowed(get(old.args[1])), narrowed(get(old.args[2]))}}});
}

Held Distributor::stack(const Inst& old, const Layout& layout) {
    const Type first = old.args[0]->type;
    const bool is_beside = static_cast<Along>(old.number) == Along::row;
    const Term zero(*this, 0U);
    const Position<Value> second{Term(*this, is_beside ? 0 : 0 - first.rows),
                                 Term(*this, is_beside ? 0 - first.columns : 0)};
    return gather(old,
                  layout,
                  {{own(old.args[0]), first, {zero, zero}}, {own(old.args[1]), old.args[1]->type, second}});
}

}  // namespace cubex::detail::gen::tiling
