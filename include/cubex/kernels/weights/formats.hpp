// How a language model's weights are stored, and the fns that decode them.
#pragma once
#include <cubex/kernels/common/calling.hpp>

namespace cubex::kernels {

/// A row of weights is a run of such blocks. A unit decodes a `part` of one at a time, which divides 64.
struct BlockLayout {
    int weights;
    int bytes;
    int part = weights;
};

/// What `weight_format` gives.
template <BlockLayout block, class Decode> struct WeightFormat {
    static constexpr BlockLayout layout = block;
    static constexpr Decode decode{};
};

/// `decode(word, i, part)` gives, as an f32, weight `i` of that part of a block, whose `n`th little-endian u32 is
/// `word(n)`. In a product `i` is a constant, so arithmetic on it costs nothing. Bytes of 0 must give finite weights.
template <BlockLayout block, class Decode> constexpr auto weight_format(Decode) {
    static_assert(block.weights > 0 && block.bytes > 0 && block.part >= 4 && 64 % block.part == 0 &&
                      block.weights % block.part == 0,
        "cubex: a block of weights has whole parts of 4, 8, 16, 32 or 64");
    return WeightFormat<block, Decode>{};
}

}  // namespace cubex::kernels

namespace cubex::detail::blocks::weights {

// A conversion from an integer is slow on a GPU. So this gives a float whose mantissa has the field in its units place,
// and the power of two that the field is thereby added to. That is made to depend on the finite `scale`, since a mask
// and a second constant would not fit one instruction. It has at most 13 digits, so that its product with an f16 is
// exact even where an fma rounds twice.
inline constexpr auto raised_field = fn<"raised_field">([](auto word, auto offset, auto count, auto scale) {
    Let<"place", u32> place;
    auto from = cast<u32>(offset);
    auto bits = cast<u32>(count);
    auto field = select(place > from, word << (place - from), word >> (from - place)) & ((1_c << bits) - 1_c) << place;
    auto base = bit_cast<f32>((150_c - place) << 23_c);
    return block(
        place = select(bits > 4_c, from % 8_c + 11_c,
            select(from <= 8_c, from + 11_c, select(from < 20_c, max(from, 11_c), from - 9_c))),
        tuple(bit_cast<f32>(field | bit_cast<u32>(fma(scale, 0_c, base))), base));
});

// For a scale of any precision.
inline constexpr auto field_times = fn<"field_times">([](auto word, auto offset, auto count, auto zero, auto scale) {
    Let<"raised", f32> raised;
    Let<"base", f32> base;
    return block(tuple(raised, base) = raised_field(word, offset, count, scale),
        (raised - (base + cast<f32>(zero))) * scale);
});

}  // namespace cubex::detail::blocks::weights

namespace cubex::kernels {

/// `(bitfield_extract(word, offset, count) - zero) * scale` in two instructions, for up to 8 bits within a byte. It is
/// exact if the scale is a finite f16.
inline constexpr auto scaled_field = fn<"scaled_field">([](auto word, auto offset, auto count, auto zero, auto scale) {
    Let<"raised", f32> raised;
    Let<"base", f32> base;
    return block(tuple(raised, base) = detail::blocks::weights::raised_field(word, offset, count, scale),
        fma(raised, scale, -((base + cast<f32>(zero)) * scale)));
});

}  // namespace cubex::kernels

