// Operators, conversions, and the functions of the table of operations.
#pragma once
#include <cubex/lang/elements.hpp>

namespace cubex::detail::front {

// The one struct or tuple among some types.
template <class... Ts> struct RecordOf {
    using type = void;
};
template <class T, class... Ts>
struct RecordOf<T, Ts...>
    : std::conditional_t<sort_of<T>.kind == Sort::Kind::record, std::type_identity<T>, RecordOf<Ts...>> {};

// Sorts do not tell one record from another.
template <class... Ts> constexpr Fault record_fault() {
    return unless(
        !any_of({sort_of<Ts>.kind == Sort::Kind::record && !std::is_same_v<Ts, typename RecordOf<Ts...>::type>...}),
        Fault::mixed_types);
}

// A verdict as a template argument. g++ would make an object of the struct, and mangle its name.
constexpr u32 packed(Verdict verdict) {
    return static_cast<u32>(verdict.fault) | static_cast<u32>(verdict.result.elem) << 8 |
           static_cast<u32>(verdict.result.lanes) << 16 | (verdict.result.is_vector ? 1U << 30 : 0) |
           (verdict.result.kind == Sort::Kind::record ? 1U << 31 : 0) | (verdict.result.is_tile() ? 1U << 29 : 0);
}

template <u32 verdict, class... Ts>
struct Judged
    : Gives<
          Number<static_cast<Elem>(verdict >> 8 & 0xFF), static_cast<int>(verdict >> 16 & 0xFF), (verdict >> 30) != 0>,
          static_cast<Fault>(verdict & 0xFF), Ts...> {};
template <u32 verdict, class... Ts>
    requires(verdict >> 31 != 0)
struct Judged<verdict, Ts...> : Gives<typename RecordOf<Ts...>::type,
                                      first_of({static_cast<Fault>(verdict & 0xFF), record_fault<Ts...>()}), Ts...> {};

// The tile of `elem` to which some operands broadcast.
template <Elem elem, class... Ts> struct Broadcast {
    static constexpr Sort sort = over_tiles({.result = number_sort(elem)}, {sort_of<Ts>...}).result;
    using type = tiles::Tile<Number<elem, 0>, int(sort.rows()), int(sort.columns())>;
};
template <u32 verdict, class... Ts>
    requires(verdict >> 29 == 1)
struct Judged<verdict, Ts...>
    : Gives<typename Broadcast<static_cast<Elem>(verdict >> 8 & 0xFF), Ts...>::type, Fault::none> {};

template <Op op, class... Ts> struct Typing : Judged<packed(judge(op, {sort_of<Ts>...})), Ts...> {};

// A literal stays one through negation.
template <bool negative, u64 magnitude>
struct Typing<Op::neg, Whole<negative, magnitude>> : Gives<Whole<!negative && magnitude != 0, magnitude>, Fault::none> {
};
template <bool negative, char... digits>
struct Typing<Op::neg, Decimal<negative, digits...>> : Gives<Decimal<!negative, digits...>, Fault::none> {};
template <u64 bits> struct Typing<Op::neg, Real<bits>> : Gives<Real<bits ^ 1ULL << 63>, Fault::none> {};

template <class A, class B>
struct Typing<Op::and_then, A, B> : Judged<packed(judge(Op::logical_not, {sort_of<A>, sort_of<B>})), A, B> {};
template <class A, class B> struct Typing<Op::or_else, A, B> : Typing<Op::and_then, A, B> {};
template <class T> struct Typing<Op::precise, T> : Gives<T, operand_fault(sort_of<T>), T> {};

template <class Target, class Value> constexpr Fault convert_fault() {
    if (sort_of<Target>.is_tile()) return detail::convert_fault(sort_of<Target>, sort_of<Value>);
    if (sort_of<Target>.kind == Sort::Kind::record && type_info<Target>.is_array() &&
        sort_of<Value>.kind < Sort::Kind::record)
        return unless(std::is_same_v<Value, Whole<false, 0>>, Fault::number_for_record);
    return first_of({value_fault(sort_of<Value>),
                     unless(is_element<Target>, Fault::bad_element),
                     detail::convert_fault(sort_of<Target>, sort_of<Value>),
                     record_fault<Target, Value>()});
}

template <class P>
inline constexpr Fault place_fault = std::is_same_v<P, Poison> ? Fault::reported : Fault::not_writable;
template <class T> inline constexpr Fault place_fault<Place<T>> = Fault::none;
template <class T> inline constexpr Fault place_fault<Declared<T>> = Fault::stray_declaration;
template <class T> inline constexpr Fault place_fault<Input<T>> = Fault::writes_input;
template <class T, Layout layout, int rank, Access access>
inline constexpr Fault place_fault<Memory<T, layout, rank, access>> = Fault::memory_as_value;

template <class P, class V>
struct Typing<Op::assign, P, V>
    : Gives<void, first_of({place_fault<P>, convert_fault<typename Decay<P>::type, V>()}), typename Decay<P>::type, V> {
};

constexpr Fault update_fault(Op op, Sort place, Sort value) {
    const Verdict verdict = judge(op, {place, value});
    return first_of({verdict.fault, detail::convert_fault(place, verdict.result)});
}
template <Op op, class P, class V, class T = typename Decay<P>::type>
struct Updating : Gives<void, first_of({place_fault<P>, update_fault(op, sort_of<T>, sort_of<V>)}), T, V> {};
template <Op op, class P, class V>
using Update = Build<Updating<op, Written<P>, Type<V>>, Op::update, static_cast<u64>(op), P, V>;

constexpr Verdict judge_cast(Sort target, Sort value) {
    if (value.is_tile()) return over_tiles(judge_cast(target, element_sort(value)), {value});
    Sort result = target;
    if (target.lanes == 0) {
        result.lanes = value.lanes;
        result.is_vector = value.is_vector;
    }
    // A decimal goes to an integer as any f32 does, and any literal to a bool as a number does.
    const bool direct =
        value.is_literal() && target.elem != Elem::boolean && !(value.kind == Sort::Kind::real && is_int(target.elem));
    return {first_of({value_fault(value),
                      unless(target.kind == Sort::Kind::number, Fault::bad_element),
                      unless(value.kind != Sort::Kind::record, Fault::needs_number),
                      unless(value.lanes == 0 || value.lanes == result.lanes, Fault::mixed_widths),
                      unless(value.lanes == 0 || value.is_vector == result.is_vector, Fault::bad_element),
                      unless(!direct || fits(value, target.elem), Fault::literal_does_not_fit)}),
            result,
            result};
}
template <class T, class V> struct Typing<Op::cast, T, V> : Judged<packed(judge_cast(sort_of<T>, sort_of<V>)), V, T> {};

constexpr Verdict judge_bit_cast(Sort target, Sort operand) {
    if (operand.is_tile()) return over_tiles(judge_bit_cast(target, element_sort(operand)), {operand});
    const Verdict met = meet({operand});
    const Sort value = met.result;
    if (target.lanes == 0 && bits_of(target.elem) == bits_of(value.elem)) {
        target.lanes = value.lanes;
        target.is_vector = value.is_vector;
    }
    const bool keeps_parts = target.is_vector ? value.is_vector && value.lanes == target.lanes : !value.is_vector;
    const auto size = [](Sort sort) {
        const bool plain = sort.kind == Sort::Kind::number && sort.elem != Elem::boolean && !is_size(sort.elem);
        return plain ? bits_of(sort.elem) * (sort.lanes == 0 ? 1 : sort.lanes) : 0;
    };
    return {first_of({met.fault,
                      unless(size(value) != 0 && size(value) == size(target) && keeps_parts, Fault::bad_bit_cast)}),
            target,
            target};
}
template <class T, class V>
struct Typing<Op::bit_cast, T, V> : Judged<packed(judge_bit_cast(sort_of<T>, sort_of<V>)), V, T> {};

// Structs are left out, so that users may give them operators and functions of their own.
// These are concepts, since g++ would mangle a variable's name for every tree.
template <class T>
concept RecordType = sort_of<T>.kind == Sort::Kind::record;
template <class A>
concept Record = Expression<A> && RecordType<typename A::cubex_yield::type>;
template <class A>
concept Kernelish = Expression<A> && !Record<A>;
template <class A, class B>
concept Kernelish2 = (Expression<A> || Expression<B>) && !Record<A> && !Record<B>;

struct AnyRecord {
    template <Record A> constexpr AnyRecord(const A&) {}
};
struct NoRecord {
    template <class A>
        requires(!Record<A>)
    constexpr NoRecord(const A&) {}
};

// These lose to any operator of the user's, since they must convert an operand.
#define CUBEX_NOT_ON_RECORDS(symbol)                                                                         \
    template <Record A> constexpr Refusal<Fault::no_operator, Type<A>> operator symbol(const A&, Anything) { \
        return {};                                                                                           \
    }                                                                                                        \
    template <Record B> constexpr Refusal<Fault::no_operator, Type<B>> operator symbol(NoRecord, const B&) { \
        return {};                                                                                           \
    }

#define CUBEX_OPERATOR(symbol, op)                           \
    template <class A, class B>                              \
        requires Kernelish2<A, B>                            \
    constexpr Apply<Op::op, 0, A, B> operator symbol(A, B) { \
        return {};                                           \
    }                                                        \
    CUBEX_NOT_ON_RECORDS(symbol)

// The place of `+=` and its kin is evaluated once.
#define CUBEX_ARITHMETIC(symbol, op)                                                                              \
    CUBEX_OPERATOR(symbol, op)                                                                                    \
    template <Kernelish P, class V> CUBEX_DETAIL_KEEP constexpr Update<Op::op, P, V> operator symbol## = (P, V) { \
        return {};                                                                                                \
    }                                                                                                             \
    CUBEX_NOT_ON_RECORDS(symbol## =)

CUBEX_ARITHMETIC(+, add)
CUBEX_ARITHMETIC(-, sub)
CUBEX_ARITHMETIC(*, mul)
CUBEX_ARITHMETIC(/, div)
CUBEX_ARITHMETIC(%, rem)
CUBEX_ARITHMETIC(&, bit_and)
CUBEX_ARITHMETIC(|, bit_or)
CUBEX_ARITHMETIC(^, bit_xor)
CUBEX_ARITHMETIC(<<, shl)
CUBEX_ARITHMETIC(>>, shr)
CUBEX_OPERATOR(==, eq)
CUBEX_OPERATOR(!=, ne)
CUBEX_OPERATOR(<, lt)
CUBEX_OPERATOR(<=, le)
CUBEX_OPERATOR(>, gt)
CUBEX_OPERATOR(>=, ge)
CUBEX_OPERATOR(&&, and_then)
CUBEX_OPERATOR(||, or_else)
#undef CUBEX_ARITHMETIC
#undef CUBEX_OPERATOR
#undef CUBEX_NOT_ON_RECORDS

template <Kernelish A> constexpr Apply<Op::neg, 0, A> operator-(A) { return {}; }
template <Kernelish A> constexpr Apply<Op::bit_not, 0, A> operator~(A) { return {}; }
template <Kernelish A> constexpr Apply<Op::logical_not, 0, A> operator!(A) { return {}; }
template <Fault fault = Fault::no_operator> constexpr Refusal<fault> operator-(AnyRecord) { return {}; }
template <Fault fault = Fault::no_operator> constexpr Refusal<fault> operator~(AnyRecord) { return {}; }

template <Kernelish A> constexpr Refusal<Fault::increment, Type<A>> operator++(const A&) { return {}; }
template <Kernelish A> constexpr Refusal<Fault::increment, Type<A>> operator--(const A&) { return {}; }
template <Kernelish A> constexpr Refusal<Fault::increment, Type<A>> operator++(const A&, int) { return {}; }
template <Kernelish A> constexpr Refusal<Fault::increment, Type<A>> operator--(const A&, int) { return {}; }

constexpr bool takes_records(Op op) {
    return info(op).rule == Rule::any || info(op).rule == Rule::shuffle || info(op).rule == Rule::choice;
}

// One operand must be an expression, or `erf(0.5)` in host code would find these functions.
template <Op op, class... A>
concept Takes = (Expression<A> || ...) && (takes_records(op) || !(Record<A> || ...));

template <Op op, class A, class... Rest> struct Folded {
    using type = A;
};
template <Op op, class A, class B, class... Rest>
struct Folded<op, A, B, Rest...> : Folded<op, Apply<op, 0, A, B>, Rest...> {};

}  // namespace cubex::detail::front

