// Every row of every type, against the host's C++.
#include <catch2/catch_template_test_macros.hpp>

#include "check.hpp"
#include "constant_kernels.cubex.hpp"
#include "constants.hpp"
#include "host_kernels.cubex.hpp"
#include "line_kernels.cubex.hpp"
#include "points.hpp"
#include "scalar_kernels.cubex.hpp"

namespace operations {
namespace {

#define NUMBERS i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64
#define ELEMENTS bool, NUMBERS, usize, isize, e4m3, e5m2

template <class T>
void check_buffers(std::string_view where, int index_bits, Launcher<Stored<T>> launcher, Share share = Share::all) {
    const Setting setting = device_setting(type_of<T>(index_bits), index_bits);
    check(where, setting, rows_of(setting, share), points_of(setting.type), through_buffers(launcher));
}

TEMPLATE_TEST_CASE("operations on scalars", "[scalars]", ELEMENTS) {
    if constexpr (type_of<TestType>().is_position) {
        check_buffers<TestType>("scalars", 32, scalar_kernels::positions);
    } else {
        check_buffers<TestType>("scalars", 32, scalar_kernels::typed);
    }
}

TEMPLATE_TEST_CASE("operations on lines, with a usize of 64 bits", "[lines]", ELEMENTS) {
    if constexpr (type_of<TestType>().is_position) {
        check_buffers<TestType>("lines", 64, line_kernels::positions);
    } else {
        check_buffers<TestType>("lines", 64, line_kernels::typed);
    }
}

TEMPLATE_TEST_CASE("operations on pairs of halves, at the other widths", "[lines]", f16, bf16) {
    check_buffers<TestType>("lines of 1", 32, line_kernels::halves1, Share::paired);
    check_buffers<TestType>("lines of 4", 32, line_kernels::halves4, Share::paired);
    check_buffers<TestType>("lines of 8", 32, line_kernels::halves8, Share::paired);
    check_buffers<TestType>("lines of 16", 32, line_kernels::halves16, Share::paired);
}

TEMPLATE_TEST_CASE("casts of every bit pattern", "[scalars]", i8, u8, i16, u16, f16, bf16, e4m3, e5m2) {
    const Setting setting = device_setting(type_of<TestType>());
    std::vector<RowInfo> casts = rows_of(setting, Share::all);
    std::erase_if(casts, [](const RowInfo& info) { return info.row < Row::to_f16 || info.row > Row::to_e5m2; });
    check("scalars", setting, casts, every_value_of(setting.type), through_buffers<TestType>(scalar_kernels::typed));
}

void check_trials(const Type& type, u32 count, const std::vector<u64>& left, const std::vector<u64>& right,
                  const Run& run) {
    const Setting setting = device_setting(type);
    std::vector<Point> free = points_of(type);
    // The simulator folds nothing, and so works out every trial for each point.
    if (test::device().backend() == cubex::Backend::sim) {
        std::erase_if(free, [passed = 0](const Point&) mutable { return passed++ % 53 != 0; });
    }
    for (u32 trial = 0; trial < count; ++trial) {
        const bool both = trial < both_fixed;
        const bool only_left = trial >= right_fixed && trial < left_fixed;
        std::vector<Point> points(free.begin(), both ? free.begin() + 1 : free.end());
        for (auto& [x, y, z] : points) {
            y = trial < right_fixed ? right[trial] : only_left ? y : x;
            x = both || only_left ? left[trial] : x;
            z = right[trial + 1];
        }
        std::vector<RowInfo> rows = rows_of(setting, Share::single);
        std::erase_if(rows, [&](const RowInfo& row) { return !both && row.operands == 1; });
        const char* where = both                  ? "constants"
                            : trial < right_fixed ? "a constant on the right"
                            : only_left           ? "a constant on the left"
                                                  : "one value on both sides";
        check(where, setting, rows, points, run, trial * trial_stride);
    }
}

TEMPLATE_TEST_CASE("operations on constants", "[constants]", NUMBERS) {
    const Type type = type_of<TestType>();
    const auto words = [&](bool right) {
        std::vector<u64> all;
        for (const TestType operand : fixed_operands<TestType>(right))
            all.push_back(type.from_bits(std::bit_cast<Bits<TestType>>(operand)));
        return all;
    };
    check_trials(type, trials<TestType>, words(false), words(true), through_buffers<TestType>(constant_kernels::typed));
}

template <class T> using Batch = cubex::Line<T, host_batch>;

template <class T>
Run through_scalars(void (*launcher)(const cubex::Stream&, u32, Batch<T>, Batch<T>, Batch<T>, cubex::View<u64>)) {
    return [launcher](const std::vector<u32>& choices, const std::vector<Point>& points) {
        const cubex::Device device = test::device();
        cubex::Buffer<u64> words = device.allocate<u64>(choices.size() * points.size());
        for (std::size_t first = 0; first < words.size(); first += host_batch) {
            Batch<T> operands[3]{};
            for (std::size_t i = 0; i < std::size(operands) * host_batch; ++i)
                operands[i % 3][i / 3] = from_word<T>(points[first % points.size() + i / 3][i % 3]);
            const auto& [xs, ys, zs] = operands;
            launcher(device.stream(), choices[first / points.size()], xs, ys, zs, words.view(first, host_batch));
        }
        return words.download();
    };
}

// Each batch costs a launch, so this takes only some of the points, and the constants' pairs for their sharp edges.
template <class T> std::vector<Point> host_points(const Type& type) {
    constexpr std::size_t count = std::size_t{6} * host_batch;
    std::vector<Point> points;
    if constexpr (!std::is_same_v<T, bool>) {
        const auto word = [&](T operand) { return type.from_bits(std::bit_cast<Bits<T>>(operand)); };
        const auto left = fixed_operands<T>(false);
        const auto right = fixed_operands<T>(true);
        for (u32 i = 0; i < both_fixed; ++i) points.push_back({word(left[i]), word(right[i]), word(right[i + 1])});
    }
    const std::vector<Point> all = points_of(type);
    for (std::size_t i = 0; points.size() < count; ++i) points.push_back(all[i * 101 % all.size()]);
    return points;
}

TEMPLATE_TEST_CASE("operations on the host's side of a launcher", "[host]", ELEMENTS) {
    using T = Stored<TestType>;
    const Setting setting{type_of<TestType>(64), 64, false};
    Run run;
    if constexpr (type_of<TestType>().is_position) {
        run = through_scalars<T>(host_kernels::positions);
    } else {
        run = through_scalars<T>(host_kernels::typed);
    }
    check("in steps", setting, rows_of(setting, Share::all), host_points<T>(setting.type), run);
}

}  // namespace
}  // namespace operations
