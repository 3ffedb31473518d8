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

// The 64 words of the schedule pass through a window of 16.
constexpr auto extend = fn([](auto w, auto t) {
    return let(w[(t + 1_c) % 16_c], w[(t + 14_c) % 16_c], [=](auto early, auto late) {
        return w[t % 16_c] += (rotate(early, 7_c) ^ rotate(early, 18_c) ^ early >> 3_c) + w[(t + 9_c) % 16_c] +
                              (rotate(late, 17_c) ^ rotate(late, 19_c) ^ late >> 10_c);
    });
});

constexpr auto mix = fn([](auto state, auto word) {
    return let(state[0_c], state[1_c], state[2_c], state[4_c], [=](auto a, auto b, auto c, auto e) {
        auto majority = (rotate(a, 2_c) ^ rotate(a, 13_c) ^ rotate(a, 22_c)) + ((a & b) ^ (a & c) ^ (b & c));
        return let(state[7_c] + (rotate(e, 6_c) ^ rotate(e, 11_c) ^ rotate(e, 25_c)) +
                       ((e & state[5_c]) ^ (~e & state[6_c])) + word,
            [=](auto sum) {
                return block(unroll(reversed(range(7_c)), [=](auto k) { return state[k + 1_c] = state[k]; }),
                    state[4_c] += sum,
                    state[0_c] = sum + majority);
            });
    });
});

// All 64 rounds are unrolled, so both arrays live in registers.
constexpr auto hash_blocks = kernel([](InTensor<"blocks", u32, 2> blocks, OutTensor<"digests", u32, 2> digests) {
    return over(blocks.shape(0_c), [=](auto i) {
        return let(local<u32, 16>, local<u32, 8>, [=](auto w, auto state) {
            return block(unroll(range(16_c), [=](auto t) { return w[t] = blocks(i, t); }),
                unroll(range(8_c), [=](auto k) { return state[k] = initial[k]; }),
                unroll(range(64_c),
                    [=](auto t) {
                        return block(if_(t >= 16_c, extend(w, t)), mix(state, w[t % 16_c] + constants[t]));
                    }),
                unroll(range(8_c), [=](auto k) { return digests(i, k) = initial[k] + state[k]; }));
        });
    });
});

int main(int argc, char** argv) { return cubex::generate(argc, argv, launcher("hash_blocks", hash_blocks)); }
