#include "ir/builder.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

class NativeFloats : public Rewriter {
public:
    // Conversions alone are not worth a second image of every kernel that stores an f16.
    NativeFloats(const Function& old, u32 features)
        : features_(features), has_f16_(contains(old.body, [](const Inst& inst) {
              return is_among(inst.op, Op::pairwise, Op::pack_fp8_pair, Op::unpack_e4m3_pair);
          })) {}

private:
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
        if (old.op == Op::pack_f16 && has_f16_) return emit(Op::native_pack_f16, old.type, args_of(old));
        if (!is_among(old.op, Op::atomic_min, Op::atomic_max) || !is_float(old.type.elem)) return copy(old);
        const Feature needed = old.type == Elem::f32 ? feature_atomic_min_max_f32 : feature_atomic_min_max_f64;
        return (features_ & needed) != 0 ? extreme(old.op, get(old.args[0]), get(old.args[1])) : copy(old);
    }

    u32 features_;
    bool has_f16_;
};

}  // namespace

Function use_native_floats(const Function& function, u32 features) {
    return NativeFloats(function, features).run(function);
}

}  // namespace cubex::detail::gen::vulkan
