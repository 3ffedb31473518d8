// Reductions along any axes. A team takes each result. With too few results to fill the device it is a split reduction:
// a team takes a part of one, and a second launch joins the partial results.
#pragma once
#include <cubex/kernels/common/teams.hpp>
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::detail::blocks {

template <class T, int rank, class Identity, class Join, class Before, class After, class... Extra> struct Reduce {
    using A = ResultOf<Before, Any<Widened<T>>, Any<usize>, Extra...>;
    using Result = ResultOf<After, Any<A>, Any<usize>, Extra...>;
    template <int lanes> using Input = InTensor<"input", Line<T, lanes>, rank>;
    using Output = OutTensor<"output", Result, rank>;
    using Partials = Out<"partials", A>;
    using Count = Scalar<"count", usize>;         // of the elements that make one result
    using Parts = Scalar<"parts", u32>;           // into which those are split
    using Span = Scalar<"span", u32>;             // the elements in a part
    using Team = Scalar<"team", u32>;             // a team has 2^team units
    using Across = Scalar<"across", bool>;        // whether neighbouring units take neighbouring results
    using Scattered = Scalar<"scattered", bool>;  // whether the elements of a result lie along several axes
    using Step = Scalar<"step", usize>;           // if not, how far apart they are

    static constexpr int units = 256;
    static constexpr int wanted_cubes = 8192;
    static constexpr int least_part = 2048;  // elements, which keeps the scratch memory under 1%
    static constexpr Join join{};

    template <class X> static constexpr auto reduced_shape(X input, Output output) {
        return [=](auto axis) { return select(output.shape(axis) == 1_c, input.shape(axis), 1_c); };
    }

    template <class At, class Total>
    static constexpr auto finish(Output output, At at, Total total, Count count, Extra... extra) {
        auto offset = offset_at<rank>(at, strides_of(output));
        return output.storage()[offset] = call_leading(After{}, total, count, extra...);
    }

    template <Tier tier> static constexpr auto first_stage() {
        constexpr int lanes = tier.lanes;
        constexpr int pieces = tier.general ? 4 : 16 / std::max(lanes, sizeof(T) == 8 ? 2 : 1);
        constexpr auto reduce_part = [=](Input<lanes> input, Output output, Partials partials, Count count, Parts parts,
                                         Span span, Team bits, Across across, Scattered scattered, Step stride,
                                         Extra... extra) {
            Let<"team", u32> team;
            Let<"member", u32> member;
            Let<"result", usize> result;
            Let<"at", Coordinates> at;
            Let<"start", usize> start;  // in storage, of the result's first element
            Let<"begin", usize> begin;  // among its elements, of this part
            Let<"length", u32> length;
            Let<"turn", u32> turn;
            Let<"values", Line<T, pieces * lanes>> values;
            Let<"lane", u32> lane;
            Let<"i", u32> i;
            Let<"within", Coordinates> within;
            Var<"total", A> total;
            auto before = fn<"before">([=](auto x, auto index) {
                return call_leading(Before{}, cast<Widened<T>>(x), index, extra...);
            });

            // The team strides over its part, and each unit has `pieces` loads in flight.
            auto step = select(lit<lanes == 1>, stride, 1_c);
            auto lines = length / lit<lanes>;
            auto run = run_of(input, start / lit<lanes> + begin / lit<lanes> * step, lines, step);
            auto first = (turn * lit<pieces> << bits) + member;
            auto piece = first + (lane / lit<lanes> << bits);
            auto position = begin + piece * lit<lanes> + lane % lit<lanes>;
            auto add_regular = for_(turn, range(turns_of(lines, bits + lit<log2_of<pieces>>)),
                values = load_spread<pieces>(run, first, 1_c << bits),
                unroll(lane, range(lit<pieces * lanes>),
                    total = select(piece < lines, join(total, before(values[lane], position)), total)));

            auto element = input.storage()[start + offset_at<rank>(within, strides_of(input))][0_c];
            auto add_scattered = for_(i, range(member, length, 1_c << bits),
                within = coordinates<rank>(begin + i, reduced_shape(input, output)),
                total = join(total, before(element, begin + i)));

            // A lambda names the cube's position, since a Let is computed ahead of its use, which here causes spills.
            auto body = over_cubes(div_ceil(output.len(), lit<units> >> bits), parts, [=](auto group, auto part) {
                return block(
                    tuple(team, member) = role_of<units>(cast<u32>(unit_pos), bits, across),
                    result = (group << (lit<log2_of<units>> - bits)) + team,
                    at = coordinates<rank>(result, shape_of(output)),
                    var(total = Identity{}),
                    start = offset_at<rank>(at, strides_of(input)),
                    begin = part * span,
                    // A team past the last result takes an empty part, since it must reach `team_reduce`'s barriers.
                    length = cast<u32>(select(result < output.len(), min(count - begin, span), 0_c)),
                    if_(lit<tier.general> && scattered, add_scattered, add_regular),
                    total = team_reduce<units>(total, join, select(across, lit<log2_of<units>> - bits, 0_c), bits),
                    if_(member == 0_c && result < output.len(),
                        if_(parts == 1_c,
                            finish(output, at, total, count, extra...),
                            partials[result * parts + part] = total)));
            });

            auto suits = !scattered && has_few_axes(input) && has_few_axes(output) &&
                         has_room(input, step * lit<2 * pieces> << bits) &&
                         (lit<lanes == 1> || output.shape(last_axis<Output>) == 1_c);
            return unless_general<tier>(suits, body);
        };
        return kernel(cube<units>, resident<4>, reduce_part);
    }

    static constexpr auto second_stage() {
        constexpr int all = 1024;
        constexpr int pieces = wanted_cubes / all;
        using Written = In<"partials", A>;
        return kernel(cube<all>, [](Written partials, Output output, Count count, Parts parts, Extra... extra) {
            Let<"group", usize> group;  // of results
            Let<"turn", u32> turn;
            Let<"piece", u32> piece;
            Let<"at", Coordinates> at;
            Var<"total", A> total;
            VarOf<"held", local<A, pieces>> held;
            auto bits = team_bits<all>(div_ceil(parts, lit<pieces>));
            auto result = team_number<all>(group, bits);
            auto member = cast<u32>(unit_pos) & ((1_c << bits) - 1_c);
            auto part = ((turn * lit<pieces> + piece) << bits) + member;
            return over_cubes(group, div_ceil(output.len(), lit<all> >> bits),
                var(total = Identity{}, held),
                // All the loads are in flight before the first join waits for one.
                for_(turn, range(turns_of(parts, bits + lit<log2_of<pieces>>)),
                    unroll(piece, range(lit<pieces>), held[piece] = partials[result * parts + part]),
                    unroll(piece, range(lit<pieces>), total = select(part < parts, join(total, held[piece]), total))),
                total = team_reduce<all>(total, join, cast<u32>(0_c), bits),
                if_(member == 0_c && result < output.len(),
                    block(
                        at = coordinates<rank>(result, shape_of(output)),
                        finish(output, at, total, count, extra...))));
        });
    }

    // The split depends on the shape and strides alone, so that results are deterministic.
    static constexpr auto make() {
        return steps([](InTensor<"input", T, rank> input, Output output, Extra... extra) {
            constexpr int lanes = in_lines<T>.lanes;
            constexpr auto first = by_tier<in_lines<T>, in_scalars, in_general>([]<Tier tier> {
                return first_stage<tier>();
            });
            Let<"count", usize> count;
            Let<"results", usize> results;
            Let<"axis", u32> axis;
            Let<"across", bool> across;
            Let<"bits", u32> bits;
            Let<"span", u32> span;
            Let<"parts", u32> parts;
            Let<"partials", A[]> partials;
            Var<"gap", usize> gap;  // in the input, between neighbouring results
            auto extent = reduced_shape(input, output);
            auto step = sum_over<rank>([=](auto a) { return select(extent(a) > 1_c, input.stride(a), 0_c); });
            auto axes = sum_over<rank>([=](auto a) { return cast<usize>(extent(a) > 1_c); });
            // Across, enough teams share a cube for their loads to be coalesced.
            auto bits_across = max(team_bits<4>(count / 64_c), lit<log2_of<units>> - team_bits<units>(results));
            auto bits_along = max(team_bits<units>(count / lit<6 * lanes>), team_bits<4>(count / lit<2 * lanes>));
            auto parts_to_fill = div_ceil(lit<wanted_cubes>, div_ceil(results, lit<units> >> bits));
            auto least_span = max(cast<usize>(32_c << bits), lit<least_part>);
            auto wanted_span = div_ceil(count, max(min(parts_to_fill, count / least_span), 1_c));
            auto run = block(
                count = product_over<rank>(extent),
                results = output.len(),
                var(gap = limits<usize>::max),
                unroll(axis, range(lit<rank>), if_(output.shape(axis) > 1_c, gap = input.stride(axis))),
                across = axes == 1_c && gap < step,
                bits = select(across, bits_across, bits_along),
                span = cast<u32>(clamp(div_ceil(wanted_span, 1024_c), 1_c, lit<1 << 20>) * 1024_c),
                parts = cast<u32>(max(div_ceil(count, span), 1_c)),
                partials = scratch<A>(select(parts > 1_c, results * parts, 0_c)),
                launch(first, input, output, partials, count, parts, span, bits, across, axes > 1_c, step, extra...),
                if_(parts > 1_c, launch(general(second_stage()), partials, output, count, parts, extra...)));
            return expects_over<rank>(fits_in(output, input), run);
        });
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A launcher `(input, output, extra...)` that reduces each axis along which the output's extent is 1. `join(a, b)`
/// must be associative and commute. It joins `before(x, index, extra...)`, and `after(total, count, extra...)` is
/// stored.
template <class T, int rank, class... Extra, class Identity, class Join, class Before = detail::blocks::Same,
    class After = detail::blocks::Narrowed<T>>
constexpr auto reduce(Identity, Join, Before = {}, After = {}) {
    using namespace detail::blocks;
    constexpr bool counts =
        uses_argument<decltype(call_leading(Before{}, Any<Widened<T>>{}, Any<usize>{}, Extra{}...)), 1>;
    return joined_axes<{.tensors = 2, .in_order = counts, .repeated = 0b10}>(
        Reduce<T, rank, Identity, Join, Before, After, Extra...>::make());
}

}  // namespace cubex::kernels
