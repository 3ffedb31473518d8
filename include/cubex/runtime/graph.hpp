// Work that is recorded once and run many times.
#pragma once
#include <cubex/runtime/region.hpp>
#include <memory>

namespace cubex {
namespace detail {
struct GraphState;
}

/// Work that `Device::record` captures once and `Stream::replay` runs many times, as a CUDA graph does. It is a shared
/// handle, and keeps alive the buffers that its work uses.
class Graph {
public:
    /// An empty graph, which replays nothing.
    Graph() = default;

private:
    friend class Device;
    friend class Stream;

    std::shared_ptr<detail::GraphState> state_;
};

}  // namespace cubex
