// The literal parser against std::from_chars. The headers read whole numbers, and the generator reads decimals.
#include <algorithm>
#include <array>
#include <bit>
#include <catch2/catch_template_test_macros.hpp>
#include <charconv>
#include <cmath>
#include <optional>
#include <random>
#include <string>

#include "front/common.hpp"
#include "ir/errors.hpp"
#include "ir/numbers.hpp"

namespace front_test {
namespace {

using cubex::detail::Sort, cubex::detail::sort_of, cubex::detail::TypeInfo;
using cubex::detail::front::parse_literal;

constexpr int rounds = 20'000;

// The standard fixes this engine's output, but not that of its distributions.
class Writer {
public:
    u64 below(u64 bound) { return engine_() % bound; }
    u64 any_width() { return engine_() >> below(64); }

    std::string digits(u64 count, u64 base) {
        std::string text;
        while (text.size() < count) text += (below(2) == 0 ? "0123456789abcdef" : "0123456789ABCDEF")[below(base)];
        return text;
    }

    std::string with_separators(const std::string& run) {
        std::string text;
        for (const char digit : run) {
            if (!text.empty() && below(5) == 0) text += '\'';
            text += digit;
        }
        return text;
    }

private:
    std::mt19937_64 engine_{2026};  // NOLINT(bugprone-random-generator-seed): a failure must repeat
};

template <class... Format> std::string written(Format... format) {
    char text[256];
    return {text, std::to_chars(text, text + sizeof text, format...).ptr};
}

// Nothing, if it is out of range.
template <class T, class Format> std::optional<T> reference(std::string text, Format format) {
    std::erase(text, '\'');
    T number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, format);
    REQUIRE(end == text.data() + text.size());
    return error == std::errc{} ? std::optional(number) : std::nullopt;
}

// The bits that the generator gives a literal that meets a T, or nothing if it refuses it.
template <class T> std::optional<u64> generated(const TypeInfo& literal) {
    try {
        return cubex::detail::gen::encode_literal(literal, sort_of<T>.elem, nullptr);
    } catch (const cubex::detail::gen::UserError&) {
        return std::nullopt;
    }
}

template <class T> std::optional<u64> generated(const std::string& text, bool negative = false) {
    return generated<T>(TypeInfo{{.kind = Sort::Kind::real, .negative = negative}, text.c_str()});
}

template <class T> u64 bits_of(T number) { return std::bit_cast<std::conditional_t<sizeof(T) == 4, u32, u64>>(number); }

TEST_CASE("whole literals agree with from_chars, in every base and past 64 bits") {
    constexpr std::pair<const char*, int> bases[] = {{"", 10}, {"0", 8}, {"0x", 16}, {"0X", 16}, {"0b", 2}, {"0B", 2}};
    Writer writer;
    int too_large = 0;
    for (int round = 0; round < rounds; ++round) {
        const auto [prefix, base] = bases[writer.below(std::size(bases))];
        std::string run = written(writer.below(2) == 0 ? writer.any_width() : ~0ULL - writer.below(32), base);
        // New last digits carry a number that is near the limit to either side of it.
        run = run.substr(0, std::max<u64>(run.size() - 1, 1)) + writer.digits(writer.below(3), static_cast<u64>(base));
        if (base == 10 && run[0] == '0') run[0] = '1';
        const std::string text = prefix + writer.with_separators(run);
        CAPTURE(text);

        const auto expected = reference<u64>(run, base);
        const auto parsed = parse_literal(text.c_str());
        REQUIRE(parsed.whole);
        REQUIRE(parsed.fits == expected.has_value());
        if (expected) REQUIRE(parsed.value == *expected);
        too_large += expected ? 0 : 1;
    }
    CHECK(too_large > rounds / 10);
    CHECK(too_large < rounds / 2);
}

TEMPLATE_TEST_CASE("decimal literals agree with from_chars", "", f32, f64) {
    Writer writer;
    for (int round = 0; round < rounds; ++round) {
        const bool hex = writer.below(4) == 0;
        const bool negative = writer.below(2) == 0;
        const u64 base = hex ? 16 : 10;
        const u64 reach = u64{sizeof(TestType) == 4 ? 50U : 330U} * (hex ? 3U : 1U);
        const u64 before = writer.below(12);
        std::string body = writer.with_separators(writer.digits(before, base));
        const bool point = before == 0 || writer.below(4) != 0;
        if (point) body += '.' + writer.with_separators(writer.digits(writer.below(30) + (before == 0 ? 1 : 0), base));
        if (hex || !point || writer.below(2) == 0) {
            body += "eEpP"[writer.below(2) + (hex ? 2 : 0)];
            body += std::array{"", "+", "-"}[writer.below(3)];
            body += written(writer.below(reach));
        }
        const std::string text = (hex ? "0x" : "") + body;
        CAPTURE(text, negative);

        const auto format = hex ? std::chars_format::hex : std::chars_format::general;
        auto expected = reference<TestType>(body, format);
        // from_chars also refuses a number that rounds to zero.
        if (!expected && body.find('-') != std::string::npos) expected = TestType{0};
        const auto bits = generated<TestType>(text, negative);
        REQUIRE(!parse_literal(text.c_str()).whole);
        REQUIRE(bits.has_value() == expected.has_value());
        if (expected) REQUIRE(*bits == bits_of(negative ? -*expected : *expected));
    }
}

TEMPLATE_TEST_CASE("a whole literal that meets a float agrees with from_chars", "", f32, f64) {
    Writer writer;
    for (int round = 0; round < rounds; ++round) {
        // Few bits are set, so that many lie at a tie or just past one.
        const u64 number = 1ULL << writer.below(64) | 1ULL << writer.below(64) | writer.below(2);
        CAPTURE(number);
        REQUIRE(generated<TestType>(TypeInfo{{.kind = Sort::Kind::whole, .magnitude = number}}) ==
                bits_of(reference<TestType>(written(number), std::chars_format::general).value()));
    }
}

// Each text is so near a tie that a double cannot tell them apart, so rounding twice would go wrong.
template <class T> void check_tie(u64 below, double low, double high) {
    const std::string tie = written((low + high) / 2, std::chars_format::fixed, 160);
    std::string under = tie;
    const std::size_t last = under.find_last_not_of("0.");
    --under[last];
    std::replace(under.begin() + static_cast<std::ptrdiff_t>(last) + 1, under.end(), '0', '9');
    CAPTURE(tie);
    REQUIRE(generated<T>(under) == below);
    REQUIRE(generated<T>(tie) == below + below % 2);
    REQUIRE(generated<T>(tie + '1') == below + 1);
}

TEMPLATE_TEST_CASE("a decimal is rounded once, at every tie of a narrow float", "", f16, bf16, e4m3, e5m2) {
    using Bits = decltype(TestType::bits);
    const auto at = [](u64 bits) { return static_cast<double>(TestType::from_bits(static_cast<Bits>(bits))); };
    for (u64 bits = 0; std::isfinite(at(bits + 1)); ++bits) check_tie<TestType>(bits, at(bits), at(bits + 1));
}

TEST_CASE("a decimal is rounded once, at the ties of f32") {
    Writer writer;
    const auto at = [](u64 bits) { return static_cast<double>(std::bit_cast<f32>(static_cast<u32>(bits))); };
    for (int round = 0; round < rounds; ++round) {
        const u64 bits = writer.below(0x7F7F'FFFF);
        check_tie<f32>(bits, at(bits), at(bits + 1));
    }
}

template <class E> constexpr const TypeInfo& described(const E&) {
    return cubex::detail::type_info<typename E::cubex_tree::type>;
}

TEST_CASE("a literal in the source reaches the generator whole") {
    CHECK(generated<f64>(described(0.1_c)) == bits_of(0.1));
    CHECK(generated<f32>(described(-1'234.5e-3_c)) == bits_of(-1.2345F));
    CHECK(generated<f32>(described(0x1.8p1_c)) == bits_of(3.0F));
    CHECK(generated<f32>(described(09.5_c)) == bits_of(9.5F));
    CHECK(generated<f32>(described(-0.0_c)) == 0x8000'0000);
    CHECK(generated<f32>(described(lit<-0.1>)) == bits_of(-0.1F));
    CHECK(generated<i8>(described(-128_c)) == 0x80);
    CHECK(generated<u64>(described(18446744073709551615_c)) == ~0ULL);
    CHECK(generated<f16>(described(65519.9_c)) == 0x7BFF);
    CHECK(!generated<f16>(described(65520.0_c)));
}

}  // namespace
}  // namespace front_test
