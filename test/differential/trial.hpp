// What a random program is launched with, and how two runs of it are compared. All follows from its seed.
#pragma once
#include <array>
#include <cubex/ir/sorts.hpp>
#include <string>
#include <vector>

namespace differential {

using namespace cubex;
using detail::Elem;

// The standard distributions differ between libraries, and a seed must mean the same everywhere.
class Random {
public:
    explicit Random(u64 seed) : state_(seed) {}

    u64 bits() {
        state_ = state_ * 6364136223846793005U + 1442695040888963407U;
        const u64 mixed = (state_ ^ state_ >> 31) * 0x9E37'79B9'7F4A'7C15U;
        return mixed ^ mixed >> 32;
    }
    u32 below(std::size_t bound) { return static_cast<u32>(bits() % bound); }
    bool one_in(u32 count) { return below(count) == 0; }
    template <class T> T among(std::initializer_list<T> choices) { return choices.begin()[below(choices.size())]; }

private:
    u64 state_;
};

struct Shape {
    std::array<u32, 3> count;
    std::array<u32, 3> dim;
    bool fixed_dim;
    u32 plane;  // for a simulation that need not match a device

    [[nodiscard]] u32 cube_units() const { return dim[0] * dim[1] * dim[2]; }
};
Shape shape_of(u32 seed);

// The parameters of every program: its seed, and then the members of Buffers.
enum Position : u16 { seed_position, input_position, own_position, totals_position, notes_position };

inline constexpr u32 own_bytes = 128;  // for each unit

// Totals are cells of 8 bytes, two for each kind of atomic on each type. Those of floats start at zero.
inline constexpr u32 integer_totals = 24;
inline constexpr u32 float_totals = 6;

// A unit's notes are first checksums, and then pairs of a float's bits and its Bound.
inline constexpr u32 checksums = 64;
inline constexpr u32 floats_noted = 32;
inline constexpr u32 notes_per_unit = checksums + 2 * floats_noted;

struct Bound {
    Elem elem;
    u32 ulps;

    [[nodiscard]] u64 pack() const { return u64{ulps} << 8 | static_cast<u8>(elem); }
};

struct Buffers {
    explicit Buffers(u32 seed);

    std::vector<u8> input;
    std::vector<u8> own;
    std::vector<u8> totals;
    std::vector<u64> notes;
};

// Says where they first differ by more than is allowed, or else nothing.
std::string difference(const Buffers& got, const Buffers& wanted);

constexpr int mantissa_bits(Elem elem) {
    return elem == Elem::f16 ? 10 : elem == Elem::bf16 ? 7 : elem == Elem::f32 ? 23 : 52;
}

}  // namespace differential
