// Text that goes into source code, or that the IR holds.
#pragma once
#include <cubex/ir/text.hpp>

namespace cubex::detail::gen {

// As a string literal of C++ and of the assembler, whatever bytes it holds.
std::string quote(std::string_view text);

// A copy that lasts as long as the program, and is the same for equal texts.
const char* intern(std::string_view text);

}  // namespace cubex::detail::gen
