// A struct whose members of four sizes fill 16 aligned bytes.
#pragma once
#include <cubex/ir/elements.hpp>

struct alignas(16) Record {
    cubex::f64 weight;
    cubex::f32 scale;
    cubex::i16 shift;
    cubex::u8 kind;
    bool flag;

    friend bool operator==(const Record&, const Record&) = default;
};
