// Hand-written gradients in CUDA, on the first GPU. A count is a multiple of 2,048.
#pragma once

namespace peer {

void gelu_backward(const float* x, const float* seeds, float* gradient, int count);
// Of bf16.
void swiglu_backward(const void* gates, const void* others, const void* seeds, void* by_gates, void* by_others,
                     int count);
// With 1, 4 or 32 lights.
void shade_backward(int light_count, const float* surfaces, const float* albedos, const float* lights,
                    const float* seeds, float* gradients, int count);

}  // namespace peer
