// The arguments that are a BufferList.
#pragma once
#include <optional>

#include "common/backend.hpp"
#include "common/memory/hold.hpp"

namespace cubex::detail {

// The buffers of a list, or else the argument itself.
inline std::span<const Argument> memories_of(const Argument& argument) {
    return argument.item_count != 0 ? argument.listed() : std::span(&argument, 1);
}

// For messages: `weights[3]`, for one of the memories of an argument.
std::string label_of(const Parameter& parameter, const Argument& argument, const Argument& memory);

// Says which output shares memory with what, where either is in a list. Empty if none does.
std::string overlap_in_lists(const Variant& variant, std::span<const Argument> arguments);

// The ListEntries of all the lists of a call, on the device. It is uploaded in stream order, and dropping it never
// waits.
class ListTable {
public:
    ListTable(const Plan& plan, std::span<const Argument> arguments);

    [[nodiscard]] const Allocation* allocation() const {
        return scratch_ ? scratch_->argument().allocation : pinned_.get();
    }
    [[nodiscard]] u64 address_of(u16 parameter) const { return allocation()->address + offsets_[parameter]; }

private:
    std::vector<u64> offsets_;
    std::optional<Scratch> scratch_;
    Hold pinned_;
};

}  // namespace cubex::detail
