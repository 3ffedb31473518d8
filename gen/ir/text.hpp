// Text that goes into source code, or that the IR holds.
#pragma once
#include <cubex/ir/text.hpp>

namespace cubex::detail::gen {

// As a string literal of C++ and of the assembler, whatever bytes it holds.
std::string quote(std::string_view text);

// As a kernel's message has it, where a brace would begin a blank.
std::string escape_braces(std::string_view text);

// Those of generated C++, less the ones that only say where it came from.
std::size_t count_code_lines(std::string_view source);
inline bool has_line_directives(std::string_view source) { return source.find("\n#line ") != std::string_view::npos; }

// A copy that lasts as long as the program, and is the same for equal texts.
const char* intern(std::string_view text);

}  // namespace cubex::detail::gen
