// The fns that the building blocks are often given, and how they call a user's.
#pragma once
#include <algorithm>
#include <cubex/lang.hpp>
#include <tuple>

namespace cubex::kernels {

using namespace cubex::lang;

/// The type in which the blocks compute with a `T`: f32 for f16 and bf16, and otherwise `T` itself.
template <class T> using Widened = std::conditional_t<Float<T> && sizeof(T) < 4, f32, T>;

/// The unsigned integer of the size of `T`.
template <class T>
using Bits = std::conditional_t<sizeof(T) == 1, u8,
                                std::conditional_t<sizeof(T) == 2, u16, std::conditional_t<sizeof(T) == 4, u32, u64>>>;

/// The fn that changes nothing.
inline constexpr auto same = fn([](auto x) { return x; });
using Same = std::remove_const_t<decltype(same)>;

inline constexpr auto plus = fn([](auto a, auto b) { return a + b; });
inline constexpr auto times = fn([](auto a, auto b) { return a * b; });

/// The greater and the lesser of two numbers, or NaN if either is.
inline constexpr auto greater = fn([](auto a, auto b) { return select(a > b || a != a, a, b); });
inline constexpr auto lesser = fn([](auto a, auto b) { return select(a < b || a != a, a, b); });

/// An unsigned integer that is ordered as the number `x` is. -0 comes before 0, and a NaN lies past the infinity of its
/// sign.
inline constexpr auto ordered_bits = fn([](auto x) {
    using T = element_t<decltype(x)>;
    auto top = lit<Bits<T>{1} << (8 * sizeof(T) - 1)>;
    auto bits = bit_cast<Bits<T>>(x);
    if constexpr (Float<T>) {
        return select(bits >= top, ~bits, bits | top);
    } else if constexpr (std::is_signed_v<T>) {
        return bits ^ top;
    } else {
        return bits;
    }
});

}  // namespace cubex::kernels

namespace cubex::detail::blocks {

using namespace cubex::kernels;

template <class F> struct LambdaOf {
    static_assert(std::is_void_v<F>, "cubex: a building block takes fn(lambda), and not a bare lambda");
};
template <class Lambda> struct LambdaOf<front::Fn<Lambda>> : std::type_identity<Lambda> {};

template <class F, class All, std::size_t... index> constexpr auto call_with(std::index_sequence<index...>) {
    constexpr std::size_t count = sizeof...(index);
    if constexpr (std::is_invocable_v<typename LambdaOf<F>::type, std::tuple_element_t<index, All>...> || count == 0) {
        return F{}(std::tuple_element_t<index, All>{}...);
    } else {
        return call_with<F, All>(std::make_index_sequence<count - 1>{});
    }
}

// Calls a fn with as many of these names or pure values, from the first, as it takes.
template <class F, class... A> constexpr auto call_leading(F, A...) {
    return call_with<F, std::tuple<A...>>(std::index_sequence_for<A...>{});
}
template <class F, class... A> using ResultOf = element_t<decltype(call_leading(F{}, A{}...))>;
template <class T> using Any = decltype(empty<T>());

// What stands for a missing `after`: a result that was only widened goes back to `T`.
template <class T>
inline constexpr auto narrowed = fn([](auto x) {
    if constexpr (std::is_same_v<element_t<decltype(x)>, Widened<T>>) {
        return cast<T>(x);
    } else {
        return x;
    }
});
template <class T> using Narrowed = std::remove_const_t<decltype(narrowed<T>)>;

// The line whose lanes are `make(lane)`.
template <int lanes, class Make> constexpr auto make_line(Make make) {
    using T = element_t<decltype(make(0_c))>;
    return let(var(empty<Line<T, lanes>>()), [=](auto made) {
        return block(unroll(range(lit<lanes>), [=](auto lane) { return made[lane] = make(lane); }), made);
    });
}

}  // namespace cubex::detail::blocks
