#include "functions.cubex.hpp"
#include "show.hpp"

int main() {
    const cubex::Device device = cubex::Device::best();
    const cubex::Buffer<float> a = device.upload({-3.0F, 2.0F, 0.5F});
    cubex::Buffer<float> b = device.upload({1.0F, 2.0F, 3.0F});
    functions::blend(device.stream(), a, b, b);
    show(b);  // prints 1 18 81.5

    functions::smooth(device.stream(), a, b);
    show(b);  // prints 0 1 0.5
}
