// Bytes and bit fields within words, and dot products of packed 8-bit integers.
#pragma once
#include <cubex/lang/lines.hpp>

namespace cubex::detail::front {

constexpr Verdict judge_permute(Sort a, Sort b, Sort selector) {
    const auto is_word = [](Sort sort) { return sort.is_literal() || sort.elem == Elem::u32; };
    Verdict verdict = meet({number_sort(Elem::u32), a, b, selector});
    verdict.fault = first_of({value_fault(a),
                              value_fault(b),
                              value_fault(selector),
                              unless(is_word(a) && is_word(b) && is_word(selector), Fault::bad_permute),
                              verdict.fault});
    return verdict;
}
template <class A, class B, class S>
struct Typing<Op::permute_bytes, A, B, S> : Judged<packed(judge_permute(sort_of<A>, sort_of<B>, sort_of<S>)), A, B, S> {
};

// `bits` is the type in which the word and the field meet. The offset and the count may be lines too.
constexpr Fault bitfield_fault(Verdict bits, Sort offset, Sort count) {
    Sort shape = bits.result;
    shape.elem = Elem::u32;
    const Fault place = meet({shape, offset, count}).fault;
    return first_of({bits.fault,
                     unless(is_int(bits.result.elem) && !is_size(bits.result.elem) && place != Fault::mixed_types,
                            Fault::bad_bitfield),
                     place});
}

// An offset or a count as a u32 that is at most the width of `T`.
template <class T, class N> constexpr auto within_width(N n) {
    return lang::cast<u32>(lang::min(std::move(n), lang::limits<T>::bits));
}

template <class T>
inline constexpr auto extracted = lang::fn<"bitfield_extract">([](auto x, auto offset, auto count) {
    using namespace lang;
    auto size = min(count, limits<T>::bits - offset);
    auto spare = limits<T>::bits - size;
    if constexpr (is_signed(sort_of<T>.elem)) {
        return select(size == 0_c, 0_c, x << (spare - offset) >> spare);
    } else {
        return select(size == 0_c, 0_c, x >> offset & limits<T>::max >> spare);
    }
});

template <class T>
inline constexpr auto inserted = lang::fn<"bitfield_insert">([](auto x, auto field, auto offset, auto count) {
    using namespace lang;
    auto size = min(count, limits<T>::bits - offset);
    auto ones = cast<T>(limits<std::make_unsigned_t<T>>::max >> (limits<T>::bits - size));
    auto mask = select(size == 0_c, 0_c, ones << offset);
    return (x & ~mask) | (field << offset & mask);
});

template <class A, class B>
using DotSum = std::conditional_t<sort_of<A>.elem == Elem::u8 && sort_of<B>.elem == Elem::u8, u32, i32>;

constexpr Fault packed_dot_fault(Sort a, Sort b, Sort sum, Sort result) {
    const auto is_packed = [](Sort sort) {
        return is_int(sort.elem) && bits_of(sort.elem) == 8 && sort.lanes >= 4 && !sort.is_vector;
    };
    return first_of({value_fault(a),
                     value_fault(b),
                     unless(is_packed(a) && is_packed(b), Fault::bad_packed_dot),
                     unless(a.lanes == b.lanes, Fault::mixed_widths),
                     detail::convert_fault(result, sum)});
}

// Adds the products of `count` words of two lines to a u32. Where one has a sign and the other none, that is `a`.
template <Op op, int count, class A, class B, class S> constexpr auto dot_of_words(A a, B b, S sum) {
    if constexpr (count == 0) {
        return sum;
    } else {
        using Word = decltype(a[lang::lit<count - 1>]);
        return Make<op,
                    u32,
                    0,
                    Word,
                    decltype(b[lang::lit<count - 1>]),
                    decltype(dot_of_words<op, count - 1>(a, b, sum))>{};
    }
}

template <bool a_has_sign, bool b_has_sign>
inline constexpr auto byte_dot = lang::fn<"packed_dot">([](auto a, auto b, auto sum) {
    constexpr int words = lang::lanes_of<decltype(a)>;
    if constexpr (a_has_sign == b_has_sign) {
        return dot_of_words<a_has_sign ? Op::dot_i8 : Op::dot_u8, words>(a, b, sum);
    } else if constexpr (a_has_sign) {
        return dot_of_words<Op::dot_i8_u8, words>(a, b, sum);
    } else {
        return dot_of_words<Op::dot_i8_u8, words>(b, a, sum);
    }
});

}  // namespace cubex::detail::front