namespace cubex::lang {

#define CUBEX_FUNCTION(name, op, ...)                                                                         \
    requires detail::front::Takes<detail::Op::op,                                                             \
                                  __VA_ARGS__> constexpr detail::front::Apply<detail::Op::op, 0, __VA_ARGS__> \
    name(__VA_ARGS__) {                                                                                       \
        return {};                                                                                            \
    }
#define CUBEX_FUNCTION_1(name, op) template <class A> CUBEX_FUNCTION(name, op, A)
#define CUBEX_FUNCTION_2(name, op) template <class A, class B> CUBEX_FUNCTION(name, op, A, B)
#define CUBEX_FUNCTION_3(name, op) template <class A, class B, class C> CUBEX_FUNCTION(name, op, A, B, C)
#define CUBEX_SPELL_function(name, arity) CUBEX_FUNCTION_##arity(name, name)
#define CUBEX_SPELL_other(name, arity)
#define CUBEX_ROW(name, arity, rule, effect, group, spelling) CUBEX_SPELL_##spelling(name, arity)

CUBEX_DETAIL_OPS(CUBEX_ROW)

// Under `using namespace std`, operands of one type would take std's function. These have its signature and a
// constraint, and so come first. A named operand is used as a copy would use it.
#define CUBEX_BEFORE_STD(name, ...) \
    template <detail::front::Kernelish A> constexpr detail::front::Apply<detail::Op::name, 0, __VA_ARGS__> name
CUBEX_BEFORE_STD(min, A, A)(A&&, A&&) { return {}; }
CUBEX_BEFORE_STD(max, A, A)(A&&, A&&) { return {}; }
CUBEX_BEFORE_STD(clamp, A, A, A)(A&&, A&&, A&&) { return {}; }
CUBEX_BEFORE_STD(min, A, A)(const A& a, const A& b) { return min(A(a), A(b)); }
CUBEX_BEFORE_STD(max, A, A)(const A& a, const A& b) { return max(A(a), A(b)); }
CUBEX_BEFORE_STD(clamp, A, A, A)(const A& x, const A& low, const A& high) { return clamp(A(x), A(low), A(high)); }
#undef CUBEX_BEFORE_STD

/// The least of three or more numbers.
template <class... A>
    requires(sizeof...(A) > 2 && detail::front::Takes<detail::Op::min, A...>)
constexpr typename detail::front::Folded<detail::Op::min, A...>::type min(A...) {
    return {};
}
/// The greatest of three or more numbers.
template <class... A>
    requires(sizeof...(A) > 2 && detail::front::Takes<detail::Op::max, A...>)
constexpr typename detail::front::Folded<detail::Op::max, A...>::type max(A...) {
    return {};
}

/// The device's own forms, which are quicker, looser and not the same everywhere.
namespace fast {
/// `fast::div(a, b)` is the device's own approximate division.
CUBEX_FUNCTION_2(div, fast_div)
/// The device's own approximate reciprocal.
CUBEX_FUNCTION_1(recip, fast_recip)
/// The device's own approximate square root.
CUBEX_FUNCTION_1(sqrt, fast_sqrt)
/// The device's own approximate reciprocal square root.
CUBEX_FUNCTION_1(rsqrt, fast_rsqrt)
/// The device's own approximate exponential.
CUBEX_FUNCTION_1(exp, fast_exp)
/// The device's own approximate power of 2.
CUBEX_FUNCTION_1(exp2, fast_exp2)
/// The device's own approximate natural logarithm.
CUBEX_FUNCTION_1(log, fast_log)
/// The device's own approximate logarithm to base 2.
CUBEX_FUNCTION_1(log2, fast_log2)
/// `fast::pow(x, y)` is the device's own approximation of `x` to the power of `y`.
CUBEX_FUNCTION_2(pow, fast_pow)
/// The device's own approximate sine.
CUBEX_FUNCTION_1(sin, fast_sin)
/// The device's own approximate cosine.
CUBEX_FUNCTION_1(cos, fast_cos)
/// The device's own approximate hyperbolic tangent.
CUBEX_FUNCTION_1(tanh, fast_tanh)
}  // namespace fast

#undef CUBEX_ROW
#undef CUBEX_SPELL_other
#undef CUBEX_SPELL_function
#undef CUBEX_FUNCTION_3
#undef CUBEX_FUNCTION_2
#undef CUBEX_FUNCTION_1
#undef CUBEX_FUNCTION

/// Converts each lane to `T`. With a `Line` as `T` it also broadcasts a scalar.
template <class T, class A> constexpr detail::front::ApplyAs<detail::Op::cast, T, 0, A> cast(A) { return {}; }

/// Reinterprets the bits of a value as a `T`: lane by lane, or as a whole where the lanes differ in size.
template <class T, detail::front::Expression A>
constexpr detail::front::ApplyAs<detail::Op::bit_cast, T, 0, A> bit_cast(A) {
    return {};
}

/// `precise(x)` rounds every operation in `x`, and in the fns that it calls, and fuses none into an FMA.
template <class A> constexpr detail::front::Apply<detail::Op::precise, 0, A> precise(A) { return {}; }

}  // namespace cubex::lang
