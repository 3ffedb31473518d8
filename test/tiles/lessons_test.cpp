// The lessons' kernels beside the host's arithmetic, on aligned tensors and on ragged ones.
#include <catch2/generators/catch_generators.hpp>

#include "lessons.cubex.hpp"
#include "reference.hpp"

using namespace cubex;
using test::Matrix;
using test::no_difference;
using test::stream;
using test::sum_over;

TEST_CASE("a vector sum in tiles takes any length") {
    const std::size_t length = GENERATE(1U, 1000U, 1027U);
    Matrix<f32> x(1, length, 1);
    Matrix<f32> y(1, length, 2);
    Matrix<f32> sum(1, length, 3, false, 5);
    lessons::sum(stream(), x.buffer, y.buffer, sum.buffer.view(0, length));
    CHECK(sum.difference([&](std::size_t, std::size_t i) { return x(0, i) + y(0, i); }) == no_difference);
}

TEST_CASE("a layernorm in tiles takes any row that it can hold") {
    const std::size_t width = GENERATE(512U, 200U, 77U);
    Matrix<f32> x(3, width, 1, GENERATE(false, true));
    Matrix<f32> weight(1, width, 2);
    Matrix<f32> bias(1, width, 3);
    Matrix<f32> y(3, width, 4, false, 4);
    lessons::normalise(stream(), x.tensor(), weight.buffer, bias.buffer, y.tensor());
    const auto wanted = [&](std::size_t row, std::size_t column) {
        const auto count = static_cast<double>(width);
        const double mean = sum_over(width, [&](std::size_t i) { return x(row, i); }) / count;
        const double variance = sum_over(width, [&](std::size_t i) { return std::pow(x(row, i) - mean, 2); }) / count;
        return (x(row, column) - mean) / std::sqrt(variance + 1e-5) * weight(0, column) + bias(0, column);
    };
    CHECK(y.difference(wanted, 1e-5) == no_difference);
}

TEST_CASE("a cross-entropy in tiles gives the loss and its gradient") {
    const std::size_t classes = GENERATE(1200U, 1025U, 9U);
    const std::vector<u32> labels{0, 8, static_cast<u32>(classes) - 1};
    Matrix<f32> logits(3, classes, 1);
    Matrix<f32> loss(1, 3, 2);
    Matrix<f32> gradient(3, classes, 3, false, 4);
    lessons::loss(stream(), logits.tensor(), test::upload(labels), loss.buffer, gradient.tensor());
    const auto totals = test::tabulate<double>(3, [&](std::size_t row) {
        return sum_over(classes, [&](std::size_t i) { return std::exp(logits(row, i)); });
    });
    CHECK(
        loss.difference([&](std::size_t, std::size_t row) { return std::log(totals[row]) - logits(row, labels[row]); },
                        1e-5) == no_difference);
    const auto wanted = [&](std::size_t row, std::size_t i) {
        return std::exp(logits(row, i)) / totals[row] - (i == labels[row] ? 1 : 0);
    };
    CHECK(gradient.difference(wanted, 1e-6) == no_difference);
}

namespace {

void check_matmul(decltype(&lessons::multiply) multiply) {
    using Sizes = std::array<std::size_t, 3>;
    // In the first, a cube of a cluster has a tile to store in one round, and lies past the last row in the next.
    const auto [rows, columns, depth] = GENERATE(Sizes{264, 136, 104}, Sizes{8, 8, 8}, Sizes{131, 67, 37});
    const unsigned layout = GENERATE(0U, 1U, 2U, 3U);
    CAPTURE(rows, layout);
    Matrix<f16> a(rows, depth, 1, layout % 2 == 1);
    Matrix<f16> b(depth, columns, 2, layout / 2 == 1, 8);
    Matrix<f16> c(rows, columns, 3, false, 8);
    multiply(stream(), a.tensor(), b.tensor(), c.tensor());
    const auto wanted = [&, count = depth](std::size_t row, std::size_t column) {
        return static_cast<double>(f16(sum_over(count, [&](std::size_t k) { return a(row, k) * b(k, column); })));
    };
    CHECK(c.difference(wanted) == no_difference);
}

void check_attention(decltype(&lessons::attend) attend) {
    using Sizes = std::array<std::size_t, 3>;
    const Sizes sizes = GENERATE(Sizes{150, 150, 32}, Sizes{3, 20, 24}, Sizes{70, 100, 13});
    const std::size_t queries = sizes[0];
    const std::size_t keys = sizes[1];
    const std::size_t size = sizes[2];
    const bool causal = GENERATE(false, true);
    CAPTURE(queries, causal);
    constexpr std::size_t heads = 3;
    Matrix<f16> q(heads * queries, size, 1);
    Matrix<f16> k(heads * keys, size, 2);
    Matrix<f16> v(heads * keys, size, 3);
    Matrix<f16> o(heads * queries, size, 4, false, 8);
    attend(stream(), q.heads(heads), k.heads(heads), v.heads(heads), 0.75F, causal, o.heads(heads));
    const auto weights = test::tabulate<double>(heads * queries * keys, [&](std::size_t i) {
        const std::size_t row = i / keys;
        const double score =
            sum_over(size, [&](std::size_t d) { return q(row, d) * k(row / queries * keys + i % keys, d); });
        return causal && i % keys > row % queries ? 0 : std::exp(0.75 * score);
    });
    const auto wanted = [&](std::size_t row, std::size_t column) {
        return sum_over(keys,
                        [&](std::size_t i) { return weights[row * keys + i] * v(row / queries * keys + i, column); }) /
               sum_over(keys, [&](std::size_t i) { return weights[row * keys + i]; });
    };
    CHECK(o.difference(wanted, 2e-3) == no_difference);
}

}  // namespace

TEST_CASE("a matmul in tiles takes all four layouts, and any size") { check_matmul(lessons::multiply); }
TEST_CASE("attention in tiles, causal and not, takes any lengths") { check_attention(lessons::attend); }

TEST_CASE("so does a matmul without Hopper's instructions") {
    if (!test::runs_cuda_forms()) SKIP("that schedule differs only on CUDA");
    check_matmul(lessons::multiply_in_warps);
}

TEST_CASE("so does attention without Hopper's instructions") {
    if (!test::runs_cuda_forms()) SKIP("that schedule differs only on CUDA");
    check_attention(lessons::attend_in_warps);
}
