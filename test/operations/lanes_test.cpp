#include "lanes.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <numeric>
#include <random>

#include "check.hpp"
#include "lane_kernels.cubex.hpp"

namespace operations {
namespace {

// Floats are whole and small, so that their sums are exact in f32 in any order.
using Lanes = std::vector<Wide>;

struct Operands {
    Lanes x;
    Lanes y;
    std::size_t k;
};

Wide dot(const Lanes& x, const Lanes& y) { return std::inner_product(x.begin(), x.end(), y.begin(), Wide{}); }

Real narrowed(const Type& type, auto exact) {
    if constexpr (std::is_same_v<decltype(exact), Real>) {
        return type.value(type.convert(exact));
    } else {
        return type.is_float() ? narrowed(type, static_cast<Real>(exact)) : type.value(static_cast<u64>(exact));
    }
}

Real expected_lane(const Type& type, LaneRow row, const Operands& operands, std::size_t i) {
    const auto& [x, y, k] = operands;
    const std::size_t n = x.size();
    switch (row) {
#define LANE_ROW(name, kernel, host) \
    case LaneRow::name: return narrowed(type, host);
        LANE_ROWS(LANE_ROW)
        FLOAT_LANE_ROWS(LANE_ROW)
#undef LANE_ROW
    }
    return std::nanl("");
}

std::vector<Operands> seeded_lines(const Type& type, std::size_t width) {
    std::mt19937_64 engine(width);
    // The lanes of a u64 stay short, so that the host's sum of their products fits.
    const auto lane = [&] {
        if (type.is_float()) return Wide{engine() % 200} - 201 * Wide{engine() % 2} + 1;
        return type.wrap(engine() >> (type.bits == 64 ? 8 : 0));
    };
    std::vector<Operands> lines(128);
    for (std::size_t at = 0; at < lines.size(); ++at) {
        auto& [x, y, k] = lines[at];
        std::generate_n(std::back_inserter(x), width, lane);
        std::generate_n(std::back_inserter(y), width, lane);
        // Equal lines, and lines that differ in one lane, tell `all` from `any`.
        if (at % 3 != 0) y = x;
        if (at % 3 == 1) y[engine() % width] = lane();
        k = engine() % (width + 1);
    }
    return lines;
}

void check_lanes(const Type& type, std::size_t width, const Run& run) {
#define LANE_ROW(name, kernel, host) #name,
    constexpr const char* names[] = {LANE_ROWS(LANE_ROW) FLOAT_LANE_ROWS(LANE_ROW)};
#undef LANE_ROW
    const auto word = [&](Wide value) { return type.convert(static_cast<Real>(value)); };
    const std::vector<Operands> lines = seeded_lines(type, width);
    std::vector<Point> points;
    for (const auto& [x, y, k] : lines) {
        for (std::size_t i = 0; i < width; ++i) points.push_back({word(x[i]), word(y[i]), word(k)});
    }
    std::vector<u32> rows(type.is_float() ? std::size(names) : static_cast<u32>(LaneRow::magnitude));
    std::iota(rows.begin(), rows.end(), 0U);
    const std::vector<u64> words = run(rows, points);

    for (const u32 number : rows) {
        const auto row = static_cast<LaneRow>(number);
        const Real slack = row < LaneRow::magnitude ? 0 : std::ldexp(type.bits < 32 ? 1.0L : 9.0L, -type.mantissa_bits);
        std::string first_wrong;
        for (std::size_t at = 0; at < points.size() && first_wrong.empty(); ++at) {
            const Real wanted = expected_lane(type, row, lines[at / width], at % width);
            const u64 result = words[number * points.size() + at];
            if (type.value(result) == wanted || std::abs(type.value(result) - wanted) <= slack * std::abs(wanted))
                continue;
            for (std::size_t i = at - at % width, end = i + width; i < end; ++i)
                first_wrong += '[' + type.show(points[i][0]) + ", " + type.show(points[i][1]) + "] ";
            first_wrong += "with k = " + std::to_string(lines[at / width].k) + " gave " + type.show(result) + " for " +
                           type.show(type.convert(wanted)) + " in lane " + std::to_string(at % width);
        }
        INFO(names[number] << " of Line<" << type.name << ", " << width << ">: " << first_wrong);
        CHECK(first_wrong.empty());
    }
}

TEST_CASE("operations across the lanes of a line", "[lines]") {
#define LANE_TYPE(type, width) check_lanes(type_of<type>(), width, through_buffers<type>(lane_kernels::typed));
    LANE_TYPES(LANE_TYPE)
#undef LANE_TYPE
}

}  // namespace
}  // namespace operations
