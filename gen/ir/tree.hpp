// A kernel as the user wrote it.
#pragma once
#include <cubex/ir/fragments.hpp>
#include <cubex/ir/tree.hpp>
#include <string>
#include <vector>

namespace cubex::detail::gen {

struct Tree {
    Op op;
    u64 number;
    const TypeInfo* type;
    std::vector<Tree> args;

    bool operator==(const Tree&) const = default;
};

Tree parse(const Token* tokens);

// Much as it stands in the source, and cut to a few lines. Bound names appear as v0, v1 and so on.
std::string spell(const Tree& tree);
std::string spell(Sort sort);
std::string spell(FragmentShape shape);
inline const char* spell(Elem elem) { return spelling_of(elem); }

// Tells kernels apart. Stored tuning results hold it, so for the same source it must never change.
u64 digest(const Tree& tree);

// The symbol of a binary operator, or null.
const char* symbol(Op op);

}  // namespace cubex::detail::gen
