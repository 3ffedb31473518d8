// How launchers and back ends reach inside the public handles.
#pragma once
#include <cubex/runtime/stream.hpp>
#include <cubex/runtime/view.hpp>

namespace cubex::detail {

struct Internals {
    template <class T> static Region region(View<T> view) { return view.region_; }
    static StreamState& state(const Stream& stream) { return *stream.state_; }
};

}  // namespace cubex::detail
