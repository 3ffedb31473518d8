#pragma once
#include <boost/hana/define_struct.hpp>
#include <cubex/linear/types.hpp>

enum class Phase : unsigned char { solid, liquid };

struct Body {
    BOOST_HANA_DEFINE_STRUCT(Body, (Phase, phase), (cubex::linear::Vec3<float>, place), (double, mass));
};
