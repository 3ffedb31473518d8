// Whether two arguments share memory, taking their strides into account.
#pragma once
#include <cubex/runtime/launch.hpp>

namespace cubex::detail {

// Whether some byte belongs to an element of each. Exact, except that it answers yes after a long and fruitless
// search, which takes several huge axes with unrelated strides.
bool overlap(const Argument& a, const Argument& b);

// Whether two of its elements are one. It is as exact as `overlap`.
bool overlaps_itself(const Argument& argument);

// Whether they have the very same bytes in the same order, counting elements with the last axis fastest. Neither is
// empty.
bool same_elements(const Argument& a, const Argument& b);

// `in_place` says whether the other is such an input.
std::string overlap_message(std::string_view output, std::string_view other, bool in_place);

}  // namespace cubex::detail
