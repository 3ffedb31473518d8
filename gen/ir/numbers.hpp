// Numbers as the bits of an element type, and as text.
#pragma once
#include <cubex/ir/float_bits.hpp>
#include <string>

#include "ir/function.hpp"
#include "ir/tree.hpp"

namespace cubex::detail::gen {

// The bits of a literal in the type that it meets, rounded once. Throws UserError if it does not fit.
u64 encode_literal(const TypeInfo& literal, Elem elem, const Tree* statement);

// The shortest text that reads back as this constant.
std::string spell_constant(const Inst& constant);

}  // namespace cubex::detail::gen
