#include "common/process_exit.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "common/device_state.hpp"
#include "common/errors.hpp"
#include "common/platform/process.hpp"

namespace cubex::detail {
namespace {

struct Watched {
    std::mutex mutex;
    std::vector<DeviceState*> devices;
    std::vector<std::shared_ptr<const void>> abandoned;
    std::set<Backend> handled;
};

std::atomic<bool> exiting = false;
std::atomic<bool> drivers_are_next = false;  // to have their exit handlers run
std::atomic<u32> devices_in_use = 0;
u32 forks = 0;
bool is_forked = false;
thread_local bool is_winding_down = false;

// Never destroyed, since it is read during the exit.
Watched& watched() {
    static auto* const all = new Watched;
    return *all;
}

void begin_exit() {
    if (exiting.exchange(true) || platform::exit_has_ended_other_threads()) return;
    std::unique_lock lock(watched().mutex);
    const std::vector<DeviceState*> devices = watched().devices;
    lock.unlock();
    is_winding_down = true;
    for (DeviceState* device : devices) device->wind_down();
    is_winding_down = false;
}

void precede_drivers() {
    begin_exit();
    drivers_are_next = true;
}

void enter_child() {
    ++forks;
    // A thread that the child lacks may have held it.
    std::construct_at(&watched().mutex);
    if (devices_in_use != 0) exiting = is_forked = true;
}

// Drivers and the validation layer make statics on first use, which are destroyed before any earlier atexit handler
// runs. Only the thread-local objects of the exiting thread are destroyed ahead of them all.
struct MainThreadWatch {
    ~MainThreadWatch() { begin_exit(); }
};

[[maybe_unused]] const bool watching = [] {
    if (!platform::statics_are_made_by_main_thread()) return false;
    thread_local const MainThreadWatch watch;
    return true;
}();

}  // namespace

void finish_at_exit(DeviceState& device) {
    const std::scoped_lock lock(watched().mutex);
    if (std::ranges::find(watched().devices, &device) != watched().devices.end()) return;
    watched().devices.push_back(&device);
    // The next best time, for an exit that another thread calls. It must follow the loading of each driver.
    if (watched().handled.insert(device.adapter().backend).second) std::atexit(precede_drivers);
}

void forget_at_exit(DeviceState& device) noexcept {
    const std::scoped_lock lock(watched().mutex);
    std::erase(watched().devices, &device);
}

bool process_is_exiting() { return exiting || platform::exit_has_ended_other_threads(); }

bool has_shut_down(const Adapter& device) {
    if (platform::exit_has_ended_other_threads()) return true;
    if (!exiting || is_forked || is_winding_down) return false;
    return !device.capabilities.works_at_exit || (drivers_are_next && device.properties.is_gpu);
}

void require_usable(const Adapter& device) {
    if (!process_is_exiting()) return;
    refuse_forked_child();
    if (!has_shut_down(device)) return;
    fail(ErrorCode::no_device,
         {"cannot use ",
          device.label(),
          ": the process is exiting, and its driver may have shut down. Make this call before main returns"});
}

u32 forks_so_far() {
    [[maybe_unused]] static const bool registered = (platform::call_in_forked_children(enter_child), true);
    return forks;
}

InUse::InUse() { ++devices_in_use; }
InUse::~InUse() { --devices_in_use; }

void refuse_forked_child() {
    if (!is_forked) return;
    fail(ErrorCode::no_device,
         {"this process was forked while a device was open, and so can use none. Fork first, or start a new program, "
          "as Python's \"spawn\" does"});
}

void abandon(std::shared_ptr<const void> object) {
    const std::scoped_lock lock(watched().mutex);
    watched().abandoned.push_back(std::move(object));
}

}  // namespace cubex::detail
