// Wide, against the compiler's own integer of 128 bits.
#include <catch2/catch_test_macros.hpp>
#include <cubex/ir/wide.hpp>
#include <random>
#include <vector>

using cubex::u64, cubex::detail::Wide;

namespace {

__extension__ using Own = __int128;
__extension__ using OwnBits = unsigned __int128;

Wide wide(Own number) { return Wide{static_cast<u64>(number >> 64)} << 64 | static_cast<u64>(number); }
Own own(Wide number) {
    return static_cast<Own>(OwnBits{static_cast<u64>(number >> 64)} << 64 | static_cast<u64>(number));
}

// Of every length and both signs: powers of two and their neighbours, ties for a float and a double, and random ones.
std::vector<Own> samples() {
    std::mt19937_64 random(std::mt19937_64::default_seed);  // NOLINT(bugprone-random-generator-seed): it must repeat
    std::vector<Own> all;
    for (int bit = 0; bit < 127; ++bit) {
        const Own power = Own{1} << bit;
        const auto any = static_cast<Own>((OwnBits{random()} << 64 | random()) >> (127 - bit));
        for (const Own size : {power - 1, power, power + 1, power + (power >> 24) + 1, power + (power >> 53) + 1, any})
            all.insert(all.end(), {size, -size});
    }
    return all;
}

}  // namespace

TEST_CASE("a wide integer computes and compares as the compiler's own does") {
    const std::vector<Own> all = samples();
    int wrong = 0;
    for (std::size_t i = 0; i < all.size(); ++i) {
        for (std::size_t j = i % 7; j < all.size(); j += 7) {
            const Own x = all[i];
            const Own y = all[j];
            const Wide a = wide(x);
            const Wide b = wide(y);
            const auto m = static_cast<OwnBits>(x);
            const auto n = static_cast<OwnBits>(y);
            const std::size_t count = j % 128;
            const bool right = own(a + b) == static_cast<Own>(m + n) && own(a - b) == static_cast<Own>(m - n) &&
                               own(a * b) == static_cast<Own>(m * n) && own(a & ~b) == (x & ~y) &&
                               own(a | -b) == (x | -y) && (a < b) == (x < y) && (a == b) == (x == y) &&
                               own(a << count) == static_cast<Own>(m << count) && own(a >> count) == x >> count &&
                               (y == 0 || (own(a / b) == x / y && own(a % b) == x % y));
            wrong += right ? 0 : 1;
        }
    }
    CHECK(wrong == 0);
}

TEST_CASE("a wide integer converts as the compiler's own does") {
    int wrong = 0;
    for (const Own x : samples()) {
        const double near = static_cast<double>(x) * 0.75;
        const bool right = static_cast<double>(wide(x)) == static_cast<double>(x) &&
                           static_cast<float>(wide(x)) == static_cast<float>(x) &&
                           own(static_cast<Wide>(near)) == static_cast<Own>(near) &&
                           static_cast<bool>(wide(x)) == (x != 0) && own(static_cast<int>(x)) == static_cast<int>(x);
        wrong += right ? 0 : 1;
    }
    CHECK(wrong == 0);
}
