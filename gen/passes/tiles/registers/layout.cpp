#include "passes/tiles/registers/layout.hpp"

#include <algorithm>
#include <numeric>

#include "ir/text.hpp"

namespace cubex::detail::gen::tiling {
namespace {

// The elements of a unit.
constexpr u32 most_with_idle_lanes = 32;

u32 least_factor(u32 number) {
    u32 factor = 2;
    while (number % factor != 0) ++factor;
    return factor;
}

// Deals planes to the rows and the columns, so that each has about a square. They must divide `room`.
Position<u32> deal(u32 planes, Position<u32> room, Position<u32> sides, bool by_rows) {
    Position<u32> dealt{1, 1};
    for (; planes > 1; planes /= least_factor(planes)) {
        const u32 factor = least_factor(planes);
        const bool fits_down = room.row % (dealt.row * factor) == 0;
        const bool fits_across = room.column % (dealt.column * factor) == 0;
        if (fits_down && (by_rows || !fits_across || sides.row / dealt.row >= sides.column / dealt.column)) {
            dealt.row *= factor;
        } else if (fits_across) {
            dealt.column *= factor;
        }
    }
    return dealt;
}

// The lanes of a plane hold rows of 8 in pairs of columns, as FragmentShape::position has it.
Spread fragment_columns(u32 run, u32 columns) { return {{run, 0}, {4, 1}, {columns / (4 * run), 0}}; }

Arrangement for_fragments(Type sums, u32 units, bool by_rows) {
    const auto [down, across] = deal(units / warp_units,
                                     {sums.rows / fragment_side, sums.columns / fragment_side},
                                     {sums.rows, sums.columns},
                                     by_rows);
    Arrangement made{{}, {down, warp_units}, {across, warp_units * down}};
    made.layout = {{{8, 4}, {sums.rows / down / 8, 0}, made.down}, fragment_columns(2, sums.columns / across)};
    made.layout.columns.add(made.across);
    return made;
}

// A warpgroup has 64 rows at a time, and whole panels of `b`.
Arrangement for_warpgroups(Type sums, u32 groups) {
    const u32 strips = sums.rows / (group_planes * fragment_side);
    const u32 down = std::gcd(strips, groups);
    const u32 across = sums.columns % 64 == 0 ? std::gcd(sums.columns / 64, groups / down) : 1;
    Arrangement made{{}, {down, group_units}, {across, group_units * down}};
    made.layout = {{{8, 4}, {2, 0}, {group_planes, warp_units}, made.down, {strips / down, 0}},
                   fragment_columns(2, sums.columns / across)};
    made.layout.columns.add(made.across);
    return made;
}

// A unit has neighbours wherever the rows of an operand in shared memory have them.
Arrangement for_scalars(Type sums, Product product, u32 units, bool by_rows) {
    const u32 line = std::min(16 / Type(sums.elem).bytes(), std::bit_floor(std::max(sums.elements() / units, 1U)));
    const Position<u32> run{product.is_turned[0] ? std::gcd(line, sums.rows) : 1,
                            product.is_turned[1] ? 1 : std::gcd(line, sums.columns)};
    const Position<u32> runs{sums.rows / run.row, sums.columns / run.column};
    const u32 lanes = std::gcd(units, warp_units);
    const u32 lanes_down = std::gcd(runs.row, lanes / std::gcd(std::gcd(runs.column, lanes), by_rows ? 16U : 8U));
    const u32 lanes_across = std::gcd(runs.column, lanes / lanes_down);
    const Position<u32> room{runs.row / lanes_down, runs.column / lanes_across};
    const auto [down, across] = deal(units / lanes, room, {room.row * run.row, room.column * run.column}, by_rows);
    return {{{{run.row, 0}, {lanes_down, lanes_across}, {down, lanes}, {room.row / down, 0}},
             {{run.column, 0}, {lanes_across, 1}, {across, lanes * down}, {room.column / across, 0}}}};
}

}  // namespace

Spread::Spread(std::initializer_list<Digit> digits) {
    for (const Digit digit : digits) add(digit);
}

void Spread::add(Digit digit) {
    if (digit.size == 1) return;
    const bool continues = !digits_.empty() && digit.stride == digits_.back().stride * digits_.back().size &&
                           digit.is_in_plane() == digits_.back().is_in_plane();
    if (continues) {
        digits_.back().size *= digit.size;
    } else {
        digits_.push_back(digit);
    }
}

std::vector<u32> Spread::offsets() const {
    std::vector<u32> all{0};
    u32 weight = 1;
    for (const Digit digit : digits_) {
        const std::size_t below = all.size();
        for (std::size_t i = below; digit.is_own() && i < below * digit.size; ++i)
            all.push_back(all[i - below] + weight);
        weight *= digit.size;
    }
    return all;
}

std::vector<std::pair<u32, Digit>> Spread::unit_digits() const {
    std::vector<std::pair<u32, Digit>> weighted;
    u32 weight = 1;
    for (const Digit digit : digits_) {
        if (!digit.is_own()) weighted.emplace_back(weight, digit);
        weight *= digit.size;
    }
    return weighted;
}

u32 Spread::reach() const {
    u32 most = 0;
    for (const auto& [weight, digit] : unit_digits()) most += weight * (digit.size - 1);
    return most;
}

u32 Spread::own() const {
    u32 count = 1;
    for (const Digit digit : digits_) count *= digit.is_own() ? digit.size : 1;
    return count;
}

u32 Spread::run_of_plane() const {
    const auto lanes = digits_.begin() + (run() > 1 ? 1 : 0);
    return run() * (lanes != digits_.end() && lanes->is_in_plane() ? lanes->size : 1);
}

std::optional<Spread> Spread::resized(u32 extent) const {
    Spread other = *this;
    if (!digits_.empty() && digits_.back().is_own()) other.digits_.pop_back();
    u32 below = 1;
    for (const Digit digit : other.digits_) below *= digit.size;
    if (extent % below != 0) return {};
    other.add({extent / below, 0});
    return other;
}

u32 Layout::units() const {
    u32 count = 1;
    for (const Spread* spread : {&rows, &columns}) {
        for (const Digit digit : spread->digits()) count *= digit.is_own() ? 1 : digit.size;
    }
    return count;
}

std::string describe(const Layout& layout) {
    const auto words = [](const Spread& spread) {
        if (spread.digits().empty()) return std::string("1");
        return join(spread.digits(), " x ", [](Digit digit) {
            return concat(digit.size, digit.is_own() ? " own" : digit.is_in_plane() ? " lanes" : " planes");
        });
    };
    return concat("rows: ", words(layout.rows), "; columns: ", words(layout.columns));
}

Layout blocked_layout(Type type, u32 run, u32 units, u32 most_across) {
    run = std::gcd(type.columns, std::min(run, std::bit_floor(std::max(type.elements() / units, 1U))));
    const u32 lanes = std::gcd(units, warp_units);
    const u32 lanes_across = std::gcd(type.columns / run, std::min(lanes, most_across));
    const u32 lanes_down = std::gcd(type.rows, lanes / lanes_across);
    const Position<u32> room{type.rows / lanes_down, type.columns / run / lanes_across};
    // Where odd rows leave lanes with nothing, shorter runs give them some.
    if (run > 1 && lanes_down * lanes_across < lanes &&
        type.elements() > most_with_idle_lanes * lanes_down * lanes_across)
        return blocked_layout(type, run / 2, units, most_across);
    const auto [down, across] = deal(units / lanes, room, room, true);
    return {{{lanes_down, lanes_across}, {down, lanes}, {room.row / down, 0}},
            {{run, 0}, {lanes_across, 1}, {across, lanes * down}, {room.column / across, 0}}};
}

Arrangement arrange(Type sums, Product product, u32 units, bool by_rows) {
    if (product.engine == Engine::scalars) return for_scalars(sums, product, units, by_rows);
    return product.engine == Engine::fragments ? for_fragments(sums, units, by_rows)
                                               : for_warpgroups(sums, units / group_units);
}

Layout operand_layout(Type operand, const Spread& rows) {
    return {rows, fragment_columns(4 / Type(operand.elem).bytes(), operand.columns)};
}

}  // namespace cubex::detail::gen::tiling
