// Softmax and the norms.
#include <cmath>

#include "ops/cases.hpp"

using namespace test;
namespace ops = cubex::ops;

namespace {

// The boundaries of a line, of each tiling, and of what a cube and a cluster hold.
const std::vector shapes = in_rows(2, around({8, 128, 1024, 4096, 8192, 40960}),
                                   {{0, 3}, {300, 5}, {37, 200}, {9, 517}, {1, 131080}, {2, 131077}, eight_axes});
const std::vector<Shape> common{{3, 2, 48}, {3, 400}, {3, 3, 1001}, {1, 8208}};

Numbers by_rows(Numbers values, const Shape& shape, std::size_t axis, const std::function<void(Numbers&)>& change) {
    for_each_row(shape, axis, [&](const Shape& places) {
        Numbers row = tabulate<double>(places.size(), [&](std::size_t i) { return values[places[i]]; });
        if (!row.empty()) change(row);
        for (std::size_t i = 0; i < row.size(); ++i) values[places[i]] = row[i];
    });
    return values;
}

double mean_of(const Numbers& row, const std::function<double(double)>& f) {
    long double total = 0;
    for (const double x : row) total += f(x);
    return static_cast<double>(total / row.size());
}

void log_softmax(Numbers& row) {
    const double peak = std::ranges::max(row);
    const double total = mean_of(row, [=](double x) { return std::exp(x - peak); }) * static_cast<double>(row.size());
    for (double& x : row) x = x - peak - std::log(total);
}

void softmax(Numbers& row) {
    log_softmax(row);
    for (double& x : row) x = std::exp(x);
}

auto norm(bool centred, const Numbers& weight, const Numbers& bias, double epsilon) {
    return [=](Numbers& row) {
        const double mean = centred ? mean_of(row, [](double x) { return x; }) : 0;
        const double spread = std::sqrt(mean_of(row, [=](double x) { return (x - mean) * (x - mean); }) + epsilon);
        for (std::size_t i = 0; i < row.size(); ++i)
            row[i] = (row[i] - mean) / spread * (weight.empty() ? 1 : weight[i]) + (bias.empty() ? 0 : bias[i]);
    };
}

double tolerance_of(Elem elem) { return precision(elem) * (precision(elem) > 1e-6 ? 1.1 : 64); }

}  // namespace

TEST_CASE("softmax") {
    for_cases(floats(), shapes, common, [](const Case& c) {
        const Array x = Array::random(c.elem, c.shape, c.input, 95, 105);
        const Array y(c.elem, c.shape, c.output);
        ops::softmax(stream(), x, y);
        // An f16 loses digits below 2^-14.
        CHECK_NEAR(y.values(),
                   by_rows(x.values(), c.shape, c.shape.size() - 1, softmax),
                   tolerance_of(c.elem),
                   c.elem == Elem::f16 ? 0x1p-14 : 0);
    });
}

TEST_CASE("log_softmax along any axis, in place") {
    for_cases(floats(), {{1, 1}, {150, 3}, {2, 9000}}, {{5, 6, 16}}, [](const Case& c) {
        for (std::size_t axis = 0; axis < c.shape.size(); ++axis) {
            CAPTURE(axis);
            const Array x = Array::random(c.elem, c.shape, c.input, -100, 100);
            const Numbers expected = by_rows(x.values(), c.shape, axis, log_softmax);
            ops::log_softmax(stream(), x, static_cast<int>(axis), x);
            CHECK_NEAR(x.values(), expected, tolerance_of(c.elem), 1.0);
        }
    });
}

// From one row for each cube to the most, with rows that a team holds, that it reads twice, and that are cut in parts.
TEST_CASE("rows that lie side by side") {
    for (const Shape& shape : std::vector<
             Shape>{{9, 700}, {17, 130}, {3, 33, 50}, {40, 257}, {260, 4100}, {8000, 2}, {8200, 3}, {9001, 37}}) {
        const std::size_t axis = shape.size() - 2;
        const Elem elem = floats()[shape.back() % 3];
        CAPTURE(shape, name_of(elem));
        const Array x = Array::random(elem, shape, Layout::dense, -4, 4);
        const Numbers expected = by_rows(x.values(), shape, axis, log_softmax);
        ops::log_softmax(stream(), x, static_cast<int>(axis), x);
        CHECK_NEAR(x.values(), expected, tolerance_of(elem), 1.0);
    }
}

TEST_CASE("softmax of masked, huge and undefined rows") {
    for (const Elem elem : floats()) {
        CAPTURE(name_of(elem));
        const Array x(elem,
                      {4, 2},
                      Layout::dense,
                      {-infinity, 3, -60000, 60000, -infinity, -infinity, 1, not_a_number});
        ops::softmax(stream(), x, x);
        CHECK_NEAR(x.values(),
                   {0, 1, 0, 1, not_a_number, not_a_number, not_a_number, not_a_number},
                   tolerance_of(elem));
    }
}

TEST_CASE("layernorm") {
    for_cases(floats(), shapes, common, [](const Case& c) {
        const Array x = Array::random(c.elem, c.shape, c.input, -2, 6);
        const Array weight = Array::random(c.elem, {c.shape.back()}, c.input, -2, 2, 2);
        const Array bias = Array::random(c.elem, {c.shape.back()}, c.output, -1, 1, 3);
        const Array y(c.elem, c.shape, c.output);
        ops::layernorm(stream(), x, weight, bias, y, 0.25);
        CHECK_NEAR(y.values(),
                   by_rows(x.values(), c.shape, c.shape.size() - 1, norm(true, weight.values(), bias.values(), 0.25)),
                   tolerance_of(c.elem),
                   1.0);
    });
}

