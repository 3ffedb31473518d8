// Moving and setting bytes, with arguments that are already checked. A region may be empty.
#pragma once
#include "common/streams/work.hpp"

namespace cubex::detail {

// At most one of the two is another device's.
void copy(const Work& work, Region source, Region destination);

void fill(const Work& work, Region destination, std::span<const std::byte> element);

// Gives the end of its work, or null if that has passed or is only recorded.
SharedMark write(const Work& work, Region destination, const void* source);

// Waits for the stream.
void read(const Work& work, Region source, void* destination);

// New memory for a public handle, with a copy of `contents` unless that is null.
Region acquire(StreamState& stream, u64 count, u64 element_bytes, const void* contents);

}  // namespace cubex::detail
