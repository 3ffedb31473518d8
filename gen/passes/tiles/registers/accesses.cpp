// Loads, stores and copies of tiles, in which each unit moves its own elements.
#include <algorithm>
#include <numeric>

#include "passes/tiles/registers/distributor.hpp"

namespace cubex::detail::gen::tiling {
namespace {

// A tile with fewer elements for each unit is not worth a conversion.
constexpr u32 least_coalesced = 4;

}  // namespace

// An index counts lines. The part that a unit's elements share is worked out once, and the rest are constants or their
// products with a stride.
void Distributor::visit_places(const TileAccess& access, const Layout& layout, const Visit& visit) {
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
            // A compiler would keep each product with a stride in a register, all through a persistent cube's rounds.
            if (form_.is_specialised && way.is_by_columns && !is_dense) {
                const Value coordinate = apply(Op::add, {start, number(offset)});
                guard = both(guard, apply(Op::lt, {coordinate, extent}));
                apart = apply(Op::add, {apart, scaled(coordinate)});
                continue;
            }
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

Values Distributor::load_elements(const TileAccess& access, const Layout& layout) {
    // Where four lanes have pairs of narrow elements, each loads a whole line and they trade words.
    const std::vector<Digit>& across = layout.columns.digits();
    const bool trades = access.facts.lanes == 8 && Type(access.type.elem).bytes() == 2 && form_.machine.has_planes &&
                        across.size() > 2 && across[0] == Digit{2, 0} && across[1] == Digit{4, 1} &&
                        across[2].is_own() && across[2].size % 4 == 0;
    Layout loaded = layout;
    if (trades) {
        loaded.columns = {{8, 0}, across[1], {across[2].size / 4, 0}};
        for (const Digit digit : std::span(across).subspan(3)) loaded.columns.add(digit);
    }
    Values values;
    visit_places(access, loaded, [&](Position<u32> /*own*/, u32 /*lanes*/, Value place) {
        const Value run = emit(Op::load, place->type, {place}, static_cast<u64>(access.facts.cache));
        for (const Value part : trades ? trade_words(run) : Values{run}) {
            for (int lane = 0; lane < part->type.lanes; ++lane) values.push_back(extract(part, lane));
        }
    });
    return values;
}

// Transposes the words of four neighbouring lanes' lines.
Values Distributor::trade_words(Value run) {
    Values words;
    for (int i = 0; i < 4; ++i) words.push_back(extract(bit_cast(run, {Elem::u32, 4}), i));
    for (const u32 bit : {1U, 2U}) {
        const Value is_lower = apply(Op::eq, {lane() / bit % 2U, Term(*this, 0U)});
        for (const u32 low : {0U, 3 - bit}) {
            Value& first = words[low];
            Value& second = words[low + bit];
            const Value given = apply(Op::select, {is_lower, second, first});
            const Value taken = apply(Op::plane_shuffle_xor, {given, Term(*this, bit)});
            first = apply(Op::select, {is_lower, first, taken});
            second = apply(Op::select, {is_lower, taken, second});
        }
    }
    for (Value& word : words) word = bit_cast(word, {run->type.elem, 2});
    return words;
}

Held Distributor::load_tile(const Inst& old, const Layout& layout) {
    const TileAccess whole = TileAccess::of(old);
    Held held{layout_for_access(whole, layout), {}};
    if (!whole.facts.is_tested) return {held.layout, load_elements(whole, held.layout)};
    for (const TileAccess::Axis& axis : whole.axes) elements(axis.coordinate, held.layout);
    Values cells(held.layout.own());
    for (Value& cell : cells) cell = emit(Op::var, whole.type.elem);
    by_alignment(whole, [&](const TileAccess& access) {
        const Values values = load_elements(access, held.layout);
        for (std::size_t i = 0; i < cells.size(); ++i) store(cells[i], values[i]);
    });
    for (const Value cell : cells) held.values.push_back(load(cell));
    return held;
}

Value Distributor::is_aligned(const TileAccess& access) {
    const u32 lanes = access.facts.lanes;
    const auto holds = [&](Op op, Value value, u32 number) { return apply(op, {value, like(value, number)}); };
    Value all = both(holds(Op::is_multiple_of, address_low(get(access.root)), lanes * Type(access.type.elem).bytes()),
                     holds(Op::is_multiple_of, get(access.first), lanes));
    for (const TileAccess::Axis& axis : access.axes) {
        const Value extent = get(axis.extent);
        const Value stride = get(axis.stride);
        all = both(all,
                   &axis == &access.axes.back()
                       ? both(holds(Op::eq, stride, 1), holds(Op::is_multiple_of, extent, lanes))
                       : apply(Op::bit_or, {holds(Op::is_multiple_of, stride, lanes), holds(Op::eq, extent, 1)}));
    }
    return all;
}

void Distributor::by_alignment(TileAccess access, const std::function<void(const TileAccess&)>& work) {
    if (!access.facts.is_tested) return work(access);
    Inst* choice = emit(Op::if_, {}, {is_aligned(access)});
    for (Block& region : choice->regions) {
        const Override own(recomputed_, recomputed_);
        inside(region, [&] { work(access); });
        access.facts.lanes = 1;
    }
}

void Distributor::store_tile(const Inst& old) {
    const TileAccess whole = TileAccess::of(old);
    if (store_by_planes(whole)) return;
    const Held held = elements(whole.value, layout_for_access(whole, layouts_.of(whole.value)));
    // Coordinates are converted once, before any branch.
    for (const TileAccess::Axis& axis : whole.axes) elements(axis.coordinate, held.layout);
    const Value is_own = is_first(held.layout);
    // A line fixes the banks of its registers. Sums that were stored as they stand would share those of their factors.
    const bool has_scalar_sums =
        std::ranges::any_of(layouts_.products, [](const auto& one) { return one.second.engine == Engine::scalars; });
    const auto moved = [&](Value word) {
        return bit_cast(apply(Op::bit_xor, {bit_cast(word, Elem::u32), argument(Elem::u32, {Source::zero, 4})}),
                        word->type);
    };
    by_alignment(whole, [&](const TileAccess& access) {
        visit_places(access, held.layout, [&](Position<u32> own, u32 lanes, Value place) {
            Values run;
            for (u32 lane = 0; lane < lanes; ++lane) {
                const Value one = held.at(own.row, own.column + lane);
                run.push_back(has_scalar_sums && lanes > 1 && one->type.bits() == 32 ? moved(one) : one);
            }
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
    });
}

void Distributor::copy_tile(const Inst& old) {
    const SharedTile tile = SharedTile::of(get(old.args[0]));
    const TileAccess access = TileAccess::of(*old.args[1]);
    const bool by_producer = old.number == copied_by_producer;
    // Each gathered row costs its units an address, so no more share one than fill a line of the cache.
    const bool is_narrow =
        access.gathers() && access.type.rows % 16 == 0 && access.facts.lanes * Type(access.type.elem).bytes() == 16;
    const Layout layout =
        blocked_layout(access.type, access.facts.lanes, by_producer ? group_units : form_.units, is_narrow ? 8 : 32);
    const Value is_own = by_producer ? truth(true) : is_first(layout);
    const Position<Term> base{base_of(layout.rows), base_of(layout.columns)};
    const std::vector<u32> rows = layout.rows.offsets();
    const std::vector<u32> columns = layout.columns.offsets();
    visit_places(access, layout, [&](Position<u32> own, u32 lanes, Value place) {
        const Value to = shared_place(tile, base, {rows[own.row], columns[own.column]}, lanes);
        copies_.insert(copies_.end(),
                       {emit(Op::address, to->type, {to->args[0], to->args[1], is_own}, to->number), place});
    });
}

// Starts an even share of those that wait.
void Distributor::start_copies(std::size_t parts_left) {
    const std::size_t count = (copies_.size() / 2 + parts_left - 1) / parts_left;
    for (std::size_t i = 0; i < count; ++i) emit(Op::copy_async, {}, {copies_[2 * i], load(copies_[2 * i + 1])});
    copies_.erase(copies_.begin(), copies_.begin() + 2 * static_cast<std::ptrdiff_t>(count));
}

}  // namespace cubex::detail::gen::tiling
