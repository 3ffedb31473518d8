#include "common/launch/launches.hpp"

#include <utility>

namespace cubex::detail {
namespace {

struct Listener;
thread_local Listener* innermost = nullptr;

struct Listener {
    Listener() : outer(std::exchange(innermost, this)) {}
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    ~Listener() { innermost = outer; }

    Listener* const outer;
    std::vector<LaunchRecord> records;
};

}  // namespace

void note_launch(const Variant& variant, const Image& image, const Grid& grid) {
    for (Listener* listener = innermost; listener != nullptr; listener = listener->outer) {
        listener->records.push_back({variant.name,
                                     image.platform.name,
                                     {grid.count[0], grid.count[1], grid.count[2]},
                                     {grid.dim[0], grid.dim[1], grid.dim[2]},
                                     variant.tensor_cores});
    }
}

std::vector<LaunchRecord> launches_of_call(const void* body, void (*call)(const void*)) {
    Listener listener;
    call(body);
    return std::move(listener.records);
}

}  // namespace cubex::detail
