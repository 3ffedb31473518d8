// Statements and loops.
#pragma once
#include <cubex/lang/binders.hpp>

namespace cubex::detail::front {

// Checks a statement or a value without asking for its type, which would apply the lambdas in it.
template <class A> constexpr Fault body_fault() {
    if constexpr (is_tree<A>) {
        using T = Written<A>;
        const bool lazy = std::is_same_v<T, Last> || std::is_same_v<T, Either> || std::is_same_v<T, Returned>;
        return lazy ? Fault::none : operand_fault(sort_of<typename Decay<T>::type>);
    }
    return std::is_arithmetic_v<A> ? Fault::raw_number : Fault::not_an_expression;
}

template <class... Ts> struct Meeting {
    static constexpr Verdict verdict = meet({sort_of<Ts>...});
    using Met = typename Judged<verdict, Ts...>::type;
    using type = std::conditional_t<
        any_of({std::is_void_v<Ts>...}), void,
        std::conditional_t<
            verdict.fault == Fault::reported, Poison,
            std::conditional_t<first_of({verdict.fault, record_fault<Ts...>()}) == Fault::none, Met, Arms>>>;
};
template <Op op, u64 number, class Selector, class... Trees>
struct Yield<Node<op, Either, number, Selector, Trees...>> : Meeting<typename Yield<Trees>::type...> {};

template <Op op, class T, class C, class... S>
using Guarded = typename Unless<first_of({condition_fault(sort_of<Type<C>>), body_fault<S>()...}),
                                Type<C>>::template handle<Node<op, T, 0, TreeOf<C>, TreeOf<S>...>>;

// The operands of a case are its labels and then its body, so a default has one.
template <class Tree> inline constexpr int case_operands = 0;
template <class... Args> inline constexpr int case_operands<Node<Op::case_, Last, 0, Args...>> = sizeof...(Args);

template <class... A> constexpr Fault case_fault() {
    int labels = 0;
    for (const Sort sort : {sort_of<typename Decay<Written<A>>::type>...}) {
        if (++labels < static_cast<int>(sizeof...(A)) && sort.kind != Sort::Kind::whole) {
            return first_of({unless(sort.kind != Sort::Kind::raw, Fault::raw_number), Fault::bad_case});
        }
    }
    return body_fault<LastOf<A...>>();
}

template <class X, class... Cases> constexpr Fault switch_fault() {
    const int operands[] = {case_operands<TreeOf<Cases>>...};
    bool ordered = true;
    for (std::size_t i = 0; i < sizeof...(Cases); ++i)
        ordered = ordered && operands[i] >= (i + 1 < sizeof...(Cases) ? 2 : 1);
    return first_of({value_fault(sort_of<Type<X>>),
                     unless(!any_of({std::is_same_v<Written<Cases>, Poison>...}), Fault::reported),
                     unless(ordered && index_fault(sort_of<Type<X>>) == Fault::none, Fault::bad_case)});
}

template <class... Ts> constexpr Verdict judge_range() {
    const Sort sorts[] = {sort_of<Ts>...};
    return detail::judge_range(sorts, sorts + sizeof...(Ts));
}
template <class... Ts>
struct Typing<Op::range, Ts...>
    : Gives<Range<Number<judge_range<Ts...>().result.elem, 0>>, judge_range<Ts...>().fault, Ts...> {};

template <class T>
inline constexpr Fault range_fault = std::is_same_v<T, Poison> ? Fault::reported : Fault::needs_range;
template <class T> inline constexpr Fault range_fault<Range<T>> = Fault::none;

template <Op op, class R, class Lambda>
using Loop =
    typename Unless<first_of({range_fault<Written<R>>, unless(!is_tree<Lambda>, Fault::needs_range)})>::template handle<
        Open<op, void, TreeOf<R>, Later<Lambda>>>;

template <class Tree> struct Reversed {
    using type = Refusal<range_fault<typename Tree::type>>;
};
template <class T, u64 flags, class... Args> struct Reversed<Node<Op::range, T, flags, Args...>> {
    using type = HandleOf<Node<Op::range, T, flags ^ range_is_reversed, Args...>>;
};

template <class V> struct Typing<Op::return_, V> : Gives<void, value_fault(sort_of<V>), V> {};

// A statement that is complete as it stands, and may also be written as a call.
template <Op op> struct Bare : Make<op, void, 0> {
    constexpr Make<op, void, 0> operator()() const { return {}; }
};

struct Return : Bare<Op::return_> {
    using Bare::operator();
    template <class V> constexpr Apply<Op::return_, 0, V> operator()(V) const { return {}; }
};

template <class Lambda, int... i> constexpr auto repeat(const Lambda&, std::integer_sequence<int, i...>) {
    return HandleOf<Node<Op::block, void, 0, typename Applied<Lambda, std::integral_constant<int, i>>::tree...>>{};
}

}  // namespace cubex::detail::front

