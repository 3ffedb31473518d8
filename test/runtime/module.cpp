// A library with a runtime of its own, which leaves a device open and busy in its statics.
#include <vector>

#include "work.cubex.hpp"

extern "C" bool leave_work() {
    static const cubex::Device device = cubex::Device::best();
    static cubex::Buffer<cubex::u32> words = device.upload(std::vector<cubex::u32>(1 << 16, 1));
    work::add(device.stream(), words, 5);
    const bool is_right = words.download().back() == 6;
    for (int round = 0; round < 100; ++round) work::add(device.stream(), words, 1);
    return is_right;
}
