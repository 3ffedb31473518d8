#include "common/process_exit.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "common/device_state.hpp"

namespace cubex::detail {
namespace {

struct Watched {
    std::mutex mutex;
    std::vector<DeviceState*> devices;
    std::vector<std::shared_ptr<const void>> abandoned;
    bool has_handler[4] = {};  // for each back end
    pid_t process = getpid();
};

std::atomic<bool> exiting = false;

// Never destroyed, since it is read during the exit.
Watched& watched() {
    static auto* const all = new Watched;
    return *all;
}

void begin_exit() {
    // A forked child has none of the threads that would do the work.
    if (exiting.exchange(true) || watched().process != getpid()) return;
    std::unique_lock lock(watched().mutex);
    const std::vector<DeviceState*> devices = watched().devices;
    lock.unlock();
    for (DeviceState* device : devices) device->wind_down();
}

// Drivers and the validation layer make statics on first use, which are destroyed before any earlier atexit handler
// runs. Only the thread-local objects of the exiting thread are destroyed ahead of them all.
struct MainThreadWatch {
    ~MainThreadWatch() {
        if (gettid() == getpid()) begin_exit();
    }
};

[[maybe_unused]] const bool watching = [] {
    thread_local const MainThreadWatch watch;
    return true;
}();

}  // namespace

void finish_at_exit(DeviceState& device) {
    const std::scoped_lock lock(watched().mutex);
    if (std::ranges::find(watched().devices, &device) != watched().devices.end()) return;
    watched().devices.push_back(&device);
    // The next best time, for an exit that another thread calls. It must follow the loading of each driver.
    if (!std::exchange(watched().has_handler[static_cast<std::size_t>(device.adapter().backend)], true))
        std::atexit(begin_exit);
}

void forget_at_exit(DeviceState& device) noexcept {
    const std::scoped_lock lock(watched().mutex);
    std::erase(watched().devices, &device);
}

bool process_is_exiting() { return exiting; }

void abandon(std::shared_ptr<const void> object) {
    const std::scoped_lock lock(watched().mutex);
    watched().abandoned.push_back(std::move(object));
}

}  // namespace cubex::detail
