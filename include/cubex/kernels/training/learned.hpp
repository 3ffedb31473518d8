// The extra parameters of a backward block, some of which have gradients of their own.
#pragma once
#include <cubex/autodiff.hpp>
#include <cubex/kernels/products/operands.hpp>

namespace cubex::kernels {

/// Marks an extra parameter of a backward building block as trainable. `Parameter` is a buffer or a tensor, each read
/// of which adds its gradient atomically to the same element of `Gradient`. The launcher takes the gradients last.
template <class Parameter, class Gradient> struct Learned {};

}  // namespace cubex::kernels

namespace cubex::detail::blocks {

template <class... A, class... B> constexpr List<A..., B...> operator+(List<A...>, List<B...>) { return {}; }

template <class X> struct Learning {
    using Parameter = X;
    using Gradients = List<>;
    static constexpr auto argument() { return 0_c; }
    static constexpr auto seen_as(auto) { return X{}; }
};
template <class X, class Gradient> struct Learning<Learned<X, Gradient>> {
    using Parameter = X;
    using Gradients = List<Gradient>;
    static constexpr auto argument() { return autodiff::accumulating(X{}, Gradient{}); }
    static constexpr auto seen_as(auto given) { return given; }
};

template <class X> using Unlearned = typename Learning<X>::Parameter;
template <class... Extra> using LearnedGradients = decltype((List<>{} + ... + typename Learning<Extra>::Gradients{}));
template <class... Extra> inline constexpr bool learns = !std::is_same_v<LearnedGradients<Extra...>, List<>>;

// The gradient of `x` in `F(x, given..., extra...)`. It adds to those of the extra parameters that are Learned.
template <class F, class... Extra> constexpr auto gradient_through(auto x, auto seed, auto... given) {
    auto whole = fn([=](auto own, auto... extra) {
        return call_leading(F{}, own, given..., Learning<Extra>::seen_as(extra)...);
    });
    return autodiff::vjp(whole)(std::move(x), Learning<Extra>::argument()..., std::move(seed));
}

// The lambda of a kernel or of steps, and a launch, with the parameters of a list.
template <class... All> constexpr auto taking_all(List<All...>, auto body) {
    return [=](All...) { return body; };
}
template <class... All> constexpr auto launch_with(auto kernels, List<All...>, auto... more) {
    return launch(kernels, All{}..., more...);
}

}  // namespace cubex::detail::blocks
