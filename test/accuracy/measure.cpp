#include <algorithm>
#include <bit>
#include <limits>

#include "accuracy.hpp"
#include "accuracy_kernels.cubex.hpp"
#include "support/device.hpp"

namespace accuracy {
namespace {

constexpr Real infinity = std::numeric_limits<Real>::infinity();

template <class T> T narrowed(Real value) { return static_cast<T>(static_cast<double>(value)); }
template <class T> Real widened(T value) { return static_cast<double>(value); }

template <class T> std::vector<Real> on_device(Function function, const std::vector<Point>& points, Shape shape) {
    std::vector<T> xs;
    std::vector<T> ys;
    std::vector<cubex::i32> ns;
    for (const auto& [x, y] : points) {
        xs.push_back(narrowed<T>(x));
        ys.push_back(narrowed<T>(y));
        ns.push_back(function == Function::powi ? static_cast<cubex::i32>(y) : 0);
    }
    const cubex::Device device = test::device();
    const auto x = device.upload(xs);
    const auto y = device.upload(ys);
    const auto n = device.upload(ns);
    auto out = device.allocate<T>(points.size());
    if (shape == Shape::scalars) {
        accuracy_kernels::on_scalars(device.stream(), static_cast<cubex::u32>(function), x, y, n, out);
    } else {
        accuracy_kernels::on_lines(device.stream(), static_cast<cubex::u32>(function), x, y, n, out);
    }

    std::vector<Real> results;
    for (const T result : out.download()) results.push_back(widened(result));
    return results;
}

template <class T, class Bits> constexpr Type type_of(std::string_view name, int digits, int max_exponent) {
    return {name,
            digits,
            max_exponent,
            [](Real value) { return widened(narrowed<T>(value)); },
            [](std::uint64_t bits) { return widened(std::bit_cast<T>(static_cast<Bits>(bits))); },
            on_device<T>};
}

// A zero, an infinity, a NaN and the sign must be just right. A finite value past the type's range counts as the
// first power of two there, and so does an infinite result.
Real error_in_ulp(const Type& type, Real result, Real exact) {
    if (std::isnan(exact) || std::isnan(result)) return std::isnan(exact) && std::isnan(result) ? 0 : infinity;
    if (std::signbit(exact) != std::signbit(result)) return infinity;
    if (exact == 0 || std::isinf(exact)) return result == exact ? 0 : infinity;
    const Real beyond = std::ldexp(1.0L, type.max_exponent);
    return std::abs(std::min(std::abs(result), beyond) - std::min(std::abs(exact), beyond)) / type.ulp(exact);
}

// The least error, if the device may have taken any subnormal operand or result for zero.
Real error_if_flushed(const Row& row, const Type& type, Point point, Real result) {
    const auto flushed = [&](Real value) {
        return std::abs(value) < type.min_positive() ? std::copysign(0.0L, value) : value;
    };
    Real error = infinity;
    for (const Real x : {point.x, flushed(point.x)}) {
        for (const Real y : {point.y, flushed(point.y)}) {
            const Real exact = row.exact(x, y);
            error = std::min(error, error_in_ulp(type, result, exact));
            // A result that is just normal may have been computed as just subnormal.
            if (result == 0 && std::signbit(result) == std::signbit(exact)) {
                error = std::min(error, std::max(std::abs(exact) - type.min_positive(), 0.0L) / type.ulp(0));
            }
        }
    }
    return error;
}

// A device's own division, roots and rounding may flush even where its multiplication does not. On Vulkan, any may.
bool must_keep_subnormals(Function function, const Type& type) {
    if (function == Function::div || (function >= Function::round && function <= Function::rsqrt)) return false;
    if (type.name != "f16" && test::device().backend() == cubex::Backend::vulkan) return false;
    const Real subnormal = type.min_positive() / 2;
    return type.on_device(Function::mul, {{subnormal, 0.5L}}, Shape::scalars).front() == subnormal / 2;
}

}  // namespace

constexpr std::array<Type, 4> types{type_of<cubex::f16, cubex::u16>("f16", 11, 16),
                                    type_of<cubex::bf16, cubex::u16>("bf16", 8, 128),
                                    type_of<cubex::f32, cubex::u32>("f32", 24, 128),
                                    type_of<cubex::f64, cubex::u64>("f64", 53, 1024)};

Real Type::ulp(Real value) const {
    return std::ldexp(1.0L, std::clamp(std::ilogb(value), 2 - max_exponent, max_exponent - 1) + 1 - digits);
}

const std::vector<Row>& rows() {
#define ACCURACY_ROW(name, kernel, host) {Function::name, #name, [](Real x, [[maybe_unused]] Real y) { return host; }},
    static const std::vector<Row> all{ACCURACY_FUNCTIONS(ACCURACY_ROW)};
#undef ACCURACY_ROW
    return all;
}

Worst measure(const Row& row, const Type& type, Shape shape, std::size_t count) {
    const bool may_flush = !must_keep_subnormals(row.function, type);
    const std::vector<Point> points = samples(row.function, type, count);
    const std::vector<Real> results = type.on_device(row.function, points, shape);

    Worst worst;
    for (std::size_t i = 0; i < points.size(); ++i) {
        const Point point = points[i];
        const Real result = results[i];
        const Real exact = row.exact(point.x, point.y);
        Real error = 0;
        if (row.is_fast()) {
            const std::optional<Real> bound = fast_bound(row.function, type, point, exact);
            if (!bound) continue;
            error = std::isnan(result) ? infinity : std::abs(result - exact) / *bound;
        } else {
            error = error_in_ulp(type, result, exact);
            if (may_flush && error > worst.error) error = error_if_flushed(row, type, point, result);
        }
        if (error > worst.error) worst = {error, point, result, exact, worst.judged};
        ++worst.judged;
    }
    return worst;
}

}  // namespace accuracy
