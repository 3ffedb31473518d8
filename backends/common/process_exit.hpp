// Leaving the drivers alone once the process has begun to exit.
#pragma once

namespace cubex::detail {

class DeviceState;

// Arranges for the device's queued work to end before the destructors of its driver's statics run.
void finish_at_exit(DeviceState& device);
void forget_at_exit(DeviceState& device) noexcept;

// Whether that time has passed. Nothing may then be given back to a driver, since it may have shut down.
bool process_is_exiting();

}  // namespace cubex::detail
