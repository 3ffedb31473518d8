// Backward blocks, beside gradients that were worked out by hand.
#include "ops/training/attended.hpp"
#include "training.cubex.hpp"

using namespace test;

namespace {

template <class T, std::size_t rank> cubex::Tensor<T, rank> as_typed(const Array& array) {
    const cubex::ops::Output given = array;
    const cubex::AnyTensor& any = given.tensor();
    using Extents = std::span<const std::size_t, rank>;
    return {any.storage<T>(), Extents(any.shape.data(), rank), Extents(any.strides.data(), rank)};
}

Array floats_of(const Shape& shape, unsigned seed, Layout layout = Layout::dense) {
    return Array::random(Elem::f32, shape, layout, 0.5, 1.5, seed);
}
Array zeros_of(std::size_t size) { return {Elem::f32, {size}, Layout::dense, Numbers(size)}; }

void attend_both_ways(const Heads& all, const Array& weights, const Array& by_weights) {
    const auto heads = as_typed<cubex::f16, 4>;
    const auto sums = as_typed<float, 3>(all.log_sums);
    const auto bias = as_typed<float, 1>(weights).view();
    const float scale = 1 / std::sqrt(32.0F);
    training::attend(stream(),
                     heads(all.q),
                     heads(all.k),
                     heads(all.v),
                     heads(all.output),
                     sums,
                     {},
                     {},
                     scale,
                     true,
                     0,
                     0,
                     bias);
    training::through_attention(stream(),
                                heads(all.q),
                                heads(all.k),
                                heads(all.v),
                                heads(all.output),
                                sums,
                                heads(all.seed),
                                heads(all.by_q),
                                heads(all.by_k),
                                heads(all.by_v),
                                {},
                                {},
                                scale,
                                true,
                                0,
                                0,
                                bias,
                                as_typed<float, 1>(by_weights).view());
}

}  // namespace

TEST_CASE("the backward pass of a map, in place") {
    for (const Layout layout : {Layout::dense, Layout::shifted}) {
        const Array x = floats_of({1027}, 1, layout), gate = floats_of({1027}, 2), seeds = floats_of({1027}, 3);
        const Array counts = Array::random(Elem::i32, {1027}, layout, -5, 5);
        const Numbers a = x.values(), n = counts.values(), g = gate.values(), seed = seeds.values();
        const auto flat = [](const Array& array) { return as_typed<float, 1>(array).view(); };
        training::through_map(stream(),
                              flat(x),
                              as_typed<int, 1>(counts).view(),
                              flat(gate),
                              flat(seeds),
                              flat(seeds),
                              flat(gate));
        CHECK_NEAR(seeds.values(),
                   tabulate<double>(1027, [&](std::size_t i) { return seed[i] * n[i] * std::sin(g[i]); }),
                   1e-5);
        CHECK_NEAR(gate.values(),
                   tabulate<double>(1027, [&](std::size_t i) { return seed[i] * n[i] * a[i] * std::cos(g[i]); }),
                   1e-5,
                   1);
    }
}

TEST_CASE("the backward pass of a map of tensors sums what was broadcast") {
    const Shape whole{9, 20};
    for (const Shape& of_gate : {whole, Shape{1, 20}, Shape{9, 1}, Shape{1, 1}}) {
        for (const Layout layout : {Layout::dense, Layout::reversed}) {
            const Array x = floats_of(whole, 1), gate = floats_of(of_gate, 2, layout), seeds = floats_of(whole, 3);
            const Array counts = Array::random(Elem::i32, whole, Layout::dense, 1, 5);
            const Array by_x(Elem::f32, whole), by_gate(Elem::f32, of_gate, layout);
            const Numbers a = x.values(), n = counts.values(), g = gate.values(), seed = seeds.values();
            Numbers first(a.size()), second(g.size());
            for (std::size_t i = 0; i < a.size(); ++i) {
                const std::size_t own = index_of(of_gate, coordinates(whole, i));
                first[i] = seed[i] * n[i] * std::sin(g[own]);
                second[own] += seed[i] * n[i] * a[i] * std::cos(g[own]);
            }
            const auto matrix = as_typed<float, 2>;
            const auto run = [&](const std::optional<cubex::Tensor<float, 2>>& to) {
                training::through_tensors(stream(),
                                          matrix(x),
                                          as_typed<int, 2>(counts),
                                          matrix(gate),
                                          matrix(seeds),
                                          to,
                                          matrix(by_gate));
            };
            run({});
            CHECK_NEAR(by_gate.values(), second, 1e-5, 1);
            run(matrix(by_x));
            CHECK_NEAR(by_x.values(), first, 1e-5);
            CHECK_NEAR(by_gate.values(), second, 1e-5, 1);
        }
    }
}

