#include <catch2/catch_template_test_macros.hpp>
#include <limits>

#include "bytes.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;
using test::filled, test::stream, test::tabulate, test::upload;

namespace {

u64 scrambled(u64 i) {
    const u64 product = (i + 1) * 0x9E37'79B9'7F4A'7C15;
    return (product ^ product >> 29) * 0xBF58'476D'1CE4'E5B9 ^ product >> 17;
}

// The first lines hold the extremes, and the first sums wrap.
template <class A, class B, class Sum>
void check_dots(void (*launch)(const Stream&, View<const A>, View<const B>, View<const Sum>, View<Sum>),
                std::size_t lanes) {
    constexpr std::size_t count = 100;
    const auto a = tabulate<A>(count * lanes, [=](u64 i) {
        return i < 2 * lanes ? 0x80 : i < 4 * lanes ? 0xFF : scrambled(i);
    });
    const auto b = tabulate<B>(count * lanes, [=](u64 i) {
        return i < 4 * lanes ? (i / lanes % 2 != 0 ? 0xFF : 0x80) : scrambled(~i - 9);
    });
    const auto c = tabulate<Sum>(count, [](u64 i) { return i < 4 ? std::numeric_limits<Sum>::max() : scrambled(i); });
    auto y = filled<Sum>(2 * count);
    launch(stream(), upload(a), upload(b), upload(c), y);
    const auto wanted = tabulate<Sum>(2 * count, [&](std::size_t at) {
        i64 sum = at % 2 != 0 ? i64{c[at / 2]} : 0;
        for (std::size_t k = at / 2 * lanes; k < (at / 2 + 1) * lanes; ++k) sum += i64{a[k]} * b[k];
        return sum;
    });
    CHECK_ELEMENTS(y, wanted);
}

}  // namespace

TEST_CASE("packed_dot takes every mix of signs, and wraps") {
    check_dots<i8, i8, i32>(bytes::dots4, 4);
    check_dots<i8, u8, i32>(bytes::dots4, 4);
    check_dots<u8, i8, i32>(bytes::dots4, 4);
    check_dots<u8, u8, u32>(bytes::dots4, 4);
    check_dots<i8, u8, i32>(bytes::dots8, 8);
    check_dots<i8, i8, i32>(bytes::dots16, 16);
    check_dots<i8, u8, i32>(bytes::dots16, 16);
    check_dots<u8, i8, i32>(bytes::dots16, 16);
    check_dots<u8, u8, u32>(bytes::dots16, 16);
}

TEST_CASE("permute_bytes reads three bits of each of four nibbles") {
    const auto a = tabulate<u32>(1000, scrambled);
    const auto b = tabulate<u32>(500, [](u64 i) { return scrambled(i + 1000); });
    const auto selectors = tabulate<u32>(1000, [](u64 i) { return scrambled(i + 2000); });
    auto y = filled<u32>(1000);
    bytes::permuted(stream(), upload(a), upload(b), upload(selectors), y);
    const auto wanted = tabulate<u32>(1000, [&](std::size_t i) {
        const auto all = std::bit_cast<std::array<u8, 8>>(std::array{a[i], b[i / 2]});
        std::array<u8, 4> chosen{};
        for (u32 k = 0; k < 4; ++k) chosen[k] = all[(selectors[i] >> 4 * k) % 8];
        return std::bit_cast<u32>(chosen);
    });
    CHECK_ELEMENTS(y, wanted);
}

TEST_CASE("the operations on bytes mean the same on constants and on the host") {
    auto y = filled<u32>(8);
    bytes::known(stream(), 0x0100'0102, y);
    CHECK_ELEMENTS(y,
                   {0x0077'5522,
                    static_cast<u32>(7 - 4 * 128 * 255),
                    0xB'CFFF,
                    0x0201'0001,
                    0x0201'0001,
                    0x0201'0001,
                    0x0201'0001,
                    0});
}

TEMPLATE_TEST_CASE("a bit field is cut at the top of its word, and an empty one is zero", "", i8, u16, i32, u32, i64,
                   u64) {
    using T = TestType;
    constexpr u32 width = 8 * sizeof(T);
    std::vector<u32> offsets;
    std::vector<u32> counts;
    for (const u32 offset : {0U, 1U, 3U, width - 4, width - 1, width, width + 1, 256U, ~0U}) {
        for (const u32 count : {0U, 1U, 4U, 5U, width - 1, width, width + 1, 256U, ~0U}) {
            offsets.insert(offsets.end(), 4, offset);
            counts.insert(counts.end(), 4, count);
        }
    }
    const auto x = tabulate<T>(counts.size(), scrambled);
    const auto field = tabulate<T>(counts.size(), [](u64 i) { return scrambled(i + 777); });
    auto y = filled<T>(2 * x.size());
    bytes::fields(stream(), upload(x), upload(field), upload(offsets), upload(counts), y);

    std::vector<T> wanted;
    for (std::size_t i = 0; i < x.size(); ++i) {
        u64 taken = 0;
        u64 changed = static_cast<std::make_unsigned_t<T>>(x[i]);
        for (u64 bit = 0; bit < counts[i] && offsets[i] + bit < width; ++bit) {
            const u64 place = u64{1} << (offsets[i] + bit);
            taken &= (u64{1} << bit) - 1;
            if ((changed & place) != 0) taken |= (std::is_signed_v<T> ? ~u64{0} : 1) << bit;
            changed = (field[i] >> bit & 1) != 0 ? changed | place : changed & ~place;
        }
        wanted.insert(wanted.end(), {static_cast<T>(taken), static_cast<T>(changed)});
    }
    CHECK_ELEMENTS(y, wanted);
}

TEST_CASE("bitfield_extract broadcasts a word over a line of offsets") {
    auto y = filled<i32>(4);
    bytes::nibbles(stream(), upload<i32>({static_cast<i32>(0x9000'00F7)}), y);
    CHECK_ELEMENTS(y, {7, -1, -7, 0});
}
