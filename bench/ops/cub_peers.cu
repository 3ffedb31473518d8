#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <stdexcept>

#include "cub_peers.hpp"

namespace peer {
namespace {

void require(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class Call> void with_scratch(Call call) {
    static void* scratch = nullptr;
    static std::size_t held = 0;
    std::size_t bytes = 0;
    require(call(nullptr, bytes));
    if (bytes > held) {
        require(cudaFree(scratch));
        require(cudaMalloc(&scratch, held = bytes));
    }
    require(call(scratch, bytes));
}

}  // namespace

void cub_wait() { require(cudaDeviceSynchronize()); }

void cub_sum(const void* floats, void* total, int count) {
    with_scratch([&](void* scratch, std::size_t& bytes) {
        return cub::DeviceReduce::Sum(scratch,
                                      bytes,
                                      static_cast<const float*>(floats),
                                      static_cast<float*>(total),
                                      count);
    });
}

void cub_scan(const void* floats, void* sums, int count) {
    with_scratch([&](void* scratch, std::size_t& bytes) {
        return cub::DeviceScan::InclusiveSum(scratch,
                                             bytes,
                                             static_cast<const float*>(floats),
                                             static_cast<float*>(sums),
                                             count);
    });
}

void cub_sort(const void* keys, void* sorted, int count) {
    with_scratch([&](void* scratch, std::size_t& bytes) {
        return cub::DeviceRadixSort::SortKeys(scratch,
                                              bytes,
                                              static_cast<const unsigned*>(keys),
                                              static_cast<unsigned*>(sorted),
                                              count);
    });
}

}  // namespace peer
