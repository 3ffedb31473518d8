// Hand-written CUDA, on the first GPU, for matrices that are row-major and dense.
#pragma once

namespace peer {

void wait();

void softmax(const float* x, float* y, int rows, int columns);
void matmul(const float* a, const float* b, float* c, int m, int n, int k);
void histogram(const unsigned* values, int count, unsigned* counts, int cores);
void n_body(const float* bodies, int count, float dt, float* velocities);

}  // namespace peer
