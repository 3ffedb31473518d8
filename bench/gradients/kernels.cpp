// Derived gradients. peers.cu has the same ones, worked out and written by hand.
#include <cubex/generate.hpp>
#include <cubex/kernels/training/maps.hpp>
#include <cubex/linear.hpp>

using namespace cubex::kernels;
using namespace cubex::linear;

constexpr auto gelu = fn([](auto x) { return 0.5_c * x * (1_c + erf(x * 0.7071067811865476_c)); });

constexpr auto swiglu = fn([](auto gate, auto other) {
    return cast<bf16>(cast<f32>(gate) / (1_c + exp(-cast<f32>(gate))) * cast<f32>(other));
});

using Four = Line<f32, 4>;
constexpr auto xyz = fn([](auto four) { return vec(four[0_c], four[1_c], four[2_c]); });

// Lambert's term and a GGX highlight, for each light. A surface is a normal and a roughness, and a light is a direction
// and a strength, and then its half vector.
template <int count>
constexpr auto shade = fn([](auto surface, auto albedo, auto lights) {
    Let<"i", usize> i;
    Let<"normal", Vec3<f32>> normal;
    Let<"facing", f32> facing;
    Let<"spread", f32> spread;
    Var<"colour", Four> colour;
    auto squared = surface[3_c] * surface[3_c];
    return block(
        normal = normalize(xyz(surface)),
        var(colour = 0_c),
        for_(i,
             range(lit<count>),
             facing = dot(normal, xyz(lights[2_c * i])),
             spread = powi(dot(normal, xyz(lights[2_c * i + 1_c])), 2_c) * (squared - 1_c) + 1_c,
             if_(facing > 0_c, colour += (albedo + squared / (spread * spread)) * (facing * lights[2_c * i][3_c]))),
        colour);
});

template <int count>
constexpr auto shade_backward =
    kernel([](In<"surfaces", Four> surfaces, In<"albedos", Four> albedos, In<"lights", Four> lights,
              In<"seeds", Four> seeds, Out<"gradients", Four> gradients) {
        Let<"i", usize> i;
        Let<"by_surface", Four> by_surface;
        Let<"by_albedo", Four> by_albedo;
        auto under_lights = fn([=](auto surface, auto albedo) { return shade<count>(surface, albedo, lights); });
        return when(
            lights.len() == lit<2 * count>,
            over(i,
                 seeds.len(),
                 tuple(by_surface, by_albedo) = cubex::autodiff::vjp(under_lights)(surfaces[i], albedos[i], seeds[i]),
                 gradients[i] = by_surface,
                 gradients[seeds.len() + i] = by_albedo));
    });

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("gelu", map_backward<f32>(gelu)),
                           launcher("swiglu", map_backward<bf16, bf16>(swiglu)),
                           launcher("shade", variants(shade_backward<1>, shade_backward<4>, shade_backward<32>)));
}
