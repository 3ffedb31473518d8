// A convolution as a matmul. Its rows are the output's pixels, and its depth is the taps of the filter by the channels.
#pragma once
#include <cubex/kernels/products/operand_tiles.hpp>

namespace cubex::detail::blocks {

template <class Factor, class Epilogue, class... Extra> struct Convolution {
    using Operand = Factor;
    using T = Held<Operand>;
    using Result = ResultOf<Epilogue, Any<SumOf<T>>, Any<usize>, Any<usize>, Extra...>;
    using Input = InTensor<"input", T, 4>;          // [image, y, x, channel]
    using Filter = InTensor<"filter", T, 4>;        // [y, x, channel, feature]
    using Output = OutTensor<"output", Result, 4>;  // [image, y, x, feature]
    // Each for y and then x.
    using Stride = Scalar<"stride", Line<u32, 2>>;
    using Padding = Scalar<"padding", Line<u32, 2>>;
    using Dilation = Scalar<"dilation", Line<u32, 2>>;

    static constexpr Input input{};
    static constexpr Filter filter{};
    static constexpr Output output{};

    static constexpr auto pixels() { return product_over<3>(shape_of(output)); }
    static constexpr auto channels() { return input.shape(3_c); }
    static constexpr auto features() { return output.shape(3_c); }
    static constexpr auto taps() { return filter.shape(0_c) * filter.shape(1_c); }

    // The lambda of a kernel, whose body is `make()`.
    static constexpr auto taking(auto make) {
        return [=](Input, Filter, Output, Stride, Padding, Dilation, Extra...) {
            auto fits = [](auto axis, auto body) {
                auto padded = input.shape(axis + 1_c) + 2_c * cast<usize>(Padding{}[axis]);
                auto span = (filter.shape(axis) - 1_c) * Dilation{}[axis] + 1_c;
                return expects(
                    Stride{}[axis] > 0_c,
                    expects(filter.shape(axis) > 0_c,
                        expects(span <= padded,
                            expects(output.shape(axis + 1_c) == (padded - span) / Stride{}[axis] + 1_c,
                                std::move(body)))));
            };
            return expects(input.shape(0_c) == output.shape(0_c),
                expects(filter.shape(2_c) == channels(),
                    expects(filter.shape(3_c) == features(), fits(0_c, fits(1_c, make())))));
        };
    }

    // Whether 32 bits are enough for what follows, with a tile to spare.
    static constexpr auto is_small() {
        auto below = [](auto n) { return n < 0x4000'0000_c; };
        return below(pixels()) && below(input.shape(1_c) + Padding{}[0_c]) && below(input.shape(2_c) + Padding{}[1_c]);
    }

    static constexpr auto split = fn([](auto pixel) {
        return let(pixel / output.shape(2_c), [=](auto row) {
            return let(row / output.shape(1_c), [=](auto image) {
                return tuple(image, row - image * output.shape(1_c), pixel - row * output.shape(2_c));
            });
        });
    });

    // The y, the x and the place in the input of a pixel's first tap. In the padding they have wrapped around.
    static constexpr auto corner = fn([](auto pixel) {
        return let(split(pixel), [=](auto image, auto down, auto along) {
            auto y = select(pixel < pixels(), down * Stride{}[0_c] - Padding{}[0_c], limits<usize>::max / 2_c);
            auto x = along * Stride{}[1_c] - Padding{}[1_c];
            return line(y,
                x,
                image * input.stride(0_c) + y * input.stride(1_c) + x * input.stride(2_c),
                cast<usize>(0_c));
        });
    });

    // Starts to copy one tap's `channel` for each pixel whose corner this unit has. `exists` may turn them all to
    // zeros.
    template <class Copy>
    static constexpr auto gather(auto array, auto stage, auto corners, auto down, auto along, auto channel,
        auto exists) {
        constexpr int lanes = Copy::lanes;
        auto y = down * Dilation{}[0_c];
        auto x = along * Dilation{}[1_c];
        return let(
            y,
            x,
            y * input.stride(1_c) + x * input.stride(2_c) + channel * input.stride(3_c),
            select(exists, input.shape(1_c), 0_c),
            [=](auto dy, auto dx, auto offset, auto height) {
                return Copy::copy(array, stage, [=](auto turn) {
                    return let(corners[turn], [=](auto at) {
                        auto inside = (at[0_c] + dy < height) & (at[1_c] + dx < input.shape(2_c));
                        return as_lines<lanes>(
                            input.storage())[select(inside, (at[2_c] + offset) / lit<lanes>, limits<usize>::max)];
                    });
                });
            });
    }

    // Runs `body(corners)` with those of this unit's rows of a tile.
    template <class Copy> static constexpr auto with_corners(auto top, auto body) {
        return let(local<Line<usize, 4>, Copy::turns>, [=](auto corners) {
            return block(unroll(range(lit<Copy::turns>),
                             [=](auto turn) { return corners[turn] = corner(top + Copy::row(turn)); }),
                body(corners));
        });
    }

    static constexpr auto finish = fn([](auto sum, auto, auto pixel, auto feature) {
        return call_leading(Epilogue{}, sum, pixel, feature, Extra{}...);
    });
};

// Whether some axes of a tensor lie each inside the one before, so that one stride steps through them.
template <int first, int last> constexpr auto are_nested(auto x) {
    if constexpr (first == last) {
        return lit<true>;
    } else {
        auto inside = product_over<last - first>([=](auto i) { return x.shape(i + lit<first + 1>); });
        return (x.shape(lit<first>) == 1_c || x.stride(lit<first>) == inside * x.stride(lit<last>)) &&
               are_nested<first + 1, last>(x);
    }
}

}  // namespace cubex::detail::blocks
