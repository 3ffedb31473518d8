// A plane lays its operands out in shared memory, and each unit then works out its own sums.
#include "passes/matrices/elements.hpp"
#include "targets/cpu/passes.hpp"

namespace cubex::detail::gen::cpu {
namespace {

u32 bytes_as_sums(FragmentShape shape) { return Type(sum_of(shape.elem)).bytes() * shape.rows * shape.columns; }

u32 scratch_bytes(const Function& function) {
    u32 most = 0;
    walk(function.body, [&](const Inst& inst) {
        if (inst.op == Op::multiply_add)
            most = std::max(most, bytes_as_sums(shape_of(inst.args[1])) + bytes_as_sums(shape_of(inst.args[2])));
    });
    return most;
}

class CpuLowerer : public ElementLowerer {
public:
    CpuLowerer(const Function& old, const Kernel& kernel, u32& shared_bytes)
        : ElementLowerer(kernel, Op::for_), scratch_(kernel, scratch_bytes(old), shared_bytes) {}

private:
    SharedTile lay_out(const Fragment& operand, u32 skipped) {
        const FragmentShape shape = operand.shape;
        const SharedTile tile = scratch_.matrix(*this, sum_of(shape.elem), shape.rows, shape.columns, skipped);
        each(shape, 1, [&](Term element) {
            Value value = cast(read(operand, element, 1), sum_of(shape.elem));
            if (shape.elem == Elem::f32)
                value = bit_cast(apply(Op::bit_and, {bit_cast(value, Elem::u32), Term(*this, tf32_bits)}), Elem::f32);
            store(tile.place(position(shape, element)), value);
        });
        return tile;
    }

    void multiply_add(const Fragment& sums, const Fragment& a, const Fragment& b) override {
        const SharedTile left = lay_out(a, 0);
        const SharedTile right = lay_out(b, bytes_as_sums(a.shape));
        emit(Op::sync_plane, {});
        each(sums.shape, 1, [&](Term element) {
            const Position<Term> at = position(sums.shape, element);
            const Value sum = variable(read(sums, element, 1));
            repeat(*this, Op::for_, a.shape.columns, [&](Term k) {
                const Value product =
                    apply(Op::mul, {load(left.place({at.row, k})), load(right.place({k, at.column}))});
                store(sum, apply(Op::add, {load(sum), product}));
            });
            write(sums, element, load(sum));
        });
        emit(Op::sync_plane, {});
    }

    PlaneScratch scratch_;
};

}  // namespace

Function lower_fragments(const Function& function, const Kernel& kernel, u32& shared_bytes) {
    return CpuLowerer(function, kernel, shared_bytes).run(function);
}

}  // namespace cubex::detail::gen::cpu
