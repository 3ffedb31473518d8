#include "common/device_state.hpp"

#include <list>
#include "common/settings.hpp"

namespace cubex::detail {
namespace {

// A back end sets those that no Feature stands for.
void publish_features(Adapter& adapter) {
    const u32 set = adapter.capabilities.features;
    const auto has = [&](u32 features) { return (set & features) == features; };
    DeviceFeatures& features = adapter.properties.features;
    features.f64 = has(feature_f64);
    features.special_floats = has(feature_special_floats);
    // Where they are lacking, a kernel has an image that does without.
    features.storage_8_bit = features.storage_16_bit = features.shared_memory = true;
    features.planes = has(feature_planes);
    features.divergent_planes = has(feature_planes | feature_divergent_planes);
    features.atomics_64_bit = has(feature_atomic_64 | feature_shared_atomic_64);
    features.fragments_f16 = has(feature_matrix_f16);
    features.fragments_bf16 = has(feature_matrix_bf16);
    features.fragments_i8 = has(feature_matrix_i8);
}

// An equal one that is never destroyed.
const Description& lasting(const Description& description) {
    static std::mutex mutex;
    static auto* const all = new std::list<Description>;
    const std::scoped_lock lock(mutex);
    const auto found = std::ranges::find(*all, description);
    return found != all->end() ? *found : all->emplace_back(description);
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
    fail(error.code(), {cause, adds ? concat(lead, names) : ""});
}

DeviceState::DeviceState(std::unique_ptr<Adapter> adapter)
    : tunes(switch_setting("CUBEX_TUNE").value_or(false)), adapter_(std::move(adapter)) {
    publish_features(*adapter_);
}

DeviceState::~DeviceState() { forget_at_exit(*this); }

Device DeviceState::adopt(std::unique_ptr<Adapter> adapter) {
    auto* const state = new DeviceState(std::move(adapter));
    state->adopted_ = true;
    state->description_ = &lasting(state->adapter());
    return state->handle();
}

// The lock keeps a first user from meeting a device that its last user is still closing.
Device DeviceState::handle() {
    refuse_forked_child();
    const std::scoped_lock lock(mutex_);
    retain();
    return {*this, true};
}

OpenDevice& DeviceState::open() {
    require_usable(*adapter_);
    if (OpenDevice* device = open_.load(std::memory_order_acquire)) return *device;
    // A driver starts threads as soon as it lists its devices, and a child has none of them.
    if (!adapter_->is_host() && listed_after_forks_ != forks_so_far()) {
        fail(ErrorCode::no_device,
             {"cannot use ",
              adapter_->label(),
              ": this process was forked after its driver was loaded. Fork first, or start a new program, as Python's "
              "\"spawn\" does"});
    }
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

OpenDevice& DeviceState::open_or_shut_down() {
    OpenDevice* const device = open_;
    return device != nullptr && has_shut_down(*adapter_) ? *device : open();
}

void DeviceState::release() noexcept {
    if (users_.fetch_sub(1, std::memory_order_acq_rel) != 1 || process_is_exiting()) return;
    std::unique_lock lock(mutex_);
    if (users_ != 0) return;
    delete open_.exchange(nullptr);
    lock.unlock();
    if (adopted_) delete this;
}

void DeviceState::wind_down() noexcept {
    const std::scoped_lock lock(mutex_);
    if (OpenDevice* device = open_) device->wind_down();
}

}  // namespace cubex::detail
