// Leaving the drivers alone once the process has begun to exit, and in a child that it has forked.
#pragma once
#include <memory>

namespace cubex::detail {

class DeviceState;

// Arranges for the device's queued work to end before the destructors of its driver's statics run.
void finish_at_exit(DeviceState& device);
void forget_at_exit(DeviceState& device) noexcept;

// Whether that time has passed. Nothing may then be given back to a driver, since it may have shut down.
bool process_is_exiting();

// Throws in a child that was forked while a device was open, which has none of the threads that would do the work. Such
// a child counts as exiting.
void refuse_forked_child();

// Keeps it for as long as the process lasts.
void abandon(std::shared_ptr<const void> object);

// Owns the object, but leaves it be if its last handle goes that late.
template <class T> std::shared_ptr<T> unless_exiting(T* object) {
    return {object, [](T* last) {
                std::unique_ptr<T> owned(last);
                if (process_is_exiting()) abandon(std::move(owned));
            }};
}

}  // namespace cubex::detail
