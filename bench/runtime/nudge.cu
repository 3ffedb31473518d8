extern "C" __global__ void nudge(unsigned* y, unsigned count, unsigned key) {
    const unsigned i = blockIdx.x * 32 + threadIdx.x;
    if (i < count) y[i] += key;
}
