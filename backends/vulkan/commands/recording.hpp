// A graph, as command buffers that are each short enough for one submission.
#pragma once
#include <deque>

#include "vulkan/built_in/copier.hpp"
#include "vulkan/commands/durations.hpp"
#include "vulkan/commands/tape.hpp"

namespace cubex::detail::vulkan {

class Recording final : public Allocation {
public:
    Recording(const LogicalDevice& logical, Heap& mapped) : device_(logical), mapped_(mapped) {}

    // Writes them once the time of every launch is known, and until then gives none.
    const std::deque<Tape>& parts(const Issue& commands, const Durations& durations, Copier& copier) const;

private:
    struct Survey;
    class Cutter;

    const LogicalDevice& device_;
    Heap& mapped_;
    mutable std::unique_ptr<CommandPool> pool_;
    mutable std::deque<Tape> parts_;
};

}  // namespace cubex::detail::vulkan
