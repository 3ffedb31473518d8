// The derivative of each operation, the value at each kink, and each kind of argument, on the host.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cubex/autodiff.hpp>
#include <cubex/evaluate.hpp>
#include <cubex/linear.hpp>
#include <limits>

using namespace cubex::lang;
using namespace cubex::linear;
using namespace cubex::autodiff;
using cubex::evaluate;

namespace {

using Two = std::tuple<double, double>;
using Three = std::tuple<double, double, double>;
constexpr double infinity = std::numeric_limits<double>::infinity();

template <class... Value> constexpr auto nth(auto n, Value... values) {
    return [=]<int... i>(std::integer_sequence<int, i...>) {
        return switch_(n, case_(lit<i>, values)..., default_(cast<f64>(0_c)));
    }(std::make_integer_sequence<int, sizeof...(Value)>{});
}

constexpr unsigned exact_operations = 46;
constexpr unsigned fast_operations = 12;
constexpr auto operation = fn([](auto a, auto b, auto n) {
    auto x = cast<f32>(a);
    auto y = cast<f32>(b);
    auto wide = [](auto result) { return cast<f64>(result); };
    return nth(n, a + b, a - b, a * b, a / b, b % a, -a, abs(-a), min(a, b), max(a, b), clamp(b, -a, a), fma(a, b, a),
        mod_floor(-b, a), copysign(a, -b), sqrt(a), rsqrt(a), recip(a), hypot(a, b), rhypot(a, b), to_degrees(a),
        to_radians(a), exp(a), exp2(a), expm1(a), log(a), log2(a), log10(a), log1p(a), pow(a, b), powi(a, -3_c), erf(a),
        erfc(a), sin(a), cos(a), tan(a), asin(a), acos(a), atan(a), atan2(a, b), sinh(a), cosh(a), tanh(a), asinh(a),
        acosh(b), atanh(a), precise(a * b + a), magnitude(line(a, b)),
        wide(fast::div(x, y)), wide(fast::recip(x)), wide(fast::sqrt(x)), wide(fast::rsqrt(x)), wide(fast::exp(x)),
        wide(fast::exp2(x)), wide(fast::log(x)), wide(fast::log2(x)), wide(fast::pow(x, y)), wide(fast::sin(x)),
        wide(fast::cos(x)), wide(fast::tanh(x)));
});

constexpr auto kinked = fn([](auto a, auto b, auto n) {
    return nth(n, abs(a), max(a, b), min(a, b), clamp(a, b, 2_c), sqrt(a), hypot(a, b), atan2(a, b), pow(a, b),
        1_c / (1_c + exp(-a)), floor(a) + ceil(a) + round(b) + trunc(b) + sign(a), max(sqrt(a), b),
        select(a > 0_c, log(a), b), if_(a > 0_c, log(a), b), a * stop_gradient(a * b));
});

}  // namespace

TEST_CASE("each operation's derivative agrees with finite differences, in both modes") {
    const double a = 0.6;
    const double b = 1.7;
    for (unsigned n = 0; n < exact_operations + fast_operations; ++n) {
        const double step = n < exact_operations ? 1e-6 : 0x1p-9;
        const double tolerance = n < exact_operations ? 1e-7 : 1e-3;
        const auto along = [&](double da, double db) {
            const double ahead = evaluate(operation, a + step * da, b + step * db, n);
            return (ahead - evaluate(operation, a - step * da, b - step * db, n)) / (2 * step);
        };
        const auto [by_a, by_b] = evaluate(grad(operation), a, b, n);
        const auto [value, slope] = evaluate(jvp(operation), a, b, n, 2.0, -3.0);
        CAPTURE(n, by_a, by_b, slope);
        CHECK(value == evaluate(operation, a, b, n));
        CHECK(value != 0);
        CHECK(std::abs(by_a - along(1, 0)) < tolerance);
        CHECK(std::abs(by_b - along(0, 1)) < tolerance);
        CHECK(std::abs(slope - (2 * by_a - 3 * by_b)) < tolerance);
    }
}

TEST_CASE("each kink has its stated value, and what is left aside leaks no NaN") {
    struct Row {
        unsigned n;
        double a, b, by_a, by_b;
    };
    for (const Row row : std::initializer_list<Row>{{0, 0, 0, 0, 0},
             {1, 1, 1, 0.5, 0.5}, {2, 1, 1, 0.5, 0.5}, {3, 1, 1, 1, 0}, {3, 2, 1, 1, 0}, {3, 0, 1, 0, 1},
             {4, 0, 0, infinity, 0}, {5, 0, 0, 0, 0}, {6, 0, 0, 0, 0}, {7, 0, 2, 0, 0}, {7, 0, 0, 0, 0},
             {8, -1000, 0, 0, 0}, {8, 1000, 0, 0, 0}, {9, 1, 0.5, 0, 0}, {10, 0, 1, 0, 1}, {10, -1, 1, 0, 1},
             {11, 0, 1, 0, 1}, {11, -1, 1, 0, 1}, {12, 0, 1, 0, 1}, {13, 2, 3, 6, 0}}) {
        CAPTURE(row.n, row.a, row.b);
        CHECK(evaluate(grad(kinked), row.a, row.b, row.n) == Two{row.by_a, row.by_b});
        CHECK(std::get<1>(evaluate(jvp(kinked), row.a, row.b, row.n, 1.0, 2.0)) == row.by_a + 2 * row.by_b);
    }
}

