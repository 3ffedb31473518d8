#include "planes.cubex.hpp"
#include "show.hpp"

int main() {
    const cubex::Device device = cubex::Device::best();
    const cubex::Buffer<unsigned> values = device.upload({3U, 8U, 5U, 7U});
    cubex::Buffer<unsigned> kept = device.upload(std::vector(4, 0U));
    cubex::Buffer<unsigned> count = device.upload({0U});
    planes::keep_odd(device.stream(), values, kept, count);
    show(count);  // prints 3
    show(kept);   // prints 3 5 7 0
}
