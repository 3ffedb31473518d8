// Sets of the units of one plane, with a bit for each.
#pragma once
#include <bit>
#include <cubex/ir/elements.hpp>

namespace cubex::detail::sim {

using Mask = u64;

template <class Visit> void for_units(Mask units, const Visit& visit) {
    for (; units != 0; units &= units - 1) visit(static_cast<u32>(std::countr_zero(units)));
}

}  // namespace cubex::detail::sim
