#include "expected.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace operations {
namespace {

__extension__ using UnsignedWide = unsigned __int128;

UnsignedWide whole_product(Wide x, Wide y) { return static_cast<UnsignedWide>(x) * static_cast<UnsignedWide>(y); }
Wide product(Wide x, Wide y) { return static_cast<u64>(whole_product(x, y)); }
Wide high_product(const Type& t, Wide x, Wide y) { return static_cast<u64>(whole_product(x, y) >> t.bits); }
Wide quotient(Wide x, Wide y) { return y == 0 ? x : x / y; }
Wide rest(Wide x, Wide y) { return y == 0 ? 0 : x % y; }
Wide floor_rest(Wide x, Wide y) { return rest(rest(x, y) + y, y); }

double with_sign_of_divisor(double left, double y) {
    if (left == 0) return std::copysign(0.0, y);
    return std::signbit(left) == std::signbit(y) ? left : left + y;
}

Wide reversed(const Type& t, Wide x) {
    Wide result = 0;
    for (int bit = 0; bit < t.bits; ++bit) result = 2 * result + (x >> bit & 1);
    return result;
}

// What is left to a device, as bits. The lowest three flush an operand each.
enum Freedom : u32 {
    flushes_operands = 7,
    flushes_result = 1 << 3,
    flushes_steps = 1 << 4,
    fuses = 1 << 5,
    computes_in_f32 = 1 << 6,
    min_takes_second = 1 << 7,  // of -0 and 0, which are equal
    max_takes_second = 1 << 8,
    all_ways = 1 << 9,
};

// fp8 is converted by cubex's own code, which keeps subnormals.
Real flushed(const Type& type, Real value) {
    const bool tiny = type.is_float() && type.bits > 8 && std::abs(value) < type.min_positive();
    return tiny ? std::copysign(0.0L, value) : value;
}

// A result in f64 has been rounded already, perhaps up from a subnormal.
Real flushed_result(const Type& type, Real value) {
    const bool borders = type.is_float() && type.bits == 64 && std::abs(value) == type.min_positive();
    return flushed(type, borders ? value / 2 : value);
}

// One way to compute floats. A double holds a sum or a product of narrower floats well enough to round it again.
struct Way {
    const Type& type;
    u32 freedoms;
    bool splits_fma;

    [[nodiscard]] bool has(u32 freedom) const { return (freedoms & freedom) != 0; }
    [[nodiscard]] bool is_widened() const { return has(computes_in_f32) && type.bits < 32; }

    [[nodiscard]] double rounded(const Type& to, Real value) const {
        return to.decode(to.convert(has(flushes_steps) ? flushed_result(to, value) : value));
    }
    [[nodiscard]] double kept(double value) const { return rounded(type, value); }
    [[nodiscard]] double step(double value) const { return rounded(is_widened() ? type_of<f32>() : type, value); }

    [[nodiscard]] double fused(double x, double y, double z) const {
        if (type.bits == 64) return std::fma(x, y, z);
        // The product is exact, so the error of the sum is known, and moves it off a tie.
        const double term = x * y;
        const double sum = term + z;
        const double error = std::abs(term) > std::abs(z) ? z - (sum - term) : term - (sum - z);
        const bool moves = std::isfinite(sum) && error != 0 && (std::bit_cast<u64>(sum) & 1) == 0;
        return step(moves ? std::nextafter(sum, std::copysign(HUGE_VAL, error)) : sum);
    }
    [[nodiscard]] double mad(double x, double y, double z) const {
        return has(fuses) ? fused(x, y, z) : step(step(x * y) + z);
    }

