// Climbs from a naive matmul to the library's, and prints the speed of each step that the device can take.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cubex/ops.hpp>

#include "matmul_ladder.cubex.hpp"

using cubex::f16;
using Matrix = cubex::Tensor<const f16, 2>;
using Launcher = void (*)(const cubex::Stream&, const Matrix&, const Matrix&, const cubex::Tensor<f16, 2>&);

// A persistent kernel: clusters of two cubes share their loads by multicast, and results leave through shared memory.
void from_library(const cubex::Stream& stream, const Matrix& a, const Matrix& b, const cubex::Tensor<f16, 2>& c) {
    cubex::ops::matmul(stream, a, b, c);
}

int main() {
    const cubex::Device device = cubex::Device::best();
    const cubex::Stream& stream = device.stream();
    const std::size_t side = device.properties().is_gpu ? 4096 : 256;
    cubex::Buffer<f16> factors = device.allocate<f16>(2 * side * side);
    cubex::Buffer<f16> c = device.allocate<f16>(side * side);
    cubex::ops::uniform(stream, factors, {}, -1, 1);
    std::vector<f16> first;

    const auto climb = [&](const char* name, Launcher launch) {
        const auto seconds_for = [&](int runs) {
            const auto start = std::chrono::steady_clock::now();
            for (int i = 0; i < runs; ++i) {
                launch(stream,
                    cubex::tensor(factors, {side, side}),
                    cubex::tensor(factors.view(c.size(), c.size()), {side, side}),
                    cubex::tensor(c, {side, side}));
            }
            stream.synchronize();
            return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs;
        };
        try {
            cubex::ops::fill(stream, c, 0);
            seconds_for(1);
        } catch (const cubex::Error& error) {
            if (error.code() != cubex::ErrorCode::no_code && error.code() != cubex::ErrorCode::no_variant) throw;
            std::printf("%-28s not on this device\n", name);
            return true;
        }
        const double seconds = seconds_for(1 + static_cast<int>(0.1 / seconds_for(1)));
        std::printf("%-28s %8.3f TFLOP/s\n", name, 2e-12 * static_cast<double>(c.size() * side) / seconds);
        if (first.empty()) first = c.download();
        return std::ranges::equal(c.download(), first, [](f16 x, f16 y) {
            return std::abs(static_cast<float>(x) - static_cast<float>(y)) < 0.13F;
        });
    };
    const bool agree = climb("1. naive", matmul_ladder::naive) &&                  // prints 1. naive ... TFLOP/s
                       climb("2. shared tiles", matmul_ladder::tiled) &&           // prints 2. shared tiles ...
                       climb("3. tensor cores", matmul_ladder::with_fragments) &&  // prints 3. tensor cores ...
                       climb("4. two stages", matmul_ladder::with_two_stages) &&   // prints 4. two stages ...
                       climb("5. Hopper's pipeline", matmul_ladder::pipelined) &&  // prints 5. Hopper's pipeline ...
                       climb("6. the library's", from_library);                    // prints 6. the library's ...
    if (!agree) std::puts("that step's result differs from the first's");
    return agree ? 0 : 1;
}
