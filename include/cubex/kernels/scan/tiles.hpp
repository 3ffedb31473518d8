// A tile of a scan passes through shared memory, so that neighbouring units move neighbouring elements while each unit
// scans a stretch of its own.
#pragma once
#include <cubex/kernels/common/teams.hpp>
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::detail::blocks {

template <class T, class Identity, class Join, class Before, class After, class... Extra> struct Scanning {
    using Element = T;
    using A = ResultOf<Before, Any<Widened<T>>, Extra...>;
    using Result = ResultOf<After, Any<A>, Extra...>;

    static constexpr int units = 256;
    static constexpr int most_items = std::bit_floor(sizeof(A) <= 4 ? 32 : sizeof(A) <= 64 ? 128 / sizeof(A)
                                                                                           : 1);
    static constexpr int few_items = std::min(most_items, 8);
    static constexpr Tier lines{std::min(in_lines<T, Result>.lanes, few_items)};
    static constexpr Join join{};
    static constexpr auto neutral() {
        return let(var<A>(Identity{}), [](auto typed) { return typed; });
    }
    static constexpr auto term =
        fn([](auto x, auto... extra) { return call_leading(Before{}, cast<Widened<T>>(x), extra...); });
    static constexpr auto result = fn([](auto total, auto... extra) { return call_leading(After{}, total, extra...); });

    // Each unit has `items` elements and one of padding, which spreads the units over the banks.
    template <int lanes, int items> struct Tile {
        static constexpr int width = std::min(items, 16);
        static constexpr int pieces = width / lanes;
        static constexpr auto declared = shared<A, std::size_t{units} * (items + 1)>;

        // Visits the lines that a unit moves, with the first piece of each and a lambda that places its lanes.
        template <class Visit> static constexpr auto each_line(auto base, auto member, auto bits, Visit visit) {
            return unroll(range(lit<items / width>), [=](auto line) {
                auto first = (line * lit<pieces> << bits) + member;
                auto column = [=](auto lane) { return (first + (lane / lit<lanes> << bits)) * lit<lanes>; };
                return visit(line, first, column, [=](auto lane) {
                    return base + column(lane) + column(lane) / lit<items> + lane % lit<lanes>;
                });
            });
        }

        static constexpr auto load =
            fn([](auto tile, auto base, auto input, auto start, auto count, auto member, auto bits, auto... extra) {
                auto run = run_of(input, start, count / lit<lanes>, step_of(input));
                return let(local<Line<T, width>, items / width>, [=](auto held) {
                    return block(
                        each_line(base,
                            member,
                            bits,
                            [=](auto line, auto first, auto, auto) {
                                return held.unchecked(line) = load_spread<pieces>(run, first, 1_c << bits);
                            }),
                        each_line(base, member, bits, [=](auto line, auto, auto column, auto slot) {
                            return unroll(range(lit<width>), [=](auto lane) {
                                return tile.unchecked(slot(lane)) = select(column(lane) < count,
                                           term(held.unchecked(line)[lane], extra...),
                                           neutral());
                            });
                        }));
                });
            });

        static constexpr auto store =
            fn([](auto tile, auto base, auto output, auto start, auto count, auto member, auto bits, auto... extra) {
                auto run = run_of(output, start, count / lit<lanes>, step_of(output));
                return each_line(base, member, bits, [=](auto, auto first, auto, auto slot) {
                    return store_spread(run, first, 1_c << bits, make_line<width>([=](auto lane) {
                        return result(tile.unchecked(slot(lane)), extra...);
                    }));
                });
            });

        static constexpr auto total = fn([](auto tile, auto own) {
            return let(var(tile.unchecked(own)), [=](auto sum) {
                return block(
                    unroll(range(1_c, lit<items>), [=](auto i) { return sum = join(sum, tile.unchecked(own + i)); }),
                    sum);
            });
        });

        static constexpr auto scan = fn([](auto tile, auto own, auto carry, auto exclusive) {
            return let(var(carry), [=](auto sum) {
                return unroll(range(lit<items>), [=](auto i) {
                    return let(join(sum, tile.unchecked(own + i)), [=](auto next) {
                        return block(tile.unchecked(own + i) = select(exclusive, sum, next), sum = next);
                    });
                });
            });
        });
    };
};

}  // namespace cubex::detail::blocks
