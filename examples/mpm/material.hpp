// What the kernels and the host's reference share.
#pragma once
#include <cubex/lang.hpp>
#include <cubex/linear.hpp>

namespace material {

using namespace cubex::lang;
using namespace cubex::linear;

constexpr int nodes = 16;  // along each axis of the unit box
constexpr float spacing = 1.0F / nodes;
constexpr float time_step = 2e-4F;
constexpr float gravity = 9.8F;
constexpr float volume = spacing * spacing * spacing / 8;  // of a particle, and its mass too
constexpr float lame_mu = 400;
constexpr float lame_lambda = 400;

// The Kirchhoff stress of a neo-Hookean solid, from its deformation gradient.
constexpr auto stress = fn([](auto f) {
    auto one = identity<Mat3<f32>>();
    return lit<lame_mu> * (f * transpose(f) - one) + lit<lame_lambda> * log(determinant(f)) * one;
});

}  // namespace material
