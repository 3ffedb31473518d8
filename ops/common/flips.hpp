// One kernel finds the least or the greatest element, and serves integers of either sign: its scalar `flip` has the
// bits to invert so that the wanted element is the greatest.
#pragma once
#include "common/exports.hpp"

namespace cubex_ops {

template <class T> using Flip = Scalar<"flip", Bits<Widened<T>>>;

// It reverses the order, and is its own inverse.
inline constexpr auto flip_term = fn<"flip_term">([]<class X>(X x, auto /*index*/, auto flip) {
    if constexpr (Float<element_t<X>>) {
        return x * select(flip != 0_c, cast<element_t<X>>(-1_c), 1_c);
    } else {
        return x ^ flip;
    }
});
template <class T>
inline constexpr auto flip_result =
    fn<"flip_result">([](auto x, auto index, auto flip) { return cast<T>(flip_term(x, index, flip)); });

template <class T> constexpr auto least() {
    if constexpr (Float<T>) {
        return limits<Widened<T>>::neg_infinity;
    } else {
        return limits<T>::min;
    }
}

}  // namespace cubex_ops
