// Checks the narrow floats against a converter that shares nothing with them: a table of values, and a search in it.
#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cubex/ir/small_float.hpp>
#include <limits>
#include <type_traits>
#include <vector>

using cubex::bf16, cubex::e4m3, cubex::e5m2, cubex::f16;

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double quiet_nan = std::numeric_limits<double>::quiet_NaN();

struct Definition {
    unsigned sign;
    int precision;    // significant bits, with the leading one
    int least_power;  // of two, in the smallest normal number
    double largest;
    bool has_infinity;
    bool saturates;
};

template <class T> constexpr Definition definition{};
template <> constexpr Definition definition<f16>{0x8000, 11, -14, 65504, true, false};
template <> constexpr Definition definition<bf16>{0x8000, 8, -126, 0x1.FEp127, true, false};
template <> constexpr Definition definition<e4m3>{0x80, 4, -6, 448, false, true};
template <> constexpr Definition definition<e5m2>{0x80, 3, -14, 57344, true, true};

class Reference {
public:
    // Counts up from zero in steps that double with each power of two. A value's place in the list is its code.
    explicit Reference(const Definition& format) : format_(format) {
        double step = std::ldexp(1.0, format.least_power - format.precision + 1);
        while (values_.back() <= format.largest) {
            if (values_.back() == std::ldexp(step, format.precision)) step *= 2;
            values_.push_back(values_.back() + step);
        }
    }

    // Every finite magnitude, and then the first that the format is too small for.
    [[nodiscard]] const std::vector<double>& values() const { return values_; }

    [[nodiscard]] double widen(unsigned code) const {
        if (code >= format_.sign) return -widen(code - format_.sign);
        if (code < overflow()) return values_[code];
        return code == overflow() && format_.has_infinity ? infinity : quiet_nan;
    }

    [[nodiscard]] unsigned narrow(double value) const {
        if (std::signbit(value)) return format_.sign + narrow(-value);
        const unsigned code = nearest(value);
        return code == overflow() && format_.saturates ? code - 1 : code;
    }

private:
    [[nodiscard]] unsigned overflow() const { return static_cast<unsigned>(values_.size() - 1); }

    [[nodiscard]] unsigned nearest(double value) const {
        if (value >= values_.back()) return overflow();
        const auto above = static_cast<unsigned>(std::ranges::upper_bound(values_, value) - values_.begin());
        const unsigned below = above - 1;
        const double midpoint = (values_[below] + values_[above]) / 2;
        if (value == midpoint) return below % 2 == 0 ? below : above;
        return value < midpoint ? below : above;
    }

    Definition format_;
    std::vector<double> values_{0.0};
};

template <class T> void require_narrowing(const Reference& reference, double magnitude) {
    for (const double value : {magnitude, -magnitude}) {
        const unsigned found = T(value).bits;
        const unsigned expected = reference.narrow(value);
        if (found != expected) FAIL(std::hexfloat << value << " gave " << std::hex << found << ", not " << expected);
    }
}

template <class T> constexpr bool plain_data = std::is_trivially_copyable_v<T> && sizeof(T) == sizeof(T::bits);

}  // namespace

static_assert(plain_data<f16> && plain_data<bf16> && plain_data<e4m3> && plain_data<e5m2>);
static_assert(f16(1.0).bits == 0x3C00 && bf16(1.0).bits == 0x3F80 && e4m3(1.0).bits == 0x38 && e5m2(1.0).bits == 0x3C);
static_assert(f16::from_bits(1) == 0x1p-24F && bf16::from_bits(1) == 0x1p-133F && e4m3::from_bits(1) == 0x1p-9F);
static_assert(f16(65520.0).bits == 0x7C00 && e4m3(1e9) == 448 && e5m2(-infinity) == -57344);
static_assert(!std::is_convertible_v<float, f16>, "narrowing loses digits, so it is explicit");

TEMPLATE_TEST_CASE("every bit pattern widens exactly, and narrows back", "", f16, bf16, e4m3, e5m2) {
    const Reference reference(definition<TestType>);
    for (unsigned code = 0; code < 2 * definition<TestType>.sign; ++code) {
        CAPTURE(code);
        const double found = TestType::from_bits(static_cast<decltype(TestType::bits)>(code));
        const double expected = reference.widen(code);
        REQUIRE(std::signbit(found) == std::signbit(expected));
        if (std::isnan(expected)) {
            REQUIRE(std::isnan(found));
        } else {
            REQUIRE(found == expected);
            require_narrowing<TestType>(reference, found);
        }
    }
}

// The neighbours in f64 would become ties if the value were rounded to f32 first.
TEMPLATE_TEST_CASE("narrowing rounds once, to nearest even", "", f16, bf16, e4m3, e5m2) {
    const Reference reference(definition<TestType>);
    const std::vector<double>& values = reference.values();
    for (std::size_t i = 1; i < values.size(); ++i) {
        const double midpoint = (values[i - 1] + values[i]) / 2;
        require_narrowing<TestType>(reference, midpoint);
        for (const double toward : {0.0, infinity}) {
            require_narrowing<TestType>(reference, std::nextafter(midpoint, toward));
            require_narrowing<TestType>(reference, std::nextafter(values[i], toward));
            require_narrowing<TestType>(reference,
                                        std::nextafterf(static_cast<float>(midpoint), static_cast<float>(toward)));
        }
    }
}

TEMPLATE_TEST_CASE("narrowing copes with every exponent of f64", "", f16, bf16, e4m3, e5m2) {
    const Reference reference(definition<TestType>);
    for (int power = -1075; power <= 1024; ++power) {
        for (const double significand : {1.0, 1.5, std::nextafter(2.0, 0.0)}) {
            require_narrowing<TestType>(reference, std::ldexp(significand, power));
        }
    }
}

TEMPLATE_TEST_CASE("NaN stays NaN, wherever its payload lies", "", f16, bf16, e4m3, e5m2) {
    const Reference reference(definition<TestType>);
    for (int bit = 0; bit < 52; ++bit) {
        CAPTURE(bit);
        const auto value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(infinity) | std::uint64_t{1} << bit);
        CHECK(std::isnan(reference.widen(TestType(value).bits)));
        CHECK(std::isnan(reference.widen(TestType(-value).bits)));
    }
}
