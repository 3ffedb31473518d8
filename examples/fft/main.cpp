// Transforms rows of noise, and compares each result with the definition.
#include <algorithm>
#include <cmath>
#include <complex>
#include <iostream>
#include <numbers>
#include <random>
#include <vector>

#include "fft.cubex.hpp"

namespace {

using Sample = cubex::linear::Complex<float>;

constexpr std::size_t rows = 2;
constexpr std::size_t points = 1024;

// One frequency of one row, by the definition of the discrete Fourier transform.
std::complex<double> dft(const std::vector<Sample>& signal, std::size_t row, std::size_t frequency) {
    std::complex<double> sum;
    for (std::size_t t = 0; t < points; ++t) {
        const Sample sample = signal[row * points + t];
        const double angle = -2 * std::numbers::pi * static_cast<double>(frequency * t) / points;
        sum += std::complex<double>(sample.re, sample.im) * std::polar(1.0, angle);
    }
    return sum;
}

}  // namespace

int main() {
    std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): every run is to be the same
    std::uniform_real_distribution<float> noise(-1, 1);
    std::vector<Sample> signal(rows * points);
    std::ranges::generate(signal, [&] { return Sample{noise(random), noise(random)}; });

    const cubex::Device device = cubex::Device::best();
    const cubex::Buffer<Sample> x = device.upload(signal);
    cubex::Buffer<Sample> y = device.allocate<Sample>(signal.size());
    fft::forward(device.stream(), cubex::tensor(x, {rows, points}), cubex::tensor(y, {rows, points}));

    const std::vector<Sample> spectrum = y.download();
    std::size_t close = 0;
    for (std::size_t i = 0; i < spectrum.size(); ++i) {
        const std::complex<double> found(spectrum[i].re, spectrum[i].im);
        close += std::abs(found - dft(signal, i / points, i % points)) < 1e-4 ? 1 : 0;
    }
    std::cout << close << " of " << spectrum.size() << " agree\n";  // prints 2048 of 2048 agree
}
