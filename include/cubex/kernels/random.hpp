// Filling tensors with random numbers. The generator is counter-based, so an element depends only on its index, and
// not on the tensor's strides or on which unit draws it.
#pragma once
#include <cubex/kernels/common/tiers.hpp>
#include <cubex/kernels/philox.hpp>

namespace cubex::detail::blocks {

template <int rank, class Draw, class... Extra> struct Random {
    using Drawn = ResultOf<Draw, Any<Line<u32, 4>>, Extra...>;
    using T = scalar_t<Drawn>;
    using Output = OutTensor<"output", T, rank>;

    static constexpr int lanes = lanes_of<Drawn>;
    static constexpr int units = 256;

    static constexpr auto is_contiguous(Output output) {
        auto is_astray = [=](auto axis) {
            auto later = product_over<rank>([=](auto other) { return select(other > axis, output.shape(other), 1_c); });
            return cast<usize>(output.shape(axis) > 1_c && output.stride(axis) != later);
        };
        return sum_over<rank>(is_astray) == 0_c;
    }

    // Stores the `i`th line of `length` elements. In a contiguous tensor all but a last partial line take one store.
    template <bool contiguous> static constexpr auto store(Output output, auto length, auto i, auto values) {
        Let<"lane", u32> lane;
        auto j = i * lit<lanes> + lane;
        auto one_by_one = unroll(lane, range(lit<lanes>),
            if_(j < length, output.storage()[if_(lit<contiguous>, j, offset_of(output, j))] = values[lane]));
        if constexpr (contiguous) {
            auto lines = as_lines<lanes>(output.storage());
            return if_(i < lines.len(), lines[i] = values, one_by_one);
        } else {
            return one_by_one;
        }
    }

    template <bool contiguous> static constexpr auto make() {
        return kernel(cube<units>, [](Output output, Scalar<"key", u64> key, Scalar<"sequence", u64> sequence,
                                       Scalar<"offset", u64> offset, Extra... extra) {
            constexpr int draws = contiguous ? 4 : 1;  // by each unit
            Let<"tile", usize> tile;
            Let<"turn", u32> turn;
            Let<"i", usize> i;
            Let<"words", Line<u32, 4>> words;
            Let<"values", Drawn> values;
            auto length = select(lit<contiguous>, output.storage().len(), output.len());
            auto count = div_ceil(length, lit<lanes>);
            auto counter = bit_cast<Line<u32, 4>>(line(offset + cast<u64>(i), sequence));
            auto draw = block(
                words = philox(counter, bit_cast<Line<u32, 2>>(key)),
                values = call_leading(Draw{}, words, extra...),
                store<contiguous>(output, length, i, values));
            auto body = over_cubes(tile, div_ceil(count, lit<units * draws>),
                unroll(turn, range(lit<draws>),
                    i = (tile * lit<draws> + turn) * lit<units> + unit_pos,
                    if_(i < count, draw)));
            return when(lit<!contiguous> || (is_contiguous(output) && has_room(output, lit<lanes>)), body);
        });
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// Fills a tensor with Philox random numbers, where `draw(words, extra...)` makes a line of elements from four random
/// u32. Its launcher takes `(output, key, sequence, offset, extra...)`. Counting with the last axis fastest, line `i`
/// has the counter `offset + i`, then `sequence`.
template <int rank, class... Extra, class Draw> constexpr auto random(Draw) {
    using Blocks = detail::blocks::Random<rank, Draw, Extra...>;
    return joined_axes<{.tensors = 1, .in_order = true}>(for_speed(strided(Blocks::template make<true>())),
        detail::blocks::general(Blocks::template make<false>()));
}

}  // namespace cubex::kernels