TEST_CASE("the backward pass of a sum, with learned weights") {
    const Shape whole{7, 30};
    for (const std::size_t axis : {0U, 1U}) {
        Shape of_sums = whole;
        of_sums[axis] = 1;
        const std::size_t count = whole[axis];
        const Array input = floats_of(whole, 1), weights = floats_of({count}, 2), seeds = floats_of(of_sums, 3);
        const Array gradient(Elem::f32, whole, Layout::padded), by_weights = zeros_of(count);
        const Numbers x = input.values(), w = weights.values(), seed = seeds.values();
        Numbers by_x(x.size()), by_w(count);
        for_each_row(whole, axis, [&](const Shape& row) {
            double total = 0;
            for (std::size_t i = 0; i < count; ++i) total += x[row[i]] * x[row[i]] * w[i];
            const double slope =
                seed[index_of(of_sums, coordinates(whole, row[0]))] / std::sqrt(total * static_cast<double>(count)) / 2;
            for (std::size_t i = 0; i < count; ++i) {
                by_x[row[i]] = slope * 2 * x[row[i]] * w[i];
                by_w[i] += slope * x[row[i]] * x[row[i]];
            }
        });
        training::through_sum(stream(),
                              as_typed<float, 2>(input),
                              as_typed<float, 2>(seeds),
                              as_typed<float, 2>(gradient),
                              as_typed<float, 1>(weights).view(),
                              as_typed<float, 1>(by_weights).view());
        CHECK_NEAR(gradient.values(), by_x, 1e-5);
        CHECK_NEAR(by_weights.values(), by_w, 1e-5);
    }
}

TEST_CASE("the backward pass of a product with an epilogue, whose batch shares an operand") {
    const Shape of_a{2, 9, 12}, of_b{1, 12, 17}, of_c{2, 9, 17};
    const Array left = Array::random(Elem::f32, of_a, Layout::dense, -0.5, 0.5), right = floats_of(of_b, 2);
    const Array seeds = floats_of(of_c, 3), bias = floats_of({17}, 4);
    const Array by_left(Elem::f32, of_a), by_right(Elem::f32, of_b), by_bias = zeros_of(17);
    const Numbers a = left.values(), b = right.values(), seed = seeds.values(), w = bias.values();
    Numbers by_a(a.size()), by_b(b.size()), by_w(17);
    for (std::size_t i = 0; i < seed.size(); ++i) {
        double sum = w[i % 17];
        for (std::size_t k = 0; k < 12; ++k) sum += a[i / 17 * 12 + k] * b[k * 17 + i % 17];
        const double slope = seed[i] / std::pow(std::cosh(sum), 2);
        by_w[i % 17] += slope;
        for (std::size_t k = 0; k < 12; ++k) {
            by_a[i / 17 * 12 + k] += slope * b[k * 17 + i % 17];
            by_b[k * 17 + i % 17] += slope * a[i / 17 * 12 + k];
        }
    }
    const auto batch = as_typed<float, 3>;
    training::through_product(stream(),
                              batch(left),
                              batch(right),
                              batch(seeds),
                              batch(by_left),
                              batch(by_right),
                              as_typed<float, 1>(bias).view(),
                              as_typed<float, 1>(by_bias).view());
    CHECK_NEAR(by_left.values(), by_a, 1e-5, 1);
    CHECK_NEAR(by_right.values(), by_b, 1e-5, 1);
    CHECK_NEAR(by_bias.values(), by_w, 1e-5, 1);
}

TEST_CASE("the backward pass of attention leaves out a query that a finite bias hides all from") {
    const Array weights(Elem::f32, {8}, Layout::dense, Numbers(8, -3.4e38)), by_weights = zeros_of(8);
    const Heads all(Elem::f16, {.queries = 5, .keys = 5, .size = 32}, Layout::dense);
    attend_both_ways(all, weights, by_weights);
    for (const Array* gradient : {&all.by_q, &all.by_k, &all.by_v}) CHECK_EXACT(*gradient, Numbers(5UL * 32));
}

TEST_CASE("the backward pass of attention with a mask and a learned bias") {
    const Array weights = floats_of({8}, 1), by_weights = zeros_of(8);
    const Numbers w = weights.values();
    Trial n{.batches = 2, .heads = 2, .queries = 30, .keys = 70, .size = 32, .causal = true};
    n.bias = [&](std::size_t, std::size_t query, std::size_t key) {
        return key % 3 == 2 ? -infinity : query - key < 8 ? w[query - key] : 0;
    };
    const Heads all(Elem::f16, n, Layout::dense);
    attend_both_ways(all, weights, by_weights);
    const Attended expected(n, all);
    all.check(expected);
    CHECK_NEAR(by_weights.values(), expected.by_distance, 3e-3, 1);
}
