// The cost model by which steps choose a product's tiling, and the parts of its depth. It counts waves of tiles over
// the cores, the bytes that must come from memory, and what joining the parts takes.
#pragma once
#include <cubex/kernels/products/parts.hpp>

namespace cubex::detail::blocks {

// In nanoseconds on a core of an H200. Only their ratios count.
struct Times {
    int step;          // what one step of one tile takes of a core that has as many cubes as fit
    int alone;         // how long it lasts with none to hide its waits
    int tile;          // what a tile takes besides its steps
    int together = 0;  // the cubes that share a core, if they are so few that it counts
};

struct Option {
    Tiling tiling;
    Times times;
};

enum class Api : u8 {
    cuda,
    vulkan,
};

// What a step takes at the edge of an axis, where TMA is slower to make rows of zeros than to load rows.
template <Tiling tiling, int bytes> constexpr auto time_at_edge(auto extent, auto side) {
    constexpr Sides sides = tiling.sides;
    constexpr int panels = tiling.how.hopper ? sides.depth * bytes / 128 : 0;
    auto zeros = side - 1_c - (extent + side - 1_c) % side;
    return (lit<7 * (sides.rows + sides.columns)> + 15_c * zeros) * lit<panels> / 10_c;
}

// The least time for so many tiles and the parts that give it, among those that nearly fill whole waves. `reading` is
// the time of the memory alone, and joining takes `launching` and for each part `spilling`. It gives up on beating
// `best`.
inline constexpr auto least_time = fn<"least_time">(
    [](auto tiles, auto steps, auto most_parts, auto step, auto alone, auto tile, auto together, auto reading,
        auto launching, auto spilling, auto best) {
        Let<"turn", usize> turn;
        Let<"each", usize> each;  // the steps of a part
        Let<"parts", usize> parts;
        Let<"cubes", usize> cubes;  // of the busiest core
        Let<"last", usize> last;    // that run together at its end
        Let<"computing", usize> computing;
        Let<"time", usize> time;
        Var<"least", usize> least;
        Var<"chosen", usize> chosen;
        auto waves = select(turn == 5_c, 8_c, turn);
        auto may_win = tiles * (steps * step + tile) < best * device_cores;
        auto may_split = most_parts > 1_c && tiles <= 4_c * device_cores;
        auto share = each * step + tile;
        return block(var(least = best, chosen = 1_c),
            for_(turn, range(select(may_win, select(may_split, 6_c, 1_c), cast<usize>(0_c))),
                each = div_ceil(steps, clamp(waves * device_cores / tiles, 1_c, most_parts)),
                parts = div_ceil(steps, each),
                cubes = div_ceil(tiles * parts, device_cores),
                last = select(together == 0_c, cubes, (cubes - 1_c) % max(together, 1_c) + 1_c),
                computing = (cubes - last) * share + max(last * share, each * alone + tile),
                time = max(computing, reading) + min(computing, reading) / 8_c +
                       select(parts > 1_c, launching + parts * spilling, 0_c),
                if_(time < least, block(least = time, chosen = parts))),
            tuple(least, chosen));
    });

// Runs `use(choice, parts)` for the quickest of the options that the problem can take, or else the last. `Model` has:
//
//   takes<tiling>(), tiles<tiling>(), steps<tiling>(), most_parts<tiling>()
//   rows<tiling>() and columns(), of what is loaded in tiles; and `element_bytes`
//   bytes(), of the operands; and sum_bytes(), of one part's partials
template <class Model, Api api, Option... options> constexpr auto with_plan(auto use) {
    constexpr int bytes_a_nanosecond = 32;  // of a core's share of the memory
    constexpr int launch_time = api == Api::vulkan ? 3000 : 1500;
    Let<"reading", usize> reading;
    Let<"spilling", usize> spilling;
    Let<"at_bottom", usize> at_bottom;
    Let<"at_right", usize> at_right;
    Var<"best", usize> best;
    Var<"choice", u32> choice;
    Var<"parts", usize> parts;
    Let<"final_choice", u32> final_choice;
    Let<"final_parts", usize> final_parts;
    auto consider = [=]<Option option>(auto index) {
        constexpr Tiling tiling = option.tiling;
        constexpr Times times = option.times;
        auto size = [](auto n) { return max(cast<usize>(n), 1_c); };
        auto number = [](auto n) { return cast<usize>(n); };
        auto rows = Model::template rows<tiling>();
        constexpr auto height = lit<tiling.sides.rows>;
        constexpr auto width = lit<tiling.sides.columns>;
        // A core that has one tile at an edge is likely to have the next.
        auto delay = [=](auto at_edge, auto extent, auto side) {
            return saturating_sub(at_edge, lit<times.step>) * 2_c / max(div_ceil(extent, side), 2_c);
        };
        auto found = least_time(size(Model::template tiles<tiling>()), size(Model::template steps<tiling>()),
            size(Model::template most_parts<tiling>()),
            lit<times.step> + max(delay(at_bottom, rows, height), delay(at_right, Model::columns(), width)),
            max(lit<times.alone>, max(at_bottom, at_right)), number(lit<times.tile>), number(lit<times.together>),
            reading, number(lit<launch_time>), spilling, best);
        return if_(Model::template takes<tiling>(),
            block(at_bottom = time_at_edge<tiling, Model::element_bytes>(rows, height),
                at_right = time_at_edge<tiling, Model::element_bytes>(Model::columns(), width),
                let(std::move(found), [=](auto time, auto count) {
                    return if_(time < best, block(best = time, choice = index, parts = count));
                })));
    };
    return [=]<int... index>(std::integer_sequence<int, index...>) {
        return block(reading = Model::bytes() / (lit<bytes_a_nanosecond> * device_cores),
            spilling = Model::sum_bytes() / (lit<bytes_a_nanosecond / 2> * device_cores),
            var(best = limits<usize>::max / device_cores, choice = lit<sizeof...(options) - 1>, parts = 1_c),
            consider.template operator()<options>(lit<index>)...,
            final_choice = choice,
            final_parts = parts,
            use(final_choice, final_parts));
    }(std::make_integer_sequence<int, sizeof...(options)>{});
}

// The kernels `make<tiling>(suits)` of the options. A call or a device that the chosen one does not fit goes on to the
// later ones, and so the last must take any call, and need the least of a device.
template <Option... options> constexpr auto planned_kernels(auto make) {
    return [=]<int... index>(std::integer_sequence<int, index...>) {
        return variants(make.template operator()<options.tiling>(Choice{} <= lit<index>)...);
    }(std::make_integer_sequence<int, sizeof...(options)>{});
}

}  // namespace cubex::detail::blocks
