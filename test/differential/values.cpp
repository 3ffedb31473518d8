// Random values and operations.
#include <cmath>

#include "ir/numbers.hpp"
#include "maker.hpp"

namespace differential {

using namespace detail::gen;
using detail::is_float;
using detail::is_int;

Elem Maker::any_integer() {
    using enum Elem;
    return random_.among({i8, u8, i16, u16, i32, i32, u32, u32, u32, i64, u64});
}

Elem Maker::any_float() { return random_.among({Elem::f16, Elem::bf16, Elem::f32, Elem::f32, Elem::f64}); }

int Maker::any_lanes() { return random_.one_in(60) ? random_.among({8, 16}) : random_.among({1, 1, 1, 1, 1, 1, 2, 4}); }

// Often that of a recent value, so that operations form chains.
Type Maker::any_type() {
    if (random_.one_in(2)) return any_value()->type;
    return {random_.one_in(10) ? Elem::boolean : random_.one_in(3) ? any_float() : any_integer(), any_lanes()};
}

Value Maker::real(Type type, double value) { return constant(type, encode_float(value, type.elem)); }

Value Maker::any_constant(Type type) {
    if (is_float(type.elem)) {
        const double any = (random_.below(2001) - 1000.0) / 37;
        return real(type,
                    random_.among<double>(
                        {0, -0.0, 1, -1, 2, 0.5, 2.5, 255, 4294967296, HUGE_VAL, -HUGE_VAL, NAN, any, any, any}));
    }
    const u64 power = u64{1} << random_.below(static_cast<u32>(type.bits()));
    const u64 most = mask_of(type.elem);
    const u64 small = random_.below(40);
    return constant(
        type,
        random_.among<u64>(
            {0, 1, small, small, small, 0 - small, power, power - 1, most, most / 2, most / 2 + 1, random_.bits()}));
}

Value Maker::any_value() {
    const Values& all = scope_.values;
    return all[all.size() - 1 - random_.below(std::min<std::size_t>(all.size(), random_.one_in(3) ? 100 : 4))];
}

Value Maker::any_position() {
    using enum Op;
    if (random_.one_in(3)) return emit(random_.among({plane_dim, plane_pos, plane_count, unit_pos_plane}), Elem::u32);
    const Op op = random_.among({unit_pos, unit_pos, absolute_pos, cube_pos, cube_dim, cube_count});
    const u64 axis = random_.among<u64>({0, 0, 1, 2, detail::all_axes, detail::all_axes});
    const bool wide = op == absolute_pos || ((op == cube_pos || op == cube_count) && axis == detail::all_axes);
    return emit(op, wide ? usize_ : Elem::u32, {}, axis);
}

Value Maker::value_of(Type type) {
    if (random_.one_in(4)) return any_constant(type);
    Value found = any_value();
    for (int tries = 0; tries < 3 && found->type != type; ++tries) found = any_value();
    if (found->type.lanes == type.lanes) return converted(found, type.elem);
    Values lanes;
    for (int lane = 0; lane < type.lanes; ++lane) {
        const int from = static_cast<int>(random_.below(static_cast<u32>(found->type.lanes)));
        lanes.push_back(lane < 4 ? converted(extract(found, from), type.elem) : lanes[random_.below(4)]);
        found = any_value();
    }
    return line(lanes);
}

Value Maker::condition() {
    if (random_.one_in(4)) return value_of(Elem::boolean);
    if (random_.one_in(3)) {
        const Value position = any_position();
        const Op op = random_.among({Op::lt, Op::le, Op::ge, Op::eq, Op::ne});
        return apply(op, {position, like(position, random_.among({0U, 1U, 3U, 8U, 31U, 32U}))});
    }
    const Type type = any_type().elem;
    const Op op = type == Elem::boolean ? Op::ne : random_.among({Op::lt, Op::le, Op::gt, Op::ge, Op::eq, Op::ne});
    return apply(op, {value_of(type), value_of(type)});
}

// In and out of bounds, and sometimes in a range that the generator can work out.
Value Maker::wild_index() {
    const Value index = random_.one_in(4) ? any_position() : value_of(any_integer());
    if (random_.one_in(4)) return index;
    const Op op = random_.among({Op::rem, Op::rem, Op::bit_and, Op::min, Op::mod_floor, Op::sub});
    return apply(op, {index, like(index, 1 + random_.below(random_.one_in(2) ? 5 : 70))});
}

Value Maker::rounded(Value value) { return is_narrow_float(value->type.elem) ? apply(Op::rounded, {value}) : value; }

// Zero in place of whatever is so small that a device might flush it, or a remainder of it.
Value Maker::tamed(Value value, bool keeps_sign) {
    const Elem elem = value->type.elem;
    const Value least = real(value->type, std::ldexp(1.0, elem == Elem::f16 ? -13 : elem == Elem::f64 ? -960 : -100));
    const Value zero = keeps_sign ? apply(Op::copysign, {like(value, 0), value}) : like(value, 0);
    return rounded(apply(Op::select, {apply(Op::lt, {apply(Op::abs, {value}), least}), zero, value}));
}

// The sign and the payload of a NaN are the device's.
Value Maker::without_nan(Value value) {
    return apply(Op::select, {apply(Op::is_nan, {value}), real(value->type, 3), value});
}

Value Maker::converted(Value value, Elem elem) {
    const Elem from = value->type.elem;
    if (from == elem || !is_float(elem)) return cast(value, elem);
    const Value result = rounded(cast(value, elem));
    return is_float(from) ? tamed(result, true) : result;
}

Value Maker::from_bits(Value value) {
    if (!is_float(value->type.elem)) return value;
    return tamed(apply(Op::select, {apply(Op::is_nan, {value}), real(value->type, NAN), value}), false);
}

Value Maker::bits_of(Value value) {
    const Type type = value->type;
    return is_float(type.elem) ? bit_cast(without_nan(value), {unsigned_of(type.bits()), type.lanes}) : value;
}

Value Maker::integer_operation(Type type) {
    using enum Op;
    if (type.elem == Elem::u32 && random_.one_in(8)) {
        const Op op = random_.among({permute_bytes, permute_bytes, dot_i8, dot_u8, dot_i8_u8});
        return emit(op, type, {value_of(type), value_of(type), value_of(type)});
    }
    const Op op = random_.one_in(2)
                      ? random_.among({add, add, sub, mul, div, rem, bit_and, bit_or, bit_xor, shl, shr, min, max})
                      : random_.among({neg,
                                       bit_not,
                                       abs,
                                       sign,
                                       clamp,
                                       fma,
                                       mod_floor,
                                       div_ceil,
                                       is_multiple_of,
                                       mul_hi,
                                       saturating_add,
                                       saturating_sub,
                                       count_ones,
                                       reverse_bits,
                                       leading_zeros,
                                       trailing_zeros,
                                       find_first_set,
                                       eq,
                                       ne,
                                       lt,
                                       le,
                                       gt,
                                       ge});
    Values args;
    while (std::ssize(args) < info(op).arity) args.push_back(value_of(type));
    return apply(op, args);
}

Value Maker::float_operation(Type type) {
    using enum Op;
    const Op op =
        random_.among({add, add,   sub,   sub,   mul,  mul,   mul,    rem,    mod_floor, neg, abs, sign, copysign, min,
                       max, clamp, round, floor, ceil, trunc, is_nan, is_inf, eq,        ne,  lt,  le,   gt,       ge});
    Values args;
    while (std::ssize(args) < info(op).arity) args.push_back(value_of(type));
    if (op == copysign) args[1] = without_nan(args[1]);
    Value result = nullptr;
    {
        // A product that is not precise may be fused, unless it is rounded to a narrow type first.
        const Override exactly(this->precise, (op == mul && !is_narrow_float(type.elem)) || random_.one_in(4));
        result = apply(op, args);
    }
    // Of two zeros, min and max may give either.
    return is_float(result->type.elem) ? tamed(this->rounded(result), op != min && op != max && op != clamp) : result;
}

Value Maker::operation() {
    const Type type = any_type();
    switch (random_.below(16)) {
        case 0: return apply(Op::select, {value_of({Elem::boolean, type.lanes}), value_of(type), value_of(type)});
        case 1: return value_of(type);
        case 2: return any_position();
        case 3: {
            const Value bits = bits_of(any_value());
            const Type scalar = random_.one_in(3) ? any_float() : any_integer();
            const u32 lanes = bits->type.bytes() / scalar.bytes();
            if (bits->type.elem == Elem::boolean || lanes == 0 || lanes > 16) return bits;
            return from_bits(bit_cast(bits, {scalar.elem, static_cast<int>(lanes)}));
        }
        case 4:
            if (is_float(type.elem)) {
                const Value value = value_of(type);
                return converted(rounded(cast(value, random_.among({Elem::e4m3, Elem::e5m2}))), type.elem);
            }
            break;
        default: break;
    }
    if (is_int(type.elem)) return integer_operation(type);
    if (is_float(type.elem)) return float_operation(type);
    if (random_.one_in(4)) return apply(Op::logical_not, {value_of(type)});
    const Op op = random_.among({Op::bit_and, Op::bit_or, Op::bit_xor, Op::eq, Op::ne});
    return apply(op, {value_of(type), value_of(type)});
}

Value Maker::plane_operation() {
    using enum Op;
    const Type type = any_type();
    switch (random_.below(8)) {
        case 0:
            if (random_.one_in(3)) return apply(plane_match, {value_of(any_integer())});
            return random_.one_in(2) ? emit(plane_elect, Elem::boolean) : apply(plane_ballot, {condition()});
        case 1: {
            const Op op = random_.among({plane_all, plane_any});
            return apply(op, {condition()});
        }
        case 2: return apply(plane_broadcast_first, {value_of(type)});
        case 3:
        case 4: {
            const Op op = random_.among(
                {plane_broadcast, plane_shuffle, plane_shuffle_xor, plane_shuffle_up, plane_shuffle_down});
            return apply(op,
                         {value_of(type),
                          op == plane_broadcast || random_.one_in(2) ? this->constant(Elem::u32, random_.below(9))
                                                                     : this->cast(wild_index(), Elem::u32)});
        }
        default: break;
    }
    if (is_float(type.elem)) {
        const Op op = random_.among({plane_min, plane_max, plane_sum, plane_inclusive_sum, plane_exclusive_sum});
        // Small whole numbers have one sum in any order, even in bf16.
        const Type whole{Elem::i32, type.lanes};
        const Value terms = op == plane_min || op == plane_max
                                ? value_of(type)
                                : converted(apply(rem, {value_of(whole), this->constant(whole, 3)}), type.elem);
        return tamed(this->rounded(apply(op, {terms})), false);
    }
    const Op op = random_.among({plane_sum,
                                 plane_prod,
                                 plane_min,
                                 plane_max,
                                 plane_inclusive_sum,
                                 plane_exclusive_sum,
                                 plane_inclusive_prod,
                                 plane_exclusive_prod});
    return apply(op, {value_of(is_int(type.elem) ? type : Elem::u32)});
}

// With the bounds of docs/accuracy.md.
void Maker::approximation() {
    using enum Op;
    const Type type{any_float(), random_.among({1, 1, 1, 2})};
    const Op op = random_.one_in(3)
                      ? random_.among({div, recip, sqrt, fma, add})
                      : random_.among({exp,  exp2, expm1, log,   log2,  log10, log1p,  pow,        powi,      rsqrt,
                                       erf,  erfc, sin,   cos,   tan,   asin,  acos,   atan,       atan2,     sinh,
                                       cosh, tanh, asinh, acosh, atanh, hypot, rhypot, to_degrees, to_radians});
    Values args;
    while (std::ssize(args) < info(op).arity) args.push_back(value_of(type));
    const Type whole{Elem::i32, type.lanes};
    if (op == powi) args[1] = apply(rem, {value_of(whole), this->constant(whole, 12)});
    u32 ulps = type.bits() < 32                               ? 1
               : type.bits() == 64 || op == pow || op == powi ? 8
               : op == div || op == recip || op == sqrt       ? 3
                                                              : 4;
    if (op == fma || op == add) {
        // With no cancellation, fusing moves the sum by one step at most.
        args = op == fma ? Values{args[0], args[0], apply(abs, {args[2]})}
                         : Values{apply(mul, {args[0], args[0]}), apply(abs, {args[1]})};
        ulps = 1;
    }
    note_float(this->rounded(apply(op, args)), ulps);
}

}  // namespace differential
