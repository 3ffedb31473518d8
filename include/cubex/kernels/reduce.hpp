// Reductions along any axes. A team takes each result, or a part of one, and a second launch joins the parts.
#pragma once
#include <cubex/kernels/common/teams.hpp>
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::detail::blocks {

template <class T, int rank, class Identity, class Join, class Before, class After, class... Extra> struct Reduce {
    using A = ResultOf<Before, Any<Widened<T>>, Any<usize>, Extra...>;
    using Result = ResultOf<After, Any<A>, Any<usize>, Extra...>;
    template <int lanes> using Input = InTensor<"input", Line<T, lanes>, rank>;
    using Output = OutTensor<"output", Result, rank>;
    using Count = Scalar<"count", usize>;  // of the elements that make one result
    using Parts = Scalar<"parts", u32>;
    using Team = Scalar<"team", u32>;

    static constexpr int units = 256;
    static constexpr int wanted_cubes = 8192;
    static constexpr int least_part = 2048;  // elements, which keeps the scratch memory under 1%
    static constexpr Join join{};

    template <class X> static constexpr auto reduced_shape(X input, Output output) {
        return [=](auto axis) { return select(output.shape(axis) == 1_c, input.shape(axis), 1_c); };
    }

    template <class At, class Total>
    static constexpr auto finish(Output output, At at, Total total, Count count, Extra... extra) {
        return output.storage()[offset_at<rank>(at, strides_of(output))] =
                   call_leading(After{}, total, count, extra...);
    }

    // With `scattered`, the elements of a result lie along several axes, and otherwise they are `step` apart.
    template <Tier tier> static constexpr auto first_stage() {
        constexpr int lanes = tier.lanes;
        constexpr int pieces = tier.general ? 4 : 16 / std::max(lanes, sizeof(T) == 8 ? 2 : 1);
        return kernel(
            cube<units>,
            resident<4>,
            [=](Input<lanes> input,
                Output output,
                Out<"partials", A>
                    partials,
                Count count,
                Parts parts,
                Scalar<"span", u32>
                    span,
                Team bits,
                Scalar<"across", bool>
                    across,
                Scalar<"scattered", bool>
                    scattered,
                Scalar<"step", usize>
                    stride,
                Extra... extra) {
                auto mapped = fn(
                    [=](auto x, auto index) { return call_leading(Before{}, cast<Widened<T>>(x), index, extra...); });
                auto step = select(lit<lanes == 1>, stride, 1_c);
                auto add_regular = fn([=](auto total, auto start, auto begin, auto length, auto member) {
                    auto run = run_of(input, start / lit<lanes> + begin / lit<lanes> * step, length / lit<lanes>, step);
                    return for_(range(turns_of(length / lit<lanes>, bits + lit<log2_of<pieces>>)), [=](auto turn) {
                        auto first = (turn * lit<pieces> << bits) + member;
                        return let(load_spread<pieces>(run, first, 1_c << bits), [=](auto values) {
                            return unroll(range(lit<pieces * lanes>), [=](auto lane) {
                                auto piece = first + (lane / lit<lanes> << bits);
                                auto index = begin + piece * lit<lanes> + lane % lit<lanes>;
                                return total = select(piece < length / lit<lanes>,
                                           join(total, mapped(values[lane], index)),
                                           total);
                            });
                        });
                    });
                });
                auto add_scattered = fn([=](auto total, auto start, auto begin, auto length, auto member) {
                    return for_(range(member, length, 1_c << bits), [=](auto i) {
                        return let(coordinates<rank>(begin + i, reduced_shape(input, output)), [=](auto at) {
                            auto x = input.storage()[start + offset_at<rank>(at, strides_of(input))][0_c];
                            return total = join(total, mapped(x, begin + i));
                        });
                    });
                });
                auto body = over_cubes(div_ceil(output.len(), lit<units> >> bits), parts, [=](auto group, auto part) {
                    return let(
                        role_of<units>(cast<u32>(unit_pos), bits, across),
                        [=](auto team, auto) { return (group << (lit<log2_of<units>> - bits)) + team; },
                        [=](auto, auto, auto result) { return coordinates<rank>(result, shape_of(output)); },
                        var<A>(Identity{}),
                        [=](auto, auto member, auto result, auto at, auto total) {
                            auto start = offset_at<rank>(at, strides_of(input));
                            auto length = cast<u32>(select(result < output.len(), min(count - part * span, span), 0_c));
                            return block(if_(lit<tier.general> && scattered,
                                             add_scattered(ref(total), start, part * span, length, member),
                                             add_regular(ref(total), start, part * span, length, member)),
                                total = team_reduce<units>(total,
                                    join,
                                    select(across, lit<log2_of<units>> - bits, 0_c),
                                    bits),
                                if_(member == 0_c && result < output.len(),
                                    if_(parts == 1_c,
                                        finish(output, at, total, count, extra...),
                                        partials[result * parts + part] = total)));
                        });
                });
                return unless_general<tier>(!scattered && has_few_axes(input) && has_few_axes(output) &&
                                                has_room(input, step * lit<2 * pieces> << bits) &&
                                                (lit<lanes == 1> || output.shape(last_axis<Output>) == 1_c),
                    body);
            });
    }

    static constexpr auto second_stage() {
        constexpr int all = 1024;
        constexpr int pieces = wanted_cubes / all;
        return kernel(
            cube<all>,
            [=](In<"partials", A> partials, Output output, Count count, Parts parts, Extra... extra) {
                auto bits = team_bits<all>(div_ceil(parts, lit<pieces>));
                return over_cubes(div_ceil(output.len(), lit<all> >> bits), [=](auto group) {
                    auto result = (group << (lit<log2_of<all>> - bits)) + (unit_pos >> bits);
                    auto member = cast<u32>(unit_pos) & ((1_c << bits) - 1_c);
                    return let(var<A>(Identity{}), local<A, pieces>, [=](auto total, auto held) {
                        auto add = for_(range(turns_of(parts, bits + lit<log2_of<pieces>>)), [=](auto turn) {
                            auto part = [=](auto piece) { return ((turn * lit<pieces> + piece) << bits) + member; };
                            return block(
                                unroll(
                                    range(lit<pieces>),
                                    [=](auto piece) { return held[piece] = partials[result * parts + part(piece)]; }),
                                unroll(range(lit<pieces>), [=](auto piece) {
                                    return total = select(part(piece) < parts, join(total, held[piece]), total);
                                }));
                        });
                        return block(add,
                            total = team_reduce<all>(total, join, cast<u32>(0_c), bits),
                            if_(member == 0_c && result < output.len(),
                                let(
                                    coordinates<rank>(result, shape_of(output)),
                                    [=](auto at) { return finish(output, at, total, count, extra...); })));
                    });
                });
            });
    }

    // The partition depends on the shape and strides alone, so that every run gives the same bits.
    static constexpr auto make() {
        return steps([](InTensor<"input", T, rank> input, Output output, Extra... extra) {
            constexpr int lanes = in_lines<T>.lanes;
            constexpr auto first =
                by_tier<in_lines<T>, in_scalars, in_general>([]<Tier tier> { return first_stage<tier>(); });
            auto extent = reduced_shape(input, output);
            auto step = sum_over<rank>([=](auto axis) { return select(extent(axis) > 1_c, input.stride(axis), 0_c); });
            auto axes = sum_over<rank>([=](auto axis) { return cast<usize>(extent(axis) > 1_c); });
            auto neighbours = let(var(limits<usize>::max), [=](auto gap) {
                return block(unroll(range(lit<rank>),
                                 [=](auto axis) { return if_(output.shape(axis) > 1_c, gap = input.stride(axis)); }),
                    gap);
            });
            auto run = let(
                product_over<rank>(extent),
                output.len(),
                axes == 1_c && std::move(neighbours) < step,
                [=](auto count, auto results, auto across) {
                    // Across, enough teams share a cube for neighbouring units to read neighbouring elements.
                    return select(across,
                        max(team_bits<4>(count / 64_c), lit<log2_of<units>> - team_bits<units>(results)),
                        max(team_bits<units>(count / lit<6 * lanes>), team_bits<4>(count / lit<2 * lanes>)));
                },
                [=](auto count, auto results, auto, auto bits) {
                    auto wanted = div_ceil(lit<wanted_cubes>, div_ceil(results, lit<units> >> bits));
                    auto least = max(cast<usize>(32_c << bits), lit<least_part>);
                    auto parts = max(min(wanted, count / least), 1_c);
                    return cast<u32>(clamp(div_ceil(div_ceil(count, parts), 1024_c), 1_c, lit<1 << 20>) * 1024_c);
                },
                [=](auto count, auto, auto, auto, auto span) { return cast<u32>(max(div_ceil(count, span), 1_c)); },
                [=](auto, auto results, auto, auto, auto, auto parts) {
                    return scratch<A>(select(parts > 1_c, results * parts, 0_c));
                },
                [=](auto count, auto, auto across, auto bits, auto span, auto parts, auto partials) {
                    return block(
                        launch(first,
                            input,
                            output,
                            partials,
                            count,
                            parts,
                            span,
                            bits,
                            across,
                            axes > 1_c,
                            step,
                            extra...),
                        if_(parts > 1_c, launch(general(second_stage()), partials, output, count, parts, extra...)));
                });
            return expects_over<rank>(fits_in(output, input), std::move(run));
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
