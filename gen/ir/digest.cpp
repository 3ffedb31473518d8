// A digest is of what the user wrote. So it passes over the names of fns, and over the call through which the operands
// of a user's operator are evaluated, in whose place it sees that operator's result on the operands themselves.
#include <cubex/ir/digest.hpp>
#include <span>

#include "ir/tree.hpp"

namespace cubex::detail::gen {
namespace {

// One such call that is being passed over, and those around it.
struct Passage {
    const Tree* call;
    u64 shift;  // by which the levels of its own binders are higher than they would be without it
    const Passage* outer;

    [[nodiscard]] u64 end() const { return call->number + call->args.size() - 1; }
};

u64 names_of(const Tree& binder) {
    u64 names = 0;
    for (const Tree& arg : std::span(binder.args).first(binder.args.size() - 1)) {
        const bool unpacks = binder.op == Op::let && arg.op != Op::var && arg.op != Op::ref;
        names += !unpacks                                       ? 1
                 : arg.type->is_tuple()                         ? arg.type->count
                 : arg.type->sort.kind == Sort::Kind::statement ? 0
                                                                : 1;
    }
    return names;
}

class Digester {
public:
    Digest sum;

    // `level` is the first that would be free here.
    void add(const Tree& tree, const Passage* passage, u64 level) {
        // Operands may be repeated without end, but not in a kernel that is within the limits without those calls.
        if (tree.op == Op::called && tree.number == by_operator && nodes_ < max_launcher_nodes) {
            const Tree& call = tree.args[1];
            Passage inner{&call, 0, passage};
            inner.shift = inner.end() - level;
            return add(call.args.back(), &inner, level);
        }
        if (tree.op == Op::called) return add(tree.args[1], passage, level);

        u64 number =
            tree.op == Op::update ? Digest().add(info(static_cast<Op>(tree.number)).name).value() : tree.number;
        if (tree.op == Op::bound) {
            while (passage != nullptr && number < passage->call->number) passage = passage->outer;
            if (passage != nullptr && number < passage->end() && nodes_ < max_launcher_nodes) {
                const Tree& operand = passage->call->args[number - passage->call->number];
                const Passage around{passage->call, passage->end() - level, passage->outer};
                return add(operand.op == Op::ref ? operand.args[0] : operand, &around, level);
            }
        }
        if (passage != nullptr && (tree.op == Op::bound || is_binder(tree))) number -= passage->shift;
        if (is_binder(tree)) level = number + names_of(tree);
        if (is_among(tree.op, Op::kernel, Op::steps)) level = 0;
        add_node(tree, number);
        for (const Tree& arg : tree.args) add(arg, passage, level);
    }

private:
    // By names, since operations and types are renumbered when one is added.
    void add_node(const Tree& tree, u64 number) {
        ++nodes_;
        sum.add(info(tree.op).name).add(tree.args.size()).add(number);
        for (const TypeInfo* type = tree.type; type != nullptr; type = type->element) {
            sum.add(spell(type->sort)).add(type->sort.magnitude).add(type->sort.negative ? "-" : "").add(type->count);
            if (type->text != nullptr) sum.add(type->text);
        }
    }

    u64 nodes_ = 0;
};

}  // namespace

u64 digest(const Tree& tree) {
    Digester digester;
    digester.add(tree, nullptr, 0);
    return digester.sum.value();
}

}  // namespace cubex::detail::gen
