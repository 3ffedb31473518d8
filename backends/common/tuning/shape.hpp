// What tuning knows of a call's arguments: calls of one shape share a result. docs/runtime.md gives its form.
#pragma once
#include "common/launch/call.hpp"

namespace cubex::detail {

std::string shape_text(const Call& call);

// As telling as the text, and made without the heap.
u64 shape_hash(const Call& call);

}  // namespace cubex::detail
