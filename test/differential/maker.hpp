// Makes a random kernel that has one meaning, in the IR that the reader would give.
//
// Floats that go on to be used are exact: each is one correctly rounded operation, with nothing near the subnormals
// left in it. What a device may approximate is noted with its bound, and goes no further.
#pragma once
#include "ir/builder.hpp"
#include "ir/kernel.hpp"
#include "trial.hpp"

namespace differential {

using detail::Op;
using detail::unsigned_of;
using detail::gen::Type;
using detail::gen::Value;
using detail::gen::Values;

detail::gen::Kernel random_kernel(u32 seed);

class Maker : public detail::gen::Builder {
public:
    Maker(u32 seed, Elem usize) : random_(seed), shape_(shape_of(seed)), usize_(usize) {}

    detail::gen::Function make();

private:
    struct Array {
        Value root;
        Type type;
        Value length;
        bool writable;
        Value first = nullptr;  // of this unit's part
    };

    // What is visible at one point, and what may be done there.
    struct Scope {
        Values values;
        Values variables;
        std::vector<Array> arrays;
        int depth = 0;
        u32 copies = 1;        // that unrolling makes
        bool uniform = true;   // the whole cube comes here
        bool repeats = false;  // a shared array declared here is used again
        bool may_break = false;
        bool may_return = false;
        bool may_terminate = false;
    };

    // values.cpp
    Elem any_integer();
    Elem any_float();
    int any_lanes();
    Type any_type();
    Value any_constant(Type type);
    Value any_value();
    Value any_position();
    Value value_of(Type type);
    Value condition();
    Value wild_index();
    Value converted(Value value, Elem elem);
    Value from_bits(Value value);
    Value bits_of(Value value);
    Value real(Type type, double value);
    Value rounded(Value value);
    Value tamed(Value value, bool keeps_sign);
    Value without_nan(Value value);
    Value integer_operation(Type type);
    Value float_operation(Type type);
    Value operation();
    Value plane_operation();
    void approximation();

    // statements.cpp
    Value buffer(Position position, Elem elem, const char* name);
    Value place_in(const Array& array, Value index);
    void keep(Value value);
    void note(Value value);
    void note_float(Value value, u32 ulps);
    void statements(u32 count);
    void statement();
    template <class Prepare> void region(detail::gen::Block& into, const Prepare& prepare);
    void branch();
    void loop();
    void access();
    void declare_array();
    void exchange();
    void atomic();

    Random random_;
    Shape shape_;
    Elem usize_;
    Scope scope_;
    Value unit_ = nullptr;  // in the whole grid
    Value input_ = nullptr;
    Value input_bytes_ = nullptr;
    Value totals_ = nullptr;
    Value notes_ = nullptr;
    u32 checksums_ = 0;
    u32 floats_ = 0;
    u32 shared_left_ = 40 << 10;
    int statements_left_ = 48;
};

}  // namespace differential
