#include "ir/listing.hpp"

#include <span>

#include "ir/text.hpp"

namespace cubex::detail::gen {
namespace {

class Lister {
public:
    explicit Lister(Listing& listing) : listing_(listing) {}

    void list(Tree& tree, std::size_t depth) {
        const std::span<Tree> args = tree.args;
        switch (tree.op) {
            case Op::block:
            case Op::scheduled:
            case Op::variants:
                mark(tree, listing_.lines + 1);
                for (Tree& arg : args) list(arg, depth);
                return;
            case Op::if_:
            case Op::switch_:
                open(tree, 1, depth);
                for (Tree& arm : args.subspan(1)) {
                    if (tree.op == Op::if_ && &arm != &args[1]) write("else", depth);
                    list(arm, depth + 1);
                }
                return;
            case Op::kernel:
            case Op::steps:
            case Op::when:
            case Op::expects:
            case Op::over:
            case Op::over_cubes:
            case Op::for_:
            case Op::unroll:
            case Op::while_:
            case Op::loop:
            case Op::case_:
            case Op::let: open(tree, args.size() - 1, depth); return list(args.back(), depth + 1);
            default: write(spell(tree), depth); return list_within(tree, listing_.lines, depth + 1);
        }
    }

private:
    void write(const std::string& line, std::size_t depth) {
        listing_.text.append(4 * depth, ' ').append(line) += '\n';
        ++listing_.lines;
    }

    void mark(Tree& tree, u32 line) const {
        tree.listing = listing_.path;
        tree.line = line;
    }

    // The line of a statement that holds others, with the operands that come before those.
    void open(Tree& tree, std::size_t count, std::size_t depth) {
        const std::span<Tree> heads = std::span(tree.args).first(count);
        write(concat(tree.op == Op::case_ && count == 0 ? "default_" : info(tree.op).name,
                     '(',
                     join(heads, ", ", [](const Tree& head) { return spell(head); }),
                     is_binder(tree) ? concat("), from v", tree.number) : ")"),
              depth);
        const u32 line = listing_.lines;
        mark(tree, line);
        for (Tree& head : heads) list_within(head, line, depth + 1);
    }

    // The bodies that an expression holds follow its line.
    void list_within(Tree& tree, u32 line, std::size_t depth) {
        if (is_among(tree.op, Op::block, Op::let, Op::if_, Op::switch_, Op::kernel, Op::steps, Op::variants))
            return list(tree, depth);
        mark(tree, line);
        Tree& call = tree.op == Op::called ? tree.args[1] : tree;
        if (call.op != Op::call) {
            for (Tree& arg : tree.args) list_within(arg, line, depth);
            return;
        }
        mark(call, line);
        for (Tree& arg : std::span(call.args).first(call.args.size() - 1)) list_within(arg, line, depth);
        write(concat("in ", spell(tree), ':'), depth);
        list(call.args.back(), depth + 1);
    }

    Listing& listing_;
};

}  // namespace

void Listing::add(Tree& kernel) {
    Lister(*this).list(kernel, 0);
    text += '\n';
    ++lines;
}

}  // namespace cubex::detail::gen
