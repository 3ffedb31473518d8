// Filling tensors with random numbers.
#pragma once
#include <cubex/kernels/philox.hpp>
#include <cubex/kernels/tiers.hpp>

namespace cubex::detail::blocks {

template <int rank, class Draw, class... Extra> struct Random {
    using Drawn = ResultOf<Draw, Any<Line<u32, 4>>, Extra...>;
    using T = scalar_t<Drawn>;
    static constexpr int lanes = lanes_of<Drawn>;

    template <bool dense> static constexpr auto make() {
        return kernel(
            cube<256>,
            [](OutTensor<"output", T, rank> output,
               Scalar<"seed", u64>
                   seed,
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
                               bit_cast<Line<u32, 2>>(seed)),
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

/// A launcher `(output, seed, sequence, offset, extra...)`. `draw(words, extra...)` makes a line of `n` elements from
/// four random words. Counting with the last axis fastest, the `i`th line has the counter `offset + i`, then
/// `sequence`.
template <int rank, class... Extra, class Draw> constexpr auto random(Draw) {
    using Blocks = detail::blocks::Random<rank, Draw, Extra...>;
    return variants(strided(Blocks::template make<true>()), detail::blocks::general(Blocks::template make<false>()));
}

/// Also takes `low`, `width` and `top`, and draws `low + width * u` but at most `top`.
template <class T, int rank> constexpr auto uniform() {
    using A = Widened<T>;
    return random<rank, Scalar<"low", A>, Scalar<"width", A>, Scalar<"top", A>>(
        fn([](auto words, auto low, auto width, auto top) {
            return cast<T>(min(precise(low + width * standard_uniform<A>(words)), top));
        }));
}

/// Also takes `mean` and `deviation`.
template <class T, int rank> constexpr auto normal() {
    using A = Widened<T>;
    return random<rank, Scalar<"mean", A>, Scalar<"deviation", A>>(fn([](auto words, auto mean, auto deviation) {
        return cast<T>(precise(mean + deviation * standard_normal<A>(words)));
    }));
}

/// Also takes `chance`, in 2^32, and `one`, which an element is with that chance. Otherwise it is zero.
template <class T, int rank> constexpr auto bernoulli() {
    return random<rank, Scalar<"chance", u64>, Scalar<"one", T>>(
        fn([](auto words, auto chance, auto one) { return select(cast<u64>(words) < chance, one, empty<T>()); }));
}

}  // namespace cubex::kernels
