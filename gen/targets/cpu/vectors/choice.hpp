// Whether a loop is quicker in vectors, by a rough count of cycles, and the report's words for that.
#pragma once
#include "ir/kernel.hpp"
#include "targets/cpu/vectors/shapes.hpp"

namespace cubex::detail::gen::cpu {

struct Choice {
    bool vectorises;
    std::string words;  // empty if the loop has nothing that the user named
};

// Whether the prelude has it for vectors. Any other operation takes the lanes one at a time.
bool has_vector_form(const Inst& inst);

Choice choose(const Inst& loop, const Shapes& shapes, const Kernel& kernel);

}  // namespace cubex::detail::gen::cpu
