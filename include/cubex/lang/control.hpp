// Statements and loops.
#pragma once
#include <cubex/lang/names.hpp>

namespace cubex::detail::front {

// Why operands cannot be run in turn. All but the last `values` of them are there for their effects.
constexpr Fault sequence_fault(std::size_t values, std::initializer_list<Fault> faults,
                               std::initializer_list<u64> measures) {
    u64 flags = 0;
    for (const u64* measure = measures.begin(); measure + values < measures.end(); ++measure) flags |= *measure;
    return first_of({first_of(faults), dropped_fault(flags)});
}
template <std::size_t values, class... S>
using Run = std::integral_constant<Fault, sequence_fault(values, {body_fault<Written<S>>...}, {TreeOf<S>::measure...})>;

template <class... Ts> struct Meeting {
    static constexpr Verdict verdict = over_tiles(meet({element_sort(sort_of<Ts>)...}), {sort_of<Ts>...});
    using Met = typename Judged<packed(verdict), Ts...>::type;
    using type = std::conditional_t<
        any_of({std::is_void_v<Ts>...}), void,
        std::conditional_t<
            verdict.fault == Fault::reported, Poison,
            std::conditional_t<first_of({verdict.fault, record_fault<Ts...>()}) == Fault::none, Met, Arms>>>;
};
template <Op op, u64 number, class Selector, class... Trees>
struct Yield<Node<op, Either, number, Selector, Trees...>> : Meeting<typename Yield<Trees>::type...> {};

template <Op op, class T, class C, class... S>
using Guarded = typename Unless<
    first_of({condition_fault(sort_of<Type<C>>), Run < std::is_void_v<T> ? 0 : sizeof...(S), S... > ::value}),
    Type<C>>::template handle<Node<op, T, 0, TreeOf<C>, TreeOf<S>...>>;

// The operands of a case are its labels and then its body, so a default has one.
template <class Tree> struct CaseOperands : std::integral_constant<int, 0> {};
template <class... Args>
struct CaseOperands<Node<Op::case_, Last, 0, Args...>> : std::integral_constant<int, sizeof...(Args)> {};

template <class... Ts> constexpr Fault case_fault() {
    int labels = 0;
    for (const Sort sort : {sort_of<Ts>...}) {
        if (++labels < static_cast<int>(sizeof...(Ts)) && sort.kind != Sort::Kind::whole) {
            return sort.kind == Sort::Kind::raw ? Fault::raw_number : Fault::bad_case;
        }
    }
    return body_fault<LastOf<Ts...>>;
}

constexpr Fault switch_fault(Sort selector, bool poisoned, std::initializer_list<int> cases) {
    bool ordered = true;
    for (const int& operands : cases) ordered = ordered && operands >= (&operands + 1 == cases.end() ? 1 : 2);
    return first_of({value_fault(selector),
                     unless(!poisoned, Fault::reported),
                     unless(ordered && index_fault(selector) == Fault::none, Fault::bad_case)});
}

template <class X, class... Cases>
using Switch =
    MakeUnless<switch_fault(sort_of<Type<X>>, any_of({std::is_same_v<Written<Cases>, Poison>...}),
                            {CaseOperands<TreeOf<Cases>>::value...}),
               Op::switch_, std::conditional_t<CaseOperands<TreeOf<LastOf<Cases...>>>::value == 1, Either, void>, 0, X,
               Cases...>;

template <class T> struct RangeMembers {
    // The type is deduced so that the message comes before any other.
    static constexpr auto begin() {
        static_assert(std::is_void_v<T>,
                      "cubex: C++'s `for` cannot run over a kernel's range: use for_(range(...), [=](auto i) {...})");
        return static_cast<const Refusal<Fault::reported>*>(nullptr);
    }
    static constexpr auto end() { return begin(); }
};
template <class T> struct Members<Range<T>> {
    template <class Tree> using base = RangeMembers<T>;
};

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
using Loop = typename Unless<first_of({range_fault<Written<R>>, lambda_fault<Written<Lambda>>})>::template handle<
    Open<op, void, TreeOf<R>, Later<Lambda>>>;

// Several statements as one.
template <class... S> struct Body {
    static constexpr Fault fault = Run<0, S...>::value;
    using tree = Node<Op::block, void, 0, TreeOf<S>...>;
};
template <class S> struct Body<S> {
    static constexpr Fault fault = Run<0, S>::value;
    using tree = TreeOf<S>;
};

template <class C, class Repeated>
using While = typename Unless<first_of({condition_fault(sort_of<Type<C>>), Repeated::fault}),
                              Type<C>>::template handle<Node<Op::while_, void, 0, TreeOf<C>, typename Repeated::tree>>;
template <class Repeated>
using Forever = typename Unless<Repeated::fault>::template handle<Node<Op::loop, void, 0, typename Repeated::tree>>;

// The step may count down whatever the type.
constexpr Fault fit_range(Sort index, std::initializer_list<Sort> literals) {
    int position = 0;
    for (Sort literal : literals) {
        if (++position == 3) literal.negative = false;
        if (!fits(literal, index.elem)) return Fault::literal_does_not_fit;
    }
    return Fault::none;
}

// A range for an index of type T. One of literals alone takes that type.
template <class T, class Tree> struct RangeFor {
    static constexpr Fault fault = first_of({range_fault<typename Tree::type>, Fault::needs_range});
    using tree = Tree;
};
template <class T, class U, u64 flags, class... Args> struct RangeFor<T, Node<Op::range, Range<U>, flags, Args...>> {
    static constexpr bool adapts =
        convert_fault<T, U>() != Fault::none && (sort_of<typename Args::type>.is_literal() && ...);
    static constexpr Fault fault =
        first_of({index_fault(sort_of<T>),
                  adapts ? fit_range(sort_of<T>, {sort_of<typename Args::type>...}) : convert_fault<T, U>()});
    using tree = Node<Op::range, Range<std::conditional_t<adapts, T, U>>, flags, Args...>;
};

// A Let and its range, any number of times, and then the statements.
template <Op op, class... S> struct Nest : Body<S...> {};
template <Op op, class N, class R, class... S>
    requires IsName<TreeOf<N>>::value
struct Nest<op, N, R, S...> {
    using Indices = RangeFor<Type<N>, TreeOf<R>>;
    static constexpr Fault fault =
        first_of({unless(IsLet<TreeOf<N>>::value, Fault::needs_let), Indices::fault, Nest<op, S...>::fault});
    using tree = Node<op, void, 0, TreeOf<N>, typename Indices::tree, typename Nest<op, S...>::tree>;
};

template <Op op, class N, class R, class... S>
using NamedLoop = typename Unless<IsName<TreeOf<N>>::value                ? Nest<op, N, R, S...>::fault
                                  : std::is_same_v<TreeOf<N>, PoisonTree> ? Fault::reported
                                                                          : Fault::needs_let,
                                  Type<N>, Written<R>>::template handle<typename Nest<op, N, R, S...>::tree>;

template <class Tree> struct Reversed {
    using type = Refusal<range_fault<typename Tree::type>>;
};
template <class T, u64 flags, class... Args> struct Reversed<Node<Op::range, T, flags, Args...>> {
    using type = HandleOf<Node<Op::range, T, flags ^ range_is_reversed, Args...>>;
};

template <class V> struct Typing<Op::return_, V> : Gives<void, value_fault(sort_of<V>), V> {};

// A statement that is complete as it stands, and may also be written as a call.
template <Op op, u64 number = 0> struct Bare : Make<op, void, number> {
    constexpr Make<op, void, number> operator()() const { return {}; }
};

struct Return : Bare<Op::return_> {
    using Bare::operator();
    template <class V> constexpr Apply<Op::return_, 0, V> operator()(V) const { return {}; }
};

template <class Lambda, int... i> constexpr auto repeat(const Lambda&, std::integer_sequence<int, i...>) {
    return HandleOf<
        Node<Op::block,
             void,
             0,
             BodyOf<Op::block, Lambda, typename Applied<Lambda, std::integral_constant<int, i>>::tree>...>>{};
}

}  // namespace cubex::detail::front

