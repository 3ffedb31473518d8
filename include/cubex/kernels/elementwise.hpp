// Element-wise kernels over tensors of any strides. A team of units takes a stretch of a row, so accesses are coalesced
// and a unit divides its index into coordinates once for all its elements.
#pragma once
#include <cubex/kernels/common/flat.hpp>
#include <cubex/kernels/common/teams.hpp>
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::kernels {

/// The variants of an element-wise building block, for `map_lines` to choose among. A CPU has only `lines` and
/// `anything`.
enum class Moving : u8 {
    lines,     ///< vectorised loads and stores, for aligned, contiguous rows
    scalars,   ///< scalar loads and stores, with 32-bit indices
    anything,  ///< the fallback for any strides and size, and the only one with 64-bit indices
    flat,      ///< for a contiguous output whose rows are not aligned; list it before `scalars`
};

}  // namespace cubex::kernels

namespace cubex::detail::blocks {

// What one unit takes of each tensor: `pieces` lines of the row `At`, `Gap` apart.
template <int pieces, class At, class First, class Gap, class Count> struct Share {
    // `stride(axis)` stands in for the tensor's own.
    static constexpr auto run(auto x, auto stride) {
        using X = decltype(x);
        auto step = select(lit<lanes_of<X> == 1> && Count{} > 1_c, stride(last_axis<X>), 1_c);
        return run_of(x, offset_at<rank_of<X> - 1>(At{}, stride) / lit<lanes_of<X>>, Count{}, step);
    }
    static constexpr auto load(auto x, auto stride) { return load_spread<pieces>(run(x, stride), First{}, Gap{}); }
    static constexpr auto store(auto x, auto values) {
        return store_spread(run(x, strides_of(x)), First{}, Gap{}, std::move(values));
    }

    static constexpr At at() { return {}; }
    static constexpr auto column(auto piece) { return First{} + piece * Gap{}; }
    static constexpr auto has(auto piece) { return column(piece) < Count{}; }
};

// Runs `body(share)` so that the units between them take every element of the shape of `x`. With `in_strips` they
// finish a narrow strip of every row before they begin the next.
template <int pieces, bool in_strips = false, class X, class Body> constexpr auto over_shares(X x, Body body) {
    constexpr int units = 256;
    Let<"stretch", usize> stretch;
    Let<"group", usize> group;  // of rows
    Let<"bits", u32> bits;
    Let<"row", usize> row;
    Let<"first", usize> first;
    Let<"at", Coordinates> at;
    Let<"gap", u32> gap;
    auto wanted = div_ceil(x.lines(), lit<pieces>);
    auto enough = team_bits<units>(wanted);
    auto team_size = [=] {
        if constexpr (in_strips) {
            return min(enough, lit<log2_of<units>> - team_bits<units / 32>(rows_of(x) / 64_c));
        } else {
            // A team that divides the row, or else takes so little of it that few units of the last stretch are idle.
            auto dividing = cast<u32>(trailing_zeros(cast<u32>(wanted)));
            return min(enough, max(max(dividing, 4_c), team_bits<units>(wanted / 8_c)));
        }
    }();
    auto stretches = div_ceil(x.lines(), lit<pieces> << team_size);
    auto groups = div_ceil(rows_of(x), lit<units> >> team_size);
    auto take_share = block(
        at = coordinates<rank_of<X> - 1>(row, shape_of(x)),
        gap = 1_c << bits,
        body(Share<pieces, decltype(at), decltype(first), decltype(gap), decltype(x.lines())>{}));
    auto work = block(
        bits = team_size,
        row = team_number<units>(group, bits),
        first = (stretch * lit<pieces> << bits) + (unit_pos & ((1_c << bits) - 1_c)),
        if_(row < rows_of(x) && first < x.lines(), std::move(take_share)));
    if constexpr (in_strips) {
        return over_cubes(group, groups, stretch, stretches, std::move(work));
    } else {
        return over_cubes(stretch, stretches, group, groups, std::move(work));
    }
}

// Enough loads in flight to hide the latency of memory, in a line of at most 16 lanes.
constexpr int pieces_for(Tier tier) {
    if (tier.general) return 4;
    if (tier.lanes == 1) return 8;
    return tier.lanes == 16 ? 1 : 2;
}
inline constexpr int share_reach = 256 * 8;

template <class X> constexpr auto broadcast_strides_of(X x) {
    return [=](auto axis) { return select(x.shape(axis) == 1_c, 0_c, x.stride(axis)); };
}

template <int rank, bool broadcasts, class F, class Inputs, class Parameters> struct MapLines;

// `F` takes a line of each input, and then the extra parameters. Without `broadcasts` the shapes are equal, which
// keeps the arguments within Vulkan's push constants.
template <int rank, bool broadcasts, class F, class... Ts, class... Extra>
struct MapLines<rank, broadcasts, F, List<Ts...>, List<Extra...>> {
    using Result = scalar_t<decltype(F{}(empty<Line<Ts, 1>>()..., Extra{}...))>;

    template <class Body> static constexpr auto expects_shapes(auto, Body body) { return body; }
    template <class Body> static constexpr auto expects_shapes(auto output, Body body, auto input, auto... rest) {
        if constexpr (broadcasts) {
            return expects_over<rank>(fits_in(input, output), expects_shapes(output, body, rest...));
        } else {
            return expects_shape<rank>(output, input, expects_shapes(output, body, rest...));
        }
    }

