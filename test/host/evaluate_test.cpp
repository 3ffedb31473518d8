#include <boost/hana/adapt_struct.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <cubex/evaluate.hpp>
#include <cubex/linear.hpp>
#include <limits>

using namespace cubex::lang;
using cubex::evaluate;
using cubex::linear::Mat2, cubex::linear::Vec3;

namespace formulas {
struct Span {
    u8 first;
    f64 width;
};
}  // namespace formulas
BOOST_HANA_ADAPT_STRUCT(formulas::Span, first, width);

TEST_CASE("a fn has the device's meaning at the edges") {
    constexpr auto edges = fn([](auto a, auto b, auto x) {
        return tuple(a / b, a + a, a << 33_c, cast<u8>(x), round(x), cast<f16>(x) * 300_c);
    });
    constexpr i32 most = std::numeric_limits<i32>::max();
    const auto [quotient, sum, shifted, byte, even, product] = evaluate(edges, most, 0, 300.5F);
    CHECK(std::tuple(quotient, sum, shifted, byte, even) == std::tuple(most, -2, -2, 255, 300.0F));
    CHECK(std::isinf(static_cast<f32>(product)));
}

TEST_CASE("every function of floats can be evaluated") {
    constexpr auto all = fn([](auto x) {
        return exp(x) + exp2(x) + expm1(x) + log(x) + log2(x) + log10(x) + log1p(x) + pow(x, x) + powi(x, 3_c) +
               sqrt(x) + rsqrt(x) + recip(x) + erf(x) + erfc(x) + sin(x) + cos(x) + tan(x) + asin(x) + acos(x) +
               atan(x) + atan2(x, x) + sinh(x) + cosh(x) + tanh(x) + asinh(x) + acosh(x + 1_c) + atanh(x) +
               hypot(x, x) + x % 0.25_c + floor(x) + ceil(x) + trunc(x) + sign(x) + clamp(x, 0_c, 1_c) +
               precise(fma(x, x, x)) + fast::exp(x) + fast::rsqrt(x) + fast::tanh(x) + fast::div(x, x) +
               fast::recip(x) + fast::sqrt(x) + fast::sin(x) + fast::pow(x, x) + fast::log2(x);
    });
    constexpr double x = 0.375;
    const double wanted = 2 * (std::exp(x) + std::log2(x) + std::pow(x, x) + std::sqrt(x) + 1 / std::sqrt(x) + 1 / x +
                               std::sin(x) + std::tanh(x)) +
                          std::exp2(x) + std::expm1(x) + std::log(x) + std::log10(x) + std::log1p(x) + x * x * x + 1 +
                          std::cos(x) + std::tan(x) + std::asin(x) + std::acos(x) + std::atan(x) + std::atan2(x, x) +
                          std::sinh(x) + std::cosh(x) + std::asinh(x) + std::acosh(x + 1) + std::atanh(x) +
                          std::hypot(x, x) + 0.125 + 1 + 1 + x + x * x + x + 1;
    CHECK(std::abs(evaluate(all, x) - wanted) < 1e-12);
    CHECK(std::abs(evaluate(all, float{x}) - wanted) < 1e-4);
}

TEST_CASE("a fn with loops, variables, arrays, a table and an input") {
    constexpr auto most_common = fn([](auto values) {
        Let<"i", usize> i;
        Var<"best", usize> best;
        VarOf<"counts", local<u8, 4>> counts;
        return block(var(counts, best = 0_c),
                     for_(i, range(4_c), counts[i] = 0_c),
                     for_(i,
                          range(values.len() + 1_c),
                          if_(values[i] == 9_c, return_(limits<usize>::max)),
                          counts[values[i]] += 1_c),
                     for_(i, range(4_c), if_(counts[i] <= counts[best], continue_), best = i),
                     best + cast<u32>(table<std::array<u16, 4>{100, 200, 300, 400}>[best]));
    });
    CHECK(evaluate(most_common, std::vector<u16>{2, 3, 2, 7, 7, 7, 7, 2}) == 302);
    CHECK(evaluate(most_common, std::vector<u16>{}) == 100);
    CHECK(evaluate(most_common, std::vector<u16>{1, 9}) == 0xFFFF'FFFF);
}

TEST_CASE("structs, vectors, matrices and lines go in and come out") {
    using formulas::Span;
    constexpr auto doubled =
        fn([](auto span) { return make<Span>(span[member<&Span::first>] + 1_c, span[member<&Span::width>] * 2_c); });
    const Span found = evaluate(doubled, Span{255, 1.25});
    CHECK(std::pair(found.first, found.width) == std::pair(u8{0}, 2.5));
    CHECK(evaluate(fn([](auto a, auto b) { return cross(a, b); }), Vec3<f32>{1, 0, 0}, Vec3<f32>{0, 2, 0}) ==
          Vec3<f32>{0, 0, 2});
    CHECK(evaluate(fn([](auto m) { return inverse(m); }), Mat2<f64>{{{1, 2}, {3, 4}}}) ==
          Mat2<f64>{{{-2, 1}, {1.5, -0.5}}});
    CHECK(evaluate(fn([](auto v) { return v > 1_c; }), Line<i8, 2>{{1, 2}}) == Line<bool, 2>{{false, true}});
}

TEST_CASE("a mistake that only the generator sees is an exception") {
    constexpr auto early = fn([](auto x) {
        Let<"twice", f32> twice;
        return x + twice;
    });
    CHECK_THROWS_WITH(evaluate(early, 1.0F), Catch::Matchers::ContainsSubstring("twice is used outside its scope"));
}
