// Multiplies random blocks by a random vector, and compares each result with a plain loop's.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <random>
#include <vector>

#include "q4_matvec.cubex.hpp"

namespace {

constexpr std::size_t rows = 24;
constexpr std::size_t blocks_per_row = 100;
constexpr std::size_t columns = blocks_per_row * 32;

double dequantize(const BlockQ4& block, std::size_t i) {
    const int nibble = i < 16 ? block.nibbles[i] & 0xF : block.nibbles[i - 16] >> 4;
    return static_cast<double>(block.scale) * (nibble - 8);
}

}  // namespace

int main() {
    std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): every run is to be the same
    std::uniform_real_distribution<float> noise(-1, 1);
    std::vector<float> x(columns);
    std::ranges::generate(x, [&] { return noise(random); });
    std::vector<BlockQ4> weights(rows * blocks_per_row);
    for (BlockQ4& block : weights) {
        block.scale = cubex::f16(noise(random));
        std::ranges::generate(block.nibbles, [&] { return static_cast<std::uint8_t>(random()); });
    }

    const cubex::Device device = cubex::Device::best();
    const cubex::Buffer<BlockQ4> matrix = device.upload(weights);
    cubex::Buffer<float> y = device.allocate<float>(rows);
    q4_matvec::matvec(device.stream(), cubex::tensor(matrix, {rows, blocks_per_row}), device.upload(x), y);

    const std::vector<float> found = y.download();
    std::size_t close = 0;
    for (std::size_t row = 0; row < rows; ++row) {
        double expected = 0;
        for (std::size_t i = 0; i < columns; ++i) {
            expected += dequantize(weights[row * blocks_per_row + i / 32], i % 32) * x[i];
        }
        close += std::abs(found[row] - expected) < 1e-3 ? 1 : 0;
    }
    std::cout << close << " of " << rows << " agree\n";  // prints 24 of 24 agree
}
