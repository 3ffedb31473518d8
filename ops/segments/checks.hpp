#pragma once
#include "common/request.hpp"

namespace cubex_ops {

inline void require_countable(const Request& request, const Operand& operand, std::size_t offsets = 0) {
    if (operand.size() + offsets >= 0xFFFF'0000)
        request.refuse(operand.describe(), " is too long: with any offsets, there must be fewer than 2^32 - 2^16");
}

}  // namespace cubex_ops
