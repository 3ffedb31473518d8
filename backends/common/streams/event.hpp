// What stands behind an Event handle.
#pragma once
#include "common/streams/stream_state.hpp"

namespace cubex::detail {

struct EventState {
    Device device;
    std::shared_ptr<StreamState> stream;
    SharedMark mark;
};

}  // namespace cubex::detail
