// Hand-written CUDA, on the first GPU, for matrices that are row-major and dense.
#pragma once
#include <cstddef>

namespace peer {

// Managed by hand, so that nvcc reads no header of ours.
void* upload(const void* host, std::size_t bytes);
void download(void* host, const void* device, std::size_t bytes);
void release(void* device);
void wait();

void softmax(const float* x, float* y, int rows, int columns);
void matmul(const float* a, const float* b, float* c, int m, int n, int k);
void histogram(const unsigned* values, int count, unsigned* counts, int cores);
void n_body(const float* bodies, int count, float dt, float* velocities);

}  // namespace peer
