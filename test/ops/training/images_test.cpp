// The gradients of convolution, and pooling and resizing both ways, beside their definitions in f64.
#include <cmath>

#include "ops/cases.hpp"
#include "runtime/refusal.hpp"

using namespace test;
namespace ops = cubex::ops;

#define REFUSED(call, words) CHECK_REFUSED(ops::call, invalid_argument, words)

namespace {

void for_each(const Shape& shape, const std::function<void(std::size_t, const Shape&)>& visit) {
    for (std::size_t i = 0; i < size_of(shape); ++i) visit(i, coordinates(shape, i));
}

// The place of a tap's channel 0 in the input, unless it lies in the padding.
std::optional<std::size_t> place_of(const Shape& input, const Shape& at, std::array<std::size_t, 2> tap,
                                    const ops::ConvOptions& how) {
    const auto along = [&](std::size_t axis) {
        return at[axis + 1] * how.stride[axis] + tap[axis] * how.dilation[axis] - how.padding[axis];
    };
    if (along(0) >= input[1] || along(1) >= input[2]) return {};
    return ((at[0] * input[1] + along(0)) * input[2] + along(1)) * input[3];
}

Shape made_from(const Shape& input, const Shape& filter, const ops::ConvOptions& how) {
    const auto side = [&](std::size_t axis) {
        return (input[axis + 1] + 2UL * how.padding[axis] - (filter[axis] - 1) * how.dilation[axis] - 1) /
                   how.stride[axis] +
               1;
    };
    return {input[0], side(0), side(1), filter[3]};
}

void check_conv(Elem elem, const Shape& of_input, const Shape& of_filter, const ops::ConvOptions& how,
                Layout layout = Layout::dense, Layout filter_layout = Layout::last_first) {
    const Shape of_output = made_from(of_input, of_filter, how);
    CAPTURE(name_of(elem), of_input, of_filter, how.stride, how.padding, how.dilation, layout, filter_layout);
    const Elem wide = of_input[1] % 2 == 0 ? Elem::f32 : elem;
    const Array input = Array::random(elem, of_input, layout, -1, 1, 1);
    const Array filter = Array::random(elem, of_filter, filter_layout, -1, 1, 2);
    const Array seeds = Array::random(elem, of_output, layout, -1, 1, 3);
    const Array by_input(elem, of_input, layout), by_filter(wide, of_filter, filter_layout);
    ops::conv2d_backward_input(stream(), seeds, filter, by_input, how);
    ops::conv2d_backward_filter(stream(), input, seeds, by_filter, how);

    const Numbers x = input.values(), w = filter.values(), seed = seeds.values();
    Numbers by_x(x.size()), by_w(w.size());
    for_each(of_output, [&](std::size_t i, const Shape& at) {
        const std::size_t first = at[3] / (of_filter[3] / how.groups) * of_filter[2];
        for (std::size_t tap = 0; tap < of_filter[0] * of_filter[1]; ++tap) {
            const auto place = place_of(of_input, at, {tap / of_filter[1], tap % of_filter[1]}, how);
            for (std::size_t channel = 0; place && channel < of_filter[2]; ++channel) {
                const std::size_t own = (tap * of_filter[2] + channel) * of_filter[3] + at[3];
                by_x[*place + first + channel] += seed[i] * w[own];
                by_w[own] += seed[i] * x[*place + first + channel];
            }
        }
    });
    CHECK_NEAR(by_input.values(), by_x, precision(elem) + 2e-5, 4);
    CHECK_NEAR(by_filter.values(), by_w, precision(wide) + 1e-4, 4);
}

void check_pools(Elem elem, const Shape& of_input, const ops::PoolOptions& options, Layout layout) {
    const ops::ConvOptions how{.stride = options.stride.value_or(options.window), .padding = options.padding};
    const std::size_t area = std::size_t{options.window[0]} * options.window[1];
    const Shape of_output = made_from(of_input, {options.window[0], options.window[1], 1, of_input[3]}, how);
    CAPTURE(name_of(elem), of_input, of_output, layout);
    Numbers x = random_numbers(size_of(of_input), -9, 0, 1);
    for (double& value : x) value = std::floor(value);  // so that many are equal
    const Array input(elem, of_input, layout, x);
    const Array seeds = Array::random(elem, of_output, layout, -1, 1, 2);
    const Numbers seed = seeds.values();
    Numbers peaks(seed.size()), means(seed.size()), by_peaks(x.size()), by_means(x.size());
    for_each(of_output, [&](std::size_t i, const Shape& at) {
        std::size_t best = x.size();
        for (std::size_t tap = 0; tap < area; ++tap) {
            const auto place = place_of(of_input, at, {tap / options.window[1], tap % options.window[1]}, how);
            if (!place) continue;
            const std::size_t own = *place + at[3];
            if (best == x.size() || x[own] > x[best]) best = own;
            means[i] += x[own] / static_cast<double>(area);
            by_means[own] += seed[i] / static_cast<double>(area);
        }
        peaks[i] = x[best];
        by_peaks[best] += seed[i];
    });
    const Array output(elem, of_output, layout), gradient(elem, of_input, layout);
    ops::max_pool2d(stream(), input, output, options);
    CHECK_EXACT(output, peaks);
    ops::max_pool2d_backward(stream(), input, seeds, gradient, options);
    CHECK_NEAR(gradient.values(), by_peaks, precision(elem) + 1e-6, 1);
    ops::average_pool2d(stream(), input, output, options);
    CHECK_NEAR(output.values(), means, precision(elem) + 1e-6);
    ops::average_pool2d_backward(stream(), seeds, gradient, options);
    CHECK_NEAR(gradient.values(), by_means, precision(elem) + 1e-6, 1);
}

void check_resize(Elem elem, const Shape& of_input, std::array<std::size_t, 2> sides, ops::ResizeOptions how,
                  Layout layout) {
    const Shape of_output{of_input[0], sides[0], sides[1], of_input[3]};
    CAPTURE(name_of(elem), of_input, of_output, how.filter, how.align_corners, layout);
    const Array input = Array::random(elem, of_input, layout, -1, 1, 1);
    const Array seeds = Array::random(elem, of_output, layout, -1, 1, 2);
    const Numbers x = input.values(), seed = seeds.values();
    Numbers y(seed.size()), by_x(x.size());
    const auto share = [&](std::size_t axis, std::size_t made, std::size_t read) {
        const auto from = static_cast<double>(of_input[axis]), to = static_cast<double>(of_output[axis]),
                   own = static_cast<double>(made);
        if (how.filter == ops::Filter::nearest) return made * of_input[axis] / of_output[axis] == read ? 1.0 : 0.0;
        const double place =
            how.align_corners ? own * (from - 1) / std::max(to - 1, 1.0) : (own + 0.5) * from / to - 0.5;
        return std::max(1 - std::abs(std::clamp(place, 0.0, from - 1) - static_cast<double>(read)), 0.0);
    };
    for_each(of_output, [&](std::size_t i, const Shape& at) {
        for_each({of_input[1], of_input[2]}, [&](std::size_t, const Shape& read) {
            const std::size_t own = index_of(of_input, {at[0], read[0], read[1], at[3]});
            const double weight = share(1, at[1], read[0]) * share(2, at[2], read[1]);
            y[i] += weight * x[own];
            by_x[own] += weight * seed[i];
        });
    });
    const Array output(elem, of_output, layout), gradient(elem, of_input, layout);
    ops::resize2d(stream(), input, output, how);
    CHECK_NEAR(output.values(), y, precision(elem) + 1e-6, 1);
    ops::resize2d_backward(stream(), seeds, gradient, how);
    CHECK_NEAR(gradient.values(), by_x, precision(elem) + 1e-6, 1);
}

}  // namespace

