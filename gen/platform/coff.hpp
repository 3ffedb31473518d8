// Joining object files for Windows, where neither Microsoft's linker nor LLVM's can make one of several.
#pragma once
#include <span>
#include <string>

namespace cubex::detail::gen {

// Every section stays as it is, under its own name. Each object keeps its own copy of what a linker would have
// shared, such as a constant. Throws UserError if one is damaged, or if together they are more than the format can
// hold.
std::string join_coff(std::span<const std::string* const> objects);

}  // namespace cubex::detail::gen
