// Every prebuilt operation behind one signature, for the properties that all of them share.
#pragma once
#include "ops/arrays.hpp"

namespace test {

struct Operand {
    enum class Role : cubex::u8 { input, output, updated };

    Role role;
    Elem elem;
    Shape shape;
    int in_place_of = -1;   // the input whose very elements it may be
    bool is_dense = false;  // whether its stride must be 1
};

using Tensors = std::vector<cubex::ops::Output>;

struct Operation {
    std::string name;
    std::vector<Operand> operands;
    std::function<void(const Tensors&)> run;
    // Each element of an output, where it is made from no elements. Nothing if that is refused.
    std::optional<double> of_nothing = 0;
};

// With operands whose extents are these three numbers, and floats of this type.
std::vector<Operation> catalogue(Elem real, std::size_t a, std::size_t b, std::size_t c);

}  // namespace test
