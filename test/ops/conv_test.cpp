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
    CAPTURE(name_of(elem), in, taps, options.stride, options.padding, options.dilation, features_first, layout);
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
            add_product(x.data() + ((at[0] * in[1] + down) * in[2] + along) * in[3],
                        weights.data() + tap * in[3] * out[3],
                        expected.data() + pixel * out[3],
                        1,
                        in[3],
                        out[3]);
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
    REFUSED(conv2d(s, input, filter, output, {.stride = {0, 1}}), "a stride or a dilation must be at least 1");
    REFUSED(conv2d(s, input, filter, output, {.dilation = {1, 3}}), "fit in input [1, 5, 5, 2] with its padding");
    REFUSED(conv2d(s, Array(Elem::f16, {5, 5, 2}), filter, output), "must have 4 axes: image, y, x and channel");
    CHECK(output.is_untouched());
}