TEST_CASE("layernorm keeps its digits under a large mean, and needs no weight or bias") {
    const Shape shape{2, 5000};
    const Array x = Array::random(Elem::f32, shape, Layout::dense, 9999, 10001);
    const Numbers expected = by_rows(x.values(), shape, 1, norm(true, {}, {}, 1e-5));
    ops::layernorm(stream(), x, {}, {}, x);
    CHECK_NEAR(x.values(), expected, 1e-2, 1.0);
}

TEST_CASE("rmsnorm") {
    for_cases(floats(), shapes, common, [](const Case& c) {
        const Array x = Array::random(c.elem, c.shape, c.input, -300, 600);
        const Array weight = Array::random(c.elem, {c.shape.back()}, c.input, -2, 2, 2);
        const Array y(c.elem, c.shape, c.output);
        const bool weighted = c.input != Layout::padded;
        weighted ? ops::rmsnorm(stream(), x, weight, y) : ops::rmsnorm(stream(), x, {}, y);
        CHECK_NEAR(y.values(),
                   by_rows(x.values(),
                           c.shape,
                           c.shape.size() - 1,
                           norm(false, weighted ? weight.values() : Numbers(), {}, 1e-5)),
                   tolerance_of(c.elem),
                   1.0);
    });
}

TEST_CASE("rows too few to fill a GPU, in place") {
    const Shape shape{2, (1 << 18) + 3};
    const Array x = Array::random(Elem::f32, shape, Layout::dense, -2, 6);
    const Array weight = Array::random(Elem::f32, {shape.back()}, Layout::dense, -2, 2, 2);
    const Numbers normal = by_rows(x.values(), shape, 1, norm(true, weight.values(), {}, 1e-5));
    ops::layernorm(stream(), x, weight, {}, x);
    CHECK_NEAR(x.values(), normal, tolerance_of(Elem::f32), 1.0);

    const Array y = Array::random(Elem::bf16, {1, shape.back()}, Layout::padded, -4, 4);
    const Numbers chances = by_rows(y.values(), {1, shape.back()}, 1, softmax);
    ops::softmax(stream(), y, y);
    CHECK_NEAR(y.values(), chances, tolerance_of(Elem::bf16));
}

// Staged through shared memory, with a last cube that is short; peeled, from every misalignment; and split.
TEST_CASE("packed rows of odd lengths, in place") {
    const std::vector<Shape>
        odd{{2, 1}, {2731, 3}, {301, 17}, {70, 127}, {33, 255}, {9, 257}, {9, 1031}, {8, 8201}, {3, (1 << 18) + 5}};
    for (const Shape& shape : odd) {
        for (const Elem elem : {Elem::bf16, Elem::f32}) {
            CAPTURE(shape, name_of(elem));
            const Array x = Array::random(elem, shape, Layout::dense, -2, 6);
            const Array weight = Array::random(elem, {shape.back()}, Layout::dense, -2, 2, 2);
            const Array bias = Array::random(elem, {shape.back()}, Layout::dense, -1, 1, 3);
            const Numbers normal = by_rows(x.values(), shape, 1, norm(true, weight.values(), bias.values(), 0.25));
            ops::layernorm(stream(), x, weight, bias, x, 0.25);
            CHECK_NEAR(x.values(), normal, tolerance_of(elem), 1.0);
            const Numbers chances = by_rows(x.values(), shape, 1, softmax);
            ops::softmax(stream(), x, x);
            CHECK_NEAR(x.values(), chances, tolerance_of(elem));
        }
    }
}

TEST_CASE("long rows that are misaligned differently in the input and the output") {
    const Shape shape{2, (1 << 18) + 1};
    const Array x = Array::random(Elem::bf16, shape, Layout::dense, -2, 6);
    const Array y(Elem::bf16, shape, Layout::aligned);
    ops::rmsnorm(stream(), x, {}, y);
    CHECK_NEAR(y.values(), by_rows(x.values(), shape, 1, norm(false, {}, {}, 1e-5)), tolerance_of(Elem::bf16), 1.0);
}

TEST_CASE("add_rmsnorm keeps the rounded sum, and norms it") {
    for_cases({Elem::bf16, Elem::f32, Elem::f16},
              {{0, 8}, {3, 1}, {2, 4104}, {2, 3, 2, 37}},
              {{3, 2, 48}},
              [](const Case& one) {
                  const Array x = Array::random(one.elem, one.shape, one.input, -2, 2);
                  const Array residual = Array::random(one.elem, one.shape, one.output, -2, 2, 2);
                  const Array weight = Array::random(one.elem, {one.shape.back()}, one.input, -1, 1, 3);
                  Numbers sum = x.values();
                  std::ranges::transform(sum, residual.values(), sum.begin(), [&](double a, double b) {
                      return rounded(one.elem, a + b);
                  });
                  const Numbers weights = weight.values();
                  ops::add_rmsnorm(stream(), x, residual, weight, x, 0.25);
                  CHECK_EXACT(residual, sum);
                  const Numbers expected = by_rows(sum, one.shape, one.shape.size() - 1, [&](Numbers& row) {
                      const double root = std::sqrt(mean_of(row, [](double value) { return value * value; }) + 0.25);
                      for (std::size_t i = 0; i < row.size(); ++i) row[i] *= weights[i] / root;
                  });
                  CHECK_NEAR(x.values(), expected, 1e-5 + precision(one.elem), 1e-2);
              });
}
