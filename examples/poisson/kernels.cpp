// Poisson's equation on a torus, by the five-point stencil: 4 u - (its four neighbours) = charge.
#include <cubex/generate.hpp>
#include <cubex/kernels/fft.hpp>
#include <numbers>

#include "gradients.hpp"

// Each wave is an eigenvector of the stencil, so its amplitude is divided by the eigenvalue as it is stored.
constexpr auto divide = fn([](auto amplitude, auto at, auto size) {
    Let<"sines", Line<f32, 2>> sines;
    auto frequency = [=](auto axis) { return cast<f32>(min(at[axis], size - at[axis])); };
    return block(
        sines = sin(line(frequency(0_c), frequency(1_c)) * (lit<std::numbers::pi_v<f32>> / cast<f32>(size))),
        amplitude * select(at[0_c] + at[1_c] == 0_c, 0_c, 0.25_c / dot(sines, sines)));
});
constexpr auto to_waves = cubex::kernels::rfft<f32, 2, 2, Scalar<"size", usize>>(cubex::kernels::same, divide);

// Red where the potential is positive and blue where it is negative, with a dark line at each eighth of `highest`.
constexpr auto paint = kernel([](InTensor<"u", f32, 2> u, Scalar<"highest", f32> highest,
                                  OutTensor<"pixels", u32, 2> pixels) {
    Let<"x", usize> x;
    Let<"y", usize> y;
    Let<"level", f32> level;
    auto pale = 1_c - abs(level);
    auto colour = select(level > 0_c, line<f32>(1_c, pale, pale, 1_c), line<f32>(pale, pale, 1_c, 1_c));
    auto shade = 1_c - 0.5_c * powi(cos(level * lit<8 * std::numbers::pi_v<f32>>), 8_c);
    return over(x, u.shape(1_c), y, u.shape(0_c),
        level = clamp(u(y, x) / highest, -1_c, 1_c),
        pixels(y, x) = bit_cast<u32>(cast<u8>(255_c * colour * line<f32>(shade, shade, shade, 1_c))));
});

int main(int argc, char** argv) {
    return cubex::generate(argc, argv,
        launcher("conjugate_gradients", conjugate_gradients),
        launcher("to_waves", to_waves),
        launcher("paint", paint));
}
