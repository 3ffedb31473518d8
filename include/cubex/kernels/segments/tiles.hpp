// A segmented scan of one cube's span, a tile at a time, on which the segmented reductions and scans are built. A
// tile passes through shared memory, so that its loads are coalesced and each unit then has neighbouring elements.
#pragma once
#include <cubex/kernels/segments/offsets.hpp>

namespace cubex::detail::blocks::segments {

// So many spans' records are scanned by one cube at once.
inline constexpr int most_spans = 8 * units;

// The length of each, when `total` is shared in tiles of `capacity` among as many cubes as run at once.
constexpr auto span_for(auto total, auto capacity, auto cubes_in_sm) {
    auto spans = min(cubes_in_sm * device_cores, lit<most_spans>);
    return cast<u32>(max(div_ceil(total, spans * capacity), 1_c) * capacity);
}

// A unit's items are odd in number, so that it meets no bank conflicts.
constexpr int items_for(std::size_t bytes) { return bytes <= 4 ? 15 : bytes <= 8 ? 9
                                                                  : bytes <= 32  ? 3
                                                                                 : 1; }

template <class A, class Identity, class Join, int count> struct Tiles {
    static constexpr int items = count;
    static constexpr int capacity = units * items;
    static constexpr Join join{};

    static constexpr auto neutral() {
        Let<"identity", A> identity;
        return block(identity = Identity{}, identity);
    }

    // Of a stretch: how many segments end in it, and the join of what follows the last of them.
    static constexpr auto nothing() { return tuple(cast<u32>(0_c), neutral()); }
    using Summary = decltype(nothing());
    static constexpr auto follow = fn<"follow">([](auto a, auto b) {
        return tuple(a[0_c] + b[0_c], select(b[0_c] != 0_c, b[1_c], join(a[1_c], b[1_c])));
    });

    static constexpr VarOf<"tile", shared<A, capacity>> tile{};
    static constexpr VarOf<"carry", shared<element_t<Summary>, 1>> carry{};  // of the tiles so far, for unit 0
    static constexpr VarOf<"held", local<A, items>> held{};
    static constexpr Let<"i", u32> i{};
    static constexpr auto striped = i * lit<units> + unit;
    static constexpr auto own = unit * lit<items> + i;

    static constexpr auto begin_with(auto value) {
        return if_(unit == 0_c, carry[0_c] = tuple(cast<u32>(0_c), std::move(value)));
    }

    // `term(index)` gives an element. Past the end it is asked for the last again, so that no branch parts the loads.
    static constexpr auto load(auto begin, auto length, auto term) {
        auto each = [](auto statement) { return unroll(i, range(lit<items>), statement); };
        auto whole = block(each(held[i] = term(begin + striped)), each(tile.unchecked(striped) = held[i]));
        auto part = block(
            if_(length != 0_c, each(held[i] = term(begin + min(striped, length - 1_c))), each(held[i] = neutral())),
            each(tile.unchecked(striped) = select(striped < length, held[i], neutral())));
        return block(var(held), if_(length == lit<capacity>, whole, part));
    }

    // Of all that comes before the unit's items, given its own.
    static constexpr auto summary_before = fn<"summary_before">([](auto ends, auto sum) {
        Var<"earlier", Summary> earlier;
        auto own_items = tuple(count_ones(ends), sum);
        return block(
            var(earlier = if_(unit == 0_c, carry[0_c], nothing())),
            earlier = follow(earlier, cube_exclusive_scan(follow(earlier, own_items), nothing(), follow)),
            if_(unit == lit<units - 1>, carry[0_c] = follow(earlier, own_items)),
            earlier);
    });

    // `ends` has a bit for each of the unit's items that is the last of a segment. This calls `visit(before, sum,
    // rank)` for each item `i`, with its segment's join without it and with it, and the segments that end earlier in
    // the span. The tile may then be overwritten.
    static constexpr auto scan(auto ends, auto visit) {
        Let<"before", A> before;
        Var<"sum", A> sum;
        Var<"rank", u32> rank;
        auto is_end = (ends & 1_c << i) != 0_c;
        return block(
            var(held, sum = neutral(), rank = 0_c),
            unroll(i, range(lit<items>),
                held[i] = tile.unchecked(own),
                sum = select(is_end, neutral(), join(sum, held[i]))),
            tuple(rank, sum) = summary_before(ends, sum),
            unroll(i, range(lit<items>),
                before = sum,
                sum = join(before, held[i]),
                visit(before, sum, rank),
                sum = select(is_end, neutral(), sum),
                rank += cast<u32>(is_end)));
    }

    // In half the work, this only replaces each segment's last element by its total.
    static constexpr auto total_segments(auto ends) {
        Let<"earlier", A> earlier;
        Var<"sum", A> sum;
        auto first_end = unit * lit<items> + trailing_zeros(ends);
        return block(
            var(held, sum = neutral()),
            unroll(i, range(lit<items>), held[i] = tile.unchecked(own)),
            unroll(i, range(lit<items>),
                sum = join(sum, held[i]),
                if_((ends & 1_c << i) != 0_c, block(tile.unchecked(own) = sum, sum = neutral()))),
            earlier = summary_before(ends, sum)[1_c],
            if_(ends != 0_c, tile.unchecked(first_end) = join(earlier, tile.unchecked(first_end))));
    }

    // What a span leaves for a later launch.
    using Ends = Out<"ends", u32>;  // for each span: how many segments end in it, and the first of them
    using Parts = Out<"parts", A>;  // its part of that segment, and what follows its last
    static constexpr auto summary_of(Ends ends, Parts parts, auto span, auto spans) {
        auto within = min(span, spans - 1_c);
        return select(span < spans, tuple(ends[2_c * within], parts[2_c * within + 1_c]), nothing());
    }
    static constexpr auto own_span = unit * lit<most_spans / units> + i;
    static constexpr auto own_spans(auto... statements) {
        return unroll(i, range(lit<most_spans / units>), statements...);
    }
};

// The user's fns of a reduction or a scan.
template <class T, class Before, class After, class... Extra> struct Terms {
    using A = ResultOf<Before, Any<Widened<T>>, Any<usize>, Extra...>;
    using Result = ResultOf<After, Any<A>, Any<usize>, Extra...>;

    static constexpr auto term = fn<"term">([](auto values, auto index) {
        Let<"x", Widened<T>> x;
        auto widened = [=] {
            if constexpr (std::is_same_v<T, Widened<T>>) {
                return values.unchecked(index);
            } else {
                return cast<Widened<T>>(values.unchecked(index));
            }
        };
        return block(x = widened(), call_leading(Before{}, x, cast<usize>(index), Extra{}...));
    });
    static constexpr auto result =
        fn<"result">([](auto total, auto index) {
            return call_leading(After{}, total, cast<usize>(index), Extra{}...);
        });
};

// Joins the parts of each segment that is the first to end in a span, and stores its result.
template <class Tile, class Fns, class... Extra> constexpr auto finish_segments() {
    return kernel(cube<units>, [](typename Tile::Ends ends, typename Tile::Parts parts,
                                   Out<"output", typename Fns::Result> output, Extra...) {
        using Summaries = decltype(local<element_t<typename Tile::Summary>, most_spans / units>);
        Let<"only", usize> only;
        Let<"segment", u32> segment;
        Var<"earlier", typename Tile::Summary> earlier;
        VarOf<"summaries", Summaries{}> summaries;
        VarOf<"firsts", Summaries{}> firsts;
        auto i = Tile::i;
        auto span = Tile::own_span;
        return over_cubes(only, min(ends.len(), 1_c),
            var(summaries, firsts, earlier = Tile::nothing()),
            Tile::own_spans(
                summaries[i] = Tile::summary_of(ends, parts, span, cast<u32>(ends.len()) / 2_c),
                firsts[i] = tuple(ends[2_c * span + 1_c], parts[2_c * span])),
            Tile::own_spans(earlier = Tile::follow(earlier, summaries[i])),
            earlier = cube_exclusive_scan(earlier, Tile::nothing(), Tile::follow),
            Tile::own_spans(
                segment = firsts[i][0_c],
                if_(summaries[i][0_c] != 0_c && segment < output.len(),
                    output[segment] = Fns::result(Tile::join(earlier[1_c], firsts[i][1_c]), segment)),
                earlier = Tile::follow(earlier, summaries[i])));
    });
}

}  // namespace cubex::detail::blocks::segments
