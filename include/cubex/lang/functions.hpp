// Functions, and whether a call of one is pure.
#pragma once
#include <cubex/lang/binders.hpp>

namespace cubex::detail::front {

template <class Title, u64 number, class Call> struct Titled {
    using tree = Node<Op::called, Returned, number, Node<Op::data, Title, 0>, Call>;
};
template <u64 number, class Call> struct Titled<void, number, Call> {
    using tree = Call;
};
template <u64 number, class Title, class Call>
struct Yield<Node<Op::called, Returned, number, Title, Call>> : Yield<Call> {};

// <cubex/tiles.hpp> has the call that is made for each element of some tiles.
template <bool of_tiles> struct Calling;
template <> struct Calling<false> {
    template <class Lambda, class Title, class... A>
    using handle = HandleOf<typename Titled<
        Title, 0,
        Open<Op::call, Returned, std::conditional_t<HasTree<A>, TreeOf<A>, Passed<A>>..., Later<Lambda>>>::tree>;
};

template <Fault fault> struct CallUnless {
    template <class Lambda, class Title, class... A> using handle = Refusal<fault>;
};
template <> struct CallUnless<Fault::none> {
    template <class Lambda, class Title, class... A>
    using handle = typename Calling<any_of({sort_of<Type<A>>.is_tile()...})>::template handle<Lambda, Title, A...>;
};

template <class Lambda, class Title> struct Fn {
    // For a library function that has checked its arguments, and knows its result.
    template <class T, class... Trees>
    using Giving = Node<Op::called, T, 0, Node<Op::data, Title, 0>, Open<Op::call, Returned, Trees..., Later<Lambda>>>;

    template <class... A>
    constexpr typename CallUnless<first_of({count_fault(sizeof...(A)),
                                            argument_fault<Written<A>>...,
                                            unless(!std::is_same<A, Fn>::value, Fault::recursion)...})>::
        template handle<Lambda, Title, A...> operator()(A...) const {
        return {};
    }
};

template <class F> struct IsFn : std::false_type {};
template <class Lambda, class Title> struct IsFn<Fn<Lambda, Title>> : std::true_type {};

template <class F, class... A> struct FnTakes : std::false_type {};
template <class Lambda, class Title, class... A>
struct FnTakes<Fn<Lambda, Title>, A...> : std::is_invocable<Lambda, A...> {};

// Closed by itself, a call names its arguments by their places. It is closed above any name that they may hold.
inline constexpr u64 own_level = u64{1} << 32;
template <class Call> using ClosedAlone = typename Close<Call, own_level, 0>::tree;

template <class Tree, u64 level> struct Mentions;
template <Op op, class T, u64 number, class... Args, u64 level> struct Mentions<Node<op, T, number, Args...>, level> {
    enum : bool { value = (op == Op::bound && number == level) || any_of({Mentions<Args, level>::value...}) };
};

template <class Call, u64 index> struct UsesArgument;
template <class... Operands, u64 index> struct UsesArgument<Open<Op::call, Returned, Operands...>, index> {
    enum : bool {
        value = index + 1 < sizeof...(Operands) &&
                Mentions<ClosedAlone<Open<Op::call, Returned, Operands...>>, own_level + index>::value
    };
};
template <u64 number, class Title, class Call, u64 index>
struct UsesArgument<Node<Op::called, Returned, number, Title, Call>, index> : UsesArgument<Call, index> {};

template <class Tree, class Name> struct Defines;
template <Op op, class T, u64 number, class... Args, class Name> struct Defines<Node<op, T, number, Args...>, Name> {
    enum : bool { value = any_of({Defines<Args, Name>::value...}) };
};
template <class Value, class Name> struct Defines<Node<Op::define, void, 0, Name, Value>, Name> : std::true_type {};

// Branches, loops and jumps matter only inside the call.
constexpr bool shows_outside(Op op) {
    const bool flow = is_among(op, Op::for_, Op::unroll, Op::loop, Op::break_, Op::continue_, Op::return_);
    return (changes(op) && !flow) || is_among(op, Op::assert_, Op::shared, Op::phase_barriers);
}

// Whether a part of a closed call has an effect outside it, or reads what may change there.
template <class Tree, class Call> struct Reaches;
template <Op op, class T, u64 number, class... Args, class Call> struct Reaches<Node<op, T, number, Args...>, Call> {
    static constexpr bool is_outer = op == Op::param || (op == Op::bound && (number < own_level || number == stand_in));
    enum : bool {
        value = shows_outside(op) ||
                (is_outer && (is_mutable<T> || ChangesUnder<Node<op, T, number, Args...>>::value)) ||
                any_of({Reaches<Args, Call>::value...})
    };
};
template <class T, u64 number, class Name, class Call>
struct Reaches<Node<Op::name, T, number, Name>, Call>
    : std::conjunction<std::bool_constant<is_mutable<T> || ChangesUnder<Node<Op::name, T, number, Name>>::value>,
                       std::negation<Defines<Call, Node<Op::name, T, number, Name>>>> {};

// The length and the shape of memory never change.
template <Op op, class T, Op leaf, class M, u64 number, class... Parts, class... Axis, class Call>
    requires(is_among(op, Op::len, Op::lines, Op::shape, Op::stride, Op::coordinate) &&
             is_among(leaf, Op::param, Op::bound, Op::name))
struct Reaches<Node<op, T, 0, Node<leaf, M, number, Parts...>, Axis...>, Call>
    : std::disjunction<std::bool_constant<Reaches<Axis, Call>::value>...> {};

template <class Call> struct CallReaches : Reaches<ClosedAlone<Call>, ClosedAlone<Call>> {};

// The second question applies the lambdas again, so it is asked only of a fn that has statements or variables.
template <class... Operands>
struct Changing<Open<Op::call, Returned, Operands...>>
    : std::conjunction<Changing<Trial<Op::call, Returned, Operands...>>,
                       CallReaches<Open<Op::call, Returned, Operands...>>> {};

}  // namespace cubex::detail::front

namespace cubex::lang {

/// Makes a device function from a lambda. Each argument is evaluated once and is read-only, and every call is inlined.
template <class Lambda> constexpr detail::front::Fn<Lambda, void> fn(const Lambda&) { return {}; }

/// `fn<"bend">(lambda)` makes a device function with a name for messages and listings.
template <detail::Text name, class Lambda> constexpr detail::front::Fn<Lambda, detail::Words<name>> fn(const Lambda&) {
    return {};
}

/// Whether `F` is the type of a fn.
template <class F>
concept is_fn = detail::front::IsFn<std::remove_cvref_t<F>>::value;

/// `uses_argument<decltype(f(a, b)), 1>` is whether the body of that fn mentions `b`. All its arguments must be
/// expressions.
template <class Call, u64 index>
concept uses_argument = bool{detail::front::UsesArgument<detail::front::TreeOf<Call>, index>::value};

/// Whether `F` is the type of a fn whose lambda can be called with expressions of the types `A`.
template <class F, class... A>
concept fn_takes = detail::front::FnTakes<std::remove_cvref_t<F>, A...>::value;

}  // namespace cubex::lang
