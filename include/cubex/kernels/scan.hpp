// Prefix sums and other scans along the last axis, and the choice among their kernels. A GPU scans numbers of up to 32
// bits in a single pass where rows are long or follow each other in memory. The rest is reduce-then-scan.
#pragma once
#include <cubex/kernels/scan/panels.hpp>
#include <cubex/kernels/scan/parts.hpp>
#include <cubex/kernels/scan/single_pass.hpp>

namespace cubex::detail::blocks {

// `IsExclusive` is a fn of the extra parameters.
template <class T, int rank, class IsExclusive, class Identity, class Join, class Before, class After, class... Extra>
struct Scan {
    using Base = Scanning<T, Identity, Join, Before, After, Extra...>;
    using A = typename Base::A;
    using Input = InTensor<"input", T, rank, in_place>;
    using Output = OutTensor<"output", typename Base::Result, rank>;

    static constexpr bool has_strips = Numeric<A> && sizeof(A) <= 4;
    static constexpr int units = Base::units;
    static constexpr int wanted_cubes = 4096;
    // The least length of a part of a column, which keeps the scratch memory under 1%.
    static constexpr u32 least_across = std::max<u32>(101 * sizeof(A) / sizeof(T), 32);
    static constexpr u32 least_rows_across = 8;
    static constexpr int most_polls = 2000;

    // Joining leaves the outermost axis first, and the innermost of any others just before the last.
    static constexpr auto columns_of(auto x) { return x.shape(lit<rank - 1>); }
    static constexpr auto outer_of(auto x) { return select(lit<(rank > 1)>, x.shape(0_c), 1_c); }
    static constexpr auto inner_axis = lit<std::max(rank - 2, 0)>;
    static constexpr auto as_strips(auto x, auto strips, auto length, auto step) {
        return as_tensor(x.storage(), strips, length, x.stride(0_c), step);
    }

    // Whether enough neighbouring rows lie closer together than the elements of one.
    static constexpr auto is_across(Input input) {
        Let<"axis", u32> axis;
        Var<"closer", bool> closer;
        return block(
            var(closer = lit<false>),
            unroll(axis, range(lit<rank - 1>),
                if_(input.shape(axis) > 1_c,
                    closer = input.shape(axis) >= lit<least_rows_across> && input.stride(axis) < step_of(input))),
            closer);
    }

    // Cuts `rows` of `length` into about `wanted` parts each, of a multiple of `least`, and calls
    // `pass(totals, only_totals, span)`. Parts have the input read twice.
    static constexpr auto in_parts(auto rows, auto length, auto wanted, auto least, auto pass) {
        Let<"span", usize> span;
        Let<"totals", A[]> totals;
        auto most = min(length / least, lit<wanted_cubes>);
        auto parts = select(wanted < 8_c || length <= 2_c * least, 1_c, min(wanted, most));
        return block(
            span = max(div_ceil(div_ceil(length, parts), least), 1_c) * least,
            totals = scratch<A>(select(span < length, rows * div_ceil(length, span), 0_c)),
            if_(span < length,
                block(pass(totals, lit<true>, span), launch(Base::across_parts(), totals, div_ceil(length, span)))),
            pass(totals, lit<false>, span));
    }

    static constexpr auto reduce_then_scan() {
        return steps([](Input input, Output output, Extra... extra) {
            using Kernels = Parts<Base, rank, IsExclusive, Extra...>;
            constexpr int few_items = Base::few_items;
            constexpr auto tiled = []<Tier tier> { return Kernels::template by_tiles<tier, few_items>(); };
            constexpr auto alone = by_tier<in_scalars, in_general>([]<Tier tier> {
                constexpr int items = has_strips ? (sizeof(T) < 4 ? 32 : 16) : few_items;
                return Kernels::template by_units<tier, 1, (tier.general ? 4 : items)>();
            });
            Let<"across", bool> across;
            Let<"rows", usize> rows;
            auto pass = [=](auto totals, auto only_totals, auto span) {
                auto by = [=](auto... k) {
                    return launch(variants(k...), input, output, totals, only_totals, span, extra...);
                };
                if constexpr (has_strips) {
                    constexpr auto several = for_gpus(strided(Kernels::template by_units<in_scalars, 4, 4>()));
                    // The single pass takes most rows that are not whole lines, so they have no tier of their own.
                    return if_(across, by(several, alone), by(by_tier<Base::lines, in_general>(tiled)));
                } else {
                    constexpr auto large = for_gpus(Kernels::template by_tiles<Base::lines, Base::most_items>());
                    return if_(across, by(alone), by(large, by_tier<Base::lines, in_scalars, in_general>(tiled)));
                }
            };
            auto wanted = select(across, lit<wanted_cubes * units / 4>, lit<wanted_cubes>) / rows;
            auto least = select(across, cast<usize>(lit<std::bit_ceil(least_across)>), lit<units * Base::most_items>);
            auto run = block(
                across = is_across(input),
                rows = rows_of(input),
                in_parts(rows, columns_of(input), wanted, least, pass));
            return expects_shape<rank>(input, output, run);
        });
    }

