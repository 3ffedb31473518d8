// Does some of everything, for trace.py.
#include "work.cubex.hpp"

int main() {
    const cubex::Device device = cubex::Device::best();
    const cubex::Stream other = device.make_stream();
    cubex::Buffer<cubex::u32> x = device.allocate<cubex::u32>(1000);
    cubex::Buffer<cubex::u32> y = device.allocate<cubex::u32>(1000);
    device.stream().fill(x, 1);
    work::add(device.stream(), x, 1);
    other.wait(device.stream().event());
    other.copy(x, y);
    other.replay(device.record([&](const cubex::Stream& recording) { work::add(recording, y, 1); }));
    return y.download().back() == 3 ? 0 : 1;
}
