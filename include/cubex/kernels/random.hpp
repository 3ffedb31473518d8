// Filling tensors with random numbers.
#pragma once
#include <cubex/kernels/common/tiers.hpp>
#include <cubex/kernels/philox.hpp>

namespace cubex::detail::blocks {

template <int rank, class Draw, class... Extra> struct Random {
    using Drawn = ResultOf<Draw, Any<Line<u32, 4>>, Extra...>;
    using T = scalar_t<Drawn>;
    static constexpr int lanes = lanes_of<Drawn>;

    template <bool dense> static constexpr auto make() {
        return kernel(
            cube<256>,
            [](OutTensor<"output", T, rank> output,
                Scalar<"key", u64>
                    key,
                Scalar<"sequence", u64>
                    sequence,
                Scalar<"offset", u64>
                    offset,
                Extra... extra) {
                constexpr int draws = dense ? 4 : 1;
                auto length = select(lit<dense>, output.storage().len(), output.len());
                auto count = div_ceil(length, lit<lanes>);
                auto draw = fn([=](auto i) {
                    return let(
                        philox(bit_cast<Line<u32, 4>>(line(offset + cast<u64>(i), sequence)),
                            bit_cast<Line<u32, 2>>(key)),
                        [=](auto words) { return call_leading(Draw{}, words, extra...); },
                        [=](auto, auto values) {
                            auto one_by_one = unroll(range(lit<lanes>), [=](auto lane) {
                                auto j = i * lit<lanes> + lane;
                                return if_(j < length,
                                    output.storage()[if_(lit<dense>, j, offset_of(output, j))] = values[lane]);
                            });
                            if constexpr (dense) {
                                auto lines = as_lines<lanes>(output.storage());
                                return if_(i < lines.len(), lines[i] = values, one_by_one);
                            } else {
                                return one_by_one;
                            }
                        });
                });
                auto body = over_cubes(div_ceil(count, lit<256 * draws>), [=](auto cube) {
                    return unroll(range(lit<draws>), [=](auto k) {
                        auto i = (cube * lit<draws> + k) * 256_c + unit_pos;
                        return if_(i < count, draw(i));
                    });
                });
                auto is_dense = sum_over<rank>([=](auto axis) {
                    auto later = product_over<rank>(
                        [=](auto other) { return select(other > axis, output.shape(other), 1_c); });
                    return cast<usize>(output.shape(axis) > 1_c && output.stride(axis) != later);
                }) == 0_c;
                return when(lit<!dense> || (is_dense && has_room(output, lit<lanes>)), body);
            });
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A launcher `(output, key, sequence, offset, extra...)`. `draw(words, extra...)` makes a line of `n` elements from
/// four random words. Counting with the last axis fastest, the `i`th line has the counter `offset + i`, then
/// `sequence`.
template <int rank, class... Extra, class Draw> constexpr auto random(Draw) {
    using Blocks = detail::blocks::Random<rank, Draw, Extra...>;
    return joined_axes<{.tensors = 1, .in_order = true}>(for_speed(strided(Blocks::template make<true>())),
        detail::blocks::general(Blocks::template make<false>()));
}

}  // namespace cubex::kernels
