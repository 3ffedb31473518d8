// The grid that is launched has the caller's most cubes. The kernel sees the smaller one that the buffer gives.
#include <cubex/ir/types.hpp>

#include "ir/builder.hpp"
#include "ir/errors.hpp"
#include "ir/text.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class CountReader : public Rewriter {
public:
    CountReader(u16 parameter, Elem usize) : parameter_(parameter), usize_(usize) {}

private:
    void rewrite_block(const Block& old) override {
        if (block != &function.body) return Rewriter::rewrite_block(old);
        const char* const name = intern("cube_count");
        const Value counts = emit(Op::buffer, Elem::u32, {}, Slot{Source::address, 8, parameter_}.pack(), name);
        const Value length = argument(usize_, {Source::length, static_cast<u8>(Type(usize_).bytes()), parameter_});
        Value wanted = truth(true);
        for (u64 axis = 0; axis < 3; ++axis) {
            const Value index = constant(usize_, axis);
            const Value count = variable(emit(Op::cube_count, Elem::u32, {}, axis));
            if_(apply(Op::lt, {index, length}), [&] {
                store(count, apply(Op::min, {load(count), load(address(Elem::u32, counts, index, {sizeof(u32)}))}));
            });
            counts_[axis] = load(count);
            wanted = both(wanted, apply(Op::lt, {emit(Op::cube_pos, Elem::u32, {}, axis), counts_[axis]}));
        }
        if_(wanted, [&] { Rewriter::rewrite_block(old); });
    }

    Value rewrite(const Inst& old) override {
        const Elem elem = old.type.elem;
        if (old.op == Op::cube_count && old.number != all_axes) return cast(counts_[old.number], elem);
        if ((old.op != Op::cube_count && old.op != Op::cube_pos && old.op != Op::absolute_pos) ||
            old.number != all_axes)
            return copy(old);

        const bool units = old.op == Op::absolute_pos;
        Value total = constant(elem, old.op == Op::cube_count ? 1 : 0);
        for (u64 axis = 3; axis-- > 0;) {
            total = apply(Op::mul, {total, cast(counts_[axis], elem)});
            if (units) total = apply(Op::mul, {total, cast(emit(Op::cube_dim, Elem::u32, {}, axis), elem)});
            if (old.op != Op::cube_count)
                total = apply(Op::add, {total, cast(emit(old.op, units ? elem : Elem::u32, {}, axis), elem)});
        }
        return total;
    }

    u16 parameter_;
    Elem usize_;
    Value counts_[3] = {};
};

}  // namespace

void count_indirectly(Kernel& kernel) {
    if (kernel.geometry != Geometry::caller)
        throw UserError("indirect is for kernels that take a CubeCount, so without over, over_cubes or steps");
    if (kernel.cluster > 1) throw UserError("a kernel with clusters cannot be indirect");
    kernel.device = CountReader(static_cast<u16>(kernel.parameters.size()), kernel.index()).run(kernel.device);
    kernel.parameters.push_back(
        {"cube_count", &type_info<Memory<u32, Layout::buffer, 0, Access::read>>, false, 0, 0, sizeof(u32)});
}

}  // namespace cubex::detail::gen
