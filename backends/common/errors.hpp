// Building the text of errors, which happens only once something has gone wrong.
#pragma once
#include <cubex/ir/text.hpp>
#include <cubex/runtime/error.hpp>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

namespace cubex::detail {

[[noreturn]] void fail(ErrorCode code, std::initializer_list<Piece> pieces);

// An error's message without its prefix, for use inside another.
std::string_view reason(const Error& error);

// A value whose type is one of the letters of Message::types.
std::string show_value(char type, u64 bits);

// As [2, 3, 4].
template <class Numbers> std::string show_list(const Numbers& numbers) { return concat('[', join(numbers, ", "), ']'); }

}  // namespace cubex::detail
