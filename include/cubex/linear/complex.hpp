// Complex numbers.
#pragma once
#include <cubex/linear/vectors.hpp>

namespace cubex::detail::complex_numbers {

using namespace cubex::lang;
using front::Type;
using linear::Complex;

template <class T> struct Real : std::type_identity<T> {};
template <class T> struct Real<Complex<T>> : std::type_identity<T> {};
template <class A> using RealOf = typename Real<Type<A>>::type;

template <class A>
concept IsComplex = front::Expression<A> && !std::is_same_v<RealOf<A>, Type<A>>;
// A user's own struct brings its own operators.
template <class A, class B>
concept WithComplex = (IsComplex<A> && (IsComplex<B> || !front::Record<B>)) || (IsComplex<B> && !front::Record<A>);

// The real type of two operands, either of which may be complex.
template <class A, class B> struct Reals {
    static constexpr Verdict verdict = judge(Op::pow, {sort_of<RealOf<A>>, sort_of<RealOf<B>>});
    static constexpr Fault fault = first_of({verdict.fault, unless(verdict.result.lanes == 0, Fault::needs_scalar)});
    using type = Number<verdict.result.elem, 0>;
};
template <class F, class A, class B, class R = Reals<A, B>>
using OfTwo = front::Checked<F, R::fault, Complex<typename R::type>, typename R::type, A, B>;
template <class F, class A, class B, class R = Reals<A, B>>
using Compared = front::Checked<F, R::fault, bool, typename R::type, A, B>;
template <class F, class A> using OfOne = front::Checked<F, Fault::none, Type<A>, void, A>;
template <class F, class A> using RealOfOne = front::Checked<F, Fault::none, RealOf<A>, void, A>;

template <class Re, class Im> constexpr auto pair(Re re, Im im) {
    return make<Complex<typename Reals<Re, Im>::type>>(re, im);
}
template <class A> constexpr auto whole(A a) {
    if constexpr (IsComplex<A>) {
        return a;
    } else {
        return pair(a, 0_c);
    }
}

// A real operand takes no part in the imaginary sum, which keeps the sign of a zero and spares an infinity.
inline constexpr auto add = fn<"+">([]<class A, class B>(A a, B b) {
    if constexpr (!IsComplex<A>) {
        return pair(a + b.re, b.im);
    } else if constexpr (!IsComplex<B>) {
        return pair(a.re + b, a.im);
    } else {
        return pair(a.re + b.re, a.im + b.im);
    }
});
inline constexpr auto subtract = fn<"-">([]<class A, class B>(A a, B b) {
    if constexpr (!IsComplex<A>) {
        return pair(a - b.re, -b.im);
    } else if constexpr (!IsComplex<B>) {
        return pair(a.re - b, a.im);
    } else {
        return pair(a.re - b.re, a.im - b.im);
    }
});
inline constexpr auto multiply = fn<"*">([]<class A, class B>(A a, B b) {
    if constexpr (!IsComplex<A>) {
        return pair(a * b.re, a * b.im);
    } else if constexpr (!IsComplex<B>) {
        return pair(a.re * b, a.im * b);
    } else {
        return pair(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
    }
});
inline constexpr auto divide = fn<"/">([]<class A, class B>(A a, B b) {
    if constexpr (IsComplex<B>) {
        // Smith's method, in which the divisor is never squared.
        auto z = whole(a);
        auto is_flat = abs(b.re) >= abs(b.im);
        auto large = select(is_flat, b.re, b.im);
        auto small = select(is_flat, b.im, b.re);
        auto first = select(is_flat, z.re, z.im);
        auto second = select(is_flat, z.im, z.re);
        auto ratio = small / large;
        auto size = large + small * ratio;
        auto across = (second - first * ratio) / size;
        return pair((first + second * ratio) / size, select(is_flat, across, -across));
    } else {
        return pair(a.re / b, a.im / b);
    }
});
inline constexpr auto equal =
    fn<"==">([](auto a, auto b) { return whole(a).re == whole(b).re && whole(a).im == whole(b).im; });
inline constexpr auto unequal = fn<"!=">([](auto a, auto b) { return !equal(a, b); });
inline constexpr auto negate = fn<"-">([](auto z) { return pair(-z.re, -z.im); });

inline constexpr auto conj_of = fn<"conj">([](auto z) { return pair(z.re, -z.im); });
inline constexpr auto norm_of = fn<"norm">([](auto z) { return z.re * z.re + z.im * z.im; });
inline constexpr auto abs_of = fn<"abs">([](auto z) { return hypot(z.re, z.im); });
inline constexpr auto arg_of = fn<"arg">([](auto z) { return atan2(z.im, z.re); });
inline constexpr auto polar =
    fn<"polar">([](auto size, auto angle) { return pair(size * cos(angle), size * sin(angle)); });
inline constexpr auto exp_of =
    fn<"exp">([](auto z) { return pair(exp(z.re) * cos(z.im), select(z.im == 0_c, z.im, exp(z.re) * sin(z.im))); });
inline constexpr auto log_of = fn<"log">([](auto z) { return pair(log(hypot(z.re, z.im)), atan2(z.im, z.re)); });
// The larger part comes from a sum that cannot cancel, and the other from that.
inline constexpr auto sqrt_of = fn<"sqrt">([](auto z) {
    auto large = sqrt(abs(z.re) * 0.5_c + hypot(z.re * 0.5_c, z.im * 0.5_c));
    auto small = select(large == 0_c, 0_c, abs(z.im) * 0.5_c / large);
    return pair(select(z.re >= 0_c, large, small), copysign(select(z.re >= 0_c, small, large), z.im));
});

}  // namespace cubex::detail::complex_numbers

namespace cubex::linear {

/// A Complex of two floats.
template <class Re, class Im, class R = detail::complex_numbers::Reals<Re, Im>>
    requires detail::front::Kernelish2<Re, Im>
constexpr detail::front::MakeUnless<R::fault, detail::Op::make, Complex<typename R::type>, 0, Re, Im> complex(Re, Im) {
    return {};
}

/// `polar(magnitude, angle)` is the Complex with that magnitude, and that angle in radians.
template <class A, class B>
    requires detail::front::Kernelish2<A, B>
constexpr detail::complex_numbers::OfTwo<decltype(detail::complex_numbers::polar), A, B> polar(A, B) {
    return {};
}

#define CUBEX_OPERATOR(symbol, Result, name)                                                                         \
    template <class A, class B>                                                                                      \
        requires detail::complex_numbers::WithComplex<A, B>                                                          \
    constexpr detail::complex_numbers::Result<decltype(detail::complex_numbers::name), A, B> operator symbol(A, B) { \
        return {};                                                                                                   \
    }
/// The sum of two complex numbers. Either may be real.
CUBEX_OPERATOR(+, OfTwo, add)
/// The difference of two complex numbers. Either may be real.
CUBEX_OPERATOR(-, OfTwo, subtract)
/// The product of two complex numbers. Either may be real.
CUBEX_OPERATOR(*, OfTwo, multiply)
/// The quotient of two complex numbers, whose parts may reach half the largest float. Either may be real.
CUBEX_OPERATOR(/, OfTwo, divide)
/// Whether two complex numbers are equal. Either may be real.
CUBEX_OPERATOR(==, Compared, equal)
/// Whether two complex numbers differ. Either may be real.
CUBEX_OPERATOR(!=, Compared, unequal)
#undef CUBEX_OPERATOR

// These mean what std::complex's do, short of overflow.
#define CUBEX_FUNCTION(spelling, Result, name)                                                          \
    template <detail::complex_numbers::IsComplex A>                                                     \
    constexpr detail::complex_numbers::Result<decltype(detail::complex_numbers::name), A> spelling(A) { \
        return {};                                                                                      \
    }
/// The negative of a complex number.
CUBEX_FUNCTION(operator-, OfOne, negate)
/// The complex conjugate.
CUBEX_FUNCTION(conj, OfOne, conj_of)
/// The square of the magnitude of a complex number, as `std::norm`.
CUBEX_FUNCTION(norm, RealOfOne, norm_of)
/// The magnitude of a complex number.
CUBEX_FUNCTION(abs, RealOfOne, abs_of)
/// The phase of a complex number, in radians from -pi to pi.
CUBEX_FUNCTION(arg, RealOfOne, arg_of)
/// The complex exponential.
CUBEX_FUNCTION(exp, OfOne, exp_of)
/// The principal natural logarithm of a complex number.
CUBEX_FUNCTION(log, OfOne, log_of)
/// The principal square root of a complex number.
CUBEX_FUNCTION(sqrt, OfOne, sqrt_of)
#undef CUBEX_FUNCTION

}  // namespace cubex::linear
