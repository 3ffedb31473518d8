#include "rms_norm.cubex.hpp"
#include "show.hpp"

int main() {
    const cubex::Device device = cubex::Device::best();
    const cubex::Buffer<float> x = device.upload({10.0F, 70.0F, -30.0F, 30.0F});
    cubex::Buffer<float> y = device.allocate<float>(x.size());
    rms_norm::rms_norm(device.stream(), cubex::tensor(x, {2, 2}), cubex::tensor(y, {2, 2}));
    show(y);  // prints 0.2 1.4 -1 1
}
