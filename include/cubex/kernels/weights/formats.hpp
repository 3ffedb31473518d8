// How a language model's weights are stored, and the fns that decode them.
#pragma once
#include <cubex/kernels/common/calling.hpp>

namespace cubex::kernels {

/// The size of one quantisation block of a weight format. A row of weights is a sequence of them.
struct BlockLayout {
    int weights;         ///< the weights that it holds
    int bytes;           ///< the bytes that it takes
    int part = weights;  ///< the weights that a unit decodes at a time: 4, 8, 16, 32 or 64
    /// How many consecutive weights are each a `scaled_field` with the same zero and scale. A multiple of 16 allows
    /// integer dot products (dp4a).
    int run = 1;
};

/// A storage format of weights, from `weight_format`, for `weight_matmul` and `weight_rows`.
template <BlockLayout block, class Decode> struct WeightFormat {
    static constexpr BlockLayout layout = block;  ///< the size of its quantisation blocks
    static constexpr Decode decode{};             ///< the `fn` that decodes one weight
};

/// Defines a quantised weight format of your own. `decode(word, i, part)` gives weight `i` of that part of a
/// quantisation block, as an f32 or a `scaled_field`, and `word(n)` is its little-endian u32 number `n`. In a product
/// `i` is a constant, so arithmetic on it costs nothing. Bytes of 0 must give finite weights.
template <BlockLayout block, class Decode> constexpr auto weight_format(Decode) {
    static_assert(block.weights > 0 && block.bytes > 0 && block.part >= 4 && 64 % block.part == 0 &&
                      block.weights % block.part == 0 && block.run > 0 && block.part % block.run == 0,
        "cubex: a block of weights has whole parts of 4, 8, 16, 32 or 64, and a part has whole runs");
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
        tuple(bit_cast<f32>(field | bit_cast<u32>(fma(cast<f32>(scale), 0_c, base))), base));
});

// A weight may be given as a `scaled_field`, which has these members. The last may be missing.
struct Field {
    static constexpr auto word = 0_c;
    static constexpr auto offset = 1_c;
    static constexpr auto count = 2_c;
    static constexpr auto zero = 3_c;
    static constexpr auto scale = 4_c;
    static constexpr auto least = 5_c;
};
template <class Decoded> inline constexpr bool is_field = !Float<element_t<Decoded>>;
template <class Decoded> inline constexpr bool has_least = members_of<Decoded> == 6;

inline constexpr auto weight_of = fn<"weight_of">([](auto given) {
    if constexpr (is_field<decltype(given)>) {
        Let<"raised", f32> raised;
        Let<"base", f32> base;
        auto zero = base + given[Field::zero];
        auto scale = cast<f32>(given[Field::scale]);
        auto as = [=](auto weight) {
            auto field = raised_field(given[Field::word], given[Field::offset], given[Field::count], scale);
            return block(tuple(raised, base) = field, weight);
        };
        if constexpr (has_least<decltype(given)>) {
            return as((raised - zero) * scale - cast<f32>(given[Field::least]));
        } else if constexpr (sizeof(scalar_t<decltype(given[Field::scale])>) == 2) {
            return as(fma(raised, scale, -(zero * scale)));
        } else {
            return as((raised - zero) * scale);
        }
    } else {
        return given;
    }
});

}  // namespace cubex::detail::blocks::weights

namespace cubex::kernels {

/// `scaled_field(word, offset, count, zero, scale[, least])` is a weight for a format's `decode` to give. It stands for
/// `(bitfield_extract(word, offset, count) - zero) * scale - least`, for up to 8 bits within a byte, and avoids a slow
/// conversion from an integer. The scale must be finite, and is fastest as an f16.
inline constexpr auto scaled_field = fn<"scaled_field">(
    [](auto word, auto offset, auto count, auto zero, auto scale, auto... least) {
        return tuple(cast<u32>(word), cast<u32>(offset), cast<u32>(count), cast<f32>(zero), scale, least...);
    });

}  // namespace cubex::kernels

