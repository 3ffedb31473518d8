#include "literals.hpp"

#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "case_kernels.cubex.hpp"
#include "check.hpp"

namespace operations {
namespace {

struct Constant {
    std::string_view name;
    Type type;
    Real value;
};

void check_stored(const std::vector<Constant>& constants, const std::vector<u64>& words) {
    for (std::size_t i = 0; i < constants.size(); ++i) {
        const auto& [name, type, value] = constants[i];
        INFO(name << " as " << type.name << " gave " << type.show(words[i]) << " for "
                  << type.show(type.convert(value)));
        CHECK((std::isnan(value) ? std::isnan(type.value(words[i])) : words[i] == type.convert(value)));
    }
}

TEST_CASE("a literal is rounded once, into the type that it meets", "[constants]") {
#define LITERAL_ROW(type, literal, host) {#literal, type_of<type>(), static_cast<Real>(host)},
    const std::vector<Constant> constants{LITERAL_ROWS(LITERAL_ROW)};
#undef LITERAL_ROW
    check_stored(constants, stored_words(constants.size(), case_kernels::literals));
}

template <class T> using LimitsLauncher = void (*)(const cubex::Stream&, cubex::View<const T>, cubex::View<u64>);

// `Host` is the type of C++ that has the same limits.
template <class T, class Host = T>
void check_integer_limits(LimitsLauncher<Stored<T>> launcher = case_kernels::limits) {
    const Type type = type_of<T>(8 * sizeof(Host));
    check_stored({{"max", type, std::numeric_limits<Host>::max()},
                  {"min", type, std::numeric_limits<Host>::min()},
                  {"bits", type_of<u32>(), 8 * sizeof(Host)}},
                 stored_words(3, launcher, cubex::View<const Stored<T>>()));
}

TEST_CASE("the limits of integers", "[constants]") {
    check_integer_limits<i8>();
    check_integer_limits<i16>();
    check_integer_limits<i32>();
    check_integer_limits<i64>();
    check_integer_limits<u8>();
    check_integer_limits<u16>();
    check_integer_limits<u32>();
    check_integer_limits<u64>();
    check_integer_limits<usize, u32>(case_kernels::position_limits);
    check_integer_limits<isize, i32>(case_kernels::position_limits);
    check_integer_limits<usize, u64>(case_kernels::wide_position_limits);
    check_integer_limits<isize, i64>(case_kernels::wide_position_limits);
}

struct FloatLimits {
    Real max, epsilon, min_positive, digits, mantissa_digits, min_exp, max_exp, min_10_exp, max_10_exp;
};

template <class T> void check_float_limits(const FloatLimits& known) {
    const Type type = type_of<T>();
    const std::vector<Constant> constants{{"max", type, known.max},
                                          {"min", type, -known.max},
                                          {"epsilon", type, known.epsilon},
                                          {"min_positive", type, known.min_positive},
                                          {"nan", type, std::nanl("")},
                                          {"digits", type_of<u32>(), known.digits},
                                          {"mantissa_digits", type_of<u32>(), known.mantissa_digits},
                                          {"radix", type_of<u32>(), 2},
                                          {"min_exp", type_of<i32>(), known.min_exp},
                                          {"max_exp", type_of<i32>(), known.max_exp},
                                          {"min_10_exp", type_of<i32>(), known.min_10_exp},
                                          {"max_10_exp", type_of<i32>(), known.max_10_exp}};
    const std::size_t finite = constants.size();
    const LimitsLauncher<T> launcher = case_kernels::limits;
    const std::vector<u64> words = stored_words(finite + 2, launcher, cubex::View<const T>());
    INFO("the limits of " << type.name);
    check_stored(constants, words);
    if constexpr (!std::is_same_v<T, e4m3>) {
        CHECK(type.value(words[finite]) == HUGE_VALL);
        CHECK(type.value(words[finite + 1]) == -HUGE_VALL);
    }
}

TEST_CASE("the limits of floats, with infinities and NaN kept", "[constants]") {
    check_float_limits<f16>({65504, 0x1p-10, 0x1p-14, 3, 11, -13, 16, -4, 4});
    check_float_limits<bf16>({0x1.FEp127, 0x1p-7, 0x1p-126, 2, 8, -125, 128, -37, 38});
    check_float_limits<f32>({std::numeric_limits<f32>::max(), 0x1p-23, 0x1p-126, 6, 24, -125, 128, -37, 38});
    check_float_limits<f64>({std::numeric_limits<f64>::max(), 0x1p-52, 0x1p-1022, 15, 53, -1021, 1024, -307, 308});
    check_float_limits<e4m3>({448, 0x1p-3, 0x1p-6, 0, 4, -5, 9, -1, 2});
    check_float_limits<e5m2>({57344, 0x1p-2, 0x1p-14, 0, 3, -13, 16, -4, 4});
}

}  // namespace
}  // namespace operations