    [[nodiscard]] double min(double x, double y) const {
        return std::isnan(y) || x < y || (x == y && !has(min_takes_second)) ? x : y;
    }
    [[nodiscard]] double max(double x, double y) const {
        return std::isnan(y) || x > y || (x == y && !has(max_takes_second)) ? x : y;
    }
};

#define EXPRESSION(name, operands, kernel, host) \
    case Row::name: return host;

[[noreturn]] void no_such_row() { throw std::logic_error("this row is not of this type"); }

Wide integer_result(Row row, const Type& t, Wide x, Wide y, Wide z) {
    switch (row) {
        INTEGER_ROWS(EXPRESSION)
        INTEGER_COMPOUND_ROWS(EXPRESSION)
        default: no_such_row();
    }
}

double float_result(Row row, const Way& d, double x, double y, double z) {
    switch (row) {
        PAIRED_FLOAT_ROWS(EXPRESSION)
        FLOAT_ROWS(EXPRESSION)
        default: no_such_row();
    }
}

bool bool_result(Row row, Real x, Real y, Real z) {
    switch (row) {
        FLOAT_TEST_ROWS(EXPRESSION)
        COMPARISON_ROWS(EXPRESSION)
        BOOL_ROWS(EXPRESSION)
        default: no_such_row();
    }
}

u64 moved_result(Row row, u64 x, u64 y, u64 z) {
    switch (row) {
        MOVE_ROWS(EXPRESSION)
        default: no_such_row();
    }
}

#undef EXPRESSION

bool moves_bits(Row row) { return row == Row::select || row >= Row::bits_to_i8; }

u64 result_of(const Setting& setting, const RowInfo& info, const Point& point, u32 freedoms) {
    const Type& type = setting.type;
    const Type& result = info.result;
    const Row row = info.row;
    const auto [x, y, z] = point;
    if (row == Row::select) return moved_result(row, x, y, z);
    if (moves_bits(row)) return result.from_bits(x);
    if (row >= Row::to_bool && !type.is_float() && result.is_integer()) return result.from_bits(x);
    if (row < Row::float_add)
        return static_cast<u64>(type.wrap(integer_result(row, type, type.wrap(x), type.wrap(y), type.wrap(z))));

    const Way way{type, freedoms, setting.splits_fma};
    const auto real = [&](std::size_t i) {
        return way.has(1U << i) ? flushed(type, type.value(point[i])) : type.value(point[i]);
    };
    const auto near = [&](std::size_t i) { return static_cast<double>(real(i)); };
    if (row >= Row::is_nan && row < Row::select) return bool_result(row, real(0), real(1), real(2)) ? 1 : 0;
    const Real exact = row >= Row::to_bool ? real(0) : float_result(row, way, near(0), near(1), near(2));
    return result.convert(way.has(flushes_result) ? flushed_result(result, exact) : exact);
}

u64 slack_in_ulp(const RowInfo& info) {
    if (info.row < Row::float_div || info.row > Row::third) return 0;
    return info.result.bits == 64 ? 8 : info.result.bits == 32 ? 3 : 1;
}

}  // namespace

std::vector<RowInfo> rows_of(const Setting& setting, Share share) {
    const Type& type = setting.type;
    const bool computes = type.is_float() && type.bits > 8 && share != Share::single;
    std::vector<RowInfo> rows;
    Type result = type;
    bool wanted = false;
    const auto add = [&](const RowInfo& row) {
        if (wanted) rows.push_back(row);
    };
#define EXPRESSION(name, operands, kernel, host) add({Row::name, #name, operands, result});
#define CAST(to) add({Row::to_##to, "cast<" #to ">", 1, type_of<to>(setting.index_bits)});
#define BIT_CAST(to)                                           \
    wanted = type.bits == 8 * sizeof(to) && !type.is_position; \
    add({Row::bits_to_##to, "bit_cast<" #to ">", 1, type_of<to>()});
    wanted = computes;
    PAIRED_FLOAT_ROWS(EXPRESSION)
    if (share == Share::paired) return rows;
    FLOAT_ROWS(EXPRESSION)
    wanted = type.is_integer();
    INTEGER_ROWS(EXPRESSION)
    wanted = type.is_integer() && share == Share::all;
    INTEGER_COMPOUND_ROWS(EXPRESSION)
    wanted = true;
    MOVE_ROWS(EXPRESSION)
    CAST_ROWS(CAST)
    BIT_CAST_ROWS(BIT_CAST)

    result = type_of<bool>();
    wanted = computes;
    FLOAT_TEST_ROWS(EXPRESSION)
    wanted = computes || type.is_integer();
    COMPARISON_ROWS(EXPRESSION)
    wanted = type.kind == Type::Kind::boolean;
    BOOL_ROWS(EXPRESSION)
#undef EXPRESSION
#undef CAST
#undef BIT_CAST
    return rows;
}

u64 expected(const Setting& setting, const RowInfo& row, const Point& point) {
    return result_of(setting, row, point, 0);
}

bool is_allowed(const Setting& setting, const RowInfo& row, const Point& point, u64 result) {
    const Type& type = row.result;
    const auto is_nan = [&](u64 word) { return type.is_float() && std::isnan(type.decode(word)); };
    const auto is_near = [&](u64 wanted, u64 got) {
        if (is_nan(wanted) || is_nan(got)) return is_nan(wanted) && is_nan(got);
        return std::max(wanted, got) - std::min(wanted, got) <= slack_in_ulp(row);
    };
    if (result == expected(setting, row, point)) return true;
    if (moves_bits(row.row)) return is_near(expected(setting, row, point), result);

    for (u32 way = 0; way < (setting.type.is_float() ? u32{all_ways} : 1); ++way) {
        const u64 wanted = result_of(setting, row, point, way);
        if (is_near(wanted, result)) return true;
        // A subnormal that was taken for zero may still be handed on as it is.
        const bool handed_on = type.is_float() && (way & flushes_operands) != 0 &&
                               (result == point[0] || result == point[1] || result == point[2]);
        if (handed_on && is_near(wanted, type.convert(flushed(type, type.value(result))))) return true;
    }
    return false;
}

}  // namespace operations
