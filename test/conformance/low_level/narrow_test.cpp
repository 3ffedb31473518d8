#include <catch2/catch_template_test_macros.hpp>
#include <cmath>
#include <limits>

#include "narrow.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;
using test::filled, test::stream, test::tabulate, test::upload;

namespace {

// Any NaN stands for any other, and zeros have their signs.
template <class To, class From> void check_rounded(const Buffer<To>& got, const std::vector<From>& x) {
    const std::vector<To> found = got.download();
    for (std::size_t i = 0; i < x.size(); ++i) {
        const double right = static_cast<To>(static_cast<double>(x[i]));
        const double value = found[i];
        if (std::isnan(right) ? !std::isnan(value) : value != right || std::signbit(value) != std::signbit(right))
            FAIL(std::hexfloat << static_cast<double>(x[i]) << " became " << value << ", and not " << right);
    }
    SUCCEED();
}

template <class To, class From> void check_conversion(std::vector<From> x) {
    x.resize((x.size() + 3) / 4 * 4, x.back());
    auto whole = filled<To>(x.size());
    auto apart = filled<To>(x.size());
    narrow::converted(stream(), upload(x), whole, apart);
    check_rounded(whole, x);
    check_rounded(apart, x);
}

template <class T> std::vector<T> every_code() {
    return tabulate<T>(std::size_t{1} << 8 * sizeof(T),
                       [](auto i) { return T::from_bits(static_cast<decltype(T::bits)>(i)); });
}

// Each midpoint between two values of `Narrow` from `least` up, its neighbours, and what lies past the last.
template <class F, class Narrow> std::vector<F> around_ties(F least = 0) {
    using Limits = std::numeric_limits<F>;
    std::vector<F>
        x{Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN(), Limits::max(), -Limits::max(), -0.0, 65520};
    const std::vector<Narrow> codes = every_code<Narrow>();
    for (std::size_t i = 1; i < codes.size(); i += sizeof(Narrow) == 1 ? 1 : 37) {
        const F tie = (F{codes[i - 1]} + F{codes[i]}) / 2;
        if (std::isfinite(tie) && std::abs(tie) > least)
            x.insert(x.end(), {tie, std::nextafter(tie, F{0}), std::nextafter(tie, 2 * tie)});
    }
    return x;
}

}  // namespace

TEMPLATE_TEST_CASE("every fp8 is widened exactly", "", e4m3, e5m2) {
    check_conversion<f16>(every_code<TestType>());
    check_conversion<f32>(every_code<TestType>());
    check_conversion<std::conditional_t<std::is_same_v<TestType, e4m3>, e5m2, e4m3>>(every_code<TestType>());
}

TEMPLATE_TEST_CASE("a cast to fp8 rounds to even once, saturates and keeps a NaN", "", e4m3, e5m2) {
    check_conversion<TestType>(every_code<f16>());
    check_conversion<TestType>(around_ties<f32, TestType>());
    check_conversion<TestType>(around_ties<f64, TestType>());
    check_conversion<TestType, i32>({0, 17, -19, 449, 464, 61440, (1 << 24) + 1, std::numeric_limits<i32>::min()});
}

TEST_CASE("an integer becomes the nearest f16, or an infinity") {
    check_conversion<f16, i32>({2049, 2051, -65519, 65520, (1 << 24) + 1, std::numeric_limits<i32>::min()});
}

TEST_CASE("lines of f16 are computed in a loop, beside a cast that rounds to even") {
    std::vector<f32> b = around_ties<f32, f16>(0x1p-14F);
    b.resize(b.size() / 4 * 4);
    // The sums are small integers, which any order and any precision give exactly.
    const auto a = tabulate<f16>(64, [](std::size_t i) { return f16(static_cast<double>(i * 7 % 11) - 5); });
    auto y = filled<f16>(b.size());
    auto rounded = filled<f16>(b.size());
    narrow::paired(stream(), upload(a), upload(b), y, rounded);
    check_rounded(rounded, b);
    check_rounded(y, tabulate<f32>(b.size(), [&](std::size_t i) {
                      f32 sum = 0;
                      for (std::size_t k = i % 4; i < a.size() && k < a.size(); k += 4) sum += a[k] * a[i];
                      return std::abs(sum) < 1 ? 0 : std::abs(sum) - 1;
                  }));
}

TEMPLATE_TEST_CASE("atomic_min and atomic_max pass over a signalling NaN, in memory or as the value", "", f32, f64) {
    constexpr TestType nan = std::numeric_limits<TestType>::signaling_NaN();
    auto x = test::counting<TestType>(1000, -300);
    x.front() = x.back() = x[500] = nan;
    auto cells = filled<TestType>(2, nan);
    narrow::extremes(stream(), upload(x), cells);
    CHECK_ELEMENTS(cells, {-299, 698});
}
