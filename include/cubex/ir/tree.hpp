// The one node of a kernel's type, and that type as constant data.
#pragma once
#include <cubex/ir/meanings/nodes.hpp>
#include <cubex/ir/ops.hpp>
#include <cubex/ir/types.hpp>
#include <initializer_list>

namespace cubex::detail {

// The limits count a shared part each time that it is used, since that is what the compilers pay for. They keep within
// the compilers' own default limits on recursion and on the steps of a constant expression.
inline constexpr u64 max_expression_nodes = 4096;
inline constexpr u64 max_kernel_nodes = 60'000;
inline constexpr u64 max_launcher_nodes = 1'000'000;
inline constexpr u64 max_tree_depth = 400;
inline constexpr u64 max_binder_depth = 64;
inline constexpr u64 max_binder_operands = 128;

constexpr bool ends_expression(Op op) {
    switch (op) {
        case Op::block:
        case Op::assign:
        case Op::update:
        case Op::define:
        case Op::if_:
        case Op::case_:
        case Op::for_:
        case Op::unroll:
        case Op::over:
        case Op::over_cubes:
        case Op::break_unless:
        case Op::launch: return true;
        default: return false;
    }
}

// The number of a `name`. Its operand is its Named. A `define` has a name, or a tuple of names, and then the value; or
// with `several`, other defines. A loop over a range may begin with a name, and an extent may end with one.
inline constexpr u64 name_of_let = 0;
inline constexpr u64 name_of_var = 1;
inline constexpr u64 several = 1;

// A `called` has the Words that its call is known by, and then that call. With this number they are an operator's.
inline constexpr u64 by_operator = 1;

// The number of a `swizzle` has a byte for each part that it takes: 1 for the first. `re` and `im` also have this bit.
inline constexpr u64 of_complex = u64{1} << 32;

// What is known of a tree at once. It is packed into an enumerator, because g++ mangles the name of a variable.
struct Measure {
    static constexpr u64 launches = 1ULL << 57;      // it holds whole kernels, and so has a launcher's limit
    static constexpr u64 too_long = 1ULL << 58;      // it is a block or a branch with more nodes than a kernel may have
    static constexpr u64 open = 1ULL << 59;          // it holds a binder that is still waiting
    static constexpr u64 cut_for_size = 1ULL << 60;  // it holds the stump of an expression that was too large
    static constexpr u64 cut_for_depth = 1ULL << 61;  // or that of binders that were too deep
    static constexpr u64 too_large = 1ULL << 62;      // it is itself past a limit
    static constexpr u64 idle = 1ULL << 63;           // its root only computes, and so is no statement

    static constexpr u64 total(u64 bits) { return bits & 0xFF'FFFF; }
    static constexpr u64 size(u64 bits) { return bits >> 24 & 0xFFFF; }  // of the expression, down to its statements
    static constexpr u64 depth(u64 bits) { return bits >> 40 & 0xFFFF; }
    static constexpr bool fits(u64 bits) {
        return total(bits) <= ((bits & launches) != 0 ? max_launcher_nodes : max_kernel_nodes);
    }

    static constexpr u64 join(u64 flags, bool statement, std::initializer_list<u64> parts) {
        u64 all = 1, own = 1, below = 0;
        for (const u64 part : parts) {
            flags |= part & (launches | open | cut_for_size | cut_for_depth);
            all += total(part);
            own += statement ? 0 : size(part);
            if (depth(part) > below) below = depth(part);
        }
        if (own > max_expression_nodes || below >= max_tree_depth) flags |= too_large;
        return flags | (all < total(~0ULL) ? all : total(~0ULL)) | (own < size(~0ULL) ? own : size(~0ULL)) << 24 |
               (below + 1) << 40;
    }

    static constexpr u64 of(Op op, u64 number, std::initializer_list<u64> parts) {
        const bool computes = info(op).effect == Effect::pure && info(op).rule != Rule::special;
        // The number of a poison node is part of its measure.
        const u64 own = op == Op::poison ? number : op == Op::launch ? launches : computes ? idle : 0;
        const u64 bits = join(own, ends_expression(op), parts);
        return !fits(bits) && (op == Op::block || op == Op::if_) ? bits | too_long : bits;
    }
};

// g++ mangles the name of every function and variable that has external linkage, even one that is only used at compile
// time, and takes quadratic time over a long name. Whatever is named after a node that is local to its file has none.
// That saves a quarter of a large kernel's time, and a node is empty, so no two files could differ over one.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
namespace {
#endif

template <Op op, class T, u64 number, class... Args> struct Node {
    using type = T;
    enum : u64 { measure = Measure::of(op, number, {Args::measure...}) };
};

#ifndef __clang__
}  // namespace
#endif

// One node. A tree is its root's token, and then the tokens of each operand's tree.
struct Token {
    Op op;
    u32 operands;
    u64 number;
    const TypeInfo* type;
};

// clang mangles the name of each function that is only constexpr, and g++ 12 cannot expand a pack of consteval calls.
#ifdef __clang__
#define CUBEX_IMMEDIATE consteval
#else
#define CUBEX_IMMEDIATE constexpr
#endif

// The body is one statement, because clang counts statements towards its limit. The call is qualified, to keep lookup
// out of the tree.
template <Op op, class T, u64 number, class... Args>
static CUBEX_IMMEDIATE void write_tokens(Node<op, T, number, Args...>*, Token*& next) {
    [[maybe_unused]] const bool in_order[] = {(*next++ = {op, sizeof...(Args), number, described<T>}, true),
                                              (detail::write_tokens(static_cast<Args*>(nullptr), next), true)...};
}

template <std::size_t count> struct Tokens {
    Token tokens[count];
};

template <class Tree> static CUBEX_IMMEDIATE auto tokenize() {
    Tokens<Measure::total(Tree::measure)> all{};
    Token* next = all.tokens;
    detail::write_tokens(static_cast<Tree*>(nullptr), next);
    return all;
}

#undef CUBEX_IMMEDIATE

template <class Tree> inline constexpr auto tokens_of = detail::tokenize<Tree>();

}  // namespace cubex::detail
