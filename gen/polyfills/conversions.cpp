// Floats to integers, and to and from the narrow floats.
#include "polyfills/define.hpp"

namespace cubex::detail::gen::polyfills {
namespace {

constexpr double power_of_two(int exponent) {
    return exponent == 0 ? 1 : exponent < 0 ? power_of_two(exponent + 1) / 2 : 2 * power_of_two(exponent - 1);
}

template <class F, class I> void define_saturating(Definitions& all) {
    constexpr Elem elem = sort_of<I>.elem;
    define<Op::cast, F>(all, always, fn([](auto x) {
                            if constexpr (bits_of(elem) < 32) {
                                return cast<I>(
                                    clamp(cast<i32>(x), cast<i32>(limits<I>::min), cast<i32>(limits<I>::max)));
                            } else {
                                constexpr double end = power_of_two(bits_of(elem) - (is_signed(elem) ? 1 : 0));
                                auto above = x >= lit<end>;
                                auto in_range =
                                    select(above || is_nan(x), 0_c, max(x, lit<(is_signed(elem) ? -end : 0.0)>));
                                return select(above, limits<I>::max, native<Op::native_cast, I>(in_range));
                            }
                        }));
}

template <class F, class... Is> void define_casts(Definitions& all) { (define_saturating<F, Is>(all), ...); }

// Where the nearest f32 is inexact, this takes whichever neighbour has an odd last bit.
template <class T> void define_round_to_odd(Definitions& all) {
    define<Op::round_to_odd, T>(all, always, fn([](auto x) {
                                    auto bits = bit_cast<u32>(cast<f32>(x));
                                    auto back = cast<T>(cast<f32>(x));
                                    auto beyond = select(x > 0_c, back > x, back < x);
                                    return bit_cast<f32>(
                                        select(back < x || back > x, (bits - cast<u32>(beyond)) | 1_c, bits));
                                }));
}

// The bits of `x` in a format with a smaller exponent than f32's.
template <FloatFormat format>
constexpr auto encoded = fn([](auto x) {
    constexpr int dropped = 23 - format.mantissa_bits;
    auto magnitude = bit_cast<u32>(x) & 0x7FFF'FFFF_c;
    auto normal = (magnitude - lit<((127 - format.bias()) << 23)> + lit<(1 << (dropped - 1)) - 1> +
                   (magnitude >> lit<dropped> & 1_c)) >>
                  lit<dropped>;
    auto subnormal = native<Op::native_cast, u32>(
        round(min(abs(x), 1_c) * lit<power_of_two(format.bias() + format.mantissa_bits - 1)>));
    auto number = select(abs(x) < lit<power_of_two(1 - format.bias())>,
                         subnormal,
                         min(normal, lit<(format.saturates ? format.largest() : format.infinity())>));
    return select(is_nan(x), lit<format.nan()>, number) | select(bit_cast<i32>(x) < 0_c, lit<format.sign()>, 0_c);
});

template <FloatFormat format>
constexpr auto decoded = fn([](auto code) {
    auto magnitude = code & lit<format.nan()>;
    auto normal = bit_cast<f32>((magnitude << lit<23 - format.mantissa_bits>)+lit<((127 - format.bias()) << 23)>);
    auto subnormal = cast<f32>(magnitude) * lit<power_of_two(1 - format.bias() - format.mantissa_bits)>;
    auto special = select(lit<format.has_infinity> && magnitude == lit<format.infinity()>,
                          limits<f32>::infinity,
                          limits<f32>::nan);
    auto value = select(magnitude > lit<format.largest()>,
                        special,
                        select(magnitude >> lit<format.mantissa_bits> == 0_c, subnormal, normal));
    return select((code & lit<format.sign()>) != 0_c, -value, value);
});

// With the result in the upper half.
constexpr auto rounded_to_bf16 = fn([](auto x) {
    auto bits = bit_cast<u32>(x);
    return select(is_nan(x), 0x7FFF'0000_c, bits + 0x7FFF_c + (bits >> 16_c & 1_c));
});

}  // namespace

void define_conversions(Definitions& all) {
    define_casts<f32, i8, i16, i32, i64, u8, u16, u32, u64>(all);
    define_casts<f64, i8, i16, i32, i64, u8, u16, u32, u64>(all);
    define_round_to_odd<i32>(all);
    define_round_to_odd<u32>(all);
    define_round_to_odd<i64>(all);
    define_round_to_odd<u64>(all);
    // In 14 digits, which are enough for an f16 and fit even a subnormal f32. A device might flush that on the way
    // back.
    define<Op::round_to_odd, f64>(all, always, fn([](auto x) {
                                      auto dropped = lit<(1ULL << 39) - 1>;
                                      auto bits = bit_cast<u64>(x);
                                      return cast<f32>(
                                          bit_cast<f64>((bits | ((bits & dropped) + dropped)) >> 39_c << 39_c));
                                  }));

    define<Op::pack_bf16, f32, f32>(all, needs_bf16_packing, fn([](auto low, auto high) {
                                        return rounded_to_bf16(low) >> 16_c | (rounded_to_bf16(high) & 0xFFFF'0000_c);
                                    }));
    define<Op::pack_f16, f32, f32>(all, needs_f16_packing, fn([](auto low, auto high) {
                                       return encoded<float_format<f16>>(low) | encoded<float_format<f16>>(high)
                                                                                    << 16_c;
                                   }));
    define<Op::unpack_f16, u32>(all, needs_f16_unpacking, decoded<float_format<f16>>);
    define<Op::pack_e4m3, f32>(all, always, encoded<float_format<e4m3>>);
    define<Op::pack_e5m2, f32>(all, always, encoded<float_format<e5m2>>);
    define<Op::unpack_e4m3, u32>(all, always, decoded<float_format<e4m3>>);
}

}  // namespace cubex::detail::gen::polyfills
