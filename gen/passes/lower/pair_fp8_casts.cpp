#include <algorithm>

#include "ir/builder.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

class Fp8Pairer : public Rewriter {
    // An f16 holds every e4m3.
    Value as_halves(Value codes) {
        // Neighbouring lanes of a line then share one conversion.
        if (codes->op == Op::extract) return extract(as_halves(codes->args[0]), static_cast<int>(codes->number));
        const int lanes = codes->type.lanes;
        const Value words =
            cast(bit_cast(codes, {unsigned_of(8 * std::min(lanes, 4)), std::max(lanes / 4, 1)}), Elem::u32);
        Values pairs;
        for (int first = 0; first < lanes; first += 2) {
            const Value word = extract(words, first / 4);
            pairs.push_back(emit(Op::unpack_e4m3_pair,
                                 Elem::u32,
                                 {first % 4 == 0 ? word : apply(Op::native_shr, {word, like(word, 16)})}));
        }
        return bit_cast(lanes == 1 ? cast(pairs[0], Elem::u16) : line(pairs), {Elem::f16, lanes});
    }

    Value narrowed(Value value, Type type) {
        const auto pack = [&](const Values& args) {
            return emit(Op::pack_fp8_pair, Elem::u32, args, static_cast<u64>(type.elem));
        };
        // An integer that an f32 does not hold saturates however it is rounded.
        const Value floats = value->type.elem == Elem::f64 ? emit(Op::round_to_odd, {Elem::f32, type.lanes}, {value})
                                                           : cast(value, Elem::f32);
        if (type.lanes == 1) return bit_cast(cast(pack({floats, like(floats, 0)}), Elem::u8), type);

        const Value words = value->type.elem == Elem::f16 ? bit_cast(value, {Elem::u32, type.lanes / 2}) : nullptr;
        Values pairs;
        for (int pair = 0; pair < type.lanes / 2; ++pair) {
            pairs.push_back(words != nullptr ? pack({extract(words, pair)})
                                             : pack({extract(floats, 2 * pair), extract(floats, 2 * pair + 1)}));
        }
        return bit_cast(cast(line(pairs), Elem::u16), type);
    }

    Value rewrite(const Inst& old) override {
        if (old.op != Op::cast || (old.args[0]->type.elem != Elem::e4m3 && !is_fp8(old.type.elem))) return copy(old);
        Value value = get(old.args[0]);
        if (value->type.elem == Elem::e4m3) value = as_halves(value);
        return is_fp8(old.type.elem) ? narrowed(value, old.type) : cast(value, old.type.elem);
    }
};

}  // namespace

Function pair_fp8_casts(const Function& function) { return Fp8Pairer().run(function); }

}  // namespace cubex::detail::gen
