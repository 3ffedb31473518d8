// Leaving the drivers alone once the process has begun to exit, and in a child that it has forked.
#pragma once
#include <cubex/ir/elements.hpp>
#include <memory>

namespace cubex::detail {

class Adapter;
class DeviceState;

// Arranges for the device's queued work to end before the destructors of its driver's statics run.
void finish_at_exit(DeviceState& device);
void forget_at_exit(DeviceState& device) noexcept;

// Whether that time has passed. Nothing may then be given back to a driver, since it may have shut down.
bool process_is_exiting();

// Whether the device has finished its work for good, since the process is exiting and its driver takes no more calls.
bool has_shut_down(const Adapter& device);

// Throws in a child that was forked while a device was open, which has none of the threads that would do the work. Such
// a child counts as exiting.
void refuse_forked_child();

// Throws in either case.
void require_usable(const Adapter& device);

// How many forks lie between this process and the one that first asked.
u32 forks_so_far();

// Stands for a device from the start of its opening to the end of its closing.
class InUse {
public:
    InUse();
    InUse(const InUse&) = delete;
    InUse& operator=(const InUse&) = delete;
    ~InUse();
};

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
