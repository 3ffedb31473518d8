// The device of a device suite.
#pragma once
#include <cstdlib>
#include <cubex/runtime.hpp>

namespace test {

/// The device that `CUBEX_DEVICE` names, opened once. The suite is skipped if the machine has no driver for it;
/// a driver that is there and does not work is a failure.
cubex::Device device();

/// The same, with a new context, tuning off and no memory limit, if the test holds nothing of the last.
cubex::Device fresh_device();

/// Whether it is the simulator with no target, which does plain arithmetic on whole tiles.
inline bool takes_whole_tiles() {
    return device().backend() == cubex::Backend::sim && std::getenv("CUBEX_SIM_TARGET") == nullptr;
}

}  // namespace test
