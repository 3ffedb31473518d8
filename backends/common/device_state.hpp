// What stands behind a Device handle.
#pragma once
#include <atomic>
#include <mutex>

#include "common/backend.hpp"
#include "common/memory_pool.hpp"
#include "common/process_exit.hpp"
#include "common/program_cache.hpp"
#include "common/rankings.hpp"
#include "common/recent_kernels.hpp"
#include "common/staging.hpp"
#include "common/stream_set.hpp"
#include "common/trace.hpp"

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
        refuse_forked_child();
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
    [[nodiscard]] bool is_open() const { return open_ != nullptr; }
    Device handle();

    // For callers who already hold a handle.
    OpenDevice& open();
    void retain() noexcept { users_.fetch_add(1, std::memory_order_relaxed); }
    void release() noexcept;

    // Lets queued work end, if the device is open.
    void wind_down() noexcept;

    std::atomic<bool> tunes;

private:
    std::unique_ptr<Adapter> adapter_;
    bool adopted_ = false;
    std::mutex mutex_;
    std::atomic<u64> users_ = 0;
    std::atomic<OpenDevice*> open_ = nullptr;
};

}  // namespace cubex::detail
