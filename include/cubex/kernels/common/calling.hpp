// How the building blocks call a user's fns.
#pragma once
#include <algorithm>
#include <boost/hana/drop_back.hpp>
#include <boost/hana/tuple.hpp>
#include <cubex/kernels/functions.hpp>

namespace cubex::detail::blocks {

using namespace cubex::kernels;

template <class... Ts> struct List {};

using Same = std::remove_const_t<decltype(same)>;

template <class F, class... A> constexpr auto call_with(boost::hana::tuple<A...> all) {
    if constexpr (fn_takes<F, A...> || sizeof...(A) == 0) {
        return F{}(A{}...);
    } else {
        return call_with<F>(boost::hana::drop_back(all));
    }
}

// Calls a fn with as many of these names or pure values, from the first, as it takes.
template <class F, class... A> constexpr auto call_leading(F, A...) {
    static_assert(is_fn<F>, "cubex: a building block takes fn(lambda), and not a bare lambda");
    return call_with<F>(boost::hana::tuple<A...>{});
}
template <class F, class... A> using ResultOf = element_t<decltype(call_leading(F{}, A{}...))>;
template <class T> using Any = decltype(empty<T>());

// What stands for a missing `after`: a result that was only widened goes back to `T`.
template <class T>
inline constexpr auto narrowed = fn<"narrowed">([](auto x) {
    if constexpr (std::is_same_v<element_t<decltype(x)>, Widened<T>>) {
        return cast<T>(x);
    } else {
        return x;
    }
});
template <class T> using Narrowed = std::remove_const_t<decltype(narrowed<T>)>;

// The line whose lanes are `make(lane)`. Its names come from lambdas, since `make` may itself call `make_line`.
template <int lanes, class Make> constexpr auto make_line(Make make) {
    using T = element_t<decltype(make(0_c))>;
    return let(var(empty<Line<T, lanes>>()), [=](auto made) {
        return block(unroll(range(lit<lanes>), [=](auto lane) { return made[lane] = make(lane); }), made);
    });
}

}  // namespace cubex::detail::blocks
