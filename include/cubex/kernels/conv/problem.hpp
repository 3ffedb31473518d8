// A convolution as a matmul. Its rows are the output's pixels, and its depth is the taps of the filter by the channels.
#pragma once
#include <cubex/kernels/products/operands.hpp>

namespace cubex::detail::blocks {

// Each for y and then x.
using ConvStride = Scalar<"stride", Line<u32, 2>>;
using ConvPadding = Scalar<"padding", Line<u32, 2>>;
using ConvDilation = Scalar<"dilation", Line<u32, 2>>;

constexpr auto groups_of(auto input, auto filter) { return max(input.shape(3_c) / max(filter.shape(2_c), 1_c), 1_c); }

// The output has a pixel for each place where the filter fits in the padded input.
constexpr auto expects_sides(auto input, auto filter, auto output, auto body) {
    auto fits = [=](auto axis, auto inner) {
        constexpr ConvStride stride;
        auto padded = input.shape(axis + 1_c) + 2_c * cast<usize>(ConvPadding{}[axis]);
        auto span = (filter.shape(axis) - 1_c) * ConvDilation{}[axis] + 1_c;
        return expects(stride[axis] > 0_c,
            expects(filter.shape(axis) > 0_c,
                expects(span <= padded,
                    expects(output.shape(axis + 1_c) == (padded - span) / stride[axis] + 1_c, std::move(inner)))));
    };
    return expects(input.shape(0_c) == output.shape(0_c),
        expects(input.shape(3_c) == groups_of(input, filter) * filter.shape(2_c),
            expects(filter.shape(3_c) == output.shape(3_c),
                expects(output.shape(3_c) % groups_of(input, filter) == 0_c, fits(0_c, fits(1_c, std::move(body)))))));
}

// As [group, ..., its share of the last axis].
constexpr auto in_groups(auto x, auto groups) {
    auto each = x.shape(3_c) / groups;
    return as_tensor(x.storage(), groups, x.shape(0_c), x.shape(1_c), x.shape(2_c), each,
        each * x.stride(3_c), x.stride(0_c), x.stride(1_c), x.stride(2_c), x.stride(3_c));
}

// Whether its pixels are evenly spaced, in the order of their coordinates.
constexpr auto is_one_row(auto x) {
    return (x.shape(1_c) == 1_c || x.stride(1_c) == x.shape(2_c) * x.stride(2_c)) &&
           (x.shape(0_c) == 1_c || x.stride(0_c) == x.shape(1_c) * x.shape(2_c) * x.stride(2_c));
}
constexpr auto as_one_row(auto x) {
    return as_tensor(x.storage(), 1_c, 1_c, product_over<3>(shape_of(x)), x.shape(3_c), 0_c, 0_c, x.stride(2_c),
        x.stride(3_c));
}

template <class Element, class Epilogue, class... Extra> struct Convolution {
    using T = Element;
    using Result = ResultOf<Epilogue, Any<SumOf<T>>, Any<usize>, Any<usize>, Extra...>;
    using Input = InTensor<"input", T, 4>;          // [image, y, x, channel]
    using Filter = InTensor<"filter", T, 4>;        // [y, x, channel of a group, feature]
    using Output = OutTensor<"output", Result, 4>;  // [image, y, x, feature]
    using Stride = ConvStride;
    using Padding = ConvPadding;
    using Dilation = ConvDilation;

    static constexpr Input input{};
    static constexpr Filter filter{};
    static constexpr Output output{};
    static constexpr Stride stride{};
    static constexpr Padding padding{};
    static constexpr Dilation dilation{};

    static constexpr auto pixels() { return product_over<3>(shape_of(output)); }
    static constexpr auto channels() { return filter.shape(2_c); }  // of a group
    static constexpr auto groups() { return groups_of(input, filter); }
    static constexpr auto features() { return output.shape(3_c); }
    static constexpr auto taps() { return filter.shape(0_c) * filter.shape(1_c); }

    // The lambda of a kernel or of steps, whose body is `make()`. The output's sides may be any, since all that lies
    // outside the input is zero.
    static constexpr auto taking(auto make) {
        return [=](Input, Filter, Output, Stride, Padding, Dilation, Extra...) { return make(); };
    }

    // Whether 32 bits are enough for its pixels, their coordinates and its depth, with a tile to spare.
    static constexpr auto is_small() {
        auto below = [](auto n) { return n < 0x4000'0000_c; };
        return below(pixels()) && below(taps() * channels()) && below(input.shape(1_c) + padding[0_c]) &&
               below(input.shape(2_c) + padding[1_c]);
    }

    static constexpr auto call(auto kernels, auto... first) { return launch(kernels, first..., Extra{}...); }

    // The lambda of a kernel with these parameters first.
    template <class... First> static constexpr auto taking_only(auto make) {
        return [=](First..., Extra...) { return make(); };
    }

    static constexpr auto finish = fn([](auto sum, auto pixel, auto feature) {
        return call_leading(Epilogue{}, sum, pixel, feature, Extra{}...);
    });
};

// The same as one product for each group, which has an axis of its own so that no tile reaches into the next.
template <class P> struct Grouped {
    using T = typename P::T;
    using Sum = f32;
    using Input = InTensor<"input", T, 5>;                      // [group, image, y, x, channel]
    using Filter = InTensor<"filter", T, 5>;                    // [group, y, x, channel, feature]
    using Output = OutTensor<"output", typename P::Result, 5>;  // [group, image, y, x, feature]

    static constexpr Input input{};
    static constexpr Filter filter{};
    static constexpr Output output{};

    static constexpr auto pixels() { return output.shape(1_c) * output.shape(2_c) * output.shape(3_c); }
    static constexpr auto groups() { return output.shape(0_c); }
    static constexpr auto channels() { return input.shape(4_c); }
    static constexpr auto features() { return output.shape(4_c); }
    static constexpr auto taps() { return filter.shape(1_c) * filter.shape(2_c); }

    template <class... More> static constexpr auto taking(auto make) {
        return P::template taking_only<Input, Filter, Output, typename P::Stride, typename P::Padding,
            typename P::Dilation, More...>(make);
    }

    // In steps that take the parameters of `P`.
    static constexpr auto call(auto kernels, auto... more) {
        return P::call(kernels, in_groups(P::input, P::groups()), in_groups(P::filter, P::groups()),
            in_groups(P::output, P::groups()), P::stride, P::padding, P::dilation, more...);
    }

    // Calls `use` with the image, y and x of a pixel of the output.
    static constexpr auto at(auto pixel, auto use) {
        auto row = pixel / output.shape(3_c);
        auto image = row / output.shape(2_c);
        return use(image, row - image * output.shape(2_c), pixel - row * output.shape(3_c));
    }

    static constexpr auto finish(auto sum, auto group, auto pixel, auto feature) {
        return P::finish(std::move(sum), pixel, group * features() + feature);
    }

    // Stores one result.
    static constexpr auto leave(auto sum, auto group, auto pixel, auto feature) {
        return at(pixel, [=](auto... place) {
            return output(group, place..., feature) = finish(sum, group, pixel, feature);
        });
    }
};

}  // namespace cubex::detail::blocks
