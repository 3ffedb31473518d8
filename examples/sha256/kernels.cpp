// SHA-256 (FIPS 180-4) of messages that have been padded to one block, one for each unit.
#include <array>
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

// The standard's constants are the first 32 bits after the point in the roots of the first primes.
template <std::size_t count> constexpr std::array<u32, count> roots_of_primes(int degree) {
    std::array<u32, count> fractions{};
    for (unsigned number = 2, found = 0; found < count; ++number) {
        unsigned divisor = 2;
        while (number % divisor != 0) ++divisor;
        if (divisor != number) continue;
        double root = number;
        for (int round = 0; round < 40; ++round) root -= (root - number / (degree == 2 ? root : root * root)) / degree;
        fractions[found++] = static_cast<u32>(static_cast<u64>(root * 0x1p32));
    }
    return fractions;
}

constexpr auto initial = table<roots_of_primes<8>(2)>;
constexpr auto constants = table<roots_of_primes<64>(3)>;

constexpr auto rotate = fn([](auto x, auto count) { return x >> count | x << (32_c - count); });

// The standard's six logical functions.
constexpr auto choose = fn([](auto x, auto y, auto z) { return (x & y) ^ (~x & z); });
constexpr auto majority = fn([](auto x, auto y, auto z) { return (x & y) ^ (x & z) ^ (y & z); });
constexpr auto big_sigma0 = fn([](auto x) { return rotate(x, 2_c) ^ rotate(x, 13_c) ^ rotate(x, 22_c); });
constexpr auto big_sigma1 = fn([](auto x) { return rotate(x, 6_c) ^ rotate(x, 11_c) ^ rotate(x, 25_c); });
constexpr auto sigma0 = fn([](auto x) { return rotate(x, 7_c) ^ rotate(x, 18_c) ^ x >> 3_c; });
constexpr auto sigma1 = fn([](auto x) { return rotate(x, 17_c) ^ rotate(x, 19_c) ^ x >> 10_c; });

// All 64 rounds are unrolled, so both arrays live in registers.
constexpr auto hash_blocks = kernel([](InTensor<"blocks", u32, 2> blocks, OutTensor<"digests", u32, 2> digests) {
    Let<"i", usize> i;
    Let<"t", u32> t;
    Let<"k", u32> k;
    Let<"word", u32> word;
    Let<"a", u32> a;
    Let<"e", u32> e;
    Let<"t1", u32> t1;
    Let<"t2", u32> t2;
    VarOf<"schedule", local<u32, 16>> schedule;  // a window on the message schedule's 64 words
    VarOf<"state", local<u32, 8>> state;         // the working variables, a to h
    auto w = [=](auto offset) { return schedule[(t + offset) % 16_c]; };
    return over(i, blocks.shape(0_c),
        var(schedule, state),
        unroll(t, range(16_c), schedule[t] = blocks(i, t)),
        unroll(k, range(8_c), state[k] = initial[k]),
        unroll(t, range(64_c),
            if_(t >= 16_c, w(0_c) += sigma0(w(1_c)) + w(9_c) + sigma1(w(14_c))),
            word = w(0_c) + constants[t],
            a = state[0_c],
            e = state[4_c],
            t1 = state[7_c] + big_sigma1(e) + choose(e, state[5_c], state[6_c]) + word,
            t2 = big_sigma0(a) + majority(a, state[1_c], state[2_c]),
            unroll(k, reversed(range(7_c)), state[k + 1_c] = state[k]),
            state[4_c] += t1,
            state[0_c] = t1 + t2),
        unroll(k, range(8_c), digests(i, k) = initial[k] + state[k]));
});

int main(int argc, char** argv) { return cubex::generate(argc, argv, launcher("hash_blocks", hash_blocks)); }
