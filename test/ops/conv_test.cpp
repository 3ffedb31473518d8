// Convolution, beside its definition in f64.
#include "ops/cases.hpp"
#include "ops/products.hpp"
#include "runtime/refusal.hpp"

using namespace test;
namespace ops = cubex::ops;

#define REFUSED(call, words) CHECK_REFUSED(ops::call, invalid_argument, words)

namespace {

// The filter's memory is [feature, y, x, channel] if it is `features_first`.
void check(Elem elem, const Shape& in, const Shape& taps, const ops::ConvOptions& options, bool features_first,
           Layout layout = Layout::dense) {
    CAPTURE(name_of(elem),
            in,
            taps,
            options.stride,
            options.padding,
            options.dilation,
            options.groups,
            features_first,
            layout);
    Shape out{in[0], 0, 0, taps[3]};
    for (const std::size_t axis : {0U, 1U}) {
        const std::size_t span = (taps[axis] - 1) * options.dilation[axis] + 1;
        out[axis + 1] = (in[axis + 1] + 2 * std::size_t{options.padding[axis]} - span) / options.stride[axis] + 1;
    }
    const Array input = Array::random(elem, in, layout, -1, 1, 1);
    const Array filter(elem,
                       taps,
                       features_first ? Layout::last_first : layout,
                       random_numbers(size_of(taps), -1, 1, 2));
    const Array output(elem, out, layout);
    ops::conv2d(stream(), input, filter, output, options);

    const Numbers x = input.values();
    const Numbers weights = filter.values();
    Numbers expected(size_of(out));
    for (std::size_t pixel = 0; pixel < out[0] * out[1] * out[2]; ++pixel) {
        const Shape at = coordinates({out[0], out[1], out[2]}, pixel);
        for (std::size_t tap = 0; tap < taps[0] * taps[1]; ++tap) {
            const std::size_t down =
                at[1] * options.stride[0] + tap / taps[1] * options.dilation[0] - options.padding[0];
            const std::size_t along =
                at[2] * options.stride[1] + tap % taps[1] * options.dilation[1] - options.padding[1];
            if (down >= in[1] || along >= in[2]) continue;
            const double* const channels = x.data() + ((at[0] * in[1] + down) * in[2] + along) * in[3];
            for (std::size_t i = 0; i < taps[2] * out[3]; ++i) {
                const std::size_t group = i % out[3] / (out[3] / options.groups);
                expected[pixel * out[3] + i % out[3]] +=
                    channels[group * taps[2] + i / out[3]] * weights[tap * taps[2] * out[3] + i];
            }
        }
    }
    CHECK_NEAR(output.values(), expected, product_tolerance(elem), 1);
}

}  // namespace

TEST_CASE("conv2d of each type, with the filter in either order") {
    for (const Elem elem : {Elem::bf16, Elem::f16, Elem::f32}) {
        for (const bool features_first : {false, true}) {
            check(elem, {2, 7, 5, 16}, {3, 3, 16, 24}, {.padding = {1, 1}}, features_first);
            if (elem != Elem::f16) check(elem, {1, 6, 6, 72}, {1, 3, 72, 136}, {.padding = {0, 1}}, features_first);
        }
    }
}

TEST_CASE("conv2d with stride, padding and dilation") {
    for (const Elem elem : {Elem::f16, Elem::f32}) {
        check(elem, {2, 11, 9, 8}, {3, 2, 8, 8}, {{2, 3}, {4, 0}, {2, 5}}, true);
        check(elem, {1, 12, 13, 3}, {7, 7, 3, 5}, {{2, 2}, {3, 3}}, true);
        check(elem, {3, 1, 1, 8}, {1, 1, 8, 8}, {}, false);
    }
}

TEST_CASE("conv2d in groups, down to depthwise") {
    for (const Elem elem : {Elem::bf16, Elem::f32}) {
        check(elem, {2, 6, 9, 40}, {3, 3, 1, 40}, {.padding = {1, 1}, .groups = 40}, true);
        check(elem, {1, 9, 11, 8}, {2, 7, 1, 8}, {.padding = {0, 3}, .groups = 8}, false);
        check(elem, {1, 9, 11, 8}, {3, 3, 1, 8}, {{2, 2}, {1, 1}, {1, 1}, 8}, true);
        check(elem, {1, 5, 19, 8}, {1, 5, 1, 8}, {{1, 2}, {0, 2}, {1, 2}, 8}, true);
        check(elem, {1, 5, 5, 5}, {3, 3, 1, 10}, {.groups = 5}, true);
        for (const std::size_t channels : {4U, 8U, 16U})
            check(elem, {1, 5, 6, 48}, {3, 3, channels, 48}, {.groups = static_cast<cubex::u32>(48 / channels)}, true);
        check(elem, {1, 4, 4, 144}, {2, 2, 72, 48}, {.groups = 2}, false);
    }
}

