// The one node of a kernel's type, and that type as constant data.
#pragma once
#include <cubex/ir/ops.hpp>
#include <cubex/ir/types.hpp>
#include <initializer_list>

namespace cubex::detail {

// The limits count a shared part each time that it is used, since that is what the compilers pay for.
inline constexpr u64 max_expression_nodes = 4096;
inline constexpr u64 max_expression_depth = 300;
inline constexpr u64 max_kernel_nodes = 60'000;

// What is known of a tree at once. It is packed into an enumerator, because g++ mangles the name of a variable.
struct Measure {
    bool open = false;  // it holds a binder that is still waiting
    u64 depth = 1;      // of the expression
    u64 size = 1;       // of the expression
    u64 total = 1;      // statements included

    static constexpr u64 most = (1 << 20) - 1;

    static constexpr Measure of(u64 bits) {
        return {(bits >> 60) != 0, bits >> 40 & most, bits >> 20 & most, bits & most};
    }

    static constexpr u64 join(bool open, bool statement, std::initializer_list<u64> parts) {
        Measure sum{open};
        for (const u64 bits : parts) {
            const Measure part = of(bits);
            sum.open = sum.open || part.open;
            sum.total += part.total;
            if (statement) continue;
            sum.size += part.size;
            if (part.depth >= sum.depth) sum.depth = part.depth + 1;
        }
        const auto cut = [](u64 count) { return count < most ? count : most; };
        return u64{sum.open} << 60 | cut(sum.depth) << 40 | cut(sum.size) << 20 | cut(sum.total);
    }

    [[nodiscard]] constexpr bool within_limits() const {
        return size <= max_expression_nodes && depth <= max_expression_depth;
    }
};

constexpr bool ends_expression(Op op) {
    return op == Op::block || op == Op::assign || op == Op::update || op == Op::if_ || op == Op::case_ ||
           op == Op::launch;
}

template <Op op, class T, u64 number, class... Args> struct Node {
    using type = T;
    enum : u64 { measure = Measure::join(false, ends_expression(op), {Args::measure...}) };
};

// One node. A tree is its root's token, and then the tokens of each operand's tree.
struct Token {
    Op op;
    u32 operands;
    u64 number;
    const TypeInfo* type;
};

// These functions run only at compile time, so no symbol is emitted for a subtree.
template <class Tree> struct Writer;
template <Op op, class T, u64 number, class... Args> struct Writer<Node<op, T, number, Args...>> {
    static constexpr int write(Token*& next) {
        *next++ = {op, sizeof...(Args), number, described<T>};
        const int each[] = {0, Writer<Args>::write(next)...};
        return each[0];
    }
};

template <std::size_t count> struct Tokens {
    Token tokens[count];
};

template <class Tree> constexpr auto tokenize() {
    Tokens<Measure::of(Tree::measure).total> all{};
    Token* next = all.tokens;
    Writer<Tree>::write(next);
    return all;
}

template <class Tree> inline constexpr auto tokens_of = tokenize<Tree>();

}  // namespace cubex::detail
