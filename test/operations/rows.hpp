// The operations under test, for both the kernels and the host.
#pragma once
#include <cubex/ir/elements.hpp>
#include <type_traits>

namespace operations {

// A row is: name, number of operands, the kernel's expression, and the host's. A kernel has the operands x, y and z of
// type T, and a variable v that starts as x. The host has them as numbers, with their type t and the device's way d.
// clang-format off
#define INTEGER_ROWS(X) \
    X(add, 2, x + y, x + y) \
    X(sub, 2, x - y, x - y) \
    X(mul, 2, x * y, product(x, y)) \
    X(div, 2, x / y, quotient(x, y)) \
    X(rem, 2, x % y, rest(x, y)) \
    X(neg, 1, -x, -x) \
    X(bit_and, 2, x & y, x & y) \
    X(bit_or, 2, x | y, x | y) \
    X(bit_xor, 2, x ^ y, x ^ y) \
    X(bit_not, 1, ~x, ~x) \
    X(shl, 2, x << y, product(x, Wide{1} << floor_rest(y, t.bits))) \
    X(shr, 2, x >> y, x >> floor_rest(y, t.bits)) \
    X(abs, 1, abs(x), x < 0 ? -x : x) \
    X(sign, 1, sign(x), (x > 0) - (x < 0)) \
    X(min, 2, min(x, y), std::min(x, y)) \
    X(max, 2, max(x, y), std::max(x, y)) \
    X(clamp, 3, clamp(x, y, z), std::min(std::max(x, y), z)) \
    X(fma, 3, fma(x, y, z), product(x, y) + z) \
    X(mod_floor, 2, mod_floor(x, y), floor_rest(x, y)) \
    X(div_ceil, 2, div_ceil(x, y), quotient(x + floor_rest(-x, y), y)) \
    X(is_multiple_of, 2, is_multiple_of(x, y), y == 0 ? x == 0 : x % y == 0) \
    X(mul_hi, 2, mul_hi(x, y), high_product(t, x, y)) \
    X(saturating_add, 2, saturating_add(x, y), std::clamp(x + y, t.lowest(), t.highest())) \
    X(saturating_sub, 2, saturating_sub(x, y), std::clamp(x - y, t.lowest(), t.highest())) \
    X(count_ones, 1, count_ones(x), std::popcount(t.pattern(x))) \
    X(reverse_bits, 1, reverse_bits(x), reversed(t, x)) \
    X(leading_zeros, 1, leading_zeros(x), std::countl_zero(t.pattern(x)) - (64 - t.bits)) \
    X(trailing_zeros, 1, trailing_zeros(x), x == 0 ? t.bits : std::countr_zero(t.pattern(x))) \
    X(find_first_set, 1, find_first_set(x), x == 0 ? 0 : std::countr_zero(t.pattern(x)) + 1)

// What is not a single operation, and so is left out where the operands are constants.
#define INTEGER_COMPOUND_ROWS(X) \
    X(add_assign, 2, block(v += y, v), x + y) \
    X(sub_assign, 2, block(v -= y, v), x - y) \
    X(mul_assign, 2, block(v *= y, v), product(x, y)) \
    X(div_assign, 2, block(v /= y, v), quotient(x, y)) \
    X(rem_assign, 2, block(v %= y, v), rest(x, y)) \
    X(and_assign, 2, block(v &= y, v), x & y) \
    X(or_assign, 2, block(v |= y, v), x | y) \
    X(xor_assign, 2, block(v ^= y, v), x ^ y) \
    X(shl_assign, 2, block(v <<= y, v), product(x, Wide{1} << floor_rest(y, t.bits))) \
    X(shr_assign, 2, block(v >>= y, v), x >> floor_rest(y, t.bits)) \
    X(shl_by_i8, 2, x << cast<i8>(y), product(x, Wide{1} << floor_rest(y, t.bits))) \
    X(shr_by_u64, 2, x >> cast<u64>(y), x >> floor_rest(y, t.bits)) \
    X(sum_wraps_before_shift, 2, (x + y) >> 1_c, t.wrap(x + y) >> 1) \
    X(sum_wraps_before_comparison, 1, x + 1_c > x, x != t.highest()) \
    X(abs_wraps_before_comparison, 1, abs(x) < 0_c, x < 0 && x == t.lowest()) \
    X(product_wraps_before_division, 1, x * 6_c / 3_c, t.wrap(x * 6) / 3) \
    X(constants_gather, 1, (x + 100_c + 100_c) * 77_c * 3_c, (x + 200) * 231) \
    X(integer_through_f32, 1, cast<T>(cast<f32>(x)), t.convert(static_cast<f32>(x))) \
    X(integer_through_f64, 1, cast<T>(cast<f64>(x)), t.convert(static_cast<f64>(x))) \
    X(narrowed_and_widened, 1, cast<T>(cast<i16>(cast<u8>(x))), x & 0xFF) \
    X(sign_extended_twice, 1, cast<T>(cast<u16>(cast<i8>(x))), static_cast<u16>(static_cast<i8>(x)))

// CUDA has an instruction for each of these on a pair of f16 or bf16.
#define PAIRED_FLOAT_ROWS(X) \
    X(float_add, 2, x + y, x + y) \
    X(float_sub, 2, x - y, x - y) \
    X(float_mul, 2, x * y, x * y) \
    X(float_neg, 1, -x, -x) \
    X(float_abs, 1, abs(x), std::abs(x)) \
    X(float_min, 2, min(x, y), d.min(x, y)) \
    X(float_max, 2, max(x, y), d.max(x, y)) \
    X(float_fma, 3, fma(x, y, z), d.splits_fma ? d.mad(x, y, z) : d.fused(x, y, z)) \
    X(product_plus, 3, x * y + z, d.mad(x, y, z)) \
    X(precise_product_plus, 3, precise(x * y + z), d.kept(x * y) + z)

// The functions that approximate are in test/accuracy.
#define FLOAT_ROWS(X) \
    X(minus_product, 3, z - x * y, d.mad(-x, y, z)) \
    X(precise_sum, 2, precise((x + y) - y), d.kept(x + y) - y) \
    X(sum_keeps_its_order, 2, (x + y) - y, d.step(d.step(x + y) - y)) \
    X(binding_rounds, 2, let(x + y, [=](auto sum) { return sum - y; }), d.kept(x + y) - y) \
    X(cast_rounds, 2, cast<T>(x + y) - y, d.kept(x + y) - y) \
    X(variable_rounds, 2, block(v += y, v -= y, v), d.kept(x + y) - y) \
    X(float_mul_assign, 2, block(v *= y, v), x * y) \
    X(plus_zero, 1, x + 0_c, x + 0.0) \
    X(times_zero, 1, x * 0_c, x * 0.0) \
    X(minus_itself, 1, x - x, x + -x) \
    X(float_div, 2, x / y, x / y) \
    X(float_div_assign, 2, block(v /= y, v), x / y) \
    X(third, 1, x / 3_c, x / 3) \
    X(quarter, 1, x / -4_c, x / -4) \
    X(float_rem, 2, x % y, std::fmod(x, y)) \
    X(float_rem_assign, 2, block(v %= y, v), std::fmod(x, y)) \
    X(float_mod_floor, 2, mod_floor(x, y), with_sign_of_divisor(d.step(std::fmod(x, y)), y)) \
    X(float_sign, 1, sign(x), x > 0 ? 1 : x < 0 ? -1 : x) \
    X(float_clamp, 3, clamp(x, y, z), std::isnan(x) ? x : d.min(d.max(x, y), z)) \
    X(copysign, 2, copysign(x, y), std::copysign(x, y)) \
    X(round, 1, round(x), std::nearbyint(x)) \
    X(floor, 1, floor(x), std::floor(x)) \
    X(ceil, 1, ceil(x), std::ceil(x)) \
    X(trunc, 1, trunc(x), std::trunc(x)) \
    X(through_f32, 1, cast<T>(cast<f32>(x)), d.rounded(type_of<f32>(), x)) \
    X(through_f16, 1, cast<T>(cast<f16>(x)), d.rounded(type_of<f16>(), x)) \
    X(through_i32, 1, cast<T>(cast<i32>(x)), static_cast<i32>(type_of<i32>().convert(x))) \
    X(square, 1, powi(x, 2_c), x * x) \
    X(power_zero, 1, powi(x, 0_c), 1)

#define FLOAT_TEST_ROWS(X) \
    X(is_nan, 1, is_nan(x), std::isnan(x)) \
    X(is_inf, 1, is_inf(x), std::isinf(x)) \
    X(differs_from_itself, 1, x != x, std::isnan(x)) \
    X(not_less, 2, !(x < y), !(x < y)) \
    X(not_equal, 2, !(x == y), !(x == y))

#define COMPARISON_ROWS(X) \
    X(eq, 2, x == y, x == y) \
    X(ne, 2, x != y, x != y) \
    X(lt, 2, x < y, x < y) \
    X(le, 2, x <= y, x <= y) \
    X(gt, 2, x > y, x > y) \
    X(ge, 2, x >= y, x >= y)

#define BOOL_ROWS(X) \
    X(bool_and, 2, x & y, x != 0 && y != 0) \
    X(bool_or, 2, x | y, x != 0 || y != 0) \
    X(bool_xor, 2, x ^ y, x != y) \
    X(and_then, 2, x && y, x != 0 && y != 0) \
    X(or_else, 2, x || y, x != 0 || y != 0) \
    X(logical_not, 1, !x, x == 0) \
    X(bool_eq, 2, x == y, x == y) \
    X(bool_ne, 2, x != y, x != y) \
    X(bool_assign, 3, block(v &= y, v |= z, v ^= x, v), ((x != 0 && y != 0) || z != 0) != (x != 0))

// These move bits, so the host's column holds bits too.
#define MOVE_ROWS(X) \
    X(select, 3, select((word(z) & 1_c) != 0_c, x, y), (z & 1) != 0 ? x : y)

// A cast's row names its target.
#define CAST_ROWS(X) \
    X(bool) X(i8) X(i16) X(i32) X(i64) X(isize) X(u8) X(u16) X(u32) X(u64) X(usize) \
    X(f16) X(bf16) X(f32) X(f64) X(e4m3) X(e5m2)

#define BIT_CAST_ROWS(X) \
    X(i8) X(i16) X(i32) X(i64) X(u8) X(u16) X(u32) X(u64) X(f16) X(bf16) X(f32) X(f64) X(e4m3) X(e5m2)

#define EXPRESSION_ROWS(X) \
    INTEGER_ROWS(X) INTEGER_COMPOUND_ROWS(X) PAIRED_FLOAT_ROWS(X) FLOAT_ROWS(X) FLOAT_TEST_ROWS(X) \
    COMPARISON_ROWS(X) BOOL_ROWS(X) MOVE_ROWS(X)

enum class Row : cubex::u32 {
#define EXPRESSION(name, operands, kernel, host) name,
#define CAST(type) to_##type,
#define BIT_CAST(type) bits_to_##type,
    EXPRESSION_ROWS(EXPRESSION) CAST_ROWS(CAST) BIT_CAST_ROWS(BIT_CAST)
#undef EXPRESSION
#undef CAST
#undef BIT_CAST
};
// clang-format on

inline constexpr Row f64_rows[] = {Row::integer_through_f64, Row::to_f64, Row::bits_to_f64};

// Which of its type's rows a kernel holds.
enum class Share {
    all,
    no_f64,  // all, for a device that lacks it
    paired,  // PAIRED_FLOAT_ROWS alone
    single,  // the integers' single operations, their comparisons, and all casts
};

// The type in which a `T` lies in memory. Those of positions have none of their own.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, cubex::usize>, cubex::u64,
                                  std::conditional_t<std::is_same_v<T, cubex::isize>, cubex::i64, T>>;

template <class T>
using Bits = std::conditional_t<
    sizeof(T) == 1, cubex::u8,
    std::conditional_t<sizeof(T) == 2, cubex::u16, std::conditional_t<sizeof(T) == 4, cubex::u32, cubex::u64>>>;

// How many points one launch hands to the host's side of a launcher.
inline constexpr int host_batch = 16;

}  // namespace operations
