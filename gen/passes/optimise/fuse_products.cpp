// A driver that may fuse may also reassociate, which would undo a compensated sum, and a C++ compiler that may
// fuse cannot be told to spare what is precise. So we fuse, and they may not.
#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class Fuser : public Rewriter {
public:
    explicit Fuser(const Function& old) : uses_(count_uses(old)) {}

private:
    Value rewrite(const Inst& old) override {
        if ((old.op != Op::add && old.op != Op::sub) || !is_float(old.type.elem) || old.precise) return copy(old);
        const auto term = [&](Value value, std::size_t side) {
            return old.op == Op::sub && side == 1 ? apply(Op::neg, {get(value)}) : get(value);
        };
        for (std::size_t side = 2; side-- > 0;) {
            const Inst& product = *old.args[side];
            if (product.op != Op::mul || product.precise || uses_[product.id] != 1) continue;
            return apply(Op::fma,
                         {term(product.args[0], side), get(product.args[1]), term(old.args[1 - side], 1 - side)});
        }
        return copy(old);
    }

    std::vector<u32> uses_;
};

}  // namespace

Function fuse_products(const Function& function) { return Fuser(function).run(function); }

}  // namespace cubex::detail::gen
