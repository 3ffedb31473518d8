// Conversions in a row, which a compiler must not merge.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

template <class F, class Wide, class Narrow>
constexpr auto low_bits = map<F>(fn([](auto x) { return cast<Narrow>(cast<Wide>(x)); }));

template <class F> constexpr auto remainders = map<F>(fn([](auto x) { return cast<u32>(cast<u64>(x) % 1024_c); }));

// The sum of pairs makes Vulkan use the device's own f16, for the conversions too.
template <class Small, class T>
constexpr auto round_trip = kernel([](In<"x", T> x, Out<"pairs", Line<f16, 2>> pairs, Out<"y", f32> y) {
    Let<"i", usize> i;
    return over(i, y.len(), pairs[i] += pairs[i], y[i] = cast<f32>(cast<Small>(x[i])));
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("low_word", low_bits<f32, u64, u32>, low_bits<f64, u64, u32>),
                           launcher("signed_low_word", low_bits<f32, i64, i32>, low_bits<f64, i64, i32>),
                           launcher("low_half", low_bits<f32, u32, u16>, low_bits<f64, u32, u16>),
                           launcher("signed_low_byte", low_bits<f32, i32, i8>, low_bits<f64, i32, i8>),
                           launcher("remainders", remainders<f32>, remainders<f64>),
                           launcher("through_f16", round_trip<f16, u32>, round_trip<f16, f32>),
                           launcher("through_e4m3", round_trip<e4m3, u32>, round_trip<e4m3, f32>));
}
