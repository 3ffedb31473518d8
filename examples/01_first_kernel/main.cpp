#include "first_kernel.cubex.hpp"
#include "show.hpp"

int main() {
    const cubex::Device device = cubex::Device::best();
    const cubex::Buffer<float> x = device.upload({1.0F, 2.0F, 3.0F});
    cubex::Buffer<float> y = device.upload({10.0F, 20.0F, 30.0F});
    first_kernel::saxpy(device.stream(), 2.0F, x, y);
    show(y);  // prints 12 24 36

    cubex::Buffer<unsigned> numbers = device.allocate<unsigned>(6);
    first_kernel::number(device.stream(), cubex::CubeCount{2}, cubex::CubeDim{3}, numbers);
    show(numbers);  // prints 0 1 2 100 101 102
}
