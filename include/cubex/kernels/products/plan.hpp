// The cost model by which steps choose a product's tiling, and the parts of its depth. It counts waves of tiles over
// the cores, the bytes that must come from memory, and what joining the parts takes.
#pragma once
#include <cubex/kernels/products/parts.hpp>

namespace cubex::detail::blocks {

// In nanoseconds on a core of an H200. Only their ratios count.
struct Times {
    int step;   // what one step of one tile takes of a core that has as many cubes as fit
    int alone;  // how long it lasts with none to hide its waits
    int tile;   // what a tile takes besides its steps
};

struct Option {
    Tiling tiling;
    Times times;
};

// The time of a second launch.
inline constexpr int launch_on_cuda = 1500;
inline constexpr int launch_on_vulkan = 3000;

// The least time for so many tiles and the parts that give it, among those that nearly fill whole waves. `reading` is
// the time of the memory alone, and `spilling` that of one part's partials. It gives up on beating `best`.
inline constexpr auto least_time = fn<"least_time">([](auto tiles, auto steps, auto most_parts, auto times, auto reading,
                                                        auto spilling, auto best) {
    Let<"turn", usize> turn;
    Let<"each", usize> each;
    Let<"parts", usize> parts;
    Let<"computing", usize> computing;
    Let<"time", usize> time;
    Var<"least", usize> least;
    Var<"chosen", usize> chosen;
    auto waves = select(turn == 5_c, 8_c, turn);
    auto may_win = tiles * (steps * times[0_c] + times[2_c]) < best * device_cores;
    auto may_split = most_parts > 1_c && tiles <= 4_c * device_cores;
    return block(var(least = best, chosen = 1_c),
        for_(turn, range(select(may_win, select(may_split, 6_c, 1_c), cast<usize>(0_c))),
            each = div_ceil(steps, clamp(waves * device_cores / tiles, 1_c, most_parts)),
            parts = div_ceil(steps, each),
            computing = max(div_ceil(tiles * parts, device_cores) * (each * times[0_c] + times[2_c]),
                each * times[1_c] + times[2_c]),
            time = max(computing, reading) + min(computing, reading) / 8_c +
                   select(parts > 1_c, times[3_c] + parts * spilling, 0_c),
            if_(time < least, block(least = time, chosen = parts))),
        tuple(least, chosen));
});

// Runs `use(choice, parts)` for the quickest of the options that the problem can take, or else the last. `Model` has:
//
//   takes<tiling>(), tiles<tiling>(), steps<tiling>(), most_parts<tiling>()
//   bytes(), of the operands; and sum_bytes(), of one part's partials
template <class Model, int launch_time, Option... options> constexpr auto with_plan(auto use) {
    constexpr int bytes_a_nanosecond = 32;  // of a core's share of the memory
    Let<"reading", usize> reading;
    Let<"spilling", usize> spilling;
    Var<"best", usize> best;
    Var<"choice", u32> choice;
    Var<"parts", usize> parts;
    Let<"final_choice", u32> final_choice;
    Let<"final_parts", usize> final_parts;
    auto consider = [=]<Option option>(auto index) {
        constexpr Tiling tiling = option.tiling;
        constexpr Times times = option.times;
        auto size = [](auto n) { return max(cast<usize>(n), 1_c); };
        return if_(Model::template takes<tiling>(),
            let(least_time(size(Model::template tiles<tiling>()), size(Model::template steps<tiling>()),
                    size(Model::template most_parts<tiling>()),
                    line(cast<u32>(lit<times.step>), lit<times.alone>, lit<times.tile>, lit<launch_time>),
                    reading, spilling, best),
                [=](auto time, auto count) {
                    return if_(time < best, block(best = time, choice = index, parts = count));
                }));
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

// The kernels `make<tiling>(suits)` of the options. A call that the chosen one does not fit goes on to the later ones,
// and so the last must take any.
template <Option... options> constexpr auto planned_kernels(auto make) {
    return [=]<int... index>(std::integer_sequence<int, index...>) {
        return variants(make.template operator()<options.tiling>(Choice{} <= lit<index>)...);
    }(std::make_integer_sequence<int, sizeof...(options)>{});
}

}  // namespace cubex::detail::blocks
