// What the random fns take.
#pragma once
#include <cubex/linear/types.hpp>

struct Scene {
    double s;
    cubex::linear::Vec3<double> v;
    cubex::linear::Mat2<double> m;
};

inline constexpr unsigned fixed_programs = 10;
