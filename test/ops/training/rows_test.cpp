// The backward passes along rows, and cross-entropy, beside their definitions in f64.
#include <cmath>

#include "ops/cases.hpp"
#include "runtime/refusal.hpp"

using namespace test;
namespace ops = cubex::ops;

#define REFUSED(call, words) CHECK_REFUSED(ops::call, invalid_argument, words)

namespace {

double sum_over(const Shape& row, const std::function<double(std::size_t)>& term) {
    double sum = 0;
    for (const std::size_t i : row) sum += term(i);
    return sum;
}

void check_norm(const Case& c, bool is_centred, bool accumulate) {
    const std::size_t columns = c.shape.back();
    const Elem of_vectors = c.input == Layout::dense ? Elem::f32 : c.elem;
    const Array input = Array::random(c.elem, c.shape, c.input, 1, 4, 1);
    const Array seeds = Array::random(c.elem, c.shape, c.input, -1, 1, 2);
    const Array weight = Array::random(c.elem, {columns}, c.input, 0.5, 2, 3);
    const Array gradient = Array::random(c.elem, c.shape, c.output, -1, 1, 4);
    const Array by_weight = Array::random(of_vectors, {columns}, c.output, -1, 1, 5);
    const Array by_bias = Array::random(of_vectors, {columns}, c.output, -1, 1, 6);
    const auto start = [&](const Array& array) { return accumulate ? array.values() : Numbers(array.values().size()); };
    std::array expected{start(gradient), start(by_weight), start(by_bias)};
    const Numbers x = input.values(), seed = seeds.values(), w = weight.values();
    for_each_row(c.shape, c.shape.size() - 1, [&](const Shape& row) {
        const auto mean = [&](const auto& term) { return sum_over(row, term) / static_cast<double>(columns); };
        const double centre = is_centred ? mean([&](std::size_t i) { return x[i]; }) : 0;
        const double rate = 1 / std::sqrt(mean([&](std::size_t i) { return std::pow(x[i] - centre, 2); }) + 0.01);
        const auto pulled = [&](std::size_t i) { return seed[i] * w[i % columns]; };
        const double shift = is_centred ? mean(pulled) : 0;
        const double slope = mean([&](std::size_t i) { return pulled(i) * (x[i] - centre) * rate; });
        for (const std::size_t i : row) {
            expected[0][i] += (pulled(i) - shift - (x[i] - centre) * rate * slope) * rate;
            expected[1][i % columns] += seed[i] * (x[i] - centre) * rate;
            expected[2][i % columns] += seed[i];
        }
    });
    (is_centred ? ops::layernorm_backward : ops::rmsnorm_backward)(
        stream(),
        input,
        weight,
        seeds,
        gradient,
        {ops::Output(by_weight), ops::Output(by_bias), 0.01, accumulate, accumulate});
    CHECK_NEAR(gradient.values(), expected[0], precision(c.elem) + 1e-5, 1);
    CHECK_NEAR(by_weight.values(), expected[1], precision(of_vectors) + 2e-5, 4);
    CHECK_NEAR(by_bias.values(), expected[2], precision(of_vectors) + 2e-5, 4);
}

}  // namespace

TEST_CASE("the gradients of softmax and of its logarithm") {
    std::size_t turn = 0;
    for_cases(
        narrow_floats,
        in_rows(3, {0, 1, 7, 64, 1000, 4096, 9000}, {{300, 8}, eight_axes}),
        {{5, 48}},
        [&](const Case& c) {
            const bool logarithm = ++turn % 2 == 0;
            const std::size_t axis = c.shape.size() == 2 ? 1 : turn % c.shape.size();
            const Array output = Array::random(c.elem, c.shape, c.input, logarithm ? -12 : 0, logarithm ? -4 : 0.01, 1);
            const Array seeds = Array::random(c.elem, c.shape, c.output, -1, 1, 2);
            const Numbers y = output.values(), seed = seeds.values();
            Numbers expected(y.size());
            for_each_row(c.shape, axis, [&](const Shape& row) {
                const double total = sum_over(row, [&](std::size_t i) { return seed[i] * (logarithm ? 1 : y[i]); });
                for (const std::size_t i : row)
                    expected[i] = logarithm ? seed[i] - std::exp(y[i]) * total : y[i] * (seed[i] - total);
            });
            (logarithm ? ops::log_softmax_backward
                       : ops::softmax_backward)(stream(), output, seeds, seeds, static_cast<int>(axis));
            CHECK_NEAR(seeds.values(), expected, precision(c.elem) + 1e-5, logarithm ? 1 : 0.01);
        });
}

TEST_CASE("the gradients of the norms") {
    std::size_t turn = 0;
    for_cases(narrow_floats,
              in_rows(3, {0, 1, 7, 768, 4096, 9000}, {{0, 8}, {700, 8}, eight_axes}),
              {{37, 48}},
              [&](const Case& c) {
                  ++turn;
                  check_norm(c, turn % 3 != 0, turn % 4 < 2);
              });
}

TEST_CASE("the vectors' gradients of a norm of no rows are zeros") {
    const auto none = stream().allocate<cubex::bf16>(1);
    const auto x = cubex::tensor(none, {0, 2, 2, 8}, {200, 50, 10, 1});
    const Array gradient(Elem::bf16, {0, 2, 2, 8}, Layout::spaced), by_weight(Elem::bf16, {8});
    ops::layernorm_backward(stream(), x, {}, x, gradient, {.weight_gradient = ops::Output(by_weight)});
    CHECK_EXACT(by_weight, Numbers(8));
}