TEST_CASE("a gradient has the type of its argument") {
    constexpr auto volume = fn([](auto m, auto v) { return determinant(m) * dot(v, v); });
    CHECK(evaluate(grad(volume), Mat2<f32>{{{1, 2}, {3, 4}}}, Vec2<f32>{1, 2}) ==
          std::tuple{Mat2<f32>{{{20, -15}, {-10, 5}}}, Vec2<f32>{-4, -8}});

    constexpr auto peak = fn([](auto x) { return lane_max(x) * lane_sum(x); });
    CHECK(std::ranges::equal(evaluate(grad(peak), Line<f32, 4>{{1, 4, 2, 3}}).lanes, std::array{4, 14, 4, 4}));

    constexpr auto cubed = fn([](auto x) { return x * x * x; });
    CHECK(static_cast<float>(evaluate(grad(cubed), bf16{3.0F})) == 27);

    constexpr auto power = fn([](auto z) { return norm(z * z); });
    CHECK(evaluate(grad(power), Complex<f64>{1, 2}) == Complex<f64>{20, 40});
}

TEST_CASE("vjp takes a seed for each part of the result") {
    constexpr auto both = fn([](auto a, auto b) { return tuple(a * b, vec(a, b * b)); });
    constexpr auto pulled = fn([=](auto a, auto b) { return vjp(both)(a, b, tuple(a, vec(b, b))); });
    CHECK(evaluate(pulled, 2.0, 3.0) == Two{9, 22});
}

TEST_CASE("a derivative of a derivative, in any order of modes") {
    constexpr auto quartic = fn([](auto x) { return x * x * x * x; });
    constexpr auto slope = fn([=](auto x) { return jvp(quartic)(x, 1_c)[1_c]; });
    CHECK(evaluate(grad(grad(quartic)), 2.0) == 48);
    CHECK(evaluate(grad(grad(grad(quartic))), 2.0) == 48);
    CHECK(evaluate(grad(slope), 2.0) == 48);
    CHECK(evaluate(jvp(grad(quartic)), 2.0, 1.0) == Two{32, 48});

    // The inner derivative does not take the outer one's variable for its own.
    constexpr auto nested = fn([](auto x) { return x * grad(fn([=](auto y) { return x + y; }))(x); });
    CHECK(evaluate(grad(nested), 5.0) == 1);
}

TEST_CASE("with_gradient gives its rule to both modes") {
    constexpr auto rounded = with_gradient(fn([](auto x, auto k) { return round(x) * k; }),
        fn([](auto x, auto k, auto seed) { return tuple(seed * k, seed * x); }));
    constexpr auto squared = fn([=](auto x, auto k) { return rounded(x, k) * rounded(x, k); });
    CHECK(evaluate(squared, 1.25, 3.0) == 9);
    CHECK(evaluate(grad(squared), 1.25, 3.0) == Two{18, 7.5});
    CHECK(evaluate(jvp(squared), 1.25, 3.0, 1.0, 2.0) == Two{9, 33});
}

TEST_CASE("buffers are constants, and local arrays are not") {
    constexpr auto horner = fn([](auto x, auto terms) {
        Let<"i", usize> i;
        VarOf<"powers", local<f64, 8>> powers;
        Var<"sum", f64> sum;
        return block(var(powers, sum = 0_c),
            powers[0_c] = 1_c,
            for_(i, range(1_c, 8_c), powers[i] = powers[i - 1_c] * x),
            for_(i, at_most<8>(range(terms.len())), sum += terms[i] * powers[i]),
            sum);
    });
    CHECK(evaluate(grad(horner), 2.0, std::vector<double>{5, 3, 0, 1}) == 15);
    CHECK(evaluate(jvp(horner), 2.0, std::vector<double>{5, 3, 0, 1}, 1.0) == Two{19, 15});
    CHECK_THROWS(evaluate(grad(horner), 2.0, std::vector<double>(9)));
}

TEST_CASE("a loop needs no limit where its turns leave nothing, or in forward mode") {
    constexpr auto line_fit = fn([](auto a, auto b, auto c, auto ys) {
        Let<"i", usize> i;
        Var<"sum", f64> sum;
        return block(var(sum = c), for_(i, range(ys.len()), sum += powi(a * cast<f64>(i) + b - ys[i], 2_c)), sum);
    });
    CHECK(evaluate(grad(line_fit), 1.0, 0.0, 0.0, std::vector<double>{1, 1, 1, 1}) == Three{16, 4, 1});

    constexpr auto doubling = fn([](auto x) {
        Var<"y", f64> y;
        return block(var(y = x), while_(y < 100_c, y *= y), y);
    });
    CHECK(evaluate(jvp(doubling), 2.0, 1.0) == Two{256, 1024});
}
