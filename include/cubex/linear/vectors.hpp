// Vectors of 2, 3 and 4. Every operation of the language takes them lane by lane, and `dot`, `magnitude` and
// `normalize` take them as they do lines.
#pragma once
#include <cubex/linear/parts.hpp>

namespace cubex::detail::front {

// `T` is void where the parts decide.
template <class T, class... Ts> constexpr Verdict judge_vector() {
    constexpr auto scalar = [](Sort sort) { return sort.is_vector ? number_sort(sort.elem) : sort; };
    Verdict verdict = meet({scalar(sort_of<Ts>)...});
    if constexpr (!std::is_void_v<T>) {
        const Fault fault = first_of(
            {unless(is_scalar<T>, Fault::bad_element), detail::convert_fault(sort_of<T>, scalar(sort_of<Ts>))...});
        verdict = {fault, sort_of<T>, sort_of<T>};
    }
    constexpr int count = (0 + ... + (sort_of<Ts>.is_vector ? sort_of<Ts>.lanes : 1));
    verdict.fault = first_of({verdict.fault,
                              unless(verdict.result.kind == Sort::Kind::number, Fault::needs_number),
                              unless(verdict.result.lanes == 0, Fault::needs_scalar),
                              unless(count >= 2 && count <= 4, Fault::bad_vector)});
    verdict.result.lanes = verdict.fault == Fault::none ? count : 2;
    verdict.result.is_vector = true;
    return verdict;
}

template <Text letters> struct Swizzle {
    static constexpr int count = sizeof letters.chars - 1;
    static constexpr u64 part(int i) {
        return i >= count                                           ? 0
               : letters.chars[i] == 'w'                            ? 4
               : letters.chars[i] >= 'x' && letters.chars[i] <= 'z' ? u64(letters.chars[i] - 'w')
                                                                    : 9;
    }
    static constexpr u64 number = part(0) | part(1) << 8 | part(2) << 16 | part(3) << 24;

    static constexpr bool repeats() {
        u64 seen = 0;
        for (int i = 0; i < count; ++i) seen |= u64{1} << part(i);
        return std::popcount(seen) != count;
    }
    static constexpr bool has_letters(u64 lanes) {
        return count >= 1 && count <= 4 && part(0) <= lanes && part(1) <= lanes && part(2) <= lanes && part(3) <= lanes;
    }
};
template <class S, class P, class V> struct Swizzling {
    static constexpr Fault fault = first_of({value_fault(sort_of<V>),
                                             unless(sort_of<V>.is_vector, Fault::needs_vector),
                                             unless(S::has_letters(u64(sort_of<V>.lanes)), Fault::bad_letters)});
    using T = Number<sort_of<V>.elem, S::count == 1 ? 0 : S::count, true>;
    using Rule = Gives<std::conditional_t<S::repeats(), T, typename PartOf<P, T>::type>, fault, V>;
};
template <class S, class A>
using Swizzled = Build<typename Swizzling<S, Written<A>, Type<A>>::Rule, Op::swizzle, S::number, A>;

// The floats in which some operands meet.
template <class... A> struct Floats {
    static constexpr Verdict verdict = judge(Op::pow, {sort_of<Type<A>>...});
    using Scalar = Number<verdict.result.elem, 0>;
    using type = Number<verdict.result.elem, verdict.result.lanes, verdict.result.is_vector>;
};
template <class F, class... A>
using OfFloats =
    Checked<F, Floats<A...>::verdict.fault, typename Floats<A...>::type, typename Floats<A...>::Scalar, A...>;
template <class F, class... A>
using ScalarOfFloats =
    Checked<F, Floats<A...>::verdict.fault, typename Floats<A...>::Scalar, typename Floats<A...>::Scalar, A...>;

}  // namespace cubex::detail::front