TEST_CASE("an infinity stays in its own group, and under its own taps") {
    for (const std::size_t channels : {1U, 3U, 8U, 24U}) {
        const cubex::u32 groups = channels == 3 ? 1 : 8;
        const Shape in{1, 10, 18, groups * channels};
        const Shape out{1, 10, 16, channels == 3 ? 32 : in[3]};
        Numbers image(size_of(in), 1);
        image[3 * in[3]] = infinity;
        const Array output(Elem::bf16, out);
        const Shape taps{1, 3, channels, out[3]};
        ops::conv2d(stream(),
                    Array(Elem::bf16, in, Layout::dense, image),
                    Array(Elem::bf16, taps, Layout::last_first, Numbers(size_of(taps), 1)),
                    output,
                    {.groups = groups});
        CHECK_EXACT(output, tabulate<double>(size_of(out), [&](std::size_t i) {
                        const bool sees_it = i / out[3] >= 1 && i / out[3] <= 3 && i % out[3] < out[3] / groups;
                        return sees_it ? infinity : 3 * static_cast<double>(channels);
                    }));
    }
}

TEST_CASE("conv2d of few channels, of unaligned ones, of wide images and of deep filters") {
    for (const Elem elem : {Elem::f16, Elem::f32}) {
        check(elem, {2, 21, 23, 3}, {5, 3, 3, 40}, {{2, 2}, {2, 3}, {1, 2}}, elem == Elem::f16);
        check(elem, {1, 12, 12, 35}, {1, 2, 35, 33}, {}, false, Layout::reversed);
        check(elem, {1, 2, 127, 32}, {2, 3, 32, 160}, {.padding = {0, 2}, .dilation = {1, 2}}, true);
        check(elem, {1, 3, 3, 264}, {3, 3, 264, 16}, {.padding = {1, 1}}, true);
    }
}

TEST_CASE("conv2d of seeded shapes, which reach each tiling of a large device") {
    if (!device().properties().is_gpu) SKIP("their products take a processor too long");
    const Numbers draws = random_numbers(4UL * 48, 0, 1, 7);
    for (std::size_t i = 0; i < draws.size() / 4; ++i) {
        const auto extent = [&](std::size_t axis, double bits) {
            return static_cast<std::size_t>(std::exp2(bits * draws[4 * i + axis]));
        };
        const std::size_t width = 4 * extent(0, 6.5);
        const std::size_t channels = 8 * extent(1, 4.5);
        const std::size_t features = 16 * extent(2, 5);
        const std::size_t taps = 1 + i % 3;
        const std::size_t most_rows = (std::size_t{1} << 26) / (width * channels * features * taps);
        check(i % 8 == 0 ? Elem::f32 : Elem::bf16,
              {2, 1 + std::min(8 * extent(3, 5), most_rows), width, channels},
              {1, taps, channels, features},
              {.stride = {1, i % 5 == 0 ? 2U : 1U}, .padding = {0, taps == 1 ? 0U : 1U}},
              i % 4 != 0);
    }
}

TEST_CASE("conv2d with more tiles than the device has cores") {
    const std::size_t images = std::min(device().properties().cores, 256U) + 1;
    check(Elem::bf16, {images, 17, 16, 8}, {1, 1, 8, 8}, {}, true);
    check(Elem::bf16, {images, 9, 16, 8}, {1, 2, 8, 136}, {}, true);
}

TEST_CASE("conv2d in any layout, and of nothing") {
    for (const Layout layout : layouts)
        check(Elem::bf16, {2, 5, 4, 8}, {2, 2, 8, 16}, {.padding = {1, 0}}, false, layout);
    check(Elem::bf16, {0, 3, 3, 8}, {3, 3, 8, 8}, {}, false);
    check(Elem::bf16, {1, 3, 3, 0}, {3, 3, 0, 8}, {}, false);
}

TEST_CASE("what conv2d refuses") {
    const Array input(Elem::f16, {1, 5, 5, 2});
    const Array filter(Elem::f16, {3, 3, 2, 4});
    const Array output(Elem::f16, {1, 3, 3, 4});
    const cubex::Stream s = stream();
    REFUSED(conv2d(s, input, filter, output, {.padding = {1, 0}}),
            "output [1, 3, 3, 4] does not match input [1, 5, 5, 2]: its shape must be [1, 5, 3, 4]");
    REFUSED(conv2d(s, input, Array(Elem::f16, {4, 3, 3, 2}), output),
            "filter [4, 3, 3, 2] does not match input [1, 5, 5, 2]");
    for (const cubex::u32 groups : {0U, 4U})
        REFUSED(conv2d(s, input, filter, output, {.groups = groups}),
                "groups must share out evenly the channels of input");
    REFUSED(conv2d(s, input, filter, output, {.groups = 2}), "its shape must be [3, 3, 1, 4]");
    REFUSED(conv2d(s, input, filter, output, {.stride = {0, 1}}), "a stride or a dilation must be at least 1");
    REFUSED(conv2d(s, input, filter, output, {.dilation = {1, 3}}), "fit in input [1, 5, 5, 2] with its padding");
    REFUSED(conv2d(s, Array(Elem::f16, {5, 5, 2}), filter, output), "must have 4 axes: image, y, x and channel");
    CHECK(output.is_untouched());
}