TEST_CASE("the gradients of the usual convolutions") {
    for (const Elem elem : narrow_floats) check_conv(elem, {2, 6, 7, 16}, {3, 3, 16, 24}, {.padding = {1, 1}});
    check_conv(Elem::bf16, {2, 9, 8, 72}, {1, 1, 72, 40}, {});
    check_conv(Elem::f16, {1, 8, 8, 32}, {1, 1, 32, 16}, {.stride = {2, 2}}, Layout::dense, Layout::dense);
    check_conv(Elem::bf16, {1, 10, 9, 32}, {3, 3, 32, 32}, {.stride = {2, 2}, .padding = {1, 1}});
    check_conv(Elem::bf16, {1, 15, 16, 3}, {7, 7, 3, 16}, {.stride = {2, 2}, .padding = {3, 3}});
    check_conv(Elem::f16,
               {2, 6, 6, 16},
               {3, 3, 1, 16},
               {.padding = {1, 1}, .groups = 16},
               Layout::dense,
               Layout::dense);
    check_conv(Elem::bf16, {3, 23, 19, 24}, {3, 5, 1, 24}, {{2, 1}, {2, 3}, {1, 2}, 24});
    check_conv(Elem::bf16, {1, 5, 6, 32}, {2, 3, 16, 48}, {.groups = 2});
    check_conv(Elem::f32, {0, 5, 6, 4}, {2, 3, 4, 3}, {});
    check_conv(Elem::bf16, {1, 5, 6, 4}, {2, 3, 4, 0}, {});
}

