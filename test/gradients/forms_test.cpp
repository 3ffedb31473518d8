// Gradients of tiles, and into buffers.
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <random>

#include "gradient_forms.cubex.hpp"
#include "support/sequences.hpp"

TEST_CASE("grad of tiles agrees with jvp and with finite differences") {
    const int which = GENERATE(0, 1, 2);
    const auto probe = std::array{gradient_forms::layer, gradient_forms::pieces, gradient_forms::turns}[which];
    std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
    // Away from the kinks at 0.
    const auto any = [&](std::size_t) {
        const double size = 0.2 + 0.6 * static_cast<double>(random()) / 0x1p32;
        return random() % 2 == 0 ? size : -size;
    };
    const auto x = test::tabulate<float>(256, any);
    const auto w = test::tabulate<float>(256, any);
    const auto turned = [](const std::vector<float>& matrix, std::size_t i) { return matrix[i % 16 * 16 + i / 16]; };
    auto gradients = test::filled<float>(512);
    const auto sums_at = [&](float shift) {
        auto a = test::upload(test::tabulate<float>(256, [&](std::size_t i) { return x[i] + shift * turned(w, i); }));
        auto b = test::upload(test::tabulate<float>(256, [&](std::size_t i) { return w[i] + shift * turned(x, i); }));
        auto sums = test::filled<float>(2);
        probe(test::stream(), cubex::tensor(a, {16, 16}), cubex::tensor(b, {16, 16}), sums,
            cubex::tensor(gradients, {32, 16}));
        return sums.download();
    };
    const float step = 0x1p-11F;
    const double difference = (sums_at(step)[0] - sums_at(-step)[0]) / (2 * step);
    const double forward = sums_at(0)[1];
    const std::vector<float> found = gradients.download();
    double reverse = 0;
    for (std::size_t i = 0; i < 256; ++i) reverse += found[i] * turned(w, i) + found[256 + i] * turned(x, i);
    CAPTURE(which, forward, reverse, difference);
    CHECK(std::abs(forward) > 1);
    CHECK(std::abs(reverse - forward) < 1e-4 * std::abs(forward));
    CHECK(std::abs(difference - forward) < 2e-2 * std::abs(forward));
}

TEST_CASE("each read of an accumulating buffer adds its gradient") {
    auto gradient = test::filled<float>(4, 1);
    gradient_forms::scatter(test::stream(), test::upload<float>({1, 2, 3, 4}), 400, gradient);
    CHECK_ELEMENTS(gradient, {201, 401, 601, 301});

    auto x = test::upload<float>({1, 2, 3, 4, 5, 6});
    auto of_x = test::filled<float>(6);
    gradient_forms::scatter_tiles(test::stream(), cubex::tensor(x, {3, 2}), cubex::tensor(of_x, {3, 2}));
    CHECK_ELEMENTS(of_x, {2, 4, 12, 16, 20, 24});
}

TEST_CASE("a loop that passes its limit makes the next wait throw") {
    auto x = test::upload<float>({0, 1, 2});
    gradient_forms::powers(test::stream(), 8, x);
    CHECK_ELEMENTS(x, {0, 8, 1024});
    gradient_forms::powers(test::stream(), 9, x);
    CHECK_THROWS_WITH(x.download(), Catch::Matchers::ContainsSubstring("a loop has more turns than it may"));
}

TEST_CASE("regrouping a loop's gradient loses no exact difference, and leaks no seed") {
    constexpr float far = 1e7F;
    auto x = test::upload<float>({far + 3, far + 5, -1, -1});
    const auto seeds = test::upload<float>({3, 7, NAN, NAN});
    gradient_forms::pulls(test::stream(), test::upload<float>({far, far + 1}), seeds, x);
    CHECK_ELEMENTS(x, {2 * 3 * 5 + 7 * 9, 7 * 5, 0, 0});
}

TEST_CASE("sums on either side of a break stay apart") {
    auto sums = test::filled<float>(2);
    gradient_forms::leaves(test::stream(), test::upload<float>({1, 3, 1}), 5, sums);
    CHECK_ELEMENTS(sums, {20, 5});
}

TEST_CASE("a quotient's gradient is right where the divisor's reciprocal is not a normal number") {
    auto x = test::upload<float>(
        {0x1p20F, 0x1p126F, 0x1p127F, 0, 0x1p-20F, 0x1p-131F, 0x1p-130F, 0, 1, 1, 0, 0, 1, 1, INFINITY, 0});
    gradient_forms::ratios(test::stream(), x);
    const std::vector<float> found = x.download();
    CHECK(std::vector(found.begin(), found.begin() + 3) == std::vector{0.5F, 0x1p-107F, -0x1p-108F});
    CHECK(std::vector(found.begin() + 8, found.end()) ==
          std::vector<float>{INFINITY, INFINITY, -INFINITY, 0, 0, 0, 0, 0});
    if (test::device().backend() == cubex::Backend::vulkan) return;  // which may flush subnormals
    CHECK(std::vector(found.begin() + 4, found.begin() + 7) == std::vector{0.5F, 0x1p110F, -0x1p109F});
}
