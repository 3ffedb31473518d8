// What each row may give, by the host's C++.
#pragma once
#include <array>
#include <vector>

#include "types.hpp"

namespace operations {

using Point = std::array<u64, 3>;

struct Setting {
    Type type;
    int index_bits;
    bool splits_fma;  // whether `fma` may be rounded twice
};

struct RowInfo {
    Row row;
    std::string_view name;
    std::size_t operands;
    Type result;
};

std::vector<RowInfo> rows_of(const Setting& setting, Share share);

// The answer of a device that keeps subnormals, fuses only `fma`, and rounds every step.
u64 expected(const Setting& setting, const RowInfo& row, const Point& point);

// Whether some choice among those that are left to a device gives `result`.
bool is_allowed(const Setting& setting, const RowInfo& row, const Point& point, u64 result);

}  // namespace operations
