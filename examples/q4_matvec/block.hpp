#pragma once
#include <boost/hana/adapt_struct.hpp>
#include <cstdint>
#include <cubex/runtime.hpp>

/// GGUF's Q4_0: 32 weights, each `scale * (nibble - 8)`. The low nibbles are the first 16, and the high ones the rest.
struct BlockQ4 {
    cubex::f16 scale;
    std::uint8_t nibbles[16];
};
BOOST_HANA_ADAPT_STRUCT(BlockQ4, scale, nibbles);
static_assert(sizeof(BlockQ4) == 18);
