#include <catch2/catch_template_test_macros.hpp>
#include <cmath>

#include "chains.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;
using test::filled, test::stream, test::upload;

TEMPLATE_TEST_CASE("the low bits of an integer made from a float do not saturate", "", f32, f64) {
    const auto x = upload<TestType>({5, 0x1.000002p32, 0x1p40, 0x1p16 + 3});
    auto words = filled<u32>(4);
    chains::low_word(stream(), x, words);
    CHECK_ELEMENTS(words, {5, 512, 0, 65539});
    chains::remainders(stream(), x, words);
    CHECK_ELEMENTS(words, {5, 512, 0, 3});
    auto signed_words = filled<i32>(4);
    chains::signed_low_word(stream(), x, signed_words);
    CHECK_ELEMENTS(signed_words, {5, 512, 0, 65539});
    auto halves = filled<u16>(4);
    chains::low_half(stream(), x, halves);
    CHECK_ELEMENTS(halves, {5, 65535, 65535, 3});
    auto bytes = filled<i8>(4);
    chains::signed_low_byte(stream(), x, bytes);
    CHECK_ELEMENTS(bytes, {5, -1, -1, 3});
}

TEMPLATE_TEST_CASE("a narrow float that is widened again has been rounded", "", u32, f32) {
    const auto x = upload<TestType>({3, 17, 2049, 100'000});
    auto pairs = filled<f16>(8);
    auto y = filled<f32>(4);
    chains::through_f16(stream(), x, pairs, y);
    CHECK_ELEMENTS(y, {3, 17, 2048, HUGE_VALF});
    chains::through_e4m3(stream(), x, pairs, y);
    CHECK_ELEMENTS(y, {3, 16, 448, 448});
}
