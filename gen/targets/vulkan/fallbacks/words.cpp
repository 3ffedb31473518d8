// Memory as words alone, for a device that cannot see shared memory as several types, or has no bytes and shorts.
#include "ir/builder.hpp"
#include "ir/errors.hpp"
#include "targets/vulkan/passes.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

class WordAccessor : public Rewriter {
protected:
    // The word that holds a byte or a short, and the place's first byte, of which only the two low bits count.
    struct Around {
        Value place;
        Value byte;
    };

    Value word(u64 bits) { return constant(Elem::u32, bits); }

    // Other units may be changing the rest of the word, and only an atomic may meet an atomic. A store takes two, which
    // leave the right bits even if several units store the same value.
    Value access_part(const Inst& old, Around around, bool may_change) {
        const Value shift = apply(Op::mul, {apply(Op::bit_and, {around.byte, word(3)}), word(8)});
        const Value mask = word(mask_of(old.args[0]->type.elem));
        if (old.op == Op::load) {
            const Value whole = may_change ? emit(Op::atomic_load, Elem::u32, {around.place}) : load(around.place);
            return apply(Op::bit_and, {apply(Op::native_shr, {whole, shift}), mask});
        }
        const Value bits = apply(Op::native_shl, {apply(Op::bit_and, {get(old.args[1]), mask}), shift});
        const Value others = apply(Op::bit_not, {apply(Op::native_shl, {mask, shift})});
        emit(Op::atomic_and, Elem::u32, {around.place, apply(Op::bit_or, {others, bits})});
        emit(Op::atomic_or, Elem::u32, {around.place, bits});
        return nullptr;
    }
};

bool lies_in(Op memory, const Inst& inst) { return inst.op == Op::address && inst.args[0]->op == memory; }

class WordSharer : public WordAccessor {
    Value word_at(const Inst& place, u32 nth) {
        const Step step = Step::of(place);
        return address(Elem::u32, get(place.args[0]), get(place.args[1]), {step.stride, step.offset + 4 * nth});
    }

    // An array of bytes may begin anywhere in a word.
    Around word_around(const Inst& place) {
        const Inst& array = *place.args[0];
        const Step step = Step::of(place);
        Value byte =
            apply(Op::add,
                  {apply(Op::mul, {get(place.args[1]), word(step.stride)}), word(Sizing::of(array).low + step.offset)});
        if (is_sized_at_launch(array)) byte = apply(Op::add, {byte, get(array.args[0])});
        const Value all = emit(Op::shared, Elem::u32, {word(1)});
        return {address(Elem::u32, all, apply(Op::native_shr, {byte, word(2)}), {4}), byte};
    }

    Value load_words(const Inst& place) {
        const Elem elem = place.type.elem;
        Values lanes;
        for (u32 nth = 0; std::ssize(lanes) < place.type.lanes;) {
            Value bits = load(word_at(place, nth++));
            if (bits_of(elem) == 64) {
                const Value high = cast(load(word_at(place, nth++)), Elem::u64);
                bits = apply(Op::bit_or, {cast(bits, Elem::u64), apply(Op::native_shl, {high, like(high, 32)})});
            }
            lanes.push_back(bit_cast(bits, elem));
        }
        return line(lanes);
    }

    void store_words(const Inst& place, Value value) {
        u32 nth = 0;
        for (int lane = 0; lane < value->type.lanes; ++lane) {
            const Value bits = bit_cast(extract(value, lane), unsigned_of(value->type.bits()));
            const Value low = cast(bits, Elem::u32);
            store(word_at(place, nth++), low);
            if (bits == low) continue;
            const Value high = cast(apply(Op::native_shr, {bits, like(bits, 32)}), Elem::u32);
            store(word_at(place, nth++), high);
        }
    }

    Value atomic(const Inst& old) {
        const Type type = old.args[0]->type;
        if (type != Elem::u32 && type != Elem::i32)
            throw Unsupported("its shared memory cannot be words alone", source);
        Values args{word_at(*old.args[0], 0)};
        for (std::size_t i = 1; i < old.args.size(); ++i) args.push_back(bit_cast(get(old.args[i]), Elem::u32));
        if (old.op == Op::atomic_store) return emit(old.op, {}, args);
        return bit_cast(emit(old.op, Elem::u32, args, type == Elem::i32 ? compares_signed : 0), type);
    }

    Value rewrite(const Inst& old) override {
        if (lies_in(Op::shared, old)) return nullptr;
        if (old.args.empty() || !lies_in(Op::shared, *old.args[0])) return copy(old);
        const Inst& place = *old.args[0];
        if (is_atomic(old.op)) return atomic(old);
        if (place.type.bytes() < 4) return access_part(old, word_around(place), true);
        if (old.op == Op::load) return load_words(place);
        store_words(place, get(old.args[1]));
        return nullptr;
    }
};

class BufferWidener : public WordAccessor {
public:
    explicit BufferWidener(const Kernel& kernel) : kernel_(kernel) {}

private:
    static bool is_narrow(const Inst& inst) { return lies_in(Op::buffer, inst) && inst.type.bytes() < 4; }

    Around word_around(const Inst& place) {
        const Inst& buffer = *place.args[0];
        const Step step = Step::of(place);
        const Value index = cast(get(place.args[1]), Elem::u64);
        const Value past =
            apply(Op::add, {apply(Op::mul, {index, like(index, step.stride)}), like(index, step.offset)});
        const Value byte = apply(Op::add, {emit(Op::pointer, Elem::u64, {get(&buffer)}), past});
        const Value aligned = apply(Op::bit_and, {byte, like(byte, ~u64{3})});
        const Value first = emit(Op::buffer, Elem::u32, {aligned}, buffer.number, buffer.text);
        return {address(Elem::u32, first, word(0), {}), cast(byte, Elem::u32)};
    }

    Value rewrite(const Inst& old) override {
        if (is_narrow(old)) return nullptr;
        if (old.args.empty() || !is_narrow(*old.args[0])) return copy(old);
        return access_part(old, word_around(*old.args[0]), !kernel_.is_input(*old.args[0]->args[0]));
    }

    const Kernel& kernel_;
};

}  // namespace

Function share_words(const Function& function) { return WordSharer().run(function); }

Function access_words(const Function& function, const Kernel& kernel) { return BufferWidener(kernel).run(function); }

}  // namespace cubex::detail::gen::vulkan
