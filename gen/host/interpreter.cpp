#include "host/interpreter.hpp"

#include <cmath>
#include <cstring>
#include <cubex/ir/float_bits.hpp>
#include <cubex/ir/integers.hpp>

#include "ir/errors.hpp"
#include "ir/text.hpp"

namespace cubex::detail::gen {
namespace {

[[noreturn]] void cannot_interpret(Op op) { throw InternalError(concat(info(op).name, " cannot be interpreted")); }

// The polyfills have left only what IEEE 754 defines.
template <class T> u64 float_operation(Op op, T x, T y, T z) {
    const auto bits = [](T value) -> u64 { return std::bit_cast<std::conditional_t<sizeof(T) == 4, u32, u64>>(value); };
    switch (op) {
        case Op::add: return bits(x + y);
        case Op::sub: return bits(x - y);
        case Op::mul: return bits(x * y);
        case Op::div:
        case Op::fast_div: return bits(x / y);
        case Op::fast_recip: return bits(1 / x);
        case Op::fma: return bits(std::fma(x, y, z));
        case Op::rem: return bits(std::fmod(x, y));
        case Op::neg: return bits(-x);
        case Op::abs: return bits(std::abs(x));
        case Op::copysign: return bits(std::copysign(x, y));
        case Op::min: return bits(std::fmin(x, y));
        case Op::max: return bits(std::fmax(x, y));
        case Op::sqrt:
        case Op::fast_sqrt: return bits(std::sqrt(x));
        case Op::fast_rsqrt: return bits(1 / std::sqrt(x));
        case Op::round: return bits(std::nearbyint(x));
        case Op::floor: return bits(std::floor(x));
        case Op::ceil: return bits(std::ceil(x));
        case Op::trunc: return bits(std::trunc(x));
        case Op::eq: return x == y;
        case Op::ne: return x != y;
        case Op::lt: return x < y;
        case Op::le: return x <= y;
        case Op::is_nan: return std::isnan(x);
        case Op::is_inf: return std::isinf(x);
        default: cannot_interpret(op);
    }
}

// A float that is out of an integer's range gives a result that the polyfill then drops.
u64 converted(u64 bits, Elem from, Elem to) {
    if (is_float(from)) {
        const double value = decode_float(bits, from);
        if (is_float(to)) return encode_float(value, to);
        return std::abs(value) < 0x1p64 ? static_cast<u64>(static_cast<Wide>(value)) : 0;
    }
    const Wide value = integers::value_of(bits, from);
    if (to == Elem::f32) return std::bit_cast<u32>(static_cast<float>(value));
    return to == Elem::f64 ? std::bit_cast<u64>(static_cast<double>(value)) : static_cast<u64>(value);
}

class Interpreter {
public:
    Interpreter(const Function& function, std::span<const Formula::Given> arguments)
        : arguments_(arguments), values_(function.pool.size()) {}

    // Returns the jump that ended it, or Op::block.
    Op run(const Block& block) {
        for (const Inst* inst : block) {
            const Op jump = info(inst->op).effect == Effect::jumps ? inst->op
                            : inst->op == Op::if_                  ? run(inst->regions[get(inst->args[0]) != 0 ? 0 : 1])
                            : is_loop(inst->op)                    ? repeat(*inst)
                                                                   : step(*inst);
            if (jump != Op::block) return jump;
        }
        return Op::block;
    }

private:
    [[nodiscard]] u64 get(Value value) const { return value->is_constant() ? value->number : values_[value->id]; }

    Op repeat(const Inst& loop) {
        for (u64 turn = 0; loop.op == Op::loop || turn < get(loop.args[0]); ++turn) {
            values_[loop.id] = turn;
            const Op jump = run(loop.regions[0]);
            if (jump == Op::break_) break;
            if (jump == Op::terminate_) return jump;
        }
        return Op::block;
    }

    // A place is the address of its bytes.
    u64 locate(const Inst& address) {
        const Value root = address.args[0];
        const u64 index = get(address.args[1]);
        if (root->op == Op::buffer) return get(root) + index * Step::of(address).stride + Step::of(address).offset;
        return reinterpret_cast<u64>(&arrays_[root].at(index));
    }

    void* place_of(Value place) {
        return place->op == Op::var ? &values_[place->id] : reinterpret_cast<void*>(get(place));
    }

    [[nodiscard]] u64 argument(Slot slot) const {
        const Formula::Given& given = arguments_[slot.parameter];
        if (slot.source == Source::address || slot.source == Source::address_low)
            return reinterpret_cast<u64>(given.first);
        if (slot.source == Source::present) return 1;
        if (slot.source == Source::length && given.length > mask_of(Elem::u32))
            throw std::length_error("cubex: a buffer of evaluate is too long for 32-bit indices");
        if (slot.source == Source::length) return given.length;
        u64 bits = 0;
        std::memcpy(&bits, static_cast<const char*>(given.first) + slot.index, slot.bytes);
        return bits;
    }

    u64 compute(const Inst& inst) {
        const auto arg = [&](std::size_t i) { return i < inst.args.size() ? get(inst.args[i]) : 0; };
        const Elem elem = inst.args.empty() ? Elem::none : inst.args[0]->type.elem;
        u64 bits = 0;
        switch (inst.op) {
            case Op::argument: return argument(Slot::of(inst));
            case Op::load: std::memcpy(&bits, place_of(inst.args[0]), inst.args[0]->type.bytes()); return bits;
            case Op::select: return arg(arg(0) != 0 ? 1 : 2);
            case Op::bit_cast:
            case Op::assume_uniform: return arg(0);
            case Op::cast:
            case Op::native_cast: return converted(arg(0), elem, inst.type.elem);
            default: break;
        }
        const auto single = [&](std::size_t i) { return std::bit_cast<f32>(static_cast<u32>(arg(i))); };
        const auto wide = [&](std::size_t i) { return std::bit_cast<f64>(arg(i)); };
        if (elem == Elem::f32) return float_operation(inst.op, single(0), single(1), single(2));
        if (elem == Elem::f64) return float_operation(inst.op, wide(0), wide(1), wide(2));
        const std::optional<Wide> exact = integers::exact(inst.op, elem, arg(0), arg(1), arg(2));
        if (!exact) cannot_interpret(inst.op);
        return static_cast<u64>(*exact);
    }

    Op step(const Inst& inst) {
        u64& value = values_[inst.id];
        switch (inst.op) {
            case Op::var: break;
            case Op::fail: throw std::out_of_range(concat("cubex: in evaluate: ", inst.text));
            case Op::local: arrays_[&inst].assign(inst.args[0]->number, 0); break;
            case Op::table:
                for (const Value entry : inst.args) arrays_[&inst].push_back(entry->number);
                break;
            case Op::buffer: value = argument(Slot::of(inst)); break;
            case Op::address: value = locate(inst); break;
            case Op::store: {
                const u64 bits = get(inst.args[1]);
                std::memcpy(place_of(inst.args[0]), &bits, inst.args[0]->type.bytes());
                break;
            }
            default: value = compute(inst) & mask_of(inst.type.elem);
        }
        return Op::block;
    }

    std::span<const Formula::Given> arguments_;
    std::vector<u64> values_;  // by id
    std::map<Value, std::vector<u64>> arrays_;
};

}  // namespace

void interpret(const Function& function, std::span<const Formula::Given> arguments) {
    Interpreter(function, arguments).run(function.body);
}

}  // namespace cubex::detail::gen
