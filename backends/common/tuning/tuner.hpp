// Finding out which of a launcher's variants is the fastest for a call.
#pragma once
#include "common/launch/call.hpp"

namespace cubex::detail {

// Measures, if the device tunes, the stream runs its work, and nothing is known of this shape.
const Ranking& ranking_for(const Call& call);

}  // namespace cubex::detail
