#pragma once
#include <boost/hana/define_struct.hpp>
#include <cubex/linear/types.hpp>

using Vector = cubex::linear::Vec3<float>;

/// A sphere reflects its `colour`, as a mirror in the share `shine` of its bounces, and gives off `glow` times that.
struct Sphere {
    BOOST_HANA_DEFINE_STRUCT(Sphere, (Vector, centre), (Vector, colour), (float, radius), (float, shine),
        (float, glow));
};
