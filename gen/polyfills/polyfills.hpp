// What a target lacks, written once, in cubex.
#pragma once
#include <cubex/ir/tree.hpp>
#include <vector>

#include "ir/target.hpp"

namespace cubex::detail::gen {

class Library;

// Every polyfill.
const Library& polyfill_library();

namespace polyfills {

struct Definition {
    Op op;
    Elem operand;  // the first
    Elem result;
    u32 traits;
    const Token* tokens;
};

using Definitions = std::vector<Definition>;

void define_integers(Definitions& all);
void define_bits(Definitions& all);
void define_conversions(Definitions& all);
void define_floats(Definitions& all);
void define_math(Definitions& all);
void define_planes(Definitions& all);
void define_atomics(Definitions& all);

}  // namespace polyfills
}  // namespace cubex::detail::gen
