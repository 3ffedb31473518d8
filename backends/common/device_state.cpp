#include "common/device_state.hpp"

#include "common/settings.hpp"

namespace cubex::detail {
namespace {

DeviceFeatures public_features(const Adapter& adapter) {
    const u32 set = adapter.capabilities.features;
    const auto has = [&](u32 features) { return (set & features) == features; };
    return {.f64 = has(feature_f64),
            .storage_8_bit = has(feature_bytes | feature_shared_bytes),
            .storage_16_bit = has(feature_shorts | feature_shared_shorts),
            .shared_memory = has(feature_shared),
            .planes = has(feature_planes),
            .atomics_64_bit = has(feature_atomic_64 | feature_shared_atomic_64)};
}

}  // namespace

OpenDevice::OpenDevice(DeviceState& device, Adapter& listed)
    : owner(device),
      adapter(listed),
      context(listed.open()),
      rankings(listed),
      shared_log(std::make_shared<KernelLog>(*this, false)),
      staging(*this),
      trace(Trace::open(listed)),
      pool(*this),
      streams(*this),
      stream(Internals::default_stream(device, *streams.add(context->make_queue(), StreamState::Kind::own))) {}

OpenDevice::~OpenDevice() {
    wind_down();
    for (const auto& each : streams.all()) pool.close(*each);
}

void OpenDevice::report_shared() {
    shared_log->drain([this] { streams.finish(); });
}

void OpenDevice::wind_down() noexcept {
    Internals::state(stream).answers_for_shared_log = true;
    for (const auto& each : streams.all()) detail::wind_down(*each);
    if (trace) trace->collect();
}

StreamState& OpenDevice::transfers() {
    std::call_once(has_transfers_,
                   [this] { transfers_ = streams.add(context->make_queue(), StreamState::Kind::own).get(); });
    return *transfers_;
}

void OpenDevice::blame(const Error& error) const {
    constexpr std::string_view lead = "; its recent kernels, the latest first, are ";
    const std::string names = recent.list();
    const std::string_view cause = reason(error);
    const bool adds = error.code() == ErrorCode::device_fault && !names.empty() && cause.find(lead) == cause.npos;
    fail(error.code(), {cause, adds ? text({lead, names}) : ""});
}

DeviceState::DeviceState(std::unique_ptr<Adapter> adapter)
    : tunes(switch_setting("CUBEX_TUNE", false)), adapter_(std::move(adapter)) {
    adapter_->properties.features = public_features(*adapter_);
}

DeviceState::~DeviceState() { forget_at_exit(*this); }

Device DeviceState::adopt(std::unique_ptr<Adapter> adapter) {
    auto* const state = new DeviceState(std::move(adapter));
    state->adopted_ = true;
    return state->handle();
}

// The lock keeps a first user from meeting a device that its last user is still closing.
Device DeviceState::handle() {
    const std::scoped_lock lock(mutex_);
    retain();
    return {*this, true};
}

OpenDevice& DeviceState::open() {
    refuse_forked_child();
    if (OpenDevice* device = open_.load(std::memory_order_acquire)) return *device;
    const std::scoped_lock lock(mutex_);
    if (open_ == nullptr) {
        auto device = std::make_unique<OpenDevice>(*this, *adapter_);
        // The caller's own queue is left alone until it asks for work there.
        if (!adapter_->is_host() && !adopted_) device->staging.prime(Internals::state(device->stream));
        open_ = device.release();
        finish_at_exit(*this);
    }
    return *open_;
}

void DeviceState::release() noexcept {
    if (users_.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
    std::unique_lock lock(mutex_);
    if (users_ != 0 || process_is_exiting()) return;
    delete open_.exchange(nullptr);
    lock.unlock();
    if (adopted_) delete this;
}

void DeviceState::wind_down() noexcept {
    const std::scoped_lock lock(mutex_);
    if (OpenDevice* device = open_) device->wind_down();
}

}  // namespace cubex::detail
