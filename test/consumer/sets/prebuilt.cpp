#include <cubex/ops.hpp>
#include <iostream>

int main() {
    const cubex::Device device = cubex::Device::best();
    std::cout << device.name() << '\n';

    cubex::Buffer<int> values = device.upload({1, 2, 3});
    cubex::ops::inclusive_sum(device.stream(), values, values);
    std::cout << values.download().back() << '\n';  // prints 6
}
