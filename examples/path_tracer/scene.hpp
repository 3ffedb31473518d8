#pragma once
#include <boost/hana/define_struct.hpp>
#include <cubex/runtime.hpp>

/// The last lane is 0.
using Vector = cubex::Line<float, 4>;

/// A sphere reflects its `colour`, as a mirror in the share `shine` of its bounces, and gives off `glow` times that.
struct Sphere {
    BOOST_HANA_DEFINE_STRUCT(Sphere, (Vector, centre), (Vector, colour), (float, radius), (float, shine),
        (float, glow));
};
