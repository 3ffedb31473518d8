// Work that is recorded once and run many times.
#pragma once
#include <cubex/runtime/region.hpp>
#include <memory>

namespace cubex {
namespace detail {
struct GraphState;
}

/// What `Device::record` gives and `Stream::replay` takes. It is a shared handle, and keeps alive the buffers that its
/// work uses. One that was made empty replays nothing.
class Graph {
public:
    Graph() = default;

private:
    friend class Device;
    friend class Stream;

    std::shared_ptr<detail::GraphState> state_;
};

}  // namespace cubex