namespace cubex::detail::blocks::weights {

constexpr auto byte_at(auto word, auto byte) { return word(byte / 4_c) >> byte % 4_c * 8_c & 0xFF_c; }
template <class T = f16> constexpr auto half_at(auto word, auto byte) {
    return cast<f32>(bit_cast<T>(cast<u16>(word(byte / 4_c) >> byte % 4_c * 8_c)));
}

// GGUF's blocks of 32 are taken two at a time, so that they fill whole words.
inline constexpr auto decode_q4_0 = fn<"q4_0">([](auto word, auto i) {
    auto first = i / 32_c * 18_c;
    auto byte = first + 2_c + i % 16_c;
    return scaled_field(word(byte / 4_c), byte % 4_c * 8_c + i / 16_c % 2_c * 4_c, 4_c, 8_c, half_at(word, first));
});

inline constexpr auto decode_q8_0 = fn<"q8_0">([](auto word, auto i) {
    auto first = i / 32_c * 34_c;
    auto byte = first + 2_c + i % 32_c;
    return scaled_field(word(byte / 4_c) ^ 0x8080'8080_c, byte % 4_c * 8_c, 8_c, 128_c, half_at(word, first));
});

// A code is a sign and one of eight sizes, here doubled. The scale is a power of two, here halved.
inline constexpr auto decode_mxfp4 = fn<"mxfp4">([](auto word, auto i) {
    Let<"code", u32> code;
    Let<"power", u32> power;
    Let<"size", f32> size;
    auto first = i / 32_c * 17_c;
    auto scale = select(power < 2_c, 0x20'0000_c << power, (power - 1_c) << 23_c);
    return block(
        code = byte_at(word, first + 1_c + i % 16_c) >> i / 16_c % 2_c * 4_c,
        power = byte_at(word, first),
        size = field_times(0xC864'3210_c >> (code & 7_c) * 4_c, 0_c, 4_c, 0_c, bit_cast<f32>(scale)),
        bit_cast<f32>(bit_cast<u32>(size) | (code & 8_c) << 28_c));
});

// Two f16s, a scale and a minimum of 6 bits for each 32 weights, and the nibbles. The last four scales and minima have
// their low bits in the third word, and their top two above the first four's.
inline constexpr auto decode_q4_k = fn<"q4_k">([](auto word, auto i, auto part) {
    auto shift = (part % 2_c * 2_c + i / 32_c) * 8_c;
    auto six_bits = [=](auto which) {
        auto own = word(1_c + which) >> shift;
        auto low = word(cast<u32>(3_c)) >> (shift + 4_c * which) & 15_c;
        return cast<f32>(select(part < 2_c, own & 63_c, low | (own >> 2_c & 48_c))) * half_at(word, 2_c * which);
    };
    auto codes = word(4_c + 8_c * part + i % 32_c / 4_c);
    return field_times(codes, i % 4_c * 8_c + i / 32_c * 4_c, 4_c, 0_c, six_bits(cast<u32>(0_c))) -
           six_bits(cast<u32>(1_c));
});

// The low four bits of the codes, their high two, a signed scale for each 16 weights, and an f16.
inline constexpr auto decode_q6_k = fn<"q6_k">([](auto word, auto i, auto part) {
    auto low = word(part / 2_c * 16_c + i / 4_c) >> part % 2_c * 4_c;
    auto high = word(32_c + part / 2_c * 8_c + i % 32_c / 4_c) >> (part % 2_c * 4_c + i / 32_c * 2_c);
    auto codes = (low & 0x0F0F'0F0F_c) | (high << 4_c & 0x3030'3030_c);
    auto scale = scaled_field(word(48_c + part) ^ 0x8080'8080_c, i / 16_c * 8_c, 8_c, 128_c,
        half_at(word, cast<u32>(208_c)));
    return field_times(codes, i % 4_c * 8_c, 8_c, 32_c, scale);
});

template <class T>
inline constexpr auto decode_plain = fn<"plain">([](auto word, auto i) {
    if constexpr (sizeof(T) == 4) {
        return bit_cast<f32>(word(i));
    } else {
        return half_at<T>(word, 2_c * i);
    }
});

template <int bits, int group>
inline constexpr auto decode_group = fn<"in_groups">([](auto word, auto i, auto part) {
    constexpr int each = 32 / bits;
    auto codes = word(part * lit<64 / each> + i / lit<each>) ^ lit<(bits == 4 ? 0x8888'8888 : 0x8080'8080)>;
    return field_times(codes, i % lit<each> * lit<bits>, lit<bits>, lit<1 << (bits - 1)>,
        bit_cast<f32>(word(cast<u32>(lit<group / each>))));
});

}  // namespace cubex::detail::blocks::weights

namespace cubex::kernels::formats {

/// GGUF's formats, byte for byte.
inline constexpr auto q4_0 = weight_format<{64, 36}>(detail::blocks::weights::decode_q4_0);
inline constexpr auto q8_0 = weight_format<{64, 68}>(detail::blocks::weights::decode_q8_0);
inline constexpr auto q4_k = weight_format<{256, 144, 64}>(detail::blocks::weights::decode_q4_k);
inline constexpr auto q6_k = weight_format<{256, 210, 64}>(detail::blocks::weights::decode_q6_k);
inline constexpr auto mxfp4 = weight_format<{64, 34}>(detail::blocks::weights::decode_mxfp4);

/// Weights that are f32, f16 or bf16 themselves.
template <class T>
inline constexpr auto plain = weight_format<{32 / sizeof(T), 32}>(detail::blocks::weights::decode_plain<T>);

/// Each `group` of weights has signed codes of 4 or 8 bits, as `quantize` gives them, and then its scale as an f32.
template <int bits, int group>
    requires((bits == 4 || bits == 8) && (group == 32 || group % 64 == 0))
inline constexpr auto in_groups = weight_format<{group, group * bits / 8 + 4, std::min(group, 64)}>(
    detail::blocks::weights::decode_group<bits, group>);

}  // namespace cubex::kernels::formats
