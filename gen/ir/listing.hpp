// A kernel as text, a statement a line, for profilers and debuggers to show.
#pragma once
#include <string>

#include "ir/tree.hpp"

namespace cubex::detail::gen {

struct Listing {
    const char* path;  // interned
    std::string text{};
    u32 lines = 0;

    // Appends a kernel, and marks each of its nodes with its line.
    void add(Tree& kernel);
};

}  // namespace cubex::detail::gen
