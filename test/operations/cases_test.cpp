// The edges at which languages and devices disagree. The answers are written out, so they rest on no other code.
#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "case_kernels.cubex.hpp"
#include "check.hpp"
#include "scalar_kernels.cubex.hpp"

namespace operations {
namespace {

using enum Row;

constexpr Real inf = std::numeric_limits<Real>::infinity();
constexpr Real nan = std::numeric_limits<Real>::quiet_NaN();
constexpr Real min32 = -0x1p31L;
constexpr Real max32 = 0x1p31L - 1;
constexpr Real min64 = -0x1p63L;
constexpr Real max64 = 0x1p63L - 1;

struct Case {
    Row row;
    std::array<Real, 3> operands;
    Real answer;
};

void check_cases(const Type& type, const Run& run, std::initializer_list<Case> cases) {
    const std::vector<RowInfo> rows = rows_of(device_setting(type), Share::all);
    for (const auto& [row, operands, answer] : cases) {
        const auto info = std::ranges::find(rows, row, &RowInfo::row);
        REQUIRE(info != rows.end());
        const Point point{type.convert(operands[0]), type.convert(operands[1]), type.convert(operands[2])};
        const u64 word = run({static_cast<u32>(row)}, {point}).front();
        const Real result = info->result.value(word);
        INFO(info->name << " of " << type.name << ' ' << operands[0] << ", " << operands[1] << ", " << operands[2]
                        << " gave " << info->result.show(word) << " for " << answer);
        CHECK((std::isnan(answer) ? std::isnan(result)
                                  : result == answer && std::signbit(result) == std::signbit(answer)));
    }
}

template <class... Ts> void holds_for(std::initializer_list<Case> cases) {
    (check_cases(type_of<Ts>(), through_buffers<Ts>(scalar_kernels::typed), cases), ...);
}
void holds_for_signed(std::initializer_list<Case> cases) { holds_for<i8, i16, i32, i64>(cases); }
void holds_for_integers(std::initializer_list<Case> cases) { holds_for<i8, i16, i32, i64, u8, u16, u32, u64>(cases); }
void holds_for_floats(std::initializer_list<Case> cases) { holds_for<f16, bf16, f32, f64>(cases); }

// clang-format off
TEST_CASE("overflow wraps in the type's own width", "[cases]") {
    holds_for<i8>({{add, {127, 1}, -128}, {mul, {16, 16}, 0}, {neg, {-128}, -128}, {sum_wraps_before_shift, {127, 1}, -64}});
    holds_for<u16>({{mul, {65535, 65535}, 1}, {sub, {0, 1}, 65535}});
    holds_for<i32>({{add, {max32, 1}, min32}, {abs, {min32}, min32}, {sum_wraps_before_comparison, {max32}, 0}});
    holds_for<i64>({{sub, {min64, 1}, max64}});
}

TEST_CASE("division truncates, and the remainder has the dividend's sign", "[cases]") {
    holds_for_signed({{div, {-7, 2}, -3}, {div, {7, -2}, -3}, {rem, {-7, 2}, -1}, {rem, {7, -2}, 1}, {rem, {-7, -2}, -1}});
    holds_for<i32>({{rem, {-1, 768}, -1}, {rem, {-5, 768}, -5}, {rem, {-769, 768}, -1}, {rem, {1000, 768}, 232}});
}

TEST_CASE("mod_floor has the divisor's sign, and does not pass through floats", "[cases]") {
    holds_for<i32>({{mod_floor, {-1, 768}, 767}, {mod_floor, {-5, 768}, 763}, {mod_floor, {-769, 768}, 767},
                    {mod_floor, {1000, 768}, 232}, {mod_floor, {7, -2}, -1}, {mod_floor, {2147483647, 10}, 7}});
    holds_for<i64>({{mod_floor, {max64, 10}, 7}, {mod_floor, {min64, max64}, max64 - 1}});
    holds_for_floats({{float_mod_floor, {-5.5, 2}, 0.5}, {float_mod_floor, {5.5, -2}, -0.5}});
}

TEST_CASE("dividing by 0, or the least value by -1, never traps", "[cases]") {
    holds_for_integers({{div, {9, 0}, 9}, {rem, {9, 0}, 0}});
    holds_for<i8>({{div, {-128, -1}, -128}, {rem, {-128, -1}, 0}});
    holds_for<i32>({{div, {min32, -1}, min32}, {rem, {min32, -1}, 0}});
    holds_for<i64>({{div, {min64, -1}, min64}, {rem, {min64, -1}, 0}});
}

TEST_CASE("a shift's count is taken modulo the width, and >> keeps the sign", "[cases]") {
    holds_for_integers({{shl, {3, 65}, 6}, {shr, {12, 66}, 3}});
    holds_for_signed({{shr, {-8, 1}, -4}, {shr, {-8, -1}, -1}});
    holds_for<u8>({{shl, {1, 8}, 1}, {shr, {128, 7}, 1}});
}

TEST_CASE("div_ceil rounds up, and does not overflow", "[cases]") {
    holds_for_signed({{div_ceil, {-4, 2}, -2}, {div_ceil, {-5, 2}, -2}, {div_ceil, {5, 2}, 3}, {div_ceil, {-5, -2}, 3}});
    holds_for<i32>({{div_ceil, {max32, 2}, 0x1p30}});
    holds_for<u8>({{div_ceil, {255, 2}, 128}, {div_ceil, {255, 255}, 1}});
}

TEST_CASE("only 0 is a multiple of 0", "[cases]") {
    holds_for_integers({{is_multiple_of, {0, 0}, 1}, {is_multiple_of, {6, 0}, 0}, {is_multiple_of, {6, 3}, 1}});
}

TEST_CASE("zeros are counted within the type's width", "[cases]") {
    holds_for<i8, u8>({{leading_zeros, {0}, 8}, {trailing_zeros, {0}, 8}, {leading_zeros, {1}, 7}});
    holds_for<i16, u16>({{leading_zeros, {0}, 16}, {trailing_zeros, {0}, 16}});
    holds_for<i32, u32>({{leading_zeros, {0}, 32}, {trailing_zeros, {0}, 32}});
    holds_for<i64, u64>({{leading_zeros, {0}, 64}, {trailing_zeros, {0}, 64}, {trailing_zeros, {0x1p40}, 40}});
    holds_for_signed({{leading_zeros, {-1}, 0}});
}

TEST_CASE("find_first_set counts from 1", "[cases]") {
    holds_for_integers({{find_first_set, {0}, 0}, {find_first_set, {1}, 1}, {find_first_set, {12}, 3}});
}

TEST_CASE("comparisons with NaN are false, but for !=", "[cases]") {
    holds_for_floats({{eq, {nan, nan}, 0}, {lt, {nan, 1}, 0}, {le, {nan, 1}, 0}, {gt, {nan, 1}, 0}, {ge, {nan, 1}, 0},
                      {ne, {nan, 1}, 1}, {differs_from_itself, {nan}, 1}, {differs_from_itself, {1}, 0}});
}

TEST_CASE("min and max pass over NaN, and clamp keeps it", "[cases]") {
    holds_for_floats({{float_min, {nan, 2}, 2}, {float_min, {2, nan}, 2}, {float_max, {nan, -2}, -2},
                      {float_max, {-2, nan}, -2}, {float_clamp, {nan, 0, 1}, nan}, {float_clamp, {-1, 0, 1}, 0},
                      {float_clamp, {2, 0, 1}, 1}});
}

TEST_CASE("round takes ties to even", "[cases]") {
    holds_for_floats({{round, {0.5}, 0}, {round, {1.5}, 2}, {round, {2.5}, 2}, {round, {-0.5}, -0.0L}, {round, {-3.5}, -4}});
}

TEST_CASE("a float becomes an integer toward zero, saturating, and NaN gives 0", "[cases]") {
    holds_for_floats({{to_i32, {-2.75}, -2}, {to_i32, {nan}, 0}, {to_i32, {inf}, max32}, {to_i32, {-inf}, min32},
                      {to_u32, {-1}, 0}, {to_u8, {300}, 255}, {to_i8, {-300}, -128}, {to_i64, {nan}, 0},
                      {to_i64, {inf}, max64}, {to_u64, {inf}, 0x1p64L - 1}, {to_u64, {nan}, 0}});
}

TEST_CASE("narrowing rounds to nearest even, overflows to infinity, and saturates in fp8", "[cases]") {
    holds_for<f32, f64, i32>({{to_f16, {2049}, 2048}, {to_f16, {2051}, 2052}, {to_f16, {65519}, 65504},
                              {to_f16, {65520}, inf}, {to_bf16, {257}, 256}, {to_bf16, {259}, 260}, {to_e4m3, {17}, 16},
                              {to_e4m3, {19}, 20}, {to_e4m3, {-1000}, -448}, {to_e5m2, {1000000}, 57344}});
    holds_for<f32, f64>({{to_bf16, {0x1.FFp127}, inf}, {to_e4m3, {inf}, 448}, {to_e4m3, {nan}, nan}});
    holds_for<f64>({{to_f16, {2049 + 0x1p-30}, 2050}, {to_bf16, {257 + 0x1p-30}, 258}});
}

TEST_CASE("precise rounds every operation and fuses none, and a binding rounds a narrow float", "[cases]") {
    holds_for<f16, bf16>({{precise_sum, {1, 4096}, 0}, {binding_rounds, {1, 4096}, 0}, {cast_rounds, {1, 4096}, 0}});
    holds_for<f32>({{precise_product_plus, {1 + 0x1p-13, 1 - 0x1p-13, -1}, 0}});
    holds_for<f64>({{precise_product_plus, {1 + 0x1p-28, 1 - 0x1p-28, -1}, 0}});
}

TEST_CASE("the remainder of floats has the dividend's sign", "[cases]") {
    holds_for_floats({{float_rem, {-5.5, 2}, -1.5}, {float_rem, {5.5, -2}, 1.5}, {float_rem, {-4, 2}, -0.0L}});
}
// clang-format on

TEST_CASE("bytes wrap, and leave the next byte alone", "[cases]") {
    const cubex::Device device = test::device();
    cubex::Buffer<u8> bytes = device.upload<u8>({250, 1, 2, 77});
    case_kernels::add_ten(device.stream(), bytes.view(0, 3));
    CHECK(bytes.download() == std::vector<u8>{4, 11, 12, 77});
}

TEST_CASE("GELU of a large argument is that argument", "[cases]") {
    const cubex::Device device = test::device();
    const cubex::Buffer<f32> input = device.upload({20.625F, -20.625F});
    cubex::Buffer<f32> output = device.allocate<f32>(input.size());
    case_kernels::gelu(device.stream(), input, output);
    CHECK(output.download() == std::vector{20.625F, 0.0F});
}

TEST_CASE("&& and || short-circuit, and select evaluates both arms", "[cases]") {
    const cubex::Device device = test::device();
    const cubex::Buffer<bool> conditions = device.upload({false, true});
    cubex::Buffer<u32> marks = device.allocate<u32>(conditions.size());
    case_kernels::short_circuits(device.stream(), conditions, marks);
    CHECK(marks.download() == std::vector<u32>{2 + 4 + 8, 1 + 4 + 8});
}

TEST_CASE("a bit_cast between lanes of different sizes puts the first lane lowest", "[cases]") {
    const cubex::Buffer<u8> bytes = test::device().upload<u8>(
        {0x00, 0x11, 0x22, 0x33, 0x44, 0x55, 0x66, 0x77, 0x88, 0x99, 0xAA, 0xBB, 0xCC, 0xDD, 0xEE, 0xFF});
    const std::vector<u64> wanted{0xFFEE'DDCC'BBAA'9988,
                                  0xFFFF'FFFF'FFFF'FFEE,
                                  0x3322,
                                  0xBBAA'9988,
                                  0xFFFF'FFFF'FFFF'FFEE,
                                  0x7766,
                                  0xFFEE'DDCC'BBAA'9988,
                                  0xFFEE'DDCC,
                                  0x55};
    CHECK(stored_words(wanted.size(), case_kernels::reshape, bytes) == wanted);
}

TEST_CASE("u32 joins usize, i32 joins isize, and a shift has its left operand's width", "[cases]") {
    const cubex::Buffer<u32> numbers = test::device().upload({0xFFFF'FFFFU, 33U});
    const auto product = static_cast<u64>(-33);
    CHECK(stored_words(5, case_kernels::mixed, numbers) == std::vector<u64>{1, product, 2, u64{1} << 33, 127});
    CHECK(stored_words(5, case_kernels::wide_mixed, numbers) ==
          std::vector<u64>{0x1'0000'0001, product, 2, u64{1} << 33, 127});
}

TEST_CASE("a constant zero in a quotient gives signed zeros, infinities and NaN", "[cases]") {
    const auto quotients = [](f32 x) { return stored_words(4, case_kernels::zero_in_quotient, x); };
    CHECK(quotients(2) == std::vector<u64>{0, 0, 0x7F80'0000, 0x7FFULL << 52});
    CHECK(quotients(-2) == std::vector<u64>{1ULL << 31, 1ULL << 63, 0xFF80'0000, 0xFFFULL << 52});
    const std::vector<u64> undefined = quotients(0);
    for (std::size_t i = 0; i < undefined.size(); ++i)
        CHECK(std::isnan((i % 2 == 0 ? type_of<f32>() : type_of<f64>()).decode(undefined[i])));
}

TEST_CASE("an extent's arithmetic means what a kernel's does", "[cases][host]") {
    const cubex::Device device = test::device();
    const auto units = [&](i32 a, i32 b, f32 scale) {
        cubex::Buffer<u32> count = device.upload({0U});
        case_kernels::extent(device.stream(), a, b, scale, count);
        return count.download().front();
    };
    CHECK(units(-7, 3, 4) == 2 + 2 + 18);
    CHECK(units(9, 0, 1) == 9 + 0 + 3);
    CHECK(units(5, 2, -1) == 3 + 1 + 0);
}

}  // namespace
}  // namespace operations
