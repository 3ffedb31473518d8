// A unit follows one path of light backwards, from a pixel through a scene of spheres.
#include <cubex/generate.hpp>
#include <cubex/kernels/philox.hpp>
#include <numbers>

#include "path_tracer/scene.hpp"

using namespace cubex::kernels;

constexpr auto centre = member<&Sphere::centre>;
constexpr auto colour = member<&Sphere::colour>;
constexpr auto radius = member<&Sphere::radius>;
constexpr auto shine = member<&Sphere::shine>;
constexpr auto glow = member<&Sphere::glow>;

constexpr auto xyz = fn([](auto x, auto y, auto z) { return line<f32>(x, y, z, 0_c); });

// The nearest sphere along a ray, and how far it is. If there is none, the index is past the end.
constexpr auto nearest = fn([](auto spheres, auto origin, auto direction) {
    return let(var(spheres.len()), var(limits<f32>::max), [=](auto found, auto distance) {
        auto meet = [=](auto i) {
            return let(
                spheres[i][centre] - origin,
                [=](auto towards) { return dot(towards, direction); },
                [=](auto towards, auto along) {
                    auto miss = towards - along * direction;
                    return along - sqrt(spheres[i][radius] * spheres[i][radius] - dot(miss, miss));
                },
                // A ray that misses has a NaN here.
                [=](auto, auto, auto far) {
                    return if_(far > 0.001_c && far < distance, block(found = i, distance = far));
                });
        };
        return block(for_(range(spheres.len()), meet), tuple(found, distance));
    });
});

// A point of the unit sphere, from two uniform numbers. Added to a normal, it gives the bounce of a matt surface.
constexpr auto any_direction = fn([](auto chance) {
    auto height = 2_c * chance[0_c] - 1_c;
    auto angle = lit<2 * std::numbers::pi> * chance[1_c];
    return let(sqrt(1_c - height * height),
        [=](auto reach) { return xyz(reach * cos(angle), height, reach * sin(angle)); });
});

constexpr auto sky = fn([](auto direction) {
    auto up = max(direction[1_c], 0_c);
    return (1_c - up) * xyz(0.55_c, 0.5_c, 0.45_c) + up * xyz(0.1_c, 0.2_c, 0.5_c);
});

// `draw(n)` gives the `n`th four uniform numbers of this path.
constexpr auto follow = fn([](auto spheres, auto first_direction, auto draw) {
    return let(var(xyz(0_c, 1.2_c, -5_c)),
        var(first_direction),
        var(xyz(1_c, 1_c, 1_c)),
        var(empty<Vector>()),
        [=](auto origin, auto direction, auto share, auto light) {
            auto bounce = [=](auto turn) {
                return let(nearest(spheres, origin, direction),
                    draw(turn),
                    [=](auto found, auto distance, auto chance) {
                        auto sphere = spheres[found];
                        return block(
                            if_(found == spheres.len(), block(light += share * sky(direction), break_)),
                            share *= sphere[colour],
                            light += share * sphere[glow],
                            origin += distance * direction,
                            let(normalize(origin - sphere[centre]), [=](auto normal) {
                                return direction = normalize(
                                           if_(chance[2_c] < sphere[shine],
                                               direction - 2_c * dot(direction, normal) * normal,
                                               normal + 0.999_c * any_direction(chance)));
                            }));
                    });
            };
            return block(for_(range(1_c, 7_c), bounce), light);
        });
});

constexpr auto trace = kernel([](In<"spheres", Sphere> spheres, Scalar<"sample", u32> sample,
                                  OutTensor<"sums", Vector, 2> sums) {
    auto width = sums.lines();
    auto height = sums.shape(0_c);
    return over(width, height, [=](auto x, auto y) {
        auto draw = fn([=](auto n) {
            return standard_uniform<f32>(philox(line(cast<u32>(x), cast<u32>(y), sample, n), empty<Line<u32, 2>>()));
        });
        return let(draw(0_c), [=](auto jitter) {
            auto across = (cast<f32>(x) + jitter[0_c] - 0.5_c * cast<f32>(width)) / cast<f32>(height);
            auto up = 0.45_c - (cast<f32>(y) + jitter[1_c]) / cast<f32>(height);
            return sums(y, x) += follow(spheres, normalize(xyz(across, up, 1.3_c)), draw);
        });
    });
});

constexpr auto develop = kernel([](In<"sums", Vector> sums, Scalar<"samples", u32> samples, Out<"pixels", u32> pixels) {
    return over(pixels.len(), [=](auto i) {
        auto level = pow(min(sums[i] / cast<f32>(samples), 1_c), lit<1 / 2.2>);
        return pixels[i] = bit_cast<u32>(cast<u8>(round(255_c * level))) | 0xFF00'0000_c;
    });
});

int main(int argc, char** argv) {
    return cubex::generate(argc,
        argv,
        host_type<Sphere, "Sphere", "path_tracer/scene.hpp">,
        launcher("trace", trace),
        launcher("develop", develop));
}