namespace cubex::detail::vectors {

using namespace cubex::lang;

inline constexpr auto cross = fn<"cross">([](auto a, auto b) {
    return make<element_t<decltype(a)>>(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
});
inline constexpr auto length = fn<"length">([](auto v) { return magnitude(v); });
inline constexpr auto distance = fn<"distance">([](auto a, auto b) { return magnitude(a - b); });
// This form gives each end exactly.
inline constexpr auto mix = fn<"mix">([](auto a, auto b, auto t) { return a * (1_c - t) + b * t; });
inline constexpr auto saturate = fn<"saturate">([](auto x) { return clamp(x, 0_c, 1_c); });
inline constexpr auto fract = fn<"fract">([](auto x) { return x - floor(x); });
inline constexpr auto step = fn<"step">([](auto edge, auto x) { return cast<scalar_t<decltype(x)>>(!(x < edge)); });
inline constexpr auto smoothstep = fn<"smoothstep">([](auto low, auto high, auto x) {
    auto t = clamp((x - low) / (high - low), 0_c, 1_c);
    return t * t * (3_c - 2_c * t);
});
inline constexpr auto reflect =
    fn<"reflect">([](auto ray, auto normal) { return ray - 2_c * dot(normal, ray) * normal; });
inline constexpr auto refract = fn<"refract">([](auto ray, auto normal, auto eta) {
    auto along = dot(normal, ray);
    auto k = 1_c - eta * eta * (1_c - along * along);
    return select(k < 0_c, 0_c, eta * ray - (eta * along + sqrt(k)) * normal);
});

}  // namespace cubex::detail::vectors

namespace cubex::linear {

/// A Vec of these scalars and the lanes of these Vecs, of type `T` or else the type in which they meet.
template <class T = void, class... A>
constexpr detail::front::Build<
    detail::front::Judged<detail::front::packed(detail::front::judge_vector<T, detail::front::Type<A>...>()),
                          detail::front::Type<A>...>,
    detail::Op::make, 0, A...>
vec(A...) {
    return {};
}

/// `swizzle<"zyx">(v)` picks 1 to 4 components of a Vec, in that order. With no letter twice, it may be assigned if `v`
/// may.
template <detail::Text letters, class A>
constexpr detail::front::Swizzled<detail::front::Swizzle<letters>, A> swizzle(A) {
    return {};
}

/// The cross product of two Vecs of 3 components.
template <class A, class B>
    requires detail::front::Expression<A>
constexpr detail::front::Checked<
    decltype(detail::vectors::cross),
    detail::first_of({detail::unless(detail::sort_of<detail::front::Type<A>>.lanes == 3 &&
                                         detail::sort_of<detail::front::Type<B>>.lanes == 3,
                                     detail::Fault::needs_vector),
                      detail::judge(detail::Op::mul,
                                    {detail::sort_of<detail::front::Type<A>>, detail::sort_of<detail::front::Type<B>>})
                          .fault}),
    detail::front::Type<A>, void, A, B>
    cross(A, B) {
    return {};
}

// These take floats: scalars, lines or Vecs.
#define CUBEX_FUNCTION(Result, name, count)                                             \
    template <class... A>                                                               \
        requires(sizeof...(A) == (count) && (detail::front::Expression<A> || ...))      \
    constexpr detail::front::Result<decltype(detail::vectors::name), A...> name(A...) { \
        return {};                                                                      \
    }
/// The Euclidean length of a Vec or a line of floats.
CUBEX_FUNCTION(ScalarOfFloats, length, 1)
/// The Euclidean distance between two points.
CUBEX_FUNCTION(ScalarOfFloats, distance, 2)
/// `mix(a, b, t)` interpolates linearly (lerp), from `a` where `t` is 0 to `b` where it is 1.
CUBEX_FUNCTION(OfFloats, mix, 3)
/// Clamps each lane of a float, a line or a Vec to the range from 0 to 1.
CUBEX_FUNCTION(OfFloats, saturate, 1)
/// The fractional part of each lane, `x - floor(x)`.
CUBEX_FUNCTION(OfFloats, fract, 1)
/// `step(edge, x)` is 0 where `x` is below `edge`, and otherwise 1.
CUBEX_FUNCTION(OfFloats, step, 2)
/// `smoothstep(low, high, x)` rises along a cubic from 0 at `low` to 1 at `high`.
CUBEX_FUNCTION(OfFloats, smoothstep, 3)
/// `reflect(ray, normal)` is the direction of a ray after a mirror with that normal, whose length is 1.
CUBEX_FUNCTION(OfFloats, reflect, 2)
/// `refract(ray, normal, eta)` is the direction of a refracted ray, where `eta` is the ratio of the refractive indices
/// and both vectors have a length of 1. Total internal reflection gives zeros.
CUBEX_FUNCTION(OfFloats, refract, 3)
#undef CUBEX_FUNCTION

}  // namespace cubex::linear