TEST_CASE("the gradients of seeded convolutions, in any layout") {
    const bool is_gpu = device().properties().is_gpu;
    for (unsigned i = 0; i < (is_gpu ? 40U : 12U); ++i) {
        const Numbers draws = random_numbers(12, 0, 1, i);
        const auto up_to = [&](std::size_t nth, double most) { return 1 + static_cast<unsigned>(most * draws[nth]); };
        const ops::ConvOptions how{{up_to(0, 3), up_to(1, 3)},
                                   {up_to(2, 4) - 1, up_to(3, 3) - 1},
                                   {up_to(4, 2), up_to(5, 3)},
                                   i % 4 == 3 ? 2U : 1U};
        const std::size_t unit = i < 12 ? 1 : 32;
        const Shape filter{up_to(6, 4), up_to(7, 3), unit * up_to(8, 5), unit * how.groups * up_to(9, 5)};
        check_conv(narrow_floats[i % 3],
                   {2, 6 + up_to(10, 6), 6 + up_to(11, 6), how.groups * filter[2]},
                   filter,
                   how,
                   layouts[i < 12 ? i % 5 : 0],
                   i % 2 == 0 ? Layout::last_first : layouts[i / 2 % 5]);
    }
}

TEST_CASE("pooling and its gradients") {
    for (std::size_t i = 0; i < 6; ++i) {
        const Layout layout = layouts[i % 5];
        check_pools(narrow_floats[i % 3], {2, 7, 6, 8}, {}, layout);
        check_pools(narrow_floats[i % 3], {1, 8, 9, 8 + i}, {{3, 4}, {{2, 1}}, {1, 2}}, layout);
        check_pools(narrow_floats[i % 3], {1, 9, 2, 3}, {{2, 2}, {{4, 3}}}, layout);
    }
}

TEST_CASE("a NaN wins its window") {
    const Array output(Elem::f32, {1, 1, 1, 1});
    ops::max_pool2d(stream(), Array(Elem::f32, {1, 2, 2, 1}, Layout::dense, {1, not_a_number, 3, 2}), output);
    CHECK_EXACT(output, {not_a_number});
}

TEST_CASE("resizing and its gradient") {
    std::size_t turn = 0;
    for (const ops::ResizeOptions how : {ops::ResizeOptions{ops::Filter::nearest}, {}, {.align_corners = true}}) {
        for (const auto sides : {std::array<std::size_t, 2>{10, 8}, {3, 11}, {1, 1}, {5, 4}, {0, 3}}) {
            ++turn;
            check_resize(narrow_floats[turn % 3], {2, 5, 4, 8}, sides, how, layouts[turn % 4]);
        }
        check_resize(Elem::f32, {1, 1, 2, 3}, {4, 7}, how, Layout::dense);
    }
}

TEST_CASE("what the operations on images refuse") {
    const Array x(Elem::f16, {1, 4, 4, 2}), y(Elem::f16, {1, 2, 2, 2}), filter(Elem::f16, {2, 2, 2, 2}),
        none(Elem::f16, {1, 0, 4, 2});
    const cubex::Stream s = stream();
    REFUSED(conv2d_backward_input(s, y, filter, x),
            "output_gradient [1, 2, 2, 2] does not match input_gradient [1, 4, 4, 2]");
    REFUSED(conv2d_backward_filter(s, x, y, Array(Elem::bf16, {3, 3, 2, 2})), "filter_gradient");
    REFUSED(max_pool2d(s, x, y, {.window = {3, 3}}), "output [1, 2, 2, 2] does not match");
    REFUSED(max_pool2d(s, x, y, {.padding = {2, 0}}), "at most half the window");
    REFUSED(average_pool2d(s, x, y, {.window = {5, 1}}), "must fit in input");
    REFUSED(resize2d(s, none, y), "must have pixels");
    CHECK(y.is_untouched());
}
