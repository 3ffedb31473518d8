#pragma once
#include <cubex/runtime/internals.hpp>

#include "common/backend.hpp"

namespace bench {

/// Lets a peer work on cubex's own memory, since where that lies changes a kernel's speed.
template <class T> T* address(cubex::Buffer<T>& buffer) {
    return reinterpret_cast<T*>(cubex::detail::Internals::region(buffer.view()).allocation->address);
}

}  // namespace bench
