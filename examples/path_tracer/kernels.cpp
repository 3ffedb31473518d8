// A unit follows one path of light backwards, from a pixel through a scene of spheres.
#include <cubex/generate.hpp>
#include <cubex/kernels/philox.hpp>
#include <cubex/linear.hpp>
#include <numbers>

#include "path_tracer/scene.hpp"

using namespace cubex::kernels;
using namespace cubex::linear;

using Rgba = Line<f32, 4>;

constexpr auto centre = member<&Sphere::centre>;
constexpr auto colour = member<&Sphere::colour>;
constexpr auto radius = member<&Sphere::radius>;
constexpr auto shine = member<&Sphere::shine>;
constexpr auto glow = member<&Sphere::glow>;

// The nearest sphere along a ray, and how far it is. If there is none, the index is past the end.
constexpr auto closest_hit = fn([](auto spheres, auto origin, auto direction) {
    Let<"i", usize> i;
    Let<"to_centre", Vector> to_centre;
    Let<"along", f32> along;
    Let<"miss", Vector> miss;
    Let<"t", f32> t;
    Var<"hit", usize> hit;
    Var<"hit_t", f32> hit_t;
    return block(
        var(hit = spheres.len(), hit_t = limits<f32>::max),
        for_(i, range(spheres.len()),
            to_centre = spheres[i][centre] - origin,
            along = dot(to_centre, direction),
            miss = to_centre - along * direction,
            t = along - sqrt(spheres[i][radius] * spheres[i][radius] - dot(miss, miss)),  // NaN if the ray misses
            if_(t > 0.001_c && t < hit_t, block(hit = i, hit_t = t))),
        tuple(hit, hit_t));
});

// A point of the unit sphere, from two uniform numbers. Added to a normal, it gives a Lambertian bounce.
constexpr auto sample_sphere = fn([](auto u, auto v) {
    Let<"height", f32> height;
    Let<"ring", Complex<f32>> ring;
    return block(
        height = 2_c * u - 1_c,
        ring = polar(sqrt(1_c - height * height), lit<2 * std::numbers::pi> * v),
        vec(ring.re, height, ring.im));
});

constexpr auto sky = fn([](auto direction) {
    auto up = max(direction.y, 0_c);
    return (1_c - up) * lit<Vector{0.55F, 0.5F, 0.45F}> + up * lit<Vector{0.1F, 0.2F, 0.5F}>;
});

// The `n`th four uniform numbers of a pixel's sample.
constexpr auto draw = fn([](auto x, auto y, auto sample, auto n) {
    return standard_uniform<f32>(philox(line(cast<u32>(x), cast<u32>(y), sample, n), empty<Line<u32, 2>>()));
});

constexpr auto trace_paths = kernel([](In<"spheres", Sphere> spheres, Scalar<"sample", u32> sample,
                                        OutTensor<"sums", Rgba, 2> sums) {
    Let<"x", usize> x;
    Let<"y", usize> y;
    Let<"jitter", Line<f32, 4>> jitter;
    Let<"bounce", u32> bounce;
    Let<"hit", usize> hit;
    Let<"t", f32> t;
    Let<"chance", Line<f32, 4>> chance;
    Let<"normal", Vector> normal;
    Var<"origin", Vector> origin;
    Var<"direction", Vector> direction;
    Var<"throughput", Vector> throughput;
    Var<"radiance", Vector> radiance;
    auto width = sums.lines();
    auto height = sums.shape(0_c);
    auto across = (cast<f32>(x) + jitter[0_c] - 0.5_c * cast<f32>(width)) / cast<f32>(height);
    auto up = 0.45_c - (cast<f32>(y) + jitter[1_c]) / cast<f32>(height);
    auto sphere = spheres[hit];
    return over(x, width, y, height,
        jitter = draw(x, y, sample, 0_c),
        var(origin = lit<Vector{0, 1.2F, -5}>, direction = normalize(vec(across, up, 1.3_c))),
        var(throughput = 1_c, radiance = 0_c),
        for_(bounce, range(1_c, 7_c),
            tuple(hit, t) = closest_hit(spheres, origin, direction),
            chance = draw(x, y, sample, bounce),
            if_(hit == spheres.len(), block(radiance += throughput * sky(direction), break_)),
            throughput *= sphere[colour],
            radiance += throughput * sphere[glow],
            origin += t * direction,
            normal = normalize(origin - sphere[centre]),
            if_(chance[2_c] < sphere[shine],
                direction = reflect(direction, normal),
                direction = normal + 0.999_c * sample_sphere(chance[0_c], chance[1_c])),
            direction = normalize(direction)),
        sums(y, x) += line(radiance.x, radiance.y, radiance.z, 0_c));
});

// Averages the samples, corrects their gamma, and packs them as RGBA.
constexpr auto resolve = kernel([](In<"sums", Rgba> sums, Scalar<"samples", u32> samples, Out<"pixels", u32> pixels) {
    Let<"i", usize> i;
    Let<"level", Rgba> level;
    return over(i, pixels.len(),
        level = pow(min(sums[i] / cast<f32>(samples), 1_c), lit<1 / 2.2>),
        pixels[i] = bit_cast<u32>(cast<u8>(round(255_c * level))) | 0xFF00'0000_c);
});

int main(int argc, char** argv) {
    return cubex::generate(argc, argv,
        host_type<Sphere, "Sphere", "path_tracer/scene.hpp">,
        launcher("trace", trace_paths),
        launcher("resolve", resolve));
}
