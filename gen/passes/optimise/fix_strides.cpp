#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class StrideFixer : public Rewriter {
public:
    explicit StrideFixer(const std::vector<Slot>& strides) : strides_(strides) {}

    void require_them() {
        Value all = truth(true);
        for (Slot slot : strides_) {
            slot.bytes = 8;
            all = both(all, apply(Op::eq, {argument(Elem::u64, slot), constant(Elem::u64, 1)}));
        }
        emit(Op::when, {}, {all}, 0, "the last stride of each tensor is 1");
    }

private:
    Value rewrite(const Inst& old) override {
        for (const Slot slot : strides_) {
            if (old.op == Op::argument && old.number == slot.pack()) return constant(old.type, 1);
        }
        return copy(old);
    }

    const std::vector<Slot>& strides_;
};

}  // namespace

void fix_strides(Kernel& kernel, const std::vector<Slot>& strides) {
    kernel.device = StrideFixer(strides).run(kernel.device);
    StrideFixer host(strides);
    host.require_them();
    kernel.host = host.run(kernel.host);
}

}  // namespace cubex::detail::gen
