// The distributions of cubex-ops, whose host code works out their arguments.
#pragma once
#include <cubex/kernels/random.hpp>

namespace cubex::detail::blocks {

// Also takes `low`, `width` and `top`, and draws `low + width * u` but at most `top`.
template <class T, int rank> constexpr auto uniform() {
    using A = Widened<T>;
    return random<rank, Scalar<"low", A>, Scalar<"width", A>, Scalar<"top", A>>(
        fn([](auto words, auto low, auto width, auto top) {
            return cast<T>(min(precise(low + width * standard_uniform<A>(words)), top));
        }));
}

// Also takes `mean` and `deviation`.
template <class T, int rank> constexpr auto normal() {
    using A = Widened<T>;
    return random<rank, Scalar<"mean", A>, Scalar<"deviation", A>>(fn([](auto words, auto mean, auto deviation) {
        return cast<T>(precise(mean + deviation * standard_normal<A>(words)));
    }));
}

// Also takes `chance`, in 2^32, and `one`, which an element is with that chance. Otherwise it is zero.
template <class T, int rank> constexpr auto bernoulli() {
    return random<rank, Scalar<"chance", u64>, Scalar<"one", T>>(
        fn([](auto words, auto chance, auto one) { return select(cast<u64>(words) < chance, one, empty<T>()); }));
}

}  // namespace cubex::detail::blocks
