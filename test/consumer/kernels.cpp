#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

// The cubic that eases from 0 to 1.
constexpr auto ease = fn([](auto t) { return t * t * (3_c - t * 2_c); });

template <Float F, int width>
constexpr auto ease_all = kernel([](In<"times", Line<F, width>> times, Out<"eased", Line<F, width>> eased) {
    return over(times.len(), [=](auto i) { return eased[i] = ease(times[i]); });
});

constexpr auto shift = kernel([](Scalar<"amount", f32> amount, Out<"values", f32> values) {
    return if_(absolute_pos < values.len(), values[absolute_pos] += amount);
});

// The test builds it, and cubex too, with -ffast-math.
constexpr auto classify = kernel([](Scalar<"given", f32> given, Out<"values", f32> values) {
    return expects(is_nan(given), over(1_c, [=](auto) {
                       return as_lines<4>(values)[0_c] = line(cast<f32>(is_nan(given)),
                                                              cast<f32>(given != given),
                                                              max(given, limits<f32>::neg_infinity),
                                                              cast<f32>(bit_cast<u32>(cast<f32>(1e-44_c))));
                   }));
});

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("ease", ease_all<f32, 4>, ease_all<f32, 1>, ease_all<f16, 1>),
                           launcher("shift", shift),
                           launcher("classify", classify));
}
