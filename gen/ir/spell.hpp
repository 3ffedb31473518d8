// Trees in the user's own words.
#pragma once
#include <cubex/ir/fragments.hpp>
#include <cubex/ir/ops.hpp>
#include <string>

namespace cubex::detail::gen {

struct Tree;
struct UserError;

// Much as it stands in the source, and cut to a few lines. The parameters of lambdas appear as v0, v1 and so on.
std::string spell(const Tree& tree);
std::string spell(Sort sort);
std::string spell(FragmentShape shape);
inline const char* spell(Elem elem) { return spelling_of(elem); }

// A line that says where its first few names are declared, after a newline. It is empty if there are none.
std::string spell_declarations(const Tree& tree);

// A statement for a message, which puts it on a line of its own, indented by four.
inline std::string spell_statement(const Tree& tree) { return spell(tree) + spell_declarations(tree); }

// What it says, and then its statement if it has one.
std::string spell(const UserError& error);

// The symbol of a binary operator, or null.
const char* symbol(Op op);

}  // namespace cubex::detail::gen
