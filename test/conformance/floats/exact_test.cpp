#include <catch2/catch_template_test_macros.hpp>
#include <cmath>
#include <random>

#include "exact.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;
using test::filled, test::stream, test::tabulate, test::upload;

TEMPLATE_TEST_CASE("a precise function is not fused with what takes its result", "", f32, f64) {
    const auto x = upload(tabulate<TestType>(200, [](std::size_t i) { return 0.37 + 0.013 * static_cast<double>(i); }));
    auto y = filled<TestType>(8 * x.size(), 1);
    exact::residues(stream(), x, x, y);
    CHECK_ELEMENTS(y, std::vector<TestType>(y.size(), 0));
}

TEMPLATE_TEST_CASE("a precise fma is rounded once, over the whole range", "", f32, f64) {
    using F = TestType;
    using Limits = std::numeric_limits<F>;
    std::mt19937_64 random(7);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
    const auto below = [&](int limit) { return static_cast<int>(random() % static_cast<u64>(limit)); };
    // Few digits make ties.
    const auto number = [&](int exponent) {
        const int digits = below(2) == 0 ? Limits::digits - 1 : 1 + below(Limits::digits - 1);
        const F size = 1 + std::ldexp(static_cast<F>(random() >> (64 - digits)), -digits);
        return std::ldexp(below(2) == 0 ? size : -size,
                          std::clamp(exponent, Limits::min_exponent, Limits::max_exponent - 1));
    };
    const F most = Limits::max();
    std::vector<F> a{most, most, 0, -0.0, Limits::infinity(), most, 3, most};
    std::vector<F> b{2, 2, 5, 5, 2, Limits::min(), 1 + Limits::epsilon(), most};
    std::vector<F> c{-most, 0, 0, -0.0, 1, -4, -Limits::infinity(), -Limits::infinity()};
    while (a.size() < 20'000) {
        const int left = below(2 * Limits::max_exponent) - Limits::max_exponent;
        const int product = below(2 * Limits::max_exponent) - Limits::max_exponent;
        const F x = number(left);
        const F y = number(product - left);
        const F z = below(3) == 0 ? -(x * y) : number(product + below(6 * Limits::digits) - 3 * Limits::digits);
        // A device may take a subnormal for zero.
        if (std::fpclassify(z) == FP_SUBNORMAL || std::abs(std::fma(x, y, z)) < Limits::min() ||
            std::isnan(std::fma(x, y, z)))
            continue;
        a.push_back(x);
        b.push_back(y);
        c.push_back(z);
    }
    auto y = filled<F>(a.size());
    exact::fused(stream(), upload(a), upload(b), upload(c), y);
    const std::vector<F> found = y.download();
    for (std::size_t i = 0; i < a.size(); ++i) {
        const F right = std::fma(a[i], b[i], c[i]);
        if (found[i] != right || std::signbit(found[i]) != std::signbit(right))
            FAIL(std::hexfloat << "fma(" << a[i] << ", " << b[i] << ", " << c[i] << ") is " << found[i] << ", and not "
                               << right);
    }
    SUCCEED();
}

TEMPLATE_TEST_CASE("a division holds at both ends of the range", "", f32, f64) {
    using Limits = std::numeric_limits<TestType>;
    const TestType huge = std::ldexp(TestType{1}, Limits::max_exponent - 1);
    auto y = filled<TestType>(5);
    exact::quotients(stream(),
                     upload<TestType>({huge, -huge / 4, 1024, Limits::min(), huge}),
                     upload<TestType>({huge, huge, huge, Limits::min(), Limits::infinity()}),
                     y);
    CHECK_ELEMENTS(y, {1, -0.25, 1024 / huge, 1, 0});
}

TEMPLATE_TEST_CASE("a division by a constant is within its bound, and keeps the special values", "", f32, f64) {
    using Limits = std::numeric_limits<TestType>;
    std::vector<TestType> x{0,
                            -TestType{0},
                            Limits::infinity(),
                            -Limits::infinity(),
                            Limits::max(),
                            Limits::quiet_NaN()};
    for (int i = 1; i < 2000; ++i) x.push_back(std::ldexp(static_cast<TestType>(i * 7919 % 4001 - 2000), i % 40));
    auto y = filled<TestType>(4 * x.size());
    exact::by_constants(stream(), upload(x), y);
    const auto found = y.download();
    const TestType divisors[] = {3, -49, static_cast<TestType>(0.1), static_cast<TestType>(1e30)};
    for (std::size_t i = 0; i < 4 * x.size(); ++i) {
        const TestType right = x[i / 4] / divisors[i % 4];
        const TestType given = found[i];
        CAPTURE(x[i / 4], divisors[i % 4], given);
        if (std::isnormal(right)) {
            REQUIRE(std::abs(given - right) <= 3 * Limits::epsilon() * std::abs(right));
        } else {
            REQUIRE(
                (std::isnan(right) ? std::isnan(given) : given == right && std::signbit(given) == std::signbit(right)));
        }
    }
}
