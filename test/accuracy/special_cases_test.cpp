// Results that must be exact. They are written out, so that they do not rest on the host's library.
#include <catch2/catch_test_macros.hpp>
#include <limits>
#include <numbers>

#include "accuracy.hpp"

namespace accuracy {
namespace {

using enum Function;

constexpr Real inf = std::numeric_limits<Real>::infinity();
constexpr Real nan = std::numeric_limits<Real>::quiet_NaN();
constexpr Real pi = std::numbers::pi_v<Real>;
constexpr Real minus_0 = -0.0L;

struct Case {
    Function function;
    Point point;
    Real expected;
};

// clang-format off
constexpr Case cases[] = {
    {div, {1, minus_0}, -inf}, {div, {0, 0}, nan}, {div, {-1, inf}, minus_0}, {recip, {minus_0}, -inf},
    {rem, {-5.5, 2}, -1.5}, {rem, {5.5, -2}, 1.5}, {rem, {-4, 2}, minus_0}, {rem, {3, inf}, 3}, {rem, {inf, 3}, nan},
    {rem, {3, 0}, nan},
    {round, {2.5}, 2}, {round, {3.5}, 4}, {round, {-0.5}, minus_0}, {ceil, {-0.5}, minus_0},
    {sqrt, {minus_0}, minus_0}, {sqrt, {-1}, nan}, {sqrt, {inf}, inf}, {rsqrt, {0}, inf}, {rsqrt, {inf}, 0},
    {hypot, {nan, -inf}, inf}, {hypot, {nan, 1}, nan}, {hypot, {minus_0, minus_0}, 0},
    {rhypot, {inf, nan}, 0}, {rhypot, {0, 0}, inf},
    {exp, {0}, 1}, {exp, {-inf}, 0}, {exp, {inf}, inf}, {exp, {1000}, inf}, {exp, {-1000}, 0}, {exp, {nan}, nan},
    {exp2, {10}, 1024}, {exp2, {-3}, 0.125}, {expm1, {minus_0}, minus_0}, {expm1, {-inf}, -1}, {expm1, {1000}, inf},
    {log, {1}, 0}, {log, {minus_0}, -inf}, {log, {-1}, nan}, {log, {inf}, inf}, {log2, {1024}, 10}, {log10, {1}, 0},
    {log1p, {minus_0}, minus_0}, {log1p, {-1}, -inf}, {log1p, {-2}, nan}, {log1p, {inf}, inf},
    {pow, {nan, 0}, 1}, {pow, {1, nan}, 1}, {pow, {-1, inf}, 1}, {pow, {-2, 3}, -8}, {pow, {-2, -2}, 0.25},
    {pow, {-2, 0.5}, nan}, {pow, {minus_0, -3}, -inf}, {pow, {minus_0, 3}, minus_0}, {pow, {minus_0, 0.5}, 0},
    {pow, {-inf, 0.5}, inf}, {pow, {-inf, -3}, minus_0}, {pow, {0.5, inf}, 0}, {pow, {0.5, -inf}, inf},
    {powi, {nan, 0}, 1}, {powi, {-3, 3}, -27}, {powi, {minus_0, -1}, -inf}, {powi, {-1, 0x1p31L - 1}, -1},
    {powi, {-1, -0x1p31L}, 1}, {powi, {-2, 0x1p31L - 1}, -inf}, {powi, {2, -0x1p31L}, 0},
    {erf, {minus_0}, minus_0}, {erf, {-inf}, -1}, {erf, {14.5}, 1}, {erf, {nan}, nan},
    {erfc, {0}, 1}, {erfc, {-inf}, 2}, {erfc, {inf}, 0},
    {sin, {minus_0}, minus_0}, {sin, {inf}, nan}, {cos, {0}, 1}, {cos, {-inf}, nan}, {tan, {minus_0}, minus_0},
    {asin, {minus_0}, minus_0}, {asin, {2}, nan}, {acos, {1}, 0}, {acos, {-1}, pi}, {atan, {-inf}, -pi / 2},
    {atan2, {minus_0, 0}, minus_0}, {atan2, {minus_0, minus_0}, -pi}, {atan2, {1, 0}, pi / 2}, {atan2, {1, -inf}, pi},
    {atan2, {-1, inf}, minus_0},
    {sinh, {minus_0}, minus_0}, {sinh, {-1000}, -inf}, {cosh, {0}, 1}, {cosh, {-inf}, inf},
    {tanh, {minus_0}, minus_0}, {tanh, {-100}, -1}, {tanh, {100}, 1}, {tanh, {inf}, 1},
    {asinh, {minus_0}, minus_0}, {asinh, {-inf}, -inf}, {acosh, {1}, 0}, {acosh, {0.5}, nan}, {acosh, {inf}, inf},
    {atanh, {minus_0}, minus_0}, {atanh, {-1}, -inf}, {atanh, {2}, nan},
};
// clang-format on

void check(const Type& type, const Case& special) {
    const Real result = type.on_device(special.function, {special.point}, Shape::scalars).front();
    INFO(rows()[static_cast<std::size_t>(special.function)].name << " in " << type.name << " of " << special.point.x
                                                                 << ", " << special.point.y << " gave " << result);
    if (std::isnan(special.expected)) {
        CHECK(std::isnan(result));
    } else {
        CHECK(result == type.rounded(special.expected));
        CHECK(std::signbit(result) == std::signbit(special.expected));
    }
}

TEST_CASE("functions have C's special cases") {
    for (const Type& type : types) {
        for (const Case& special : cases) check(type, special);
    }
}

TEST_CASE("log1p keeps a small argument, and atan2 every digit of f64") {
    check(types[2], {log1p, {1e-8L}, 1e-8L});
    check(types[3], {atan2, {1, 1}, 0.7853981633974483L});
}

}  // namespace
}  // namespace accuracy
