// Averages a buffer over every CUDA device. NCCL's work goes on cubex's streams, between two kernels, with no wait.
#include <cstdlib>
#include <cubex/interop/cuda.hpp>
#include <iostream>

#include "all_reduce.cubex.hpp"
#include "nccl_check.hpp"

int main() try {
    // Their order is that of CUDA's ordinals, and so of NCCL's ranks.
    std::vector<cubex::Device> devices = cubex::Device::all();
    std::erase_if(devices, [](const cubex::Device& device) { return device.backend() != cubex::Backend::cuda; });
    if (devices.empty()) throw std::runtime_error("there is no CUDA device");
    const std::size_t ranks = devices.size();
    // One GPU cannot reach the pool of another, so NCCL must pass through buffers of its own.
    setenv("NCCL_P2P_DIRECT_DISABLE", "1", 0);
    std::vector<ncclComm_t> links(ranks);
    check(ncclCommInitAll(links.data(), static_cast<int>(ranks), nullptr));

    constexpr std::size_t count = 1 << 24;
    std::vector<cubex::Buffer<float>> parts;
    std::vector<cubex::Buffer<float>> means;
    for (const cubex::Device& device : devices) {
        const auto first = static_cast<float>(2 * parts.size());
        all_reduce::count_from(device.stream(), first, parts.emplace_back(device.allocate<float>(count)));
        means.push_back(device.allocate<float>(count));
    }
    check(ncclGroupStart());
    for (std::size_t i = 0; i < ranks; ++i) {
        const cubex::Stream& stream = devices[i].stream();
        check(ncclAllReduce(cubex::cuda_pointer(stream, parts[i]),
            cubex::cuda_pointer(stream, means[i]),
            count,
            ncclFloat,
            ncclSum,
            links[i],
            cubex::cuda_stream(stream)));
    }
    check(ncclGroupEnd());
    for (std::size_t i = 0; i < ranks; ++i)
        all_reduce::divide(devices[i].stream(), static_cast<float>(ranks), means[i]);

    std::size_t wrong = 0;
    for (const cubex::Buffer<float>& mean : means) {
        const std::vector<float> values = mean.download();
        for (std::size_t i = 0; i < count; ++i) wrong += values[i] != static_cast<float>(ranks - 1 + i % 1024) ? 1 : 0;
    }
    for (ncclComm_t link : links) check(ncclCommDestroy(link));
    std::cout << wrong << " means are wrong, over " << ranks << (ranks == 1 ? " GPU\n" : " GPUs\n");
    return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
