#include <stdexcept>

#include "peers.hpp"

namespace peer {
namespace {

void check(cudaError_t error) {
    if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

template <class Join> __device__ float reduce_block(float x, Join join) {
    __shared__ float parts[8];
    for (int distance = 16; distance > 0; distance /= 2) x = join(x, __shfl_xor_sync(~0U, x, distance));
    if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = x;
    __syncthreads();
    float total = parts[0];
    for (int warp = 1; warp < 8; ++warp) total = join(total, parts[warp]);
    __syncthreads();
    return total;
}

__global__ void __launch_bounds__(256) softmax_rows(const float* __restrict__ x, float* __restrict__ y, int columns) {
    x += static_cast<size_t>(blockIdx.x) * columns;
    y += static_cast<size_t>(blockIdx.x) * columns;
    float peak = -INFINITY;
    for (int c = threadIdx.x; c < columns; c += 256) peak = fmaxf(peak, x[c]);
    peak = reduce_block(peak, [](float a, float b) { return fmaxf(a, b); });
    float total = 0;
    for (int c = threadIdx.x; c < columns; c += 256) total += expf(x[c] - peak);
    total = reduce_block(total, [](float a, float b) { return a + b; });
    for (int c = threadIdx.x; c < columns; c += 256) y[c] = expf(x[c] - peak) / total;
}

__global__ void __launch_bounds__(256)
    matmul_tiles(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c, int n, int depth) {
    __shared__ float a_tile[64][16];
    __shared__ float b_tile[16][64];
    const int x = threadIdx.x;
    const int y = threadIdx.y;
    const int top = blockIdx.y * 64;
    const int left = blockIdx.x * 64;
    float sums[4][4] = {};
    for (int first = 0; first < depth; first += 16) {
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            a_tile[y + 16 * i][x] = a[(top + y + 16 * i) * depth + first + x];
            b_tile[y][x + 16 * i] = b[(first + y) * n + left + x + 16 * i];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 16; ++k) {
            for (int i = 0; i < 4; ++i) {
                for (int j = 0; j < 4; ++j) sums[i][j] += a_tile[y + 16 * i][k] * b_tile[k][x + 16 * j];
            }
        }
        __syncthreads();
    }
    for (int i = 0; i < 4; ++i) {
        for (int j = 0; j < 4; ++j) c[(top + y + 16 * i) * n + left + x + 16 * j] = sums[i][j];
    }
}

__global__ void __launch_bounds__(256) count_bytes(const unsigned* __restrict__ values, int count, unsigned* counts) {
    __shared__ unsigned bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    // A counted loop, which the compiler unrolls with its loads first.
    const int first = blockIdx.x * 256 + threadIdx.x;
    const int step = gridDim.x * 256;
    const int turns = (count - first + step - 1) / step;
    for (int turn = 0; turn < turns; ++turn) atomicAdd(&bins[values[first + turn * step] & 255], 1U);
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
}

__global__ void __launch_bounds__(256)
    attract(const float4* __restrict__ bodies, int count, float dt, float4* __restrict__ velocities) {
    __shared__ float4 tile[256];
    const int i = blockIdx.x * 256 + threadIdx.x;
    const float4 self = bodies[i];
    float3 pull{};
    for (int first = 0; first < count; first += 256) {
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 256; ++j) {
            const float4 other = tile[j];
            const float3 d{other.x - self.x, other.y - self.y, other.z - self.z};
            const float inverse = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + 0.01F);
            const float scale = other.w * inverse * inverse * inverse;
            pull = {pull.x + d.x * scale, pull.y + d.y * scale, pull.z + d.z * scale};
        }
        __syncthreads();
    }
    const float4 old = velocities[i];
    velocities[i] = {old.x + pull.x * dt, old.y + pull.y * dt, old.z + pull.z * dt, old.w};
}

}  // namespace

void wait() {
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
}

void softmax(const float* x, float* y, int rows, int columns) { softmax_rows<<<rows, 256>>>(x, y, columns); }

void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    matmul_tiles<<<dim3(n / 64, m / 64), dim3(16, 16)>>>(a, b, c, n, k);
}

void histogram(const unsigned* values, int count, unsigned* counts, int cores) {
    count_bytes<<<cores * 8, 256>>>(values, count, counts);
}

void n_body(const float* bodies, int count, float dt, float* velocities) {
    attract<<<count / 256, 256>>>(reinterpret_cast<const float4*>(bodies),
                                  count,
                                  dt,
                                  reinterpret_cast<float4*>(velocities));
}

}  // namespace peer
