#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "../support/cub_scratch.cuh"
#include "cub_peers.hpp"

namespace peer {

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
