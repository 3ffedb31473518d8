// The device of a device suite.
#pragma once
#include <cubex/runtime.hpp>

namespace test {

/// The device that `CUBEX_DEVICE` names, opened once. The suite is skipped if the machine has no driver for it;
/// a driver that is there and does not work is a failure.
cubex::Device device();

/// The same, with a new context, tuning off and no memory limit, if the test holds nothing of the last.
cubex::Device fresh_device();

}  // namespace test
