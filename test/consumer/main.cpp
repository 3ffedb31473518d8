#include <bit>
#include <iostream>
#include <vector>

#include "kernels.cubex.hpp"

namespace {

void show(const cubex::Buffer<float>& buffer) {
    for (const float value : buffer.download()) std::cout << value << ' ';
    std::cout << '\n';
}

}  // namespace

// The test compares the output with the comments that start with "prints".
int main() {
    cubex::Device device = cubex::Device::best();
    std::cout << device.name() << '\n';

    cubex::Buffer<float> times = device.upload(std::vector{0.25F, 0.5F, 0.75F, 1.0F});
    cubex::Buffer<float> eased = device.allocate<float>(times.size());

    kernels::ease(device.stream(), times, eased);
    show(eased);  // prints 0.15625 0.5 0.84375 1

    kernels::shift(device.stream(), cubex::CubeCount{2}, cubex::CubeDim{3}, -1.0F, eased);
    show(eased);  // prints -0.84375 -0.5 -0.15625 0

    kernels::classify(device.stream(), std::bit_cast<float>(0x7FC0'0000), eased);
    show(eased);  // prints 1 1 -inf 7
}
