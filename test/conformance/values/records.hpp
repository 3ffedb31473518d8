// Structs that hold arrays.
#pragma once
#include <array>
#include <cubex/ir/elements.hpp>

namespace held {

// GGUF's Q4_0.
struct Block {
    cubex::f16 scale;
    cubex::u8 nibbles[16];
};
static_assert(sizeof(Block) == 18);

struct Link {
    cubex::u16 to;
    std::array<cubex::i32, 2> weights;
    friend bool operator==(const Link&, const Link&) = default;
};

struct Junction {
    cubex::u8 tag;
    Link links[3];
    friend bool operator==(const Junction&, const Junction&) = default;
};

struct Dual {
    cubex::f32 value, slope;
    friend bool operator==(const Dual&, const Dual&) = default;
};

}  // namespace held
