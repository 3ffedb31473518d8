#include <iostream>
#include <vector>

#include "gelu.cubex.hpp"

int main() try {
    const cubex::Device device = cubex::Device::best();
    std::cout << device.name() << '\n';  // prints ...

    const cubex::Buffer<float> input = device.upload(std::vector{-1.0F, 0.0F, 1.0F, 5.0F});
    cubex::Buffer<float> output = device.allocate<float>(input.size());
    gelu::gelu(device.stream(), input, output);

    for (const float value : output.download()) std::cout << value << ' ';
    std::cout << '\n';  // prints -0.158655 0 0.841345 5
} catch (const cubex::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
