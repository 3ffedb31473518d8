#include "trial.hpp"

#include <algorithm>
#include <sstream>

namespace differential {
namespace {

// Small numbers, which serve as indices, among any bits.
std::vector<u8> random_bytes(Random& random, std::size_t count) {
    std::vector<u8> bytes(count);
    for (std::size_t i = 0; i < count; i += 8) {
        u64 word = random.one_in(3) ? u64{random.below(12)} - 2 : random.bits();
        for (std::size_t part = 0; part < 8; ++part, word >>= 8) bytes[i + part] = static_cast<u8>(word);
    }
    return bytes;
}

bool is_near(u64 got, u64 wanted, Bound bound) {
    const int mantissa = mantissa_bits(bound.elem);
    const u64 sign = u64{1} << (detail::bits_of(bound.elem) - 1);
    const u64 infinity = (sign - 1) >> mantissa << mantissa;
    const u64 low = std::min(got & ~sign, wanted & ~sign);
    const u64 high = std::max(got & ~sign, wanted & ~sign);
    if (high > infinity) return low > infinity;
    // A device may flush what is subnormal, or what was so before it was rounded.
    if (high != 0 && high >> mantissa <= 1 && low == 0) return true;
    // The simulator has rounded the exact value too, and below a power of two the steps are half as long.
    const u64 steps = bound.ulps == 0 ? 0 : u64{bound.ulps + 1} * (low >> mantissa == high >> mantissa ? 1 : 2);
    return (got & sign) == (wanted & sign) && high - low <= steps;
}

std::string describe(const char* what, std::size_t index, std::size_t per_unit, u64 got, u64 wanted) {
    std::ostringstream text;
    text << what << ' ' << index % per_unit << " of row " << index / per_unit << std::hex << " is 0x" << got
         << ", and not 0x" << wanted;
    return text.str();
}

}  // namespace

Shape shape_of(u32 seed) {
    Random random(~u64{seed});
    using Dim = std::array<u32, 3>;
    return {{1 + random.below(2), random.among({1U, 1U, 2U}), random.among({1U, 1U, 1U, 2U})},
            random.among<Dim>({{1, 1, 1},
                               {8, 1, 1},
                               {13, 1, 1},
                               {32, 1, 1},
                               {40, 1, 1},
                               {64, 1, 1},
                               {128, 1, 1},
                               {4, 3, 2},
                               {32, 2, 1},
                               {1, 9, 2}}),
            !random.one_in(4),
            4U << random.below(5)};
}

Buffers::Buffers(u32 seed) {
    const Shape shape = shape_of(seed);
    const std::size_t units = std::size_t{shape.cube_units()} * shape.count[0] * shape.count[1] * shape.count[2];
    Random random(u64{seed} << 32);
    input = random_bytes(random, std::size_t{128} * (1 + random.below(8)));
    own = random_bytes(random, units * own_bytes);
    totals = random_bytes(random, std::size_t{16} * integer_totals);
    totals.resize(std::size_t{16} * (integer_totals + float_totals));
    notes.resize(units * notes_per_unit);
}

std::string difference(const Buffers& got, const Buffers& wanted) {
    for (std::size_t i = 0; i < wanted.notes.size(); ++i) {
        if (got.notes[i] == wanted.notes[i]) continue;
        if (i % notes_per_unit >= checksums && i % 2 == 0 && wanted.notes[i + 1] != 0) {
            const u64 bound = wanted.notes[i + 1];
            if (is_near(got.notes[i], wanted.notes[i], {static_cast<Elem>(bound & 0xFF), static_cast<u32>(bound >> 8)}))
                continue;
        }
        return describe("note", i, notes_per_unit, got.notes[i], wanted.notes[i]);
    }
    for (std::size_t i = 0; i < wanted.own.size(); ++i) {
        if (got.own[i] != wanted.own[i]) return describe("own byte", i, own_bytes, got.own[i], wanted.own[i]);
    }
    for (std::size_t i = 0; i < wanted.totals.size(); ++i) {
        if (got.totals[i] != wanted.totals[i]) return describe("total byte", i, 16, got.totals[i], wanted.totals[i]);
    }
    return {};
}

}  // namespace differential
