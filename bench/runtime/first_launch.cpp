// Prints the seconds from a process's first launch to its result, on a device that is open and has done an upload.
// usage: first-launch-VARIANTS DEVICE cubex|peer
#include <chrono>
#include <cstdio>

#include "runtime/peers.hpp"
#include KERNEL_HEADER

int main(int argc, char** argv) try {
    if (argc != 3) return 2;
    const cubex::Device device = cubex::Device::open(argv[1]);
    std::vector<cubex::u32> result(32);
    cubex::Buffer<cubex::u32> y = device.upload(result);
    const auto peer = std::string_view(argv[2]) == "peer" ? bench::peer(device, y) : nullptr;
    device.synchronize();

    const auto start = std::chrono::steady_clock::now();
    if (peer) {
        peer->load();
        peer->launch(1);
        peer->wait();
    } else {
        KERNEL_SET::nudge(device.stream(), y, 1);
    }
    device.stream().read(y, result);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (result.back() != 1) return 1;
    std::printf("%.9f\n", taken.count());
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
