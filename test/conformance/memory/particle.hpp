// A nested struct with padding, narrow members and a line, and a struct with an enum.
#pragma once
#include <cubex/ir/elements.hpp>

struct Tag {
    cubex::i8 charge;
    bool alive;
    cubex::u16 id;
};

struct Particle {
    Tag tag;
    double mass;
    cubex::Line<float, 2> place;
    cubex::i32 age;
};

enum class Spin : cubex::i8 { down = -1, none, up };

struct State {
    Spin spin;
    cubex::u32 flips;
};
