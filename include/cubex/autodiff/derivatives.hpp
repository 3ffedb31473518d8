// Fns that are made from fns. The types say only what is to be derived, and the generator derives it.
#pragma once
#include <cubex/lang/functions.hpp>
#include <cubex/lang/structs.hpp>

namespace cubex::detail::front {

// The lambda of a fn that is given whole tiles, and not their elements.
template <class Lambda> struct OnWholeTiles : Lambda {};

template <class Lambda, class Title> struct Fn<OnWholeTiles<Lambda>, Title> {
    template <class... A>
    constexpr typename Unless<first_of({count_fault(sizeof...(A)), argument_fault<Written<A>>...})>::template handle<
        typename Titled<Title, 0,
                        Open<Op::call, Returned, std::conditional_t<HasTree<A>, TreeOf<A>, Passed<A>>...,
                             Later<Lambda>>>::tree> operator()(A...) const {
        return {};
    }
};

template <class F> using AsFn = std::conditional_t<lang::is_fn<F>, F, Fn<OnWholeTiles<F>, void>>;
template <class F>
concept Derivable = std::is_class_v<F> && !Expression<F>;

template <class T>
inline constexpr bool has_gradient =
    sort_of<T>.kind == Sort::Kind::record ||
    ((sort_of<T>.kind == Sort::Kind::number || sort_of<T>.is_tile()) && is_float(sort_of<T>.elem));

template <class... A> struct Kept {
    using list = List<A...>;
    template <class... B> Kept<A..., B...> operator+(Kept<B...>) const;
};
template <bool keeps, class A> using KeptIf = std::conditional_t<keeps, Kept<A>, Kept<>>;

// The arguments of a call, by what becomes of them.
template <class... A> struct Sorted {
    using Varied = typename decltype((Kept<>{} + ... + KeptIf<has_gradient<Type<A>>, A>{}))::list;
    using Buffers =
        typename decltype((Kept<>{} + ... + KeptIf<sort_of<Type<A>>.kind == Sort::Kind::memory, A>{}))::list;
};

// The arguments that are the fn's own, and the rest.
template <Deriving how, class Own, class Rest> struct Parting {
    using own = Own;
    using rest = Rest;
};
template <Deriving how, class... Own, class Next, class... Rest>
    requires(sizeof...(Rest) >= (how == Deriving::jvp   ? (0U + ... + has_gradient<Type<Own>>)
                                 : how == Deriving::vjp ? 1
                                                        : 0))
struct Parting<how, List<Own...>, List<Next, Rest...>> : Parting<how, List<Own..., Next>, List<Rest...>> {};

template <class... X> struct GradientsOf : std::type_identity<Tuple<Type<X>...>> {};
template <class X> struct GradientsOf<X> : std::type_identity<Type<X>> {};
template <> struct GradientsOf<> : std::type_identity<void> {};

template <class T, class V> constexpr bool stands_for() {
    if constexpr (std::is_void_v<T> || std::is_void_v<V>) {
        return false;
    } else {
        return std::is_same_v<T, V> || std::is_same_v<V, Poison> || convert_fault<T, V>() == Fault::none;
    }
}
template <class... T, class... V> constexpr bool all_stand_for(List<T...>, List<V...>) {
    if constexpr (sizeof...(T) == sizeof...(V)) return (stands_for<T, V>() && ...);
    return false;
}

template <Deriving how, class F, class G, class Own, class Varied, class Buffers, class Rest> struct Derivation;
template <Deriving how, class F, class G, class... A, class... X, class... M, class... D>
struct Derivation<how, F, G, List<A...>, List<X...>, List<M...>, List<D...>> {
    using Call = Result<F, A...>;
    using R = Type<Call>;
    using Gradients = typename GradientsOf<X...>::type;
    static constexpr Fault fault = first_of(
        {unless(!std::is_same_v<R, Poison>, Fault::reported),
         unless(has_gradient<R>, Fault::no_float_result),
         unless(sizeof...(X) != 0 || (sizeof...(M) != 0 && (how == Deriving::grad || how == Deriving::vjp)),
                Fault::nothing_varies),
         unless(how != Deriving::grad || is_scalar<R> || sort_of<R>.is_tile(), Fault::needs_scalar_result),
         unless(how != Deriving::vjp || all_stand_for(List<R>{}, List<Type<D>...>{}), Fault::bad_seed),
         unless(how != Deriving::jvp || all_stand_for(List<Type<X>...>{}, List<Type<D>...>{}), Fault::bad_tangents)});
    static constexpr u64 number = DeriveShape{how, sizeof...(X), sizeof...(M)}.pack();

