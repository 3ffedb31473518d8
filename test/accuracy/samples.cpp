#include <algorithm>
#include <limits>
#include <numbers>
#include <random>

#include "accuracy.hpp"

namespace accuracy {
namespace {

std::vector<Real> edges(const Type& type) {
    const Real least = type.min_positive();
    const Real overflow = std::log(type.max());
    const Real ln2 = std::numbers::ln2_v<Real>;
    // The last two are very close to multiples of π/2, in f32 and in f64.
    const Real sizes[] = {0,
                          type.ulp(0),
                          0.75L * least,
                          least,
                          std::sqrt(least),
                          0.5L,
                          1 - type.ulp(0.5L),
                          1,
                          1 + type.ulp(1),
                          2,
                          2.5L,
                          3,
                          overflow - 0.001L,
                          overflow + 0.001L,
                          overflow + ln2 - 0.001L,
                          overflow + ln2 + 0.001L,
                          std::ldexp(1.0L, type.digits) - 1,
                          std::ldexp(1.0L, 31),
                          std::sqrt(type.max()) * 2,
                          type.max() / 2,
                          type.max(),
                          std::numeric_limits<Real>::infinity(),
                          0x1.f37c8ap95L,
                          0x1.6ac5b262ca1ffp849L};
    std::vector<Real> values{std::numeric_limits<Real>::quiet_NaN()};
    for (const Real size : sizes) values.insert(values.end(), {size, -size});
    return values;
}

// The standard's distributions differ between libraries, and its engines do not.
class Sampler {
public:
    Sampler(Function function, const Type& type) : engine_(static_cast<std::uint32_t>(function)), type_(type) {}

    // A mixture, so that each function's range, its branches and its cancellations all get a fair share.
    Real value() {
        switch (engine_() % 9) {
            case 0: return type_.from_bits(engine_());
            case 1: return between(-1, 1);
            case 2: return between(-4, 4);
            case 3: return between(-32, 32);
            case 4: return between(-1.1L, 1.1L) * type_.max_exponent;
            case 5: return sign() * std::exp2(between(-30, 30));
            case 6: return sign() * (1 + sign() * std::exp2(between(-type_.digits, 0)));
            case 7: return std::floor(std::exp2(between(0, 24))) * std::numbers::pi_v<Real> / 2;
            default: return between(0.6L, 1.6L);
        }
    }

    // Mostly such that the power is in range, which is where an error in the logarithm counts most.
    Real exponent_for(Real base) {
        switch (engine_() % 4) {
            case 0: return value();
            case 1: return std::round(between(-12, 12));
            case 2: return between(-1.1L, 1.1L) * type_.max_exponent / std::log2(std::abs(base));
            default: return std::round(between(-1.1L, 1.1L) * type_.max_exponent / std::log2(std::abs(base)));
        }
    }

private:
    Real between(Real low, Real high) { return low + (high - low) * static_cast<Real>(engine_()) * 0x1p-64L; }
    Real sign() { return engine_() % 2 == 0 ? 1 : -1; }

    std::mt19937_64 engine_;
    const Type& type_;
};

Real to_i32(Real value) { return std::isnan(value) ? 0 : std::trunc(std::clamp(value, -0x1p31L, 0x1p31L - 1)); }

}  // namespace

std::vector<Point> samples(Function function, const Type& type, std::size_t count) {
    std::vector<Point> points;
    const auto add = [&](Real x, Real y) {
        points.push_back({type.rounded(x), function == Function::powi ? to_i32(y) : type.rounded(y)});
    };
    const std::vector<Real> special = edges(type);
    for (const Real x : special) {
        for (const Real y : special) add(x, y);
    }

    Sampler sampler(function, type);
    const bool power = function == Function::pow || function == Function::powi || function == Function::fast_pow;
    const std::size_t patterns = 1 << 16;
    const bool exhaustive = type.is_narrow() && 2 * count >= patterns;
    for (std::size_t i = 0; i < (exhaustive ? patterns : count) || points.size() % 2 != 0; ++i) {
        const Real x = exhaustive ? type.from_bits(i) : type.rounded(sampler.value());
        add(x, power ? sampler.exponent_for(x) : sampler.value());
    }
    return points;
}

}  // namespace accuracy
