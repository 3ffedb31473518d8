#include "ir/builder.hpp"
#include "ir/text.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class GateReader : public Rewriter {
public:
    explicit GateReader(const Kernel& kernel) : kernel_(kernel) {}

private:
    void rewrite_block(const Block& old) override {
        if (block != &function.body) return Rewriter::rewrite_block(old);
        const Slot slot{Source::address, 8, static_cast<u16>(kernel_.parameters.size() - 1)};
        const Value gate = emit(Op::buffer, Elem::u32, {}, slot.pack(), intern(kernel_.parameters.back().name));
        const Value word = load(address(Elem::u32, gate, constant(kernel_.index(), 0), {sizeof(u32)}));
        if_(apply(Op::ne, {word, like(word, 0)}), [&] { Rewriter::rewrite_block(old); });
    }

    const Kernel& kernel_;
};

}  // namespace

void stop_at_gate(Kernel& kernel) { kernel.device = GateReader(kernel).run(kernel.device); }

}  // namespace cubex::detail::gen
