#include "debugging.cubex.hpp"
#include "show.hpp"

int main() {
    const cubex::Device device = cubex::Device::best();
    const cubex::Buffer<float> values = device.upload({0.5F, 1.5F});
    const cubex::Buffer<int> indices = device.upload({1, 7, 0});
    cubex::Buffer<float> found = device.allocate<float>(indices.size());

    debugging::gather(device.stream(), values, indices, found);  // prints gathering 3 of 2
    show(found);                                                 // prints 1.5 0 0.5

    try {
        debugging::gather_strictly(device.stream(), values, indices, found);  // prints gathering 3 of 2
        device.stream().synchronize();
    } catch (const cubex::Error& error) {
        std::cout << error.what() << '\n';
        // prints ... index 7 is out of bounds for values, whose length is 2, in
        // prints found[i] = values[indices[i]]
        // prints names: i (kernels.cpp:...)
    }
}