TEST_CASE("the gradient of a norm of huge numbers, with no weight") {
    const Array x(Elem::f32, {1, 4}, Layout::dense, {1e30, -1e30, 1e30, -1e30});
    const Array seeds(Elem::f32, {1, 4}, Layout::dense, {1, 0, -1, 0});
    const Array gradient(Elem::f32, {1, 4});
    ops::layernorm_backward(stream(), x, {}, seeds, gradient);
    CHECK_NEAR(gradient.values(), {1e-30, 0, -1e-30, 0}, 1e-5, 1e-30);
}

TEST_CASE("cross-entropy and its gradient, in place and not") {
    for_cases(narrow_floats, in_rows(4, {1, 3, 269, 1024, 16500}, {{0, 5}, {300, 10}}), {{5, 77}}, [&](const Case& c) {
        const std::size_t rows = c.shape[0], classes = c.shape[1];
        const Array logits = Array::random(c.elem, c.shape, c.input, 90, 100, 1);
        Numbers chosen = random_numbers(rows, 0, static_cast<double>(classes), 2);
        if (rows > 2) chosen[1] = -100, chosen[2] = static_cast<double>(classes - 1);
        const Array targets(rows % 2 == 0 ? Elem::i64 : Elem::i32, {rows}, c.output, chosen);
        const Array weights = Array::random(Elem::f32, {rows}, c.output, 0, 1, 3);
        const Array losses(Elem::f32, {rows}, c.output);
        const Array apart(c.elem, c.shape, c.output);
        const Array& gradient = c.input == c.output ? logits : apart;
        const Numbers x = logits.values(), weight = weights.values();
        Numbers expected(rows), slopes(x.size());
        for_each_row(c.shape, 1, [&](const Shape& row) {
            const std::size_t nth = row[0] / classes;
            if (chosen[nth] < 0) return;
            const std::size_t target = row[static_cast<std::size_t>(chosen[nth])];
            const double total = sum_over(row, [&](std::size_t i) { return std::exp(x[i]); });
            expected[nth] = std::log(total) - x[target];
            for (const std::size_t i : row)
                slopes[i] = 3 * weight[nth] * (std::exp(x[i]) / total - (i == target ? 1 : 0));
        });
        ops::cross_entropy(stream(), logits, targets, losses);
        CHECK_NEAR(losses.values(), expected, 1e-5, 1);
        ops::cross_entropy(stream(), logits, targets, losses, {ops::Output(gradient), weights, 3});
        CHECK_NEAR(losses.values(), expected, 1e-5, 1);
        CHECK_NEAR(gradient.values(), slopes, precision(c.elem) + 1e-4, 1e-3);
    });
}

TEST_CASE("a target past the classes makes the next wait throw") {
    const Array logits = Array::random(Elem::f32, {2, 5}, Layout::dense, 0, 1);
    const Array losses(Elem::f32, {2});
    const Array targets(Elem::i32, {2}, Layout::dense, {0, 5});
    CHECK_REFUSED((ops::cross_entropy(stream(), logits, targets, losses), stream().synchronize()),
                  kernel_failed,
                  "the target of row 1 is 5");
}

TEST_CASE("the gradient of an embedding, where one index is very common") {
    for_cases(narrow_floats, {{0, 3}, {1, 1}, {32, 5}, {700, 9}}, {{100, 16}}, [&](const Case& c) {
        const std::size_t rows = c.shape[0], width = c.shape[1];
        Numbers chosen = random_numbers(rows, -30, 22, 1);
        for (double& index : chosen) index = index < -2 ? 7 : std::floor(index);
        const Array seeds = Array::random(c.elem, c.shape, c.input, -1, 1, 2);
        const Elem of_table = c.input == Layout::dense ? Elem::f32 : c.elem;
        const Array table = Array::random(of_table, {20, width}, c.output, -1, 1, 3);
        Numbers expected = table.values();
        const Numbers seed = seeds.values();
        for (std::size_t i = 0; i < seed.size(); ++i) {
            const double index = chosen[i / width];
            if (index >= 0 && index < 20) expected[static_cast<std::size_t>(index) * width + i % width] += seed[i];
        }
        ops::embedding_backward(stream(),
                                Array(width % 2 == 0 ? Elem::i64 : Elem::i32, {rows}, c.input, chosen),
                                seeds,
                                table);
        CHECK_NEAR(table.values(), expected, precision(of_table) + 1e-5, 1);
    });
}

TEST_CASE("what the backward passes of rows refuse") {
    const Array x(Elem::f16, {2, 3}), y(Elem::f16, {2, 3}), wide(Elem::f32, {2, 3}), pair(Elem::i32, {2}),
        losses(Elem::f32, {2});
    const cubex::Stream s = stream();
    REFUSED(softmax_backward(s, x, x, wide), "input_gradient");
    REFUSED(softmax_backward(s, x, x, y, 2), "has no axis 2");
    REFUSED(layernorm_backward(s, x, {}, y, x), "input_gradient overlaps input");
    REFUSED(layernorm_backward(s, x, {}, x, y, {.weight_gradient = ops::Output(losses)}),
            "weight_gradient [2] does not match");
    REFUSED(cross_entropy(s, x, losses, losses), "targets");
    REFUSED(embedding_backward(s, pair, wide, x), "table_gradient");
    CHECK(y.is_untouched());
}
