#include "show.hpp"
#include "variants.cubex.hpp"

int main() {
    const cubex::Device device = cubex::Device::best();
    cubex::Buffer<float> four = device.upload(std::vector(4, 0.5F));
    variants::add_width(device.stream(), four);
    show(four);  // prints 4.5 4.5 4.5 4.5

    // Lines of 4 fit neither of these lengths, and lines of 2 are not aligned in the second view.
    cubex::Buffer<int> six = device.upload(std::vector(6, 0));
    variants::add_width(device.stream(), six.view(0, 2));
    variants::add_width(device.stream(), six.view(3, 2));
    show(six);  // prints 2 2 0 1 1 0
}
