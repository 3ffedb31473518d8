// Reductions and scans, a digit at a time: within a unit, then by shuffles, and then through shared memory.
#include <algorithm>
#include <numeric>

#include "passes/tiles/registers/distributor.hpp"

namespace cubex::detail::gen::tiling {
namespace {

// In one round through shared memory: the units whose values each one reads, and the bytes that all write.
constexpr u32 max_partners = 16;
constexpr u32 max_exchanged_bytes = 8 << 10;

}  // namespace

std::vector<Digit> Distributor::steps_of(const Spread& spread) const {
    std::vector<Digit> joined;
    for (const Digit digit : spread.digits()) {
        if (!form_.machine.has_planes && !joined.empty() && !digit.is_own() &&
            digit.stride == joined.back().stride * joined.back().size) {
            joined.back().size *= digit.size;
        } else {
            joined.push_back(digit);
        }
    }
    std::vector<Digit> steps;
    for (Digit digit : joined) {
        while (!digit.is_own() && !has_shuffles(digit) && digit.size > max_partners && digit.size % 2 == 0) {
            steps.push_back({std::gcd(digit.size, max_partners), digit.stride});
            digit = {digit.size / steps.back().size, digit.stride * steps.back().size};
        }
        steps.push_back(digit);
    }
    return steps;
}

// For each value, what the units that differ only in this digit have in its place, in their order.
std::vector<Values> Distributor::exchange(const Values& values, Digit digit) {
    const Type type = values[0]->type;
    const auto at_once =
        std::clamp<u32>(max_exchanged_bytes / type.bytes() / form_.units, 1, static_cast<u32>(values.size()));
    const SharedTile room = scratch({type.elem, 1, at_once * form_.units});
    const Term zero(*this, 0U);
    const Term first_partner = unit() - digit_of(digit) * digit.stride;
    std::vector<Values> all(values.size());
    for (u32 done = 0; done < values.size(); done += at_once) {
        const u32 count = std::min(at_once, static_cast<u32>(values.size()) - done);
        if (done != 0) sync(*this, form_);
        for (u32 i = 0; i < count; ++i)
            store(shared_place(room, {zero, unit()}, {0, i * form_.units}, 1), values[done + i]);
        sync(*this, form_);
        for (u32 i = 0; i < count * digit.size; ++i) {
            const u32 offset = i / digit.size * form_.units + i % digit.size * digit.stride;
            all[done + i / digit.size].push_back(load(shared_place(room, {zero, first_partner}, {0, offset}, 1)));
        }
    }
    return all;
}

Value Distributor::join_all(const Inst& old, std::span<const Value> values) {
    if (values.size() == 1) return values[0];
    const Value first = join_all(old, values.first(values.size() / 2));
    return join_elements(old, first, join_all(old, values.subspan(values.size() / 2)));
}

Held Distributor::reduce(const Inst& old, const Held& held) {
    const u32 columns = held.layout.columns.own();
    Held totals{{held.layout.rows, {}}, {}};
    for (std::size_t first = 0; first < held.values.size(); first += columns)
        totals.values.push_back(join_all(old, std::span(held.values).subspan(first, columns)));
    for (const Digit digit : steps_of(held.layout.columns)) {
        if (digit.is_own()) continue;
        if (!has_shuffles(digit)) {
            std::ranges::transform(exchange(totals.values, digit), totals.values.begin(), [&](const Values& all) {
                return join_all(old, all);
            });
            continue;
        }
        for (u32 apart = digit.stride; apart < digit.stride * digit.size; apart *= 2) {
            for (Value& total : totals.values)
                total = join_elements(old, total, apply(Op::plane_shuffle_xor, {total, Term(*this, apart)}));
        }
    }
    return totals;
}

// Joins each total with those of the units that differ only in this digit. Gives the join of those that come before,
// which for the first of them means nothing.
Values Distributor::scan_across(const Inst& old, Values& totals, Digit digit) {
    const Term own = digit_of(digit);
    const auto reaches = [&](u32 count) { return apply(Op::le, {Term(*this, count), own}); };
    Values before;
    if (!has_shuffles(digit)) {
        for (const Values& all : exchange(totals, digit)) {
            Value& total = totals[before.size()] = all[0];
            Value earlier = total;
            for (u32 i = 1; i < digit.size; ++i) {
                earlier = apply(Op::select, {reaches(i), total, earlier});
                total = join_elements(old, total, all[i]);
            }
            before.push_back(earlier);
        }
        return before;
    }
    const auto from_below = [&](Value value, u32 count) {
        return apply(Op::plane_shuffle_up, {value, Term(*this, count * digit.stride)});
    };
    for (Value& total : totals) {
        for (u32 step = 1; step < digit.size; step *= 2)
            total = apply(Op::select, {reaches(step), join_elements(old, from_below(total, step), total), total});
        before.push_back(from_below(total, 1));
        total = apply(Op::plane_shuffle, {total, lane() + (Term(*this, digit.size - 1) - own) * digit.stride});
    }
    return before;
}

// After each digit, every block that the digits so far make is scanned, and its units have its total.
Held Distributor::scan(const Inst& old, Held held) {
    Values totals = held.values;
    for (const Digit digit : steps_of(held.layout.columns)) {
        const std::size_t in_block = held.values.size() / totals.size();
        const auto block_of = [&](std::size_t index) {
            return std::span(held.values).subspan(index * in_block, in_block);
        };
        if (!digit.is_own()) {
            const Values before = scan_across(old, totals, digit);
            const Value is_later = apply(Op::ne, {digit_of(digit), Term(*this, 0U)});
            for (std::size_t i = 0; i < totals.size(); ++i) {
                for (Value& value : block_of(i))
                    value = apply(Op::select, {is_later, join_elements(old, before[i], value), value});
            }
            continue;
        }
        Values joined;
        for (std::size_t i = 0; i < totals.size(); ++i) {
            if (i % digit.size == 0) {
                joined.push_back(totals[i]);
                continue;
            }
            for (Value& value : block_of(i)) value = join_elements(old, joined.back(), value);
            joined.back() = join_elements(old, joined.back(), totals[i]);
        }
        totals = joined;
    }
    return held;
}

Held Distributor::join(const Inst& old) {
    const bool turns = Join::of(old.number).along == Along::column;
    const Held given = turns ? own(old.args[0]).transposed() : own(old.args[0]);
    const Held made = old.op == Op::tile_reduce ? reduce(old, given) : scan(old, given);
    return turns ? made.transposed() : made;
}

// All take the first unit's, so that they agree in every bit.
Value Distributor::item(const Inst& old) {
    const Term zero(*this, 0U);
    const Held held = own(old.args[0]);
    const SharedTile room = scratch(old.args[0]->type);
    write_shared(room, {held, old.args[0]->type, {zero, zero}});
    sync(*this, form_);
    return load(room.place({zero, zero}));
}

}  // namespace cubex::detail::gen::tiling
