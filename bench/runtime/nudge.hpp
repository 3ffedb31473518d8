#pragma once
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

// Adds 1 to `y`. Variant `n` is for calls whose `key` is `n`.
template <int n>
constexpr auto nudge = kernel(cube<32>, [](Out<"y", u32> y, Scalar<"key", u32> key) {
    return when(key == lit<n>, over(y.len(), [=](auto i) { return y[i] += key - lit<n - 1>; }));
});
