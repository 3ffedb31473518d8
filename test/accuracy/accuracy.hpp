// Measuring a device's functions against the host's long double.
#pragma once
#include <array>
#include <cmath>
#include <cubex/runtime.hpp>
#include <optional>
#include <string_view>
#include <vector>

#include "functions.hpp"

namespace accuracy {

// Holds a value of any of the types exactly, with 11 or more digits to spare.
using Real = long double;

// The operands. A unary function ignores `y`, and for powi it is whole.
struct Point {
    Real x;
    Real y = 0;
};

// A line has two lanes.
enum class Shape { scalars, lines };

struct Type {
    std::string_view name;
    int digits;
    int max_exponent;
    Real (*rounded)(Real);
    Real (*from_bits)(std::uint64_t);
    std::vector<Real> (*on_device)(Function, const std::vector<Point>&, Shape);

    [[nodiscard]] bool is_narrow() const { return digits < 24; }
    [[nodiscard]] Real min_positive() const { return std::ldexp(1.0L, 2 - max_exponent); }
    [[nodiscard]] Real max() const { return std::ldexp(1 - std::ldexp(1.0L, -digits), max_exponent); }
    [[nodiscard]] Real ulp(Real value) const;
};

// f16, bf16, f32 and f64.
extern const std::array<Type, 4> types;

struct Row {
    Function function;
    std::string_view name;
    Real (*exact)(Real x, Real y);

    [[nodiscard]] bool is_fast() const { return function >= Function::fast_div; }
};

const std::vector<Row>& rows();

// The promises of docs/accuracy.md: a bound in ulp, and for the fast forms an absolute one, within their domains.
Real bound_in_ulp(Function function, const Type& type);
std::optional<Real> fast_bound(Function function, const Type& type, Point point, Real exact);

// Every pair of edge values, and then `count` seeded points; or, if they would be a good share of all there are,
// every x with a seeded y. Their number is even.
std::vector<Point> samples(Function function, const Type& type, std::size_t count);

struct Worst {
    Real error = 0;  // in ulp; for a fast form, as a share of its bound
    Point point{};
    Real result = 0;
    Real exact = 0;
    std::size_t judged = 0;
};

Worst measure(const Row& row, const Type& type, Shape shape, std::size_t count);

}  // namespace accuracy
