// Finds the potential of some charges in two ways, and draws the two side by side.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cubex/ops.hpp>

#include "options.hpp"
#include "picture.hpp"
#include "poisson.cubex.hpp"

namespace {

// Three blobs. On a torus they must add up to nothing.
std::vector<float> charges(std::size_t size) {
    constexpr struct {
        double x, y, charge;
    } blobs[] = {{0.3, 0.35, 2}, {0.7, 0.4, -1}, {0.5, 0.75, -1}};
    const auto side = static_cast<double>(size);
    std::vector<double> exact(size * size);
    double sum = 0;
    for (std::size_t y = 0; y < size; ++y) {
        for (std::size_t x = 0; x < size; ++x) {
            for (const auto& blob : blobs) {
                const double distance = std::hypot(static_cast<double>(x) / side - blob.x,
                    static_cast<double>(y) / side - blob.y);
                exact[y * size + x] += blob.charge * std::exp(-distance * distance / 0.004);
            }
            sum += exact[y * size + x];
        }
    }
    std::vector<float> all(exact.size());
    std::ranges::transform(exact, all.begin(), [&](double one) {
        return static_cast<float>(one - sum / (side * side));
    });
    return all;
}

// Of its second run, since the first loads the kernels.
double milliseconds_of(const cubex::Stream& stream, const auto& work) {
    work();
    stream.synchronize();
    const auto start = std::chrono::steady_clock::now();
    work();
    stream.synchronize();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int argc, char** argv) try {
    const Options options(argc, argv, {{"--size", "256"}, {"--output", "poisson.png"}}, 0,
        "poisson [--size 256] [--output poisson.png]");
    const auto size = options.number<std::size_t>("--size", 16, 4096);
    const cubex::Device device = cubex::Device::best();
    const cubex::Stream& stream = device.stream();
    const std::vector<float> given = charges(size);
    const cubex::Buffer charge = device.upload(given);
    float squares = 0;
    for (const float one : given) squares += one * one;

    cubex::Buffer iterated = device.allocate<float>(size * size);
    cubex::Buffer turns = device.allocate<cubex::u32>(1);
    const double iterating = milliseconds_of(stream, [&] {
        poisson::conjugate_gradients(stream, charge, size, 1e-8F * squares, 100'000, iterated, turns);
    });

    cubex::Buffer direct = device.allocate<float>(size * size);
    cubex::Buffer amplitudes = device.allocate<cubex::linear::Complex<float>>(size * (size / 2 + 1));
    const double transforming = milliseconds_of(stream, [&] {
        const auto waves = tensor(amplitudes, {size, size / 2 + 1});
        poisson::to_waves(stream, tensor(charge, {size, size}), waves, 1, size);
        cubex::ops::irfft(stream, waves, tensor(direct, {size, size}), {.axes = 2});
    });

    const std::vector<float> first = iterated.download();
    const std::vector<float> second = direct.download();
    float highest = 0;
    float gap = 0;
    for (std::size_t i = 0; i < first.size(); ++i) {
        highest = std::max(highest, std::abs(second[i]));
        gap = std::max(gap, std::abs(first[i] - second[i]));
    }
    std::cout << "conjugate gradients: " << turns.download()[0] << " steps in " << iterating
              << " ms\nFFT: " << transforming
              << " ms\nthey differ by " << gap / highest << " of the highest potential, " << highest << '\n';

    cubex::Buffer pixels = device.allocate<cubex::u32>(2 * size * size);
    const auto picture = tensor(pixels, {size, 2 * size});
    poisson::paint(stream, tensor(iterated, {size, size}), highest, picture.slice(1, 0, size));
    poisson::paint(stream, tensor(direct, {size, size}), highest, picture.slice(1, size, 2 * size));
    write_png(options.text("--output"), pixels.download(), 2 * size);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
