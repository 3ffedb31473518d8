#include <algorithm>

#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class SizedPlacer : public Rewriter {
public:
    explicit SizedPlacer(u32 offset) : offset_(offset) {}

private:
    Value rewrite(const Inst& old) override {
        if (!is_sized_at_launch(old)) return copy(old);
        Sizing sizing = Sizing::of(old);
        sizing.low = offset_;
        const Value past = sizing.slot == 0
                               ? constant(Elem::u32, 0)
                               : argument(Elem::u32, {Source::shared_offset, 4, 0, static_cast<u16>(sizing.slot)});
        return emit(Op::shared, old.type, {past}, sizing.pack());
    }

    u32 offset_;
};

}  // namespace

Function place_sized_arrays(const Function& function, u32& bytes) {
    u32 alignment = 1;
    walk(function.body, [&](const Inst& inst) {
        if (is_sized_at_launch(inst)) alignment = std::max(alignment, Sizing::of(inst).low);
    });
    bytes = (bytes + alignment - 1) / alignment * alignment;
    return SizedPlacer(bytes).run(function);
}

}  // namespace cubex::detail::gen
