#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/device/device_select.cuh>

#include "../support/cub_scratch.cuh"
#include "peers.hpp"

namespace peer {
namespace {

const float* floats(const void* memory) { return static_cast<const float*>(memory); }
const unsigned* words(const void* memory) { return static_cast<const unsigned*>(memory); }
cudaStream_t stream_of(const Segments& all) { return static_cast<cudaStream_t>(all.stream); }

// For results that nothing reads: a count, and then some keys.
unsigned* spare() {
    static unsigned* const room = [] {
        unsigned* made = nullptr;
        require(cudaMalloc(&made, 1 << 28));
        return made;
    }();
    return room;
}

__global__ void multiply(float4* rows, const float4* factors, unsigned count, unsigned length) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const float4 a = rows[i];
    const float4 b = factors[i % length];
    rows[i] = {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x, a.z * b.z - a.w * b.w, a.z * b.w + a.w * b.z};
}

}  // namespace

void segmented_sum(const Segments& all, const void* values, void* sums) {
    with_scratch([&](void* scratch, std::size_t& bytes) {
        const auto* offsets = static_cast<const int*>(all.offsets);
        return cub::DeviceSegmentedReduce::Sum(scratch,
                                               bytes,
                                               floats(values),
                                               static_cast<float*>(sums),
                                               all.segments,
                                               offsets,
                                               offsets + 1,
                                               stream_of(all));
    });
}

void sum_by_key(const Segments& all, const void* values, void* sums) {
    with_scratch([&](void* scratch, std::size_t& bytes) {
        return cub::DeviceReduce::ReduceByKey(scratch,
                                              bytes,
                                              words(all.keys),
                                              spare() + 64,
                                              floats(values),
                                              static_cast<float*>(sums),
                                              spare(),
                                              cuda::std::plus<>{},
                                              all.count,
                                              stream_of(all));
    });
}

void scan_by_key(const Segments& all, const void* values, void* sums) {
    with_scratch([&](void* scratch, std::size_t& bytes) {
        return cub::DeviceScan::InclusiveSumByKey(scratch,
                                                  bytes,
                                                  words(all.keys),
                                                  floats(values),
                                                  static_cast<float*>(sums),
                                                  all.count,
                                                  cuda::std::equal_to<>{},
                                                  stream_of(all));
    });
}

void segmented_sort(const Segments& all, const void* keys, void* sorted) {
    with_scratch([&](void* scratch, std::size_t& bytes) {
        const auto* offsets = static_cast<const int*>(all.offsets);
        return cub::DeviceSegmentedSort::SortKeys(scratch,
                                                  bytes,
                                                  words(keys),
                                                  static_cast<unsigned*>(sorted),
                                                  all.count,
                                                  all.segments,
                                                  offsets,
                                                  offsets + 1,
                                                  stream_of(all));
    });
}

void unique(const Segments& all, const void*, void* kept) {
    with_scratch([&](void* scratch, std::size_t& bytes) {
        return cub::DeviceSelect::Unique(scratch,
                                         bytes,
                                         words(all.keys),
                                         static_cast<unsigned*>(kept),
                                         spare(),
                                         all.count,
                                         stream_of(all));
    });
}

void lower_bounds(void* stream, const void* sorted, int length, const void* values, int count, void* places) {
    thrust::lower_bound(thrust::cuda::par_nosync.on(static_cast<cudaStream_t>(stream)),
                        words(sorted),
                        words(sorted) + length,
                        words(values),
                        words(values) + count,
                        static_cast<unsigned*>(places));
}

void multiply_rows(void* stream, void* rows, const void* factors, int count, int length) {
    const unsigned pairs = count * (length / 2);
    multiply<<<(pairs + 255) / 256, 256, 0, static_cast<cudaStream_t>(stream)>>>(static_cast<float4*>(rows),
                                                                                 static_cast<const float4*>(factors),
                                                                                 pairs,
                                                                                 length / 2);
}

}  // namespace peer
