// What every mistake may use. The driver precompiles it.
#pragma once
#include <algorithm>
#include <array>
#include <boost/hana/adapt_struct.hpp>
#include <cmath>
#include <cubex/autodiff.hpp>
#include <cubex/evaluate.hpp>
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>
#include <cubex/linear.hpp>
#include <cubex/tiles.hpp>

using namespace cubex::lang;

using X = In<"x", f32>;
using Y = Out<"y", f32>;
using N = Out<"n", u32>;
using Matrix = OutTensor<"m", f32, 2>;

struct Point {
    f32 x, y;
};
BOOST_HANA_ADAPT_STRUCT(Point, x, y);

struct Plain {
    f32 x;
};

constexpr auto clear = kernel([](Y y) { return over(y.len(), [=](auto i) { return y[i] = 0_c; }); });
