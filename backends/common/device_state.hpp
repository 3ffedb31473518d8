// What stands behind a Device handle.
#pragma once
#include <atomic>
#include <mutex>

#include "common/backend.hpp"
#include "common/program_cache.hpp"
#include "common/stream_state.hpp"

namespace cubex::detail {

// All that exists only while a device is in use.
class OpenDevice {
public:
    OpenDevice(DeviceState& device, Adapter& listed);
    OpenDevice(const OpenDevice&) = delete;
    OpenDevice& operator=(const OpenDevice&) = delete;
    ~OpenDevice();

    // Throws if the size overflows, passes the device's limit, or finds no room even after idle memory is given back.
    std::unique_ptr<Allocation> allocate(u64 count, u64 element_bytes);

    DeviceState& owner;
    const Adapter& adapter;
    const std::unique_ptr<Context> context;
    ProgramCache programs;
    StreamState stream;
};

// Counts the handles and buffers of one adapter, opens it on demand, and closes it when the last of them goes.
class DeviceState {
public:
    explicit DeviceState(std::unique_ptr<Adapter> adapter) : adapter_(std::move(adapter)) {}
    DeviceState(const DeviceState&) = delete;
    DeviceState& operator=(const DeviceState&) = delete;
    ~DeviceState();

    [[nodiscard]] const Adapter& adapter() const { return *adapter_; }
    Device handle();

    // For callers who already hold a handle.
    OpenDevice& open();
    void retain() noexcept { users_.fetch_add(1, std::memory_order_relaxed); }
    void release() noexcept;

    // Lets queued work end, if the device is open.
    void wind_down() noexcept;

private:
    std::unique_ptr<Adapter> adapter_;
    std::mutex mutex_;
    std::atomic<u64> users_ = 0;
    std::atomic<OpenDevice*> open_ = nullptr;
};

}  // namespace cubex::detail
