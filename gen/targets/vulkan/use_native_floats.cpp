#include "ir/builder.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

class NativeFloats : public Rewriter {
public:
    explicit NativeFloats(u32 features) : features_(features) {}

private:
    [[nodiscard]] bool has(Feature feature) const { return (features_ & feature) != 0; }

    // SPIR-V may let a signalling NaN win, so a NaN in memory is exchanged instead, and one in `value` fails the
    // comparison. Reading first also spares most of the writes to a place that many units contend for.
    Value extreme(Op op, Value place, Value value) {
        const Type type = value->type;
        const Type word = unsigned_of(type.bits());
        const Value seen = variable(emit(Op::atomic_load, type, {place}));
        inside(emit(Op::loop, {})->regions[0], [&] {
            const Value old = load(seen);
            if_(apply(Op::logical_not, {apply(Op::is_nan, {old})}), [&] {
                if_(apply(op == Op::atomic_min ? Op::lt : Op::gt, {value, old}),
                    [&] { store(seen, emit(op, type, {place, value})); });
                emit(Op::break_, {});
            });
            const Value found = emit(Op::atomic_compare_exchange, type, {place, old, value});
            store(seen, found);
            if_(apply(Op::eq, {bit_cast(found, word), bit_cast(old, word)}), [&] { emit(Op::break_, {}); });
        });
        return load(seen);
    }

    Value rewrite(const Inst& old) override {
        // There is none for bf16: NVIDIA's driver 580 cuts its digits off, whatever rounding is asked for.
        if (old.op == Op::pack_f16 && has(feature_f16)) return emit(Op::native_pack_f16, old.type, args_of(old));
        if (!is_among(old.op, Op::atomic_min, Op::atomic_max) || !is_float(old.type.elem)) return copy(old);
        const Feature needed = old.type == Elem::f32 ? feature_atomic_min_max_f32 : feature_atomic_min_max_f64;
        return has(needed) ? extreme(old.op, get(old.args[0]), get(old.args[1])) : copy(old);
    }

    u32 features_;
};

}  // namespace

Function use_native_floats(const Function& function, u32 features) { return NativeFloats(features).run(function); }

}  // namespace cubex::detail::gen::vulkan
