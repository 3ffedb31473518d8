// Every member of limits<T>, for every type: its own type, and its bits.
#include <bit>
#include <catch2/catch_template_test_macros.hpp>
#include <limits>

#include "front/common.hpp"

namespace front_test {
namespace {

using cubex::detail::Node, cubex::detail::Op;

template <class T, u64 bits> constexpr u64 bits_in(Node<Op::constant, T, bits>) { return bits; }

// Compiles only for a constant of type T.
template <class T, class E> constexpr u64 bits_as(const E&) { return bits_in<T>(typename E::cubex_tree{}); }

template <class T, class E> constexpr T as(const E& constant) {
    using Bits =
        std::conditional_t<sizeof(T) == 1,
                           u8,
                           std::conditional_t<sizeof(T) == 2, u16, std::conditional_t<sizeof(T) == 4, u32, u64>>>;
    return std::bit_cast<T>(static_cast<Bits>(bits_as<T>(constant)));
}

template <class T, class E> constexpr double number(const E& constant) { return static_cast<double>(as<T>(constant)); }

struct Row {
    double max, epsilon, min_positive;
    u32 digits, mantissa_digits;
    i32 min_exp, max_exp, min_10_exp, max_10_exp;
};

template <class T> constexpr Row row{};
template <> constexpr Row row<f16>{65504, 0x1p-10, 0x1p-14, 3, 11, -13, 16, -4, 4};
template <> constexpr Row row<bf16>{0x1.FEp127, 0x1p-7, 0x1p-126, 2, 8, -125, 128, -37, 38};
template <> constexpr Row row<f32>{0x1.FFFFFEp127, 0x1p-23, 0x1p-126, 6, 24, -125, 128, -37, 38};
template <> constexpr Row row<f64>{0x1.FFFFFFFFFFFFFp1023, 0x1p-52, 0x1p-1022, 15, 53, -1021, 1024, -307, 308};
template <> constexpr Row row<e4m3>{448, 0x1p-3, 0x1p-6, 0, 4, -5, 9, -1, 2};
template <> constexpr Row row<e5m2>{57344, 0x1p-2, 0x1p-14, 0, 3, -13, 16, -4, 4};

TEMPLATE_TEST_CASE("the limits of an integer", "", i8, i16, i32, i64, u8, u16, u32, u64) {
    using T = TestType;
    STATIC_REQUIRE(as<T>(limits<T>::max) == std::numeric_limits<T>::max());
    STATIC_REQUIRE(as<T>(limits<T>::min) == std::numeric_limits<T>::min());
    STATIC_REQUIRE(as<u32>(limits<T>::bits) == 8 * sizeof(T));
}

// The generator keeps the upper half of these where an index has 32 bits.
TEST_CASE("the limits of an index serve both of its widths") {
    STATIC_REQUIRE(bits_as<usize>(limits<usize>::max) == 0xFFFF'FFFF'FFFF'FFFF);
    STATIC_REQUIRE(bits_as<usize>(limits<usize>::min) == 0);
    STATIC_REQUIRE(bits_as<isize>(limits<isize>::max) == 0x7FFF'FFFF'FFFF'FFFF);
    STATIC_REQUIRE(bits_as<isize>(limits<isize>::min) == 0x8000'0000'0000'0000);
    STATIC_REQUIRE(same_type(limits<usize>::bits, count_ones(limits<usize>::max)));
    STATIC_REQUIRE(same_type(limits<isize>::bits, limits<usize>::bits));
}

TEMPLATE_TEST_CASE("the limits of a float", "", f16, bf16, f32, f64, e4m3, e5m2) {
    using T = TestType;
    using L = limits<T>;
    STATIC_REQUIRE(number<T>(L::max) == row<T>.max);
    STATIC_REQUIRE(number<T>(L::min) == -row<T>.max);
    STATIC_REQUIRE(number<T>(L::epsilon) == row<T>.epsilon);
    STATIC_REQUIRE(number<T>(L::min_positive) == row<T>.min_positive);
    STATIC_REQUIRE(number<T>(L::nan) != number<T>(L::nan));
    STATIC_REQUIRE(as<u32>(L::radix) == 2);
    STATIC_REQUIRE(as<u32>(L::digits) == row<T>.digits);
    STATIC_REQUIRE(as<u32>(L::mantissa_digits) == row<T>.mantissa_digits);
    STATIC_REQUIRE(as<i32>(L::min_exp) == row<T>.min_exp);
    STATIC_REQUIRE(as<i32>(L::max_exp) == row<T>.max_exp);
    STATIC_REQUIRE(as<i32>(L::min_10_exp) == row<T>.min_10_exp);
    STATIC_REQUIRE(as<i32>(L::max_10_exp) == row<T>.max_10_exp);
}

TEMPLATE_TEST_CASE("the infinities of a float", "", f16, bf16, f32, f64, e5m2) {
    using T = TestType;
    STATIC_REQUIRE(number<T>(limits<T>::infinity) == std::numeric_limits<double>::infinity());
    STATIC_REQUIRE(number<T>(limits<T>::neg_infinity) == -std::numeric_limits<double>::infinity());
}

template <class T>
concept HasInfinity = requires { limits<T>::infinity; };

TEST_CASE("e4m3 and the integers have no infinity") {
    STATIC_REQUIRE(HasInfinity<f16> && !HasInfinity<e4m3> && !HasInfinity<i32>);
}

TEST_CASE("a line has the limits of its lanes") {
    STATIC_REQUIRE(same_type(limits<Line<bf16, 8>>::epsilon, limits<bf16>::epsilon));
    STATIC_REQUIRE(same_type(limits<Line<i8, 4>>::min, limits<i8>::min));
}

}  // namespace
}  // namespace front_test
