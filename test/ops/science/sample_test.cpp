// Sampling.
#include <cmath>

#include "ops/cases.hpp"
#include "runtime/refusal.hpp"

using namespace test;
namespace ops = cubex::ops;
using ops::Edge, ops::Filter;

namespace {

// Or -1, for a zero.
long index_within(long index, long extent, Edge edge) {
    if (edge == Edge::clamp) return std::clamp(index, 0L, extent - 1);
    if (edge == Edge::zero) return index >= 0 && index < extent ? index : -1;
    const long period = edge == Edge::wrap ? extent : 2 * extent;
    const long phase = (index % period + period) % period;
    return phase < extent ? phase : period - 1 - phase;
}

// The input's last axis is its channels.
double sampled(const Numbers& input, const Shape& shape, const double* point, std::size_t channel,
               ops::SampleOptions how) {
    const std::size_t axes = shape.size() - 1;
    double sum = 0;
    for (std::size_t corner = 0; corner < std::size_t{1} << axes; ++corner) {
        double weight = 1;
        Shape at(axes + 1, channel);
        for (std::size_t axis = 0; axis < axes; ++axis) {
            const double place = how.filter == Filter::nearest ? std::floor(point[axis] + 0.5) : point[axis];
            const double whole = std::floor(place) + static_cast<double>(corner >> axis & 1);
            const long index = index_within(std::lround(whole), static_cast<long>(shape[axis]), how.edge);
            weight *= index < 0 ? 0 : 1 - std::abs(whole - place);
            at[axis] = static_cast<std::size_t>(std::max(index, 0L));
        }
        sum += weight * input[index_of(shape, at)];
    }
    return sum;
}

}  // namespace

TEST_CASE("sample, with each filter and edge") {
    const std::vector<Elem> elems = usable({Elem::f32, Elem::u8, Elem::f16, Elem::f64, Elem::bf16});
    std::size_t nth = 0;
    for (const Shape& shape : {Shape{5, 1}, Shape{1, 2}, Shape{4, 7, 3}, Shape{3, 4, 2, 1}}) {
        for (const Edge edge : {Edge::clamp, Edge::wrap, Edge::mirror, Edge::zero}) {
            for (const Filter filter : {Filter::nearest, Filter::linear}) {
                const Elem elem = elems[nth++ % elems.size()];
                const std::size_t axes = shape.size() - 1;
                const std::size_t channels = shape[axes];
                CAPTURE(shape, edge, filter, name_of(elem));
                Numbers places = random_numbers(300 * axes, nth % 3 == 0 ? -20 : -2, nth % 3 == 0 ? 20 : 6);
                for (double& place : places) place = std::floor(8 * place) / 8;
                const auto with_channels = [&](Shape extents) {
                    if (channels != 1) extents.push_back(channels);
                    return extents;
                };
                const Array x = Array::random(elem,
                                              with_channels({shape.begin(), shape.end() - 1}),
                                              layouts[nth % std::size(layouts)],
                                              1,
                                              200);
                const Array points(elem == Elem::f64 ? elem : Elem::f32, {20, 15, axes}, Layout::padded, places);
                const Array y(elem, with_channels({20, 15}));
                ops::sample(stream(), x, points, y, {filter, edge});
                const Numbers input = x.values();
                const auto expected = tabulate<double>(300 * channels, [&](std::size_t i) {
                    return sampled(input, shape, &places[i / channels * axes], i % channels, {filter, edge});
                });
                CHECK_NEAR(y.values(),
                           expected,
                           elem == Elem::u8 ? 0.5e-6 : 4 * precision(elem),
                           elem == Elem::u8 ? 1e6 : 200);
            }
        }
    }
}

TEST_CASE("sample reads nothing outside its input, wherever the points are") {
    const Array x(Elem::f32, {3}, Layout::spaced, {7, 7, 7});
    const Array points(Elem::f32, {6, 1}, Layout::dense, {3e9, -3e9, 1e30, infinity, -infinity, not_a_number});
    const Array y(Elem::f32, {6});
    for (const Edge edge : {Edge::clamp, Edge::wrap, Edge::mirror}) {
        ops::sample(stream(), x, points, y, {Filter::nearest, edge});
        CHECK_EXACT(y, Numbers(6, 7));
        ops::sample(stream(), x, points, y, {Filter::linear, edge});
        CHECK_EXACT(y, {7, 7, 7, not_a_number, not_a_number, not_a_number});
        ops::sample(stream(), Array(Elem::f32, {0}), points, y, {Filter::nearest, edge});
        CHECK_EXACT(y, Numbers(6, 0));
    }
    CHECK_REFUSED(ops::sample(stream(), x, Array(Elem::f32, {6, 2}), y),
                  invalid_argument,
                  "the last axis of points [6, 2]");
    CHECK_REFUSED(ops::sample(stream(), x, points, Array(Elem::f32, {5})), invalid_argument, "its shape must be [6]");
}
