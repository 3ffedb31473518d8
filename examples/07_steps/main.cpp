#include "show.hpp"
#include "steps.cubex.hpp"

int main() {
    const cubex::Device device = cubex::Device::best();
    const cubex::Buffer<unsigned> values = device.upload(std::vector(100'000, 3U));
    cubex::Buffer<unsigned> result = device.allocate<unsigned>(1);
    steps::sum(device.stream(), values, result);
    show(result);  // prints 300000
}
