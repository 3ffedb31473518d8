// The colour of a scene at one point of the picture.
#pragma once
#include <cubex/lang.hpp>
#include <cubex/linear.hpp>

#include "inverse_render/scene.hpp"

namespace shading {

using namespace cubex::lang;
using namespace cubex::linear;

inline constexpr auto ball = member<&Scene::ball>;
inline constexpr auto colour = member<&Scene::colour>;
inline constexpr auto wall = member<&Scene::wall>;
inline constexpr auto light = member<&Scene::light>;

// Edges are `blur` wide. A hard one would have no gradient with which to move it.
inline constexpr auto shade = fn([](auto scene, auto x, auto y, auto blur) {
    Let<"offset", Vec2<f32>> offset;  // from the ball's centre, in radii
    Let<"normal", Vector> normal;
    Let<"surface", Vector> surface;
    Let<"shadow", f32> shadow;
    auto radius = scene[ball][2_c];
    auto covered = [=](auto from) {
        return 1_c - smoothstep(-blur, blur, (sqrt(dot(from, from) + 1e-6_c) - 1_c) * radius);
    };
    auto halfway = normalize(normalize(scene[light]) + vec<f32>(0_c, 0_c, 1_c));
    auto highlight = 0.4_c * powi(max(dot(normal, halfway), 0_c), 32_c);
    return block(
        offset = (vec(x, y) - swizzle<"xy">(scene[ball])) / radius,
        normal = normalize(vec(offset, sqrt(max(1_c - dot(offset, offset), 0.01_c)))),
        surface = scene[colour] * (0.15_c + max(dot(normal, scene[light]), 0_c)) + highlight,
        shadow = covered(offset + swizzle<"xy">(scene[light])),
        mix(scene[wall] * (1_c - 0.5_c * shadow), surface, covered(offset)));
});

}  // namespace shading