    template <Tier tier, std::size_t index, class T>
    using Input = InTensor<maps::input_name<index, sizeof...(Ts)>(), Line<T, tier.lanes>, rank, in_place>;
    template <Tier tier> using Output = OutTensor<"output", Line<Result, tier.lanes>, rank>;

    template <Tier tier, std::size_t... index> static constexpr auto make(std::index_sequence<index...>) {
        return kernel(cube<256>, [](Input<tier, index, Ts>... inputs, Output<tier> output, Extra... extra) {
            auto body = over_shares<pieces_for(tier)>(output, [=](auto share) {
                if constexpr (broadcasts) {
                    return share.store(output, F{}(share.load(inputs, broadcast_strides_of(inputs))..., extra...));
                } else {
                    return share.store(output, F{}(share.load(inputs, strides_of(inputs))..., extra...));
                }
            });
            return expects_shapes(output, when_in<tier>(lit<share_reach>, body, output, inputs...), inputs...);
        });
    }

    template <std::size_t... index> static constexpr auto make_flat(std::index_sequence<index...>) {
        using Flat = FlatMap<in_lines<Result, Ts...>.lanes, Output<in_scalars>>;
        return kernel(cube<Flat::units>,
            [](Input<in_scalars, index, Ts>... inputs, Output<in_scalars> output, Extra... extra) {
                auto values = [=] { return F{}(Flat::load(inputs)..., extra...); };
                return expects_shapes(output, Flat::over_lines(values, inputs...), inputs...);
            });
    }

    template <Moving way> static constexpr auto variant() {
        if constexpr (way == Moving::flat) {
            return for_gpus(strided(make_flat(std::index_sequence_for<Ts...>{})));
        } else {
            constexpr Tier scalar = way == Moving::scalars ? in_scalars : in_general;
            constexpr Tier chosen = way == Moving::lines ? in_lines<Result, Ts...> : scalar;
            return by_tier<chosen>([]<Tier tier> { return make<tier>(std::index_sequence_for<Ts...>{}); });
        }
    }

    template <Moving... ways> static constexpr auto moving() {
        constexpr int inputs = sizeof...(Ts);
        if constexpr (sizeof...(ways) != 0) {
            return joined_axes<{.tensors = inputs + 1, .lead = inputs, .repeated = broadcasts ? (1 << inputs) - 1 : 0}>(
                variants(variant<ways>()...));
        } else if constexpr (broadcasts && inputs > 1 && in_lines<Result, Ts...>.lanes >= 4) {
            return moving<Moving::lines, Moving::flat, Moving::scalars, Moving::anything>();
        } else {
            return moving<Moving::lines, Moving::scalars, Moving::anything>();
        }
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// An element-wise map of up to 10 strided tensors, which stores `f(x0, x1, ...)`. Its launcher takes
/// `(input0, input1, ..., output)`. An input with an extent of 1 is broadcast along that axis. The output may be an
/// input of the same shape and strides.
template <int rank, class First, class... Rest, class F> constexpr auto map_tensors(F f) {
    static_assert(sizeof...(Rest) < 10, "cubex: map_tensors takes at most 10 inputs");
    using namespace detail::blocks;
    constexpr auto by_lane = fn<"by_lane">([=](auto first, auto... rest) {
        return make_line<lanes_of<decltype(first)>>([=](auto lane) { return f(first[lane], rest[lane]...); });
    });
    return MapLines<rank, true, decltype(by_lane), List<First, Rest...>, List<>>::template moving<>();
}

/// An element-wise map whose `fn` takes whole lines, so that it may branch once for all their lanes. Its launcher takes
/// `(input0, input1, ..., output, extra...)`: `map_lines<rank>(types<f32, f32>, types<Scalar<"a", f32>>, f)` stores
/// `f(x0, x1, a)`. The tensors have one shape, and an input is broadcast by a stride of 0. `ways` keeps only some of
/// the variants.
template <int rank, Moving... ways, class... Ts, class... Extra, class F, template <class...> class Types>
constexpr auto map_lines(Types<Ts...>, Types<Extra...>, F) {
    static_assert(sizeof...(Ts) >= 1 && sizeof...(Ts) <= 10, "cubex: map_lines takes 1 to 10 inputs");
    using namespace detail::blocks;
    return MapLines<rank, false, F, List<Ts...>, List<Extra...>>::template moving<ways...>();
}

/// Sets every element of a strided tensor. Its launcher takes `(output, value)`.
template <class T, int rank> constexpr auto fill_tensor() {
    using namespace detail::blocks;
    return joined_axes<{.tensors = 1}>(by_tier<in_lines<T>, in_scalars, in_general>([]<Tier tier> {
        return kernel(cube<256>, [](OutTensor<"output", Line<T, tier.lanes>, rank> output, Scalar<"value", T> value) {
            constexpr int pieces = pieces_for(tier);
            auto body = over_shares<pieces>(output, [=](auto share) {
                return share.store(output, fill<tier.lanes * pieces>(value));
            });
            return when_in<tier>(lit<share_reach>, body, output);
        });
    }));
}

}  // namespace cubex::kernels
