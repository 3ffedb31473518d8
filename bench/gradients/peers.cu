#include <cuda_bf16.h>

#include "peers.hpp"

namespace peer {
namespace {

template <class T> struct alignas(16) Piece {
    static constexpr int size = 16 / sizeof(T);
    T lanes[size];
};
using Floats = Piece<float>;
using Halves = Piece<__nv_bfloat16>;

__global__ void gelu_pieces(const Floats* __restrict__ xs, const Floats* __restrict__ seeds,
                            Floats* __restrict__ gradient) {
    const unsigned i = blockIdx.x * 256 + threadIdx.x;
    const Floats own = xs[i];
    Floats slopes = seeds[i];
    for (int lane = 0; lane < Floats::size; ++lane) {
        const float x = own.lanes[lane];
        slopes.lanes[lane] *= 0.5F * (1 + erff(x * 0.70710678F)) + 0.39894228F * x * expf(-0.5F * x * x);
    }
    gradient[i] = slopes;
}

__global__ void swiglu_pieces(const Halves* __restrict__ gates, const Halves* __restrict__ others,
                              const Halves* __restrict__ seeds, Halves* __restrict__ by_gates,
                              Halves* __restrict__ by_others) {
    const unsigned i = blockIdx.x * 256 + threadIdx.x;
    Halves first = gates[i];
    Halves second = others[i];
    const Halves own = seeds[i];
    for (int lane = 0; lane < Halves::size; ++lane) {
        const float gate = first.lanes[lane];
        const float open = 1 / (1 + expf(-gate));
        const float seed = static_cast<float>(own.lanes[lane]) * open;
        first.lanes[lane] = seed * static_cast<float>(second.lanes[lane]) * (1 + gate * (1 - open));
        second.lanes[lane] = seed * gate;
    }
    by_gates[i] = first;
    by_others[i] = second;
}

__device__ float dot3(float4 a, float4 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float4 add_scaled(float4 a, float scale, float4 b) {
    return {a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z, a.w};
}

template <int light_count>
__global__ void shade_pixels(const float4* __restrict__ surfaces, const float4* __restrict__ albedos,
                             const float4* __restrict__ lights, const float4* __restrict__ seeds,
                             float4* __restrict__ gradients, int count) {
    const unsigned i = blockIdx.x * 256 + threadIdx.x;
    const float4 surface = surfaces[i];
    const float4 seed = seeds[i];
    const float shrink = rsqrtf(dot3(surface, surface));
    const float4 normal = add_scaled({}, shrink, surface);
    const float squared = surface.w * surface.w;
    const float diffuse = dot3(seed, albedos[i]) + seed.w * albedos[i].w;
    const float total = seed.x + seed.y + seed.z + seed.w;
    float4 by_normal{};
    float by_squared = 0;
    float received = 0;
    for (int nth = 0; nth < light_count; ++nth) {
        const float4 light = lights[2 * nth];
        const float4 half = lights[2 * nth + 1];
        const float facing = dot3(normal, light);
        if (facing <= 0) continue;
        const float aligned = dot3(normal, half);
        const float inverse = 1 / (aligned * aligned * (squared - 1) + 1);
        const float by_highlight = total * facing * light.w * inverse * inverse;
        const float by_spread = -2 * by_highlight * squared * inverse;
        received += facing * light.w;
        by_squared += by_highlight + by_spread * aligned * aligned;
        by_normal = add_scaled(by_normal, light.w * (diffuse + total * squared * inverse * inverse), light);
        by_normal = add_scaled(by_normal, 2 * by_spread * aligned * (squared - 1), half);
    }
    gradients[i] = add_scaled({0, 0, 0, 2 * surface.w * by_squared},
                              shrink,
                              add_scaled(by_normal, -dot3(by_normal, normal), normal));
    gradients[count + i] = {received * seed.x, received * seed.y, received * seed.z, received * seed.w};
}

}  // namespace

void gelu_backward(const float* x, const float* seeds, float* gradient, int count) {
    gelu_pieces<<<count / 1024, 256>>>(reinterpret_cast<const Floats*>(x),
                                       reinterpret_cast<const Floats*>(seeds),
                                       reinterpret_cast<Floats*>(gradient));
}

void swiglu_backward(const void* gates, const void* others, const void* seeds, void* by_gates, void* by_others,
                     int count) {
    swiglu_pieces<<<count / 2048, 256>>>(static_cast<const Halves*>(gates),
                                         static_cast<const Halves*>(others),
                                         static_cast<const Halves*>(seeds),
                                         static_cast<Halves*>(by_gates),
                                         static_cast<Halves*>(by_others));
}

void shade_backward(int light_count, const float* surfaces, const float* albedos, const float* lights,
                    const float* seeds, float* gradients, int count) {
    const auto fours = [](const float* all) { return reinterpret_cast<const float4*>(all); };
    const auto shade = light_count == 1 ? shade_pixels<1> : light_count == 4 ? shade_pixels<4> : shade_pixels<32>;
    shade<<<count / 256, 256>>>(fours(surfaces),
                                fours(albedos),
                                fours(lights),
                                fours(seeds),
                                reinterpret_cast<float4*>(gradients),
                                count);
}

}  // namespace peer
