// What the kernels and the host share.
#pragma once
#include <boost/hana/define_struct.hpp>
#include <cubex/linear/types.hpp>

using Vector = cubex::linear::Vec3<float>;

/// A ball in front of a wall, lit from far away. The picture runs from -1 to 1, with y upwards and z towards the eye.
/// `ball` is its x, y and radius. `light` points towards that, and its length is the strength.
struct Scene {
    BOOST_HANA_DEFINE_STRUCT(Scene, (Vector, ball), (Vector, colour), (Vector, wall), (Vector, light));
};
