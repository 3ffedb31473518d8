// The operands that are tried.
#pragma once
#include "expected.hpp"

namespace operations {

// Every pair of edge values, and then seeded points. Their number suits a line of any width.
std::vector<Point> points_of(const Type& type);

// Every bit pattern of a type of at most 16 bits, as x.
std::vector<Point> every_value_of(const Type& type);

}  // namespace operations
