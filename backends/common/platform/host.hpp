// The host's processors and memory.
#pragma once
#include <cubex/ir/elements.hpp>

namespace cubex::detail::platform {

// Those that this process may run on.
u32 usable_processors();
u64 memory_bytes();

// Null if there is no room.
void* allocate_aligned(u64 bytes, u64 alignment);
void free_aligned(void* memory) noexcept;
void prefer_huge_pages(void* memory, u64 bytes);

}  // namespace cubex::detail::platform
