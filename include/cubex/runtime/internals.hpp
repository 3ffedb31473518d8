// How launchers and back ends reach inside the public handles.
#pragma once
#include <cubex/runtime/stream.hpp>
#include <cubex/runtime/view.hpp>

namespace cubex::detail {

struct Internals {
    template <class T> static Region region(const View<T>& view) { return view.region_; }
    template <class T> static const Share& share(const View<T>& view) { return view.share_; }
    template <class T> static View<T> view(Region region, Share share = nullptr) { return {region, std::move(share)}; }

    static DeviceState& state(const Device& device) { return *device.state_; }
    static StreamState& state(const Stream& stream) { return *stream.state_; }
    static const EventState* state(const Event& event) { return event.state_.get(); }

    static Stream default_stream(DeviceState& device, StreamState& state) { return {device, &state}; }
    static Stream stream(const Device& device, std::shared_ptr<StreamState> state) {
        return {device, std::move(state)};
    }
};

}  // namespace cubex::detail
