// Random numbers.
#include <cmath>

#include "ops/cases.hpp"

using namespace test;
namespace ops = cubex::ops;

namespace {

using cubex::u32, cubex::u64;
using Words = std::array<u32, 4>;

Words philox(Words words, u64 key) {
    for (u32 round = 0; round < 10; ++round) {
        const u64 a = u64{0xD251'1F53} * words[0];
        const u64 b = u64{0xCD9E'8D57} * words[2];
        words = {static_cast<u32>(b >> 32) ^ words[1] ^ (static_cast<u32>(key) + round * 0x9E37'79B9),
                 static_cast<u32>(b),
                 static_cast<u32>(a >> 32) ^ words[3] ^ (static_cast<u32>(key >> 32) + round * 0xBB67'AE85),
                 static_cast<u32>(a)};
    }
    return words;
}

// Its counter carries into the second word.
constexpr ops::Seed seed{0x0123'4567'89AB'CDEF, 77, 0xFFFF'FFF0};

u32 word(std::size_t index) {
    const u64 counter = seed.offset + index / 4;
    return philox({static_cast<u32>(counter), static_cast<u32>(counter >> 32), static_cast<u32>(seed.sequence), 0},
                  seed.key)[index % 4];
}

// The random bits of an element.
u64 bits_of(Elem elem, std::size_t index) {
    return elem == Elem::f64 ? word(2 * index) | u64{word(2 * index + 1)} << 32 : word(index);
}
int digits_of(Elem elem) { return elem == Elem::f64 ? 53 : 24; }
double fraction(Elem elem, std::size_t index) {
    return std::ldexp(static_cast<double>(bits_of(elem, index) >> (elem == Elem::f64 ? 11 : 8)), -digits_of(elem));
}

const std::vector drawn_shapes = in_rows(0, around({4, 1024, 2048}), {{0, 3}, {5, 7, 3}});
const std::vector<Shape> usual_shapes{{9, 3, 20}};

}  // namespace

// From the file kat_vectors of Random123.
TEST_CASE("Philox4x32-10 gives the published answers") {
    const std::pair<ops::Seed, std::vector<u32>> answers[] = {
        {{0, 0, 0}, {0x6627'E8D5, 0xE169'C58D, 0xBC57'AC4C, 0x9B00'DBD8}},
        {{~u64{0}, ~u64{0}, ~u64{0}}, {0x408F'276D, 0x41C8'3B0E, 0xA20B'C7C6, 0x6D54'51FD}},
        {{0x299F'31D0'A409'3822, 0x0370'7344'1319'8A2E, 0x85A3'08D3'243F'6A88},
         {0xD16C'FE09, 0x94FD'CCEB, 0x5001'E420, 0x2412'6EA1}}};
    for (const auto& [given, expected] : answers) {
        cubex::Buffer words = filled<u32>(4);
        ops::random_bits(stream(), words, given);
        CHECK(words.download() == expected);
    }
}

TEST_CASE("random bits depend on an element's place alone") {
    for_cases({Elem::u32}, drawn_shapes, usual_shapes, [](const Case& c) {
        const Array y(c.elem, c.shape, c.output);
        ops::random_bits(stream(), y, seed);
        CHECK_EXACT(y, tabulate<double>(size_of(c.shape), word));
    });
}

TEST_CASE("uniform has exactly these bits, and stays below its end") {
    for_cases(floats(), drawn_shapes, usual_shapes, [](const Case& c) {
        const Array y(c.elem, c.shape, c.output);
        ops::uniform(stream(), y, seed, -2, 2);
        CHECK_EXACT(y, tabulate<double>(size_of(c.shape), [&](std::size_t i) {
                        return std::min(rounded(c.elem, 4 * fraction(c.elem, i) - 2), 2 - 2 * precision(c.elem));
                    }));
    });
    const Array y(Elem::bf16, {3000});
    ops::uniform(stream(), y, seed, 100.1, 101.1);
    const Numbers values = y.values();
    CHECK(std::ranges::min(values) == 100.5);
    CHECK(std::ranges::max(values) == 101);
}

TEST_CASE("normal is Box and Muller's transform") {
    for_cases(floats(), {{0}, {1}, {4099}}, usual_shapes, [](const Case& c) {
        const Array y(c.elem, c.shape, c.output);
        ops::normal(stream(), y, seed, 1, 2);
        const int digits = digits_of(c.elem);
        const Numbers expected = tabulate<double>(size_of(c.shape), [&](std::size_t i) {
            const double radius = std::sqrt(-2 * std::log(fraction(c.elem, i / 2 * 2) + std::ldexp(1, -digits)));
            const u64 turn = bits_of(c.elem, i | 1);
            const long double quarters = (turn >> (c.elem == Elem::f64 ? 62 : 30)) +
                                         std::ldexp(static_cast<long double>(turn % (u64{1} << digits)), -digits) -
                                         0.5L;
            const long double angle = quarters * std::acos(0.0L);
            return 1 + 2 * radius * (i % 2 == 0 ? std::cos(angle) : std::sin(angle));
        });
        CHECK_NEAR(y.values(), expected, precision(c.elem) * (precision(c.elem) > 1e-6 ? 1.1 : 16), 4.0);
    });
}

TEST_CASE("normal has the same bits on every device, and the right moments") {
    constexpr std::size_t count = 40'000;
    cubex::Buffer narrow = filled<float>(count);
    cubex::Buffer wide = filled<double>(count);
    ops::normal(stream(), narrow, seed);
    ops::normal(stream(), wide, seed);
    u64 digest = 0;
    std::array<double, 5> moments{};
    for (const double x : wide.download()) digest = digest * 31 + std::bit_cast<u64>(x);
    for (const float x : narrow.download()) {
        digest = digest * 31 + std::bit_cast<u32>(x);
        for (std::size_t power = 0; power < moments.size(); ++power) moments[power] += std::pow(x, power) / count;
    }
    CHECK(digest == 0xB941'8B27'51E4'1B2B);
    CHECK_NEAR(Numbers(moments.begin(), moments.end()), {1, 0, 1, 0, 3}, 0.04, 1.0);
}

TEST_CASE("bernoulli") {
    for_cases({Elem::boolean, Elem::bf16, Elem::f32, Elem::i64}, {{0}, {1}, {1025}}, usual_shapes, [](const Case& c) {
        for (const double chance : {0.0, 0.25, 1.0}) {
            const Array y(c.elem, c.shape, c.output);
            ops::bernoulli(stream(), y, seed, chance);
            CHECK_EXACT(y,
                        tabulate<double>(size_of(c.shape), [&](std::size_t i) { return word(i) < chance * 0x1p32; }));
        }
    });
}
