// The text of a value that a kernel has printed.
#pragma once
#include <cubex/ir/blanks.hpp>
#include <string>

namespace cubex::detail {

// As std::format would have it. `type` is a letter of a Message.
std::string format_value(const Blank& blank, char type, u64 bits);

}  // namespace cubex::detail