    static constexpr auto make() {
        if constexpr (fault != Fault::none) {
            return Refusal<fault, R>{};
        } else if constexpr (how == Deriving::vjp) {
            return Make<Op::derive, Gradients, number, X..., M..., D..., Make<Op::seed, R, 0>, Call>{};
        } else if constexpr (how != Deriving::with_gradient) {
            using T = std::conditional_t<how == Deriving::jvp, Tuple<R, R>, Gradients>;
            return Make<Op::derive, T, number, X..., M..., D..., Call>{};
        } else if constexpr (!lang::fn_takes<G, A..., Make<Op::seed, R, 0>>) {
            return Refusal<Fault::bad_rule, R>{};
        } else {
            using Rule = Result<G, A..., Make<Op::seed, R, 0>>;
            constexpr Fault rule_fault = unless(stands_for<Gradients, Type<Rule>>(), Fault::bad_rule);
            return MakeUnless<rule_fault, Op::derive, R, number, X..., M..., Call, Rule>{};
        }
    }
};

template <Deriving how, class F, class G, class Own, class Rest> struct DerivedCall;
template <Deriving how, class F, class G, class... A, class Rest> struct DerivedCall<how, F, G, List<A...>, Rest> {
    static constexpr bool is_callable = lang::fn_takes<F, A...>;
    using Made = Derivation<how, F, G, List<A...>, typename Sorted<A...>::Varied, typename Sorted<A...>::Buffers, Rest>;
};

template <Deriving how, class F, class G = void> struct Deriver {
    template <class... A>
    using For = DerivedCall<how, F, G, typename Parting<how, List<>, List<A...>>::own,
                            typename Parting<how, List<>, List<A...>>::rest>;

    // With the wrong number of arguments, vjp and jvp would leave f too few or too many.
    template <class... A>
        requires(For<A...>::is_callable || how == Deriving::vjp || how == Deriving::jvp)
    constexpr auto operator()(A...) const {
        if constexpr (For<A...>::is_callable) {
            return For<A...>::Made::make();
        } else {
            return Refusal<how == Deriving::vjp ? Fault::bad_seed : Fault::bad_tangents, Type<A>...>{};
        }
    }
};
template <Deriving how, class F, class G, class Title, class... A>
struct FnTakes<Fn<OnWholeTiles<Deriver<how, F, G>>, Title>, A...>
    : std::bool_constant<Deriver<how, F, G>::template For<A...>::is_callable> {};

template <Deriving how, Text name, class F, class G = void> constexpr auto derived() {
    if constexpr (!Derivable<F> || !(std::is_void_v<G> || Derivable<G>)) {
        return Refusal<unless(std::is_void_v<F>, Fault::not_a_function), F>{};
    } else if constexpr (std::is_void_v<G>) {
        return Fn<OnWholeTiles<Deriver<how, AsFn<F>>>, Words<name>>{};
    } else {
        return Fn<OnWholeTiles<Deriver<how, AsFn<F>, AsFn<G>>>, Words<name>>{};
    }
}

// A rule for a fn of elements is applied to elements too.
template <class F> inline constexpr bool takes_elements = false;
template <class Lambda, class Title> inline constexpr bool takes_elements<Fn<Lambda, Title>> = true;
template <class Lambda, class Title> inline constexpr bool takes_elements<Fn<OnWholeTiles<Lambda>, Title>> = false;

}  // namespace cubex::detail::front

namespace cubex::autodiff {

/// `grad(f)(x...)` is the gradient of each argument, of that argument's type, in a tuple if there are several. `f`
/// gives one float, or a tile that stands for the sum of its elements. It is a fn, or a bare lambda, which is then
/// given whole tiles. An argument that is an integer, a literal, a buffer or a fn is a constant, and gets no gradient.
template <class F> constexpr auto grad(const F&) { return detail::front::derived<detail::Deriving::grad, "grad", F>(); }

/// `vjp(f)(x..., seed)` is the vector-Jacobian product (reverse mode): the gradients of the arguments, as `grad` gives
/// them, for a result of any type whose own gradient is `seed`.
template <class F> constexpr auto vjp(const F&) { return detail::front::derived<detail::Deriving::vjp, "vjp", F>(); }

/// `jvp(f)(x..., dx...)` is the Jacobian-vector product (forward mode): a tuple of the result and its tangent.
template <class F> constexpr auto jvp(const F&) { return detail::front::derived<detail::Deriving::jvp, "jvp", F>(); }

/// `with_gradient(f, g)` is `f` with a custom gradient: `g(x..., seed)` gives what `vjp(f)` should.
template <class F, class G> constexpr auto with_gradient(const F&, const G&) {
    using namespace detail::front;
    constexpr auto how = detail::Deriving::with_gradient;
    if constexpr (takes_elements<F> && Derivable<G>) {
        return Fn<Deriver<how, F, AsFn<G>>, detail::Words<"with_gradient">>{};
    } else {
        return derived<how, "with_gradient", F, G>();
    }
}

}  // namespace cubex::autodiff