    template <bool times_out> static constexpr auto single_pass() {
        return steps([](Input input, Output output, Extra... extra) {
            using Pass = SinglePass<Base, IsExclusive, Extra...>;
            Let<"strips", usize> strips;
            Let<"length", usize> length;
            auto rows = outer_of(input);
            auto columns = columns_of(input);
            auto is_dense = [=](auto x) { return x.stride(0_c) == columns * step_of(x); };
            auto is_one_strip = rows == 1_c || (is_dense(input) && is_dense(output));
            auto as_given = [=](auto x) { return as_strips(x, strips, length, step_of(x)); };
            auto run = block(
                strips = select(is_one_strip, 1_c, rows),
                length = input.len() / strips,
                Pass::template run<times_out>(as_given(input), as_given(output), strips, length, columns,
                    lit<(times_out ? most_polls : 0)>, extra...));
            auto suits = input.len() != 0_c && input.len() == rows * columns &&
                         (is_one_strip || (columns > lit<Pass::capacity> && input.stride(0_c) > step_of(input)));
            return expects_shape<rank>(input, output, when(suits, run));
        });
    }

    template <u32 most_across> static constexpr auto in_panels() {
        return steps([](Input input, Output output, Extra... extra) {
            using Kernels = Panels<Base, IsExclusive, Extra...>;
            constexpr int lanes = Kernels::lanes;
            Let<"width", u32> width;
            Let<"height", u32> height;
            auto is_batch = lit<(rank > 2)> && input.shape(inner_axis) > 1_c;
            auto matrices = select(is_batch, input.shape(0_c), 1_c);
            auto across = select(is_batch, input.shape(inner_axis), input.shape(0_c));
            auto down = columns_of(input);
            auto as_matrices = [=](auto x) {
                return as_tensor(x.storage(), matrices, down, across, x.stride(0_c), step_of(x), 1_c);
            };
            auto pass = [=](auto totals, auto only_totals, auto span) {
                return launch(Kernels::scan_parts(), as_matrices(input), as_matrices(output), totals, only_totals, span,
                    width, height, extra...);
            };
            auto fits = [=]<class X>(X x) {
                return select(is_batch, x.stride(inner_axis), x.stride(0_c)) == 1_c && step_of(x) >= across &&
                       is_aligned_to<lanes * sizeof(scalar_t<X>)>(x) && x.storage().len() <= limits<u32>::max;
            };
            auto are_alike = step_of(input) % lit<lanes> == step_of(output) % lit<lanes> &&
                             input.stride(0_c) % lit<lanes> == output.stride(0_c) % lit<lanes>;
            // Many columns fill the device with a unit each, and few rows would leave a tile empty.
            auto is_worthwhile = (matrices * across < lit<wanted_cubes * 8> || across < 32_c) && across > 1_c &&
                                 down * min(across, lit<units>) >= lit<Kernels::capacity / 2>;
            auto suits = is_worthwhile && across <= lit<most_across> &&
                         input.len() == matrices * down * across && are_alike;
            auto run = block(
                width = cast<u32>(Kernels::width_for(across)),
                height = cast<u32>(Kernels::height_for(width, Kernels::pitch_for(width, step_of(input)))),
                in_parts(matrices * across, down, lit<wanted_cubes / 2> / (matrices * div_ceil(across, width)),
                    div_ceil(lit<least_across>, height) * height, pass));
            return expects_shape<rank>(input, output, when(suits && fits(input) && fits(output), run));
        });
    }

    static constexpr auto make() {
        if constexpr (!has_strips) {
            return reduce_then_scan();
        } else {
            constexpr auto along = variants(only_for<target::cuda>(single_pass<false>()),
                only_for<target::vulkan>(single_pass<true>()));
            if constexpr (rank == 1) {
                return variants(along, reduce_then_scan());
            } else {
                // On Vulkan a unit for each column is quicker, wherever there are enough for that.
                return variants(along, only_for<target::cuda>(in_panels<~0U>()),
                    only_for<target::vulkan>(in_panels<least_rows_across - 1>()), reduce_then_scan());
            }
        }
    }
};

template <bool value> inline constexpr auto always = fn<"always">([](auto...) { return lit<value>; });

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// An inclusive scan (a prefix sum by any `join`) along the last axis. Its launcher takes `(input, output, extra...)`,
/// and may work in place. It joins `before(x, extra...)` and stores `after(total, extra...)`, a number; both are
/// optional. `join(a, b)` must be associative, and need not commute.
template <class T, int rank, class... Extra, class Identity, class Join, class Before = detail::blocks::Same,
    class After = detail::blocks::Narrowed<T>>
constexpr auto inclusive_scan(Identity, Join, Before = {}, After = {}) {
    using namespace detail::blocks;
    return joined_axes<{.tensors = 2, .kept = 1}>(any_plane_size(
        Scan<T, rank, decltype(always<false>), Identity, Join, Before, After, Extra...>::make()));
}

/// An exclusive scan (a prefix sum by any `join`) along the last axis, in which each total is of the elements before
/// its own. Its launcher takes `(input, output, extra...)`, and may work in place. The `fn`s are those of
/// `inclusive_scan`.
template <class T, int rank, class... Extra, class Identity, class Join, class Before = detail::blocks::Same,
    class After = detail::blocks::Narrowed<T>>
constexpr auto exclusive_scan(Identity, Join, Before = {}, After = {}) {
    using namespace detail::blocks;
    return joined_axes<{.tensors = 2, .kept = 1}>(any_plane_size(
        Scan<T, rank, decltype(always<true>), Identity, Join, Before, After, Extra...>::make()));
}

/// A prefix sum along the last axis, inclusive or exclusive, from one set of kernels. Its launcher takes
/// `(input, output, exclusive)`.
template <class T, int rank> constexpr auto running_sum() {
    using namespace detail::blocks;
    return joined_axes<{.tensors = 2, .kept = 1}>(any_plane_size(
        Scan<T, rank, Same, decltype(0_c), decltype(plus), Same, Narrowed<T>, Scalar<"exclusive", bool>>::make()));
}

}  // namespace cubex::kernels
