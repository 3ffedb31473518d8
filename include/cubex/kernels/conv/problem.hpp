// A convolution as a matmul. Its rows are the output's pixels, and its depth is the taps of the filter by the channels.
#pragma once
#include <cubex/kernels/products/operands.hpp>

namespace cubex::detail::blocks {

template <class Element, class Epilogue, class... Extra> struct Convolution {
    using T = Element;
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
    static constexpr Stride stride{};
    static constexpr Padding padding{};
    static constexpr Dilation dilation{};

    static constexpr auto pixels() { return product_over<3>(shape_of(output)); }
    static constexpr auto channels() { return input.shape(3_c); }
    static constexpr auto features() { return output.shape(3_c); }
    static constexpr auto taps() { return filter.shape(0_c) * filter.shape(1_c); }

    // The lambda of a kernel, whose body is `make()`.
    static constexpr auto taking(auto make) {
        return [=](Input, Filter, Output, Stride, Padding, Dilation, Extra...) {
            auto fits = [](auto axis, auto body) {
                auto padded = input.shape(axis + 1_c) + 2_c * cast<usize>(padding[axis]);
                auto span = (filter.shape(axis) - 1_c) * dilation[axis] + 1_c;
                return expects(
                    stride[axis] > 0_c,
                    expects(filter.shape(axis) > 0_c,
                        expects(span <= padded,
                            expects(output.shape(axis + 1_c) == (padded - span) / stride[axis] + 1_c,
                                std::move(body)))));
            };
            return expects(input.shape(0_c) == output.shape(0_c),
                expects(filter.shape(2_c) == channels(),
                    expects(filter.shape(3_c) == features(), fits(0_c, fits(1_c, make())))));
        };
    }

    // Whether 32 bits are enough for its pixels, their coordinates and its depth, with a tile to spare.
    static constexpr auto is_small() {
        auto below = [](auto n) { return n < 0x4000'0000_c; };
        return below(pixels()) && below(taps() * channels()) && below(input.shape(1_c) + padding[0_c]) &&
               below(input.shape(2_c) + padding[1_c]);
    }

    static constexpr auto finish = fn([](auto sum, auto pixel, auto feature) {
        return call_leading(Epilogue{}, sum, pixel, feature, Extra{}...);
    });
};

}  // namespace cubex::detail::blocks
