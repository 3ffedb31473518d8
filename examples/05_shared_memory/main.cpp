#include "shared_memory.cubex.hpp"
#include "show.hpp"

int main() {
    const cubex::Device device = cubex::Device::best();
    const cubex::Buffer<float> x = device.upload({1.0F, 2.0F, 3.0F, 4.0F, 5.0F, 6.0F});
    cubex::Buffer<float> y = device.allocate<float>(x.size());
    shared_memory::transpose(device.stream(), cubex::tensor(x, {2, 3}), cubex::tensor(y, {3, 2}));
    show(y);  // prints 1 4 2 5 3 6
}
