#include <set>

#include "ir/builder.hpp"
#include "ir/matrices.hpp"
#include "ir/text.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

constexpr u64 max_stride_bytes = (1ULL << 40) - 1;

class MapConditions : public Rewriter {
public:
    void add(const Parameter& tensor, u16 position, bool transposed) {
        const u64 bytes = Type(tensor.element().sort.elem).bytes();
        const std::size_t dense = tensor.type->count - (transposed ? 2 : 1);
        const auto holds = [&](Op op, Value value, u64 number) { return apply(op, {value, like(value, number)}); };
        Value all = truth(true);
        for (std::size_t axis = 0; axis < tensor.type->count; ++axis) {
            const Value extent = argument(Elem::u64, {Source::shape, 8, position, static_cast<u16>(axis)});
            const Value stride = argument(Elem::u64, {Source::stride, 8, position, static_cast<u16>(axis)});
            const Value suits = axis == dense ? holds(Op::eq, stride, 1)
                                              : both(holds(Op::is_multiple_of, stride, 16 / bytes),
                                                     holds(Op::le, stride, max_stride_bytes / bytes));
            all = both(all, both(holds(Op::ne, extent, 0), holds(Op::le, extent, max_coordinate)));
            all = both(all, apply(Op::bit_or, {suits, holds(Op::eq, extent, 1)}));
        }
        if (tensor.type->access == Access::write) {
            // The device clips a store only to 16 bytes.
            const Value extent = argument(Elem::u64, {Source::shape, 8, position, static_cast<u16>(dense)});
            emit(Op::when,
                 {},
                 {holds(Op::is_multiple_of, extent, 16 / bytes)},
                 0,
                 intern(concat("axis ", dense, " of ", tensor.label(), " is a multiple of 16 bytes long")));
        }
        const std::string words = concat(tensor.label(),
                                         " has extents from 1 to 2^31 - 1, a stride of 1 on axis ",
                                         dense,
                                         ", and others that are multiples of 16 bytes");
        emit(Op::when, {}, {all}, 0, intern(words));
    }
};

}  // namespace

void require_mappable_tensors(Kernel& kernel) {
    std::set<std::pair<u16, bool>> mapped;
    walk(kernel.device.body, [&](const Inst& inst) {
        if (inst.op == Op::load_tile_async || inst.op == Op::store_tile_async)
            mapped.emplace(Slot::of(*inst.args[1]).parameter, SharedTile::of(inst.args[0]).transposed);
    });
    if (mapped.empty()) return;
    MapConditions conditions;
    for (const auto& [position, transposed] : mapped) {
        kernel.parameters[position].alignment = 16;
        conditions.add(kernel.parameters[position], position, transposed);
    }
    kernel.host = conditions.run(kernel.host);
}

}  // namespace cubex::detail::gen
