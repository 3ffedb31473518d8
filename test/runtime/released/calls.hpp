// The calls that were tuned.
#pragma once
#include <vector>

#include "tuned.cubex.hpp"

inline void call_each(const cubex::Device& device) {
    const cubex::Buffer<float> x = device.upload(std::vector<float>(256, 1));
    cubex::Buffer<float> y = device.allocate<float>(256);
    cubex::Buffer<cubex::u32> n = device.upload({0U});
    tuned::numbers(device.stream(), x, y, 2.0F);
    tuned::together(device.stream(), tensor(x, {4, 64}), y, n);
    tuned::in_turn(device.stream(), x, y);
}
