// Making lines, and folding their lanes.
#pragma once
#include <cubex/lang/control.hpp>
#include <cubex/lang/memory.hpp>

namespace cubex::detail::front {

// `T` is void where the lanes decide.
template <class T, class... Ts> constexpr Verdict judge_line() {
    Verdict verdict = std::is_void_v<T> ? meet({sort_of<Ts>...})
                                        : Verdict{first_of({convert_fault<T, Ts>()...}), sort_of<T>, sort_of<T>};
    verdict.fault = first_of({verdict.fault,
                              unless(verdict.result.kind == Sort::Kind::number, Fault::needs_number),
                              unless(verdict.result.lanes == 0, Fault::needs_scalar),
                              unless(is_line_width(sizeof...(Ts)), Fault::bad_width)});
    verdict.result.lanes = sizeof...(Ts);
    return verdict;
}
template <class T, class... Ts> struct Typing<Op::line, T, Ts...> : Judged<packed(judge_line<T, Ts...>()), Ts...> {};

template <int lanes, class V, Verdict verdict = meet({sort_of<V>})>
struct Filling : Gives<Number<verdict.result.elem, lanes>,
                       first_of({verdict.fault,
                                 unless(verdict.result.kind == Sort::Kind::number, Fault::needs_number),
                                 unless(verdict.result.lanes == 0, Fault::needs_scalar),
                                 unless(is_line_width(lanes), Fault::bad_width)}),
                       V> {};

// Joins the lanes pairwise. A scalar counts as one lane.
template <Op op, int first, int count, class X> constexpr auto fold_lanes(X x) {
    if constexpr (sort_of<Type<X>>.lanes == 0) {
        return x;
    } else if constexpr (count == 1) {
        return x[lang::lit<first>];
    } else {
        return Apply<op,
                     0,
                     decltype(fold_lanes<op, first, count / 2>(x)),
                     decltype(fold_lanes<op, first + count / 2, count - count / 2>(x))>{};
    }
}

template <Op op, Text name>
inline constexpr auto fold = lang::fn<name>([](auto x) { return fold_lanes<op, 0, lang::lanes_of<decltype(x)>>(x); });

// Narrow floats are squared and summed in f32, where they neither overflow nor lose their small lanes.
template <class X> constexpr auto widened(X x) {
    if constexpr (is_float(sort_of<Type<X>>.elem) && bits_of(sort_of<Type<X>>.elem) < 32) {
        return lang::cast<f32>(std::move(x));
    } else {
        return x;
    }
}

}  // namespace cubex::detail::front

namespace cubex::lang {

/// A line of these lanes, of type `T` or else the type in which they meet.
template <class T = void, class... A> constexpr detail::front::ApplyAs<detail::Op::line, T, 0, A...> line(A...) {
    return {};
}

/// A line with `value` in each of its lanes.
template <int lanes, class V>
constexpr detail::front::Build<detail::front::Filling<lanes, detail::front::Type<V>>, detail::Op::cast, 0, V> fill(V) {
    return {};
}

/// `fill<Line<f16, 4>>(1_c)` is a line of that type with a value in each of its lanes.
template <class L, class V>
constexpr detail::front::MakeUnless<detail::front::convert_fault<L, detail::front::Type<V>>(), detail::Op::cast, L, 0,
                                    V>
fill(V) {
    return {};
}

/// A line, a scalar or a struct of zeros.
template <class T>
constexpr detail::front::MakeUnless<detail::unless(detail::front::is_element<T>, detail::Fault::bad_element),
                                    detail::Op::constant, T, 0>
empty() {
    return {};
}

/// Whether every lane of a line of `bool` is true.
template <detail::front::Kernelish X> constexpr auto all(X x) {
    // Negating twice refuses what is not bool.
    return detail::front::fold<detail::Op::bit_and, "all">(!!std::move(x));
}
/// Whether any lane of a line of `bool` is true.
template <detail::front::Kernelish X> constexpr auto any(X x) {
    return detail::front::fold<detail::Op::bit_or, "any">(!!std::move(x));
}

/// The sum of the lanes of a line or a `Vec`. Narrow floats are summed in f32.
template <detail::front::Kernelish X> constexpr auto lane_sum(X x) {
    return cast<scalar_t<X>>(detail::front::fold<detail::Op::add, "lane_sum">(detail::front::widened(std::move(x))));
}
/// The least lane of a line or a `Vec`.
template <detail::front::Kernelish X> constexpr auto lane_min(X x) {
    return detail::front::fold<detail::Op::min, "lane_min">(std::move(x));
}
/// The greatest lane of a line or a `Vec`.
template <detail::front::Kernelish X> constexpr auto lane_max(X x) {
    return detail::front::fold<detail::Op::max, "lane_max">(std::move(x));
}

/// The dot product of two lines or two `Vec`s. Narrow floats are multiplied and summed in f32.
template <detail::front::Kernelish A, detail::front::Kernelish B> constexpr auto dot(A a, B b) {
    using Product = decltype(std::move(a) * std::move(b));
    return cast<scalar_t<Product>>(
        lane_sum(detail::front::widened(std::move(a)) * detail::front::widened(std::move(b))));
}

/// The Euclidean length of a line or a `Vec` of floats.
template <detail::front::Kernelish X> constexpr auto magnitude(X x) {
    return cast<scalar_t<X>>(
        let(detail::front::widened(std::move(x)), [](auto wide) { return sqrt(dot(wide, wide)); }));
}

/// A line or a `Vec` of floats, scaled to a length of 1.
template <detail::front::Kernelish X> constexpr auto normalize(X x) {
    return cast<scalar_t<X>>(
        let(detail::front::widened(std::move(x)), [](auto wide) { return wide * rsqrt(dot(wide, wide)); }));
}

}  // namespace cubex::lang