namespace cubex::lang {

/// Runs its operands in order. The last may be its value.
template <class... S>
constexpr detail::front::MakeUnless<detail::first_of({detail::front::body_fault<S>()...}), detail::Op::block,
                                    std::conditional_t<sizeof...(S) == 0, void, detail::front::Last>, 0, S...>
    block(S...) {
    return {};
}

template <class C, class S> constexpr detail::front::Guarded<detail::Op::if_, void, C, S> if_(C, S) { return {}; }

/// A value if both arms are.
template <class C, class A, class B>
constexpr detail::front::Guarded<detail::Op::if_, detail::front::Either, C, A, B> if_(C, A, B) {
    return {};
}

/// `case_(literals..., body)`. Cases do not fall through.
template <class Label, class Next, class... Rest>
constexpr detail::front::MakeUnless<detail::front::case_fault<Label, Next, Rest...>(), detail::Op::case_,
                                    detail::front::Last, 0, Label, Next, Rest...>
case_(Label, Next, Rest...) {
    return {};
}

template <class S>
constexpr detail::front::MakeUnless<detail::front::body_fault<S>(), detail::Op::case_, detail::front::Last, 0, S>
default_(S) {
    return {};
}

/// A value if it has a default and every case is one. `break_` inside it leaves the loop around it.
template <class X, class Case, class... Cases>
constexpr detail::front::MakeUnless<
    detail::front::switch_fault<X, Case, Cases...>(), detail::Op::switch_,
    std::conditional_t<detail::front::case_operands<detail::front::TreeOf<detail::front::LastOf<Case, Cases...>>> == 1,
                       detail::front::Either, void>,
    0, X, Case, Cases...>
switch_(X, Case, Cases...) {
    return {};
}

/// `range(end)`, `range(begin, end)` or `range(begin, end, step)`. A negative step counts down, and 0 gives nothing.
template <class... A>
    requires(sizeof...(A) >= 1 && sizeof...(A) <= 3)
constexpr detail::front::Apply<detail::Op::range, 0, A...> range(A...) {
    return {};
}

/// As `range`, and it may reach `end`.
template <class... A>
    requires(sizeof...(A) >= 1 && sizeof...(A) <= 3)
constexpr detail::front::Apply<detail::Op::range, detail::range_is_inclusive, A...> range_inclusive(A...) {
    return {};
}

/// The same indices, last first.
template <class R> constexpr typename detail::front::Reversed<detail::front::TreeOf<R>>::type reversed(R) { return {}; }

/// The bounds are evaluated once.
template <class R, class Lambda> constexpr detail::front::Loop<detail::Op::for_, R, Lambda> for_(R, Lambda) {
    return {};
}

/// A `for_` that the generator writes out in full, so its length must be constant.
template <class R, class Lambda> constexpr detail::front::Loop<detail::Op::unroll, R, Lambda> unroll(R, Lambda) {
    return {};
}

/// A block of `lambda(i)` for each `std::integral_constant` from 0 up to `count`, which is also a literal.
template <int count, class Lambda> constexpr auto static_for(const Lambda& lambda) {
    return detail::front::repeat(lambda, std::make_integer_sequence<int, count>{});
}

template <class C, class S> constexpr detail::front::Guarded<detail::Op::while_, void, C, S> while_(C, S) { return {}; }

/// Repeats until a jump leaves it.
template <class S>
constexpr detail::front::MakeUnless<detail::front::body_fault<S>(), detail::Op::loop, void, 0, S> loop(S) {
    return {};
}

inline constexpr detail::front::Bare<detail::Op::break_> break_{};
inline constexpr detail::front::Bare<detail::Op::continue_> continue_{};

/// Leaves the innermost fn, with a value if it is called with one. Outside a fn it leaves the kernel.
inline constexpr detail::front::Return return_{};

/// Ends this unit's work.
inline constexpr detail::front::Bare<detail::Op::terminate_> terminate_{};

}  // namespace cubex::lang
