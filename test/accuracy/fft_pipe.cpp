// Transforms rows from the standard input to the standard output, until that ends. Each job begins with four u64s: its
// kind (fft, rfft or irfft, from 0), the bytes of a float, the rows and their length, by which it divides.
#include <cstdio>
#include <cubex/ops.hpp>

namespace {

using cubex::Device, cubex::u64, cubex::ops::FftNorm;

template <class From, class To>
bool pass(const Device& device, std::size_t rows, std::size_t taken, std::size_t given, const auto& transform,
          FftNorm norm) {
    std::vector<From> input(rows * taken);
    if (std::fread(input.data(), sizeof(From), input.size(), stdin) != input.size()) return false;
    const cubex::Buffer x = device.upload(input);
    cubex::Buffer y = device.allocate<To>(rows * given);
    transform(device.stream(), tensor(x, {rows, taken}), tensor(y, {rows, given}), {.norm = norm});
    return std::fwrite(y.download().data(), sizeof(To), y.size(), stdout) == y.size() && std::fflush(stdout) == 0;
}

template <class F> bool run(const Device& device, u64 kind, std::size_t rows, std::size_t length) {
    using C = cubex::linear::Complex<F>;
    if (kind == 1) return pass<F, C>(device, rows, length, length / 2 + 1, cubex::ops::rfft, FftNorm::forward);
    if (kind == 2) return pass<C, F>(device, rows, length / 2 + 1, length, cubex::ops::irfft, FftNorm::backward);
    return pass<C, C>(device, rows, length, length, cubex::ops::fft, FftNorm::forward);
}

}  // namespace

int main() try {
    const Device device = Device::best();
    for (u64 job[4]; std::fread(job, sizeof job, 1, stdin) == 1;) {
        if (!(job[1] == 4 ? run<float> : run<double>)(device, job[0], job[2], job[3])) return 1;
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
