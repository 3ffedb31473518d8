#include <catch2/catch_test_macros.hpp>
#include <iomanip>
#include <iostream>
#include <limits>
#include <string>

#include "accuracy.hpp"
#include "support/device.hpp"

namespace accuracy {
namespace {

constexpr std::size_t line_count = 1 << 12;
constexpr std::size_t quick_count = 1 << 15;
constexpr std::size_t table_count = 1 << 20;

Worst checked(const Row& row, const Type& type, Shape shape, std::size_t count) {
    if (type.digits + 8 > std::numeric_limits<Real>::digits) SKIP("this host's long double is too short to judge f64");
    const Worst worst = measure(row, type, shape, count);
    INFO(row.name << (shape == Shape::lines ? " in lines of " : " in ") << type.name << " of " << std::hexfloat
                  << static_cast<double>(worst.point.x) << ", " << static_cast<double>(worst.point.y) << " gave "
                  << static_cast<double>(worst.result) << " for " << static_cast<double>(worst.exact));
    CHECK(worst.error <= (row.is_fast() ? 1 : bound_in_ulp(row.function, type)));
    CHECK(worst.judged > 1000);
    return worst;
}

void check_all(const Type& type) {
    for (const Row& row : rows()) {
        checked(row, type, Shape::scalars, quick_count);
        checked(row, type, Shape::lines, line_count);
    }
}

void print_table(bool fast) {
    std::cout << "\n| function |";
    for (const Type& type : types) std::cout << ' ' << type.name << " |";
    std::cout << "\n|---|---|---|---|---|\n";
    for (const Row& row : rows()) {
        if (row.is_fast() != fast) continue;
        std::vector<Real> errors;
        errors.reserve(types.size());
        // A failure prints, so the row is written only once it is complete.
        for (const Type& type : types) errors.push_back(checked(row, type, Shape::scalars, table_count).error);
        std::cout << "| `" << (fast ? "fast::" : "") << row.name.substr(fast ? 5 : 0) << "` |";
        for (const Real error : errors) std::cout << ' ' << std::fixed << std::setprecision(2) << error << " |";
        std::cout << '\n';
    }
}

TEST_CASE("functions of f16 are within their bounds") { check_all(types[0]); }
TEST_CASE("functions of bf16 are within their bounds") { check_all(types[1]); }
TEST_CASE("functions of f32 are within their bounds") { check_all(types[2]); }
TEST_CASE("functions of f64 are within their bounds") { check_all(types[3]); }

TEST_CASE("the worst errors, as Markdown", "[.table]") {
    const cubex::Device device = test::device();
    std::cout << device.name() << " (" << device.id() << ")\n\nThe worst error, in ulp:\n";
    print_table(false);
}

TEST_CASE("the worst errors of the fast forms, as Markdown", "[.table]") {
    std::cout << "\nThe worst error, as a share of the bound:\n";
    print_table(true);
}

}  // namespace
}  // namespace accuracy
