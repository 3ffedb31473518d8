// A kernel as the user wrote it.
#pragma once
#include <cubex/ir/tree.hpp>
#include <vector>

#include "ir/spell.hpp"

namespace cubex::detail::gen {

struct Tree {
    Op op;
    u64 number;
    const TypeInfo* type;
    std::vector<Tree> args;

    const Tree* means = nullptr;    // of an argument of a fn: the name that the call gives for it
    const char* listing = nullptr;  // the file that shows this node, if one is wanted
    u32 line = 0;                   // in that

    bool operator==(const Tree& other) const {
        return op == other.op && number == other.number && type == other.type && args == other.args;
    }
};

Tree parse(const Token* tokens);

// Whether it gives names to a lambda, from the level that is its number.
bool is_binder(const Tree& tree);

// Tells kernels apart. Stored tuning results hold it, so for the same source it must never change.
u64 digest(const Tree& tree);

}  // namespace cubex::detail::gen
