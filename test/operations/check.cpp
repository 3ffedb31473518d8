#include "check.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

namespace operations {
namespace {

#ifdef __x86_64__
constexpr bool is_x86 = true;
#else
constexpr bool is_x86 = false;
#endif

}  // namespace

Setting device_setting(const Type& type, int index_bits) {
    const cubex::Device device = test::device();
    const bool lacks_fma = is_x86 && device.properties().architecture == "baseline";
    return {type, index_bits, device.backend() == cubex::Backend::vulkan || lacks_fma};
}

void check(std::string_view where, const Setting& setting, std::vector<RowInfo> rows, const std::vector<Point>& points,
           const Run& run, u32 base) {
    constexpr std::size_t most_shown = 3;
    if (!test::device().properties().features.f64)
        std::erase_if(rows, [](const RowInfo& row) { return std::ranges::count(f64_rows, row.row) != 0; });
    std::vector<u32> choices;
    choices.reserve(rows.size());
    for (const RowInfo& row : rows) choices.push_back(base + static_cast<u32>(row.row));
    const std::vector<u64> words = run(choices, points);
    REQUIRE(!words.empty());

    auto next = words.begin();
    for (const RowInfo& row : rows) {
        std::size_t wrong = 0;
        std::string shown;
        for (const Point& point : points) {
            const u64 result = *next++;
            if (is_allowed(setting, row, point, result) || ++wrong > most_shown) continue;
            for (std::size_t i = 0; i < row.operands; ++i)
                shown += (i == 0 ? "\n" : ", ") + setting.type.show(point[i]);
            shown += " gave " + row.result.show(result) + " for " + row.result.show(expected(setting, row, point));
        }
        INFO(row.name << " of " << setting.type.name << ", " << where << shown);
        CHECK(wrong == 0);
    }
}

}  // namespace operations
