// What stands behind a Device handle.
#pragma once
#include <atomic>
#include <mutex>

#include "common/backend.hpp"
#include "common/launch/program_cache.hpp"
#include "common/memory/memory_pool.hpp"
#include "common/memory/staging.hpp"
#include "common/process_exit.hpp"
#include "common/streams/recent_kernels.hpp"
#include "common/streams/stream_set.hpp"
#include "common/streams/trace.hpp"
#include "common/tuning/rankings.hpp"

namespace cubex::detail {

// All that exists only while a device is in use.
class OpenDevice {
public:
    OpenDevice(DeviceState& device, Adapter& listed);
    OpenDevice(const OpenDevice&) = delete;
    OpenDevice& operator=(const OpenDevice&) = delete;
    ~OpenDevice();

    // Calls `action`, and adds the recent kernels to the message of a fault.
    template <class Action> void watched(const Action& action) const try {
        require_usable(adapter);
        action();
    } catch (const Error& error) {
        blame(error);
    }

    // A stream of the runtime's own, for transfers that must not wait behind the caller's work.
    StreamState& transfers();
    // As StreamState::report, for the log of graphs and adopted streams.
    void report_shared();
    // Lets queued work end.
    void wind_down() noexcept;

    const InUse in_use;
    DeviceState& owner;
    const Adapter& adapter;
    const std::unique_ptr<Context> context;
    ProgramCache programs;
    Rankings rankings;
    RecentKernels recent;
    const std::shared_ptr<KernelLog> shared_log;
    Staging staging;
    const std::unique_ptr<Trace> trace;  // null unless one is wanted
    MemoryPool pool;
    StreamSet streams;
    const Stream stream;  // does not count as a user of the device, though its copies do

private:
    [[noreturn]] void blame(const Error& error) const;

    std::once_flag has_transfers_;
    StreamState* transfers_ = nullptr;
};

// Counts the handles and buffers of one adapter, opens it on demand, and closes it when the last of them goes.
class DeviceState {
public:
    explicit DeviceState(std::unique_ptr<Adapter> adapter);
    DeviceState(const DeviceState&) = delete;
    DeviceState& operator=(const DeviceState&) = delete;
    ~DeviceState();

    // For an adapter that no driver lists, which goes with its last user.
    static Device adopt(std::unique_ptr<Adapter> adapter);

    [[nodiscard]] const Adapter& adapter() const { return *adapter_; }
    // It outlives an adopted device.
    [[nodiscard]] const Description& description() const { return *description_; }
    Device handle();

    // For callers who already hold a handle.
    OpenDevice& open();
    // The same for those who may only want to wait, which a device that has shut down still allows.
    OpenDevice& open_or_shut_down();
    void retain() noexcept { users_.fetch_add(1, std::memory_order_relaxed); }
    void release() noexcept;

    // Lets queued work end, if the device is open.
    void wind_down() noexcept;

    // Settings, which hold while the device is closed too.
    std::atomic<bool> tunes;
    std::atomic<u64> memory_limit = ~u64{0};

private:
    std::unique_ptr<Adapter> adapter_;
    const Description* description_ = adapter_.get();
    const u32 listed_after_forks_ = forks_so_far();
    bool adopted_ = false;
    std::mutex mutex_;
    std::atomic<u64> users_ = 0;
    std::atomic<OpenDevice*> open_ = nullptr;
};

}  // namespace cubex::detail