namespace cubex::lang {

/// Four of the eight bytes of two `u32`s, lane by lane. Nibble `i` of `selector` names byte `i` of the result: 0 to 3
/// are the bytes of `a` from the lowest, and 4 to 7 those of `b`.
template <class A, class B, class S>
constexpr detail::front::Apply<detail::Op::permute_bytes, 0, A, B, S> permute_bytes(A, B, S) {
    return {};
}

/// The `count` bits of `x` from bit `offset` up, lane by lane, with their sign extended if `x` has one.
template <class X, class Offset, class Count> constexpr auto bitfield_extract(X x, Offset offset, Count count) {
    using namespace detail;
    using front::Type;
    constexpr Verdict bits = meet({sort_of<Type<X>>});
    constexpr Fault fault = front::bitfield_fault(bits, sort_of<Type<Offset>>, sort_of<Type<Count>>);
    if constexpr (fault != Fault::none) {
        return front::Refusal<fault, Type<X>, Type<Offset>, Type<Count>>{};
    } else {
        using T = Number<bits.result.elem, 0>;
        return front::extracted<T>(cast<T>(std::move(x)),
                                   front::within_width<T>(std::move(offset)),
                                   front::within_width<T>(std::move(count)));
    }
}

/// `x` with its `count` bits from bit `offset` up replaced by the lowest of `field`, lane by lane.
template <class X, class Field, class Offset, class Count>
constexpr auto bitfield_insert(X x, Field field, Offset offset, Count count) {
    using namespace detail;
    using front::Type;
    constexpr Verdict bits = meet({sort_of<Type<X>>, sort_of<Type<Field>>});
    constexpr Fault fault = front::bitfield_fault(bits, sort_of<Type<Offset>>, sort_of<Type<Count>>);
    if constexpr (fault != Fault::none) {
        return front::Refusal<fault, Type<X>, Type<Field>, Type<Offset>, Type<Count>>{};
    } else {
        using T = Number<bits.result.elem, 0>;
        return front::inserted<T>(cast<T>(std::move(x)),
                                  cast<T>(std::move(field)),
                                  front::within_width<T>(std::move(offset)),
                                  front::within_width<T>(std::move(count)));
    }
}

/// `sum` plus the dot product of two lines of 4, 8 or 16 `i8` or `u8` (`dp4a`). It is an `i32`, or a `u32` if both are
/// unsigned.
template <class A, class B, class S> constexpr auto packed_dot(A a, B b, S sum) {
    using namespace detail;
    using front::Type;
    using Sum = front::DotSum<Type<A>, Type<B>>;
    constexpr Sort left = sort_of<Type<A>>;
    constexpr Sort right = sort_of<Type<B>>;
    constexpr Fault fault = front::packed_dot_fault(left, right, sort_of<Type<S>>, sort_of<Sum>);
    if constexpr (fault != Fault::none) {
        return front::Refusal<fault, Type<A>, Type<B>, Type<S>>{};
    } else {
        using Words = Line<u32, left.lanes / 4>;
        return cast<Sum>(
            front::byte_dot<is_signed(left.elem), is_signed(right.elem)>(bit_cast<Words>(std::move(a)),
                                                                         bit_cast<Words>(std::move(b)),
                                                                         cast<u32>(cast<Sum>(std::move(sum)))));
    }
}

template <class A, class B> constexpr auto packed_dot(A a, B b) { return packed_dot(std::move(a), std::move(b), 0_c); }

}  // namespace cubex::lang
