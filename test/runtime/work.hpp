// What the tests of a real device share.
#pragma once
#include <numeric>

#include "runtime/refusal.hpp"
#include "support/device.hpp"
#include "work.cubex.hpp"

namespace test {

using namespace cubex;
using Words = std::vector<u32>;

inline Words counting(std::size_t count, u32 first = 0) {
    Words words(count);
    std::iota(words.begin(), words.end(), first);
    return words;
}

struct OnDevice {
    Device device = fresh_device();
    Stream stream = device.stream();
    // Keeps `late_copy` busy for far longer than the host needs to queue what follows.
    u32 rounds = device.properties().is_gpu ? 200'000 : device.backend() == Backend::sim ? 1 : 20'000;
};

}  // namespace test
