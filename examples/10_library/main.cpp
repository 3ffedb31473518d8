// The usual operations need no kernel file: the dependency cubex-ops has them prebuilt.
#include <cubex/ops.hpp>

#include "library.cubex.hpp"
#include "show.hpp"

int main() {
    const cubex::Device device = cubex::Device::best();
    cubex::Buffer<float> points = device.upload({5.0F, 12.0F, 3.0F, 4.0F, 6.0F, 8.0F});
    cubex::Buffer<float> lengths = device.allocate<float>(3);
    library::lengths(device.stream(), cubex::tensor(points, {3, 2}), cubex::tensor(lengths, {3, 1}));
    show(lengths);  // prints 13 5 10

    cubex::ops::sort(device.stream(), lengths, lengths);
    cubex::ops::inclusive_sum(device.stream(), lengths, lengths);
    show(lengths);  // prints 5 15 28
}