namespace cubex::detail::blocks::weights {

constexpr auto byte_at(auto word, auto byte) { return word(byte / 4_c) >> byte % 4_c * 8_c & 0xFF_c; }
template <class T = f16> constexpr auto half_at(auto word, auto byte) {
    return bit_cast<T>(cast<u16>(word(byte / 4_c) >> byte % 4_c * 8_c));
}

// The word that begins at an even byte.
constexpr auto word_from(auto word, auto byte) {
    return select(byte % 4_c == 0_c, word(byte / 4_c),
        permute_bytes(word(byte / 4_c), word((byte + 2_c) / 4_c), 0x5432_c));
}

// GGUF's blocks of 32 are taken two at a time, so that they fill whole words.
inline constexpr auto decode_q4_0 = fn<"q4_0">([](auto word, auto i) {
    auto first = i / 32_c * 18_c;
    auto codes = word_from(word, first + 2_c + i % 16_c / 4_c * 4_c);
    return scaled_field(std::move(codes), i % 4_c * 8_c + i / 16_c % 2_c * 4_c, 4_c, 8_c, half_at(word, first));
});

inline constexpr auto decode_q8_0 = fn<"q8_0">([](auto word, auto i) {
    auto first = i / 32_c * 34_c;
    auto codes = word_from(word, first + 2_c + i % 32_c / 4_c * 4_c);
    return scaled_field(std::move(codes) ^ 0x8080'8080_c, i % 4_c * 8_c, 8_c, 128_c, half_at(word, first));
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
        size = weight_of(scaled_field(0xC864'3210_c >> (code & 7_c) * 4_c, 0_c, 4_c, 0_c, bit_cast<f32>(scale))),
        bit_cast<f32>(bit_cast<u32>(size) | (code & 8_c) << 28_c));
});

// Two f16s, a scale and a minimum of 6 bits for each 32 weights, and the nibbles. The last four scales and minima have
// their low bits in the third word, and their top two above the first four's.
inline constexpr auto decode_q4_k = fn<"q4_k">([](auto word, auto i, auto part) {
    auto shift = (part % 2_c * 2_c + i / 32_c) * 8_c;
    auto six_bits = [=](auto which) {
        auto own = word(1_c + which) >> shift;
        auto low = word(cast<u32>(3_c)) >> (shift + 4_c * which) & 15_c;
        return cast<f32>(select(part < 2_c, own & 63_c, low | (own >> 2_c & 48_c))) *
               cast<f32>(half_at(word, 2_c * which));
    };
    auto codes = word(4_c + 8_c * part + i % 32_c / 4_c);
    return scaled_field(codes, i % 4_c * 8_c + i / 32_c * 4_c, 4_c, 0_c, six_bits(cast<u32>(0_c)),
        six_bits(cast<u32>(1_c)));
});

// The low four bits of the codes, their high two, a signed scale for each 16 weights, and an f16.
inline constexpr auto decode_q6_k = fn<"q6_k">([](auto word, auto i, auto part) {
    auto low = word(part / 2_c * 16_c + i / 4_c) >> part % 2_c * 4_c;
    auto high = word(32_c + part / 2_c * 8_c + i % 32_c / 4_c) >> (part % 2_c * 4_c + i / 32_c * 2_c);
    auto codes = (low & 0x0F0F'0F0F_c) | (high << 4_c & 0x3030'3030_c);
    auto scale = scaled_field(word(48_c + part) ^ 0x8080'8080_c, i / 16_c * 8_c, 8_c, 128_c,
        half_at(word, cast<u32>(208_c)));
    return scaled_field(codes, i % 4_c * 8_c, 8_c, 32_c, weight_of(scale));
});

template <class T>
inline constexpr auto decode_plain = fn<"plain">([](auto word, auto i) {
    if constexpr (sizeof(T) == 4) {
        return bit_cast<f32>(word(i));
    } else {
        return cast<f32>(half_at<T>(word, 2_c * i));
    }
});

template <int bits, int group>
inline constexpr auto decode_group = fn<"in_groups">([](auto word, auto i, auto part) {
    constexpr int each = 32 / bits;
    auto codes = word(part * lit<64 / each> + i / lit<each>) ^ lit<(bits == 4 ? 0x8888'8888 : 0x8080'8080)>;
    return scaled_field(codes, i % lit<each> * lit<bits>, lit<bits>, lit<1 << (bits - 1)>,
        bit_cast<f32>(word(cast<u32>(lit<group / each>))));
});

}  // namespace cubex::detail::blocks::weights

/// The built-in weight formats, for `weight_matmul` and `weight_rows`.
namespace cubex::kernels::formats {

/// GGUF's Q4_0, byte for byte: 4-bit codes with an f16 scale for each 32.
inline constexpr auto q4_0 = weight_format<{64, 36, 64, 32}>(detail::blocks::weights::decode_q4_0);
/// GGUF's Q8_0, byte for byte: 8-bit codes with an f16 scale for each 32.
inline constexpr auto q8_0 = weight_format<{64, 68, 64, 32}>(detail::blocks::weights::decode_q8_0);
/// GGUF's Q4_K, byte for byte: 4-bit codes in super-blocks of 256, with a scale and a minimum for each 32.
inline constexpr auto q4_k = weight_format<{256, 144, 64, 32}>(detail::blocks::weights::decode_q4_k);
/// GGUF's Q6_K, byte for byte: 6-bit codes in super-blocks of 256, with a scale for each 16.
inline constexpr auto q6_k = weight_format<{256, 210, 64, 16}>(detail::blocks::weights::decode_q6_k);
/// GGUF's MXFP4, byte for byte: 4-bit floats with a power-of-two scale for each 32.
inline constexpr auto mxfp4 = weight_format<{64, 34}>(detail::blocks::weights::decode_mxfp4);

/// Unquantised weights of f32, f16 or bf16.
template <class T>
inline constexpr auto plain = weight_format<{32 / sizeof(T), 32}>(detail::blocks::weights::decode_plain<T>);

/// Group-wise int4 or int8 quantisation: each `group` of weights has signed codes, as `quantize` gives them, and then
/// an f32 scale. A group is 32 or a multiple of 64.
template <int bits, int group>
    requires((bits == 4 || bits == 8) && (group == 32 || group % 64 == 0))
inline constexpr auto in_groups = weight_format<{group, group * bits / 8 + 4, std::min(group, 64), bits == 8 ? 32 : 1}>(
    detail::blocks::weights::decode_group<bits, group>);

}  // namespace cubex::kernels::formats
