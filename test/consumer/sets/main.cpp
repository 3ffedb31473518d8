#include <iostream>

#include "image.cubex.hpp"
#include "image_blur.cubex.hpp"
#include "library.cubex.hpp"

int main() {
    const cubex::Device device = cubex::Device::best();
    std::cout << device.name() << '\n';

    cubex::Buffer<float> values = device.upload({1.0F, 2.0F, 3.0F});
    image::blur_rows(device.stream(), values, values);
    library::negate(device.stream(), values, values);
    image_blur::rows(device.stream(), values, values);
    for (const float value : values.download()) std::cout << value << ' ';
    std::cout << '\n';  // prints -20 -30 -40
}
