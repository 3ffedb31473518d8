// What the tests of a real device share.
#pragma once
#include "runtime/refusal.hpp"
#include "support/sequences.hpp"
#include "work.cubex.hpp"

namespace test {

using namespace cubex;
using Words = std::vector<u32>;

inline Words counting(std::size_t count, u32 first = 0) { return counting<u32>(count, first); }

struct OnDevice {
    Device device = fresh_device();
    Stream stream = device.stream();
    // Keeps `late_copy` busy for far longer than the host needs to queue what follows.
    u32 rounds = device.properties().is_gpu ? 200'000 : device.backend() == Backend::sim ? 1 : 20'000;
};

}  // namespace test
