#include <algorithm>

#include "passes/analyse/ranges.hpp"
#include "passes/passes.hpp"

namespace cubex::detail::gen {
namespace {

bool is_private(Value root) { return root->op == Op::local || root->op == Op::table || root->op == Op::fragment; }
Elem storage_of(Elem elem) { return bits_of(elem) < 32 ? unsigned_of(bits_of(elem)) : elem; }

class AccessLowerer : public RangeRewriter {
public:
    AccessLowerer(const Function& old, u32 widest_access) : RangeRewriter(old), widest_access_(widest_access) {}

private:
    // The type in which one access moves part of a place. A parameter is aligned as far as its widest view needs.
    Type piece_of(const Inst& place) {
        const Type type = place.type;
        const Type scalar = storage_of(type.elem);
        if (is_private(place.args[0])) return scalar;

        const u32 bytes = std::min({type.bytes(), widest_access_, ranges_.alignment_of(place)});
        if (bytes <= scalar.bytes()) return scalar;
        if (scalar.bits() >= 32) return {scalar.elem, static_cast<int>(bytes / scalar.bytes())};
        return bytes == 2 ? Elem::u16 : Type{Elem::u32, static_cast<int>(bytes / 4)};
    }

    Value piece_at(const Inst& place, Type piece, u32 count) {
        const Value root = get(place.args[0]);
        Value index = get(place.args[1]);
        Step step = Step::of(place);
        step.offset += count * piece.bytes();
        if (root->op != Op::buffer) index = cast(index, Elem::u32);
        if (!is_private(root)) return address(piece, root, index, step);
        const Value first = apply(Op::mul, {index, like(index, step.stride / piece.bytes())});
        return address(piece, root, apply(Op::add, {first, like(index, step.offset / piece.bytes())}), {piece.bytes()});
    }

    // What `access` gives where the guard holds, and elsewhere zeros.
    template <class Access> Values guarded(const Inst& place, const std::vector<Type>& types, const Access& access) {
        const Value guard = get(place.args[2]);
        if (guard->is(1)) return access();
        Values results;
        for (const Type type : types) results.push_back(variable(constant(type, 0)));
        if_(guard, [&] {
            const Values values = access();
            for (std::size_t i = 0; i < results.size(); ++i) store(results[i], values[i]);
        })->number = guards_access;
        for (Value& result : results) result = load(result);
        return results;
    }

    Value lower_load(const Inst& place, u64 cache) {
        const Type piece = piece_of(place);
        const u32 count = place.type.bytes() / piece.bytes();
        const Values pieces = guarded(place, std::vector(count, piece), [&] {
            Values loaded;
            for (u32 i = 0; i < count; ++i) loaded.push_back(emit(Op::load, piece, {piece_at(place, piece, i)}, cache));
            return loaded;
        });
        Values lanes;
        for (const Value value : pieces) {
            for (int lane = 0; lane < piece.lanes; ++lane) lanes.push_back(extract(value, lane));
        }
        if (place.type.elem != Elem::boolean) return bit_cast(line(lanes), place.type);
        return cast(bit_cast(line(lanes), {Elem::u8, place.type.lanes}), Elem::boolean);
    }

    void lower_store(const Inst& place, Value value, u64 cache) {
        const Type piece = piece_of(place);
        const int count = static_cast<int>(place.type.bytes() / piece.bytes());
        const Value bits = bit_cast(value->type.elem == Elem::boolean ? cast(value, Elem::u8) : value,
                                    {piece.elem, piece.lanes * count});
        guarded(place, {}, [&] {
            for (int i = 0; i < count; ++i) {
                Values lanes;
                for (int lane = 0; lane < piece.lanes; ++lane) lanes.push_back(extract(bits, i * piece.lanes + lane));
                const Value whole = line(lanes);
                emit(Op::store, {}, {piece_at(place, piece, static_cast<u32>(i)), whole}, cache);
            }
            return Values{};
        });
    }

    Value lower_atomic(const Inst& old) {
        const Inst& place = *old.args[0];
        const bool gives = old.type.elem != Elem::none;
        const Values results = guarded(place, gives ? std::vector{old.type} : std::vector<Type>{}, [&] {
            Values args = args_of(old);
            args[0] = piece_at(place, place.type, 0);
            return Values{emit(old.op, old.type, args, old.number)};
        });
        return gives ? results[0] : nullptr;
    }

    Value rewrite(const Inst& old) override {
        if (old.op == Op::address) return nullptr;
        if (old.op == Op::buffer || old.op == Op::shared || old.op == Op::shared_of || is_private(&old)) {
            Values args = args_of(old);
            const Type type = storage_of(old.type.elem);
            for (Value& entry : args) entry = old.op == Op::table ? constant(type, entry->number) : entry;
            return remake(old, type, args);
        }
        if (old.op == Op::assembly || old.op == Op::load_fragment || old.op == Op::store_fragment) {
            Values args;
            for (const Value arg : old.args)
                args.push_back(arg->op == Op::address ? piece_at(*arg, arg->type, 0) : get(arg));
            return remake(old, old.type, args);
        }
        if (old.args.empty() || old.args[0]->op != Op::address) return copy(old);
        if (old.op == Op::load) return lower_load(*old.args[0], old.number);
        if (old.op != Op::store) return lower_atomic(old);
        lower_store(*old.args[0], get(old.args[1]), old.number);
        return nullptr;
    }

    u32 widest_access_;
};

}  // namespace

Function lower_accesses(const Function& function, u32 widest_access) {
    return AccessLowerer(function, widest_access).run(function);
}

}  // namespace cubex::detail::gen