namespace cubex::lang {

/// Runs its operands in order. The last may be its value.
template <class... S>
CUBEX_DETAIL_KEEP constexpr detail::front::MakeUnless<
    detail::front::Run<sizeof...(S) == 0 ? 0 : 1, S...>::value, detail::Op::block,
    std::conditional_t<sizeof...(S) == 0, void, detail::front::Last>, 0, S...>
block(S...) {
    return {};
}

/// `if_(condition, statement)` runs the statement where the condition holds. Several statements need a `block`.
template <class C, class S> CUBEX_DETAIL_KEEP constexpr detail::front::Guarded<detail::Op::if_, void, C, S> if_(C, S) {
    return {};
}

/// `if_(condition, a, b)` runs `a` where the condition holds, and otherwise `b`. It is a value if both arms are.
template <class C, class A, class B>
CUBEX_DETAIL_KEEP constexpr detail::front::Guarded<detail::Op::if_, detail::front::Either, C, A, B> if_(C, A, B) {
    return {};
}

template <class C, class... S>
    requires(sizeof...(S) > 2)
constexpr detail::front::Refusal<detail::Fault::several_in_arm, detail::front::Type<C>> if_(C, S...) {
    return {};
}

/// `case_(literals..., body)` is an arm of a `switch_`. Cases do not fall through.
template <class Label, class Next, class... Rest>
constexpr detail::front::MakeUnless<
    detail::front::case_fault<detail::front::Written<Label>, detail::front::Written<Next>,
                              detail::front::Written<Rest>...>(),
    detail::Op::case_, detail::front::Last, 0, Label, Next, Rest...>
case_(Label, Next, Rest...) {
    return {};
}

/// The last arm of a `switch_`, which runs if no case matches.
template <class S>
constexpr detail::front::MakeUnless<detail::front::Run<1, S>::value, detail::Op::case_, detail::front::Last, 0, S>
default_(S) {
    return {};
}

/// `switch_(x, case_(...), ..., default_(...))` runs the arm that matches an integer. It is a value if it has a default
/// and every arm is one. A `break_` inside it leaves the loop around it.
template <class X, class Case, class... Cases>
constexpr detail::front::Switch<X, Case, Cases...> switch_(X, Case, Cases...) {
    return {};
}

/// The indices of a loop: `range(end)`, `range(begin, end)` or `range(begin, end, step)`, without `end` itself. A
/// negative step counts down, and a step of 0 gives no index.
template <class... A>
    requires(sizeof...(A) >= 1 && sizeof...(A) <= 3)
constexpr detail::front::Apply<detail::Op::range, 0, A...> range(A...) {
    return {};
}

/// The indices of a loop, as `range` gives them, but up to and including `end`.
template <class... A>
    requires(sizeof...(A) >= 1 && sizeof...(A) <= 3)
constexpr detail::front::Apply<detail::Op::range, detail::range_is_inclusive, A...> range_inclusive(A...) {
    return {};
}

/// The indices of a range, last first.
template <class R> constexpr typename detail::front::Reversed<detail::front::TreeOf<R>>::type reversed(R) { return {}; }

/// `for_(range(...), [=](auto i) {...})` is a loop whose index is the lambda's parameter. The bounds are evaluated
/// once.
template <class R, class Lambda> constexpr detail::front::Loop<detail::Op::for_, R, Lambda> for_(R, Lambda) {
    return {};
}

/// `for_(i, range(...), statements...)` is a loop whose index is the `Let` `i`. More such pairs make nested loops.
template <class N, class R, class S, class... Rest>
constexpr detail::front::NamedLoop<detail::Op::for_, N, R, S, Rest...> for_(N, R, S, Rest...) {
    return {};
}

/// A `for_` that the generator unrolls in full, so its range must be constant.
template <class R, class Lambda> constexpr detail::front::Loop<detail::Op::unroll, R, Lambda> unroll(R, Lambda) {
    return {};
}
template <class N, class R, class S, class... Rest>
constexpr detail::front::NamedLoop<detail::Op::unroll, N, R, S, Rest...> unroll(N, R, S, Rest...) {
    return {};
}

/// Runs `lambda(i)` for each `i` below `count`. `i` is a `std::integral_constant`, and so a constant of both C++ and
/// the kernel.
template <int count, class Lambda> constexpr auto static_for(const Lambda& lambda) {
    return detail::front::repeat(lambda, std::make_integer_sequence<int, count>{});
}

/// `while_(condition, statements...)` repeats the statements while the condition holds.
template <class C, class S, class... Rest>
constexpr detail::front::While<C, detail::front::Body<S, Rest...>> while_(C, S, Rest...) {
    return {};
}

/// Repeats its statements until a `break_` or a `return_` leaves it.
template <class S, class... Rest> constexpr detail::front::Forever<detail::front::Body<S, Rest...>> loop(S, Rest...) {
    return {};
}

/// Leaves the innermost loop.
inline constexpr detail::front::Bare<detail::Op::break_> break_{};
/// Goes on to the next iteration of the innermost loop.
inline constexpr detail::front::Bare<detail::Op::continue_> continue_{};

/// Leaves the innermost fn, with a value if it is called with one. Outside a fn it leaves the kernel.
inline constexpr detail::front::Return return_{};

/// Ends this unit's work.
inline constexpr detail::front::Bare<detail::Op::terminate_> terminate_{};

}  // namespace cubex::lang
