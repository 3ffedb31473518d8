// Binders wait, holding their lambdas' types. When the kernel closes, each name is numbered by its level and only then
// is the lambda applied. So the closed type holds no closure, and is equal for kernels that differ only in names.
#pragma once
#include <cubex/lang/operators.hpp>
#include <utility>

namespace cubex::detail::front {

inline constexpr u64 stand_in = ~0ULL;  // the level of every name while only a type is asked for

template <class Lambda> struct Later {  // is applied to the names so far, and gives an operand
    enum : u64 { measure = Measure::join(0, false, {}) };
};
template <class Object> struct Passed : Later<void> {};  // is handed on as it is

template <Op op, class T, class... Operands> struct Open {
    using type = T;
    enum : u64 { measure = Measure::join(Measure::open, std::is_void_v<T>, {Operands::measure...}) };
};

// Checks a statement or a value without asking for its type, which would apply the lambdas in it.
template <class T> inline constexpr Fault body_fault = operand_fault(sort_of<typename Decay<T>::type>);
template <> inline constexpr Fault body_fault<Last> = Fault::none;
template <> inline constexpr Fault body_fault<Either> = Fault::none;
template <> inline constexpr Fault body_fault<Returned> = Fault::none;

constexpr Fault dropped_fault(u64 measure) { return unless((measure & Measure::idle) == 0, Fault::dropped_value); }

template <class Lambda, class... Names> using Result = decltype(std::declval<Lambda>()(std::declval<Names>()...));

// No line of the user's is being compiled when a binder closes. clang's name for a lambda has its line, and g++ shows
// it for a call that fails.
struct ThisLambda {};
template <Fault fault, class Lambda> struct LambdaFault : Reported<fault, Lambda> {
#ifndef __clang__
    using Shown = decltype(std::declval<Lambda>()({ThisLambda{}}));  // not a second mistake: it shows which lambda
#endif
};
template <class Lambda, class... Names> struct ArityFault : Reported<Fault::wrong_arity, Lambda> {
#ifndef __clang__
    using Shown = Result<Lambda, std::conditional_t<true, ThisLambda, Names>...>;  // the same, with both counts
#endif
};

template <class Lambda, class Result> struct Gave {
    using tree = TreeOf<Result>;
};
template <class Lambda, class Result>
    requires(!HasTree<Result>)
struct Gave<Lambda, Result>
    : LambdaFault<std::is_void_v<Result> ? Fault::returns_nothing : body_fault<Written<Result>>, Lambda> {};

// Some other class may have no operator() at all. One that has makes the name ambiguous here.
struct Callable {
    void operator()();
};
template <class Lambda> struct BesideCallable : Lambda, Callable {};
template <class Lambda>
concept IsClosure =
    std::is_class_v<Lambda> && !std::is_final_v<Lambda> && !requires { &BesideCallable<Lambda>::operator(); };

// Finds whether a lambda takes some names, and leaves its body alone: if it does, a call of this is ambiguous.
template <class Lambda, class... Names> struct Rivalled : Lambda {
    using Lambda::operator();
    void operator()(std::conditional_t<true, Anything, Names>...);
};
template <class Lambda, class... Names>
concept HasParameters = IsClosure<Lambda> && sizeof...(Names) != 0 &&
                        !requires(Rivalled<Lambda, Names...> rivalled) { rivalled(std::declval<Names>()...); };

// If it has the parameters, the compiler has already reported a mistake in its body.
template <class Lambda, class... Names>
struct Applied
    : std::conditional_t<HasParameters<Lambda, Names...>, Reported<Fault::reported>, ArityFault<Lambda, Names...>> {};
template <class Lambda, class... Names>
    requires requires { typename Result<Lambda, Names...>; }
struct Applied<Lambda, Names...> : Gave<Lambda, std::remove_cvref_t<Result<Lambda, Names...>>> {};

// The tree that the last lambda of a binder gave, whose value only a let or a fn has a use for.
template <Fault fault> struct Ending {
    template <class Lambda, class Tree> using tree = typename LambdaFault<fault, Lambda>::tree;
};
template <> struct Ending<Fault::none> {
    template <class Lambda, class Tree> using tree = Tree;
};
template <> struct Ending<Fault::reported> : Ending<Fault::none> {};

constexpr Fault ending_fault(Op op, Fault fault, u64 measure) {
    return first_of({fault,
                     unless((measure & Measure::cut_for_size) == 0, Fault::too_large),
                     op == Op::let || op == Op::call ? Fault::none : dropped_fault(measure)});
}
template <Op op, class Lambda, class Tree>
using BodyOf =
    typename Ending<ending_fault(op, body_fault<typename Tree::type>, Tree::measure)>::template tree<Lambda, Tree>;

// The types of the names that one operand binds.
template <Op op, class T> struct Binds {
    using types = List<typename std::conditional_t<op == Op::call, std::type_identity<T>, Alone<T>>::type>;
};
template <Op op, class T> struct Binds<op, Declared<T>> {
    using types = List<T>;
};
template <Op op, class T> struct Binds<op, Range<T>> : Binds<op, Declared<T>> {};
template <class... Ts> struct Binds<Op::let, Tuple<Ts...>> {
    using types = List<Ts...>;
};
template <> struct Binds<Op::let, void> {
    using types = List<>;
};

template <class T, u64 level> struct Name {
    using type = typename Handle<Node<Op::bound, T, level>>::Expr;
};
template <u64 level> struct Name<Poison, level> {
    using type = Refusal<Fault::reported>;
};
template <u64 level> struct Name<Arms, level> {
    using type = Refusal<Fault::arms_differ>;
};

// Walks the operands, gathering names and trees. It ends with the trees, still open, and the first free level.
template <Op op, u64 level, class Names, class Trees, class Types, class... Operands> struct Expand;

template <Op op, u64 level, class... Names, class Trees, class T, class... Ts, class... Rest>
struct Expand<op, level, List<Names...>, Trees, List<T, Ts...>, Rest...>
    : Expand<op, level == stand_in ? level : level + 1, List<Names..., typename Name<T, level>::type>, Trees,
             List<Ts...>, Rest...> {};

template <Op op, u64 level, class Names, class... Trees, class Tree, class Next, class... Rest>
struct Expand<op, level, Names, List<Trees...>, List<>, Tree, Next, Rest...>
    : Expand<op, level, Names, List<Trees..., Tree>, typename Binds<op, typename Yield<Tree>::type>::types, Next,
             Rest...> {};

template <Op op, u64 level, class... Names, class... Trees, class Object, class Next, class... Rest>
struct Expand<op, level, List<Names...>, List<Trees...>, List<>, Passed<Object>, Next, Rest...>
    : Expand<op, level, List<Names..., Object>, List<Trees...>, List<>, Next, Rest...> {};

template <Op op, u64 level, class... Names, class... Trees, class Lambda, class Next, class... Rest>
struct Expand<op, level, List<Names...>, List<Trees...>, List<>, Later<Lambda>, Next, Rest...>
    : Expand<op, level, List<Names...>, List<Trees...>, List<>, typename Applied<Lambda, Names...>::tree, Next,
             Rest...> {};

template <Op op, u64 level, class... Names, class... Trees, class Lambda>
struct Expand<op, level, List<Names...>, List<Trees...>, List<>, Later<Lambda>> {
    using Body = BodyOf<op, Lambda, typename Applied<Lambda, Names...>::tree>;
    template <class T, u64 number> using node = Node<op, T, number, Trees..., Body>;
    enum : u64 { next = level };
};

template <class Tree, u64 level> struct Expanded;
template <Op op, class T, class... Operands, u64 level>
struct Expanded<Open<op, T, Operands...>, level> : Expand<op, level, List<>, List<>, List<>, Operands...> {
    using tree = typename Expanded::template node<T, level>;
};

// Asked about its value before it is closed, a binder applies its lambdas to stand-ins. Those of a fn have the levels
// that it closes with in a flat kernel, where its body is then compiled only once.
template <Op op, class T, class... Operands>
using Trial = typename Expanded<Open<op, T, Operands...>, op == Op::call ? 0 : stand_in>::tree;

template <Op op, class T, class... Operands>
struct Yield<Open<op, T, Operands...>> : Yield<Trial<op, T, Operands...>> {};
template <Op op, class... Operands> struct Yield<Open<op, void, Operands...>> {
    using type = void;
};
template <Op op, class T, class... Operands>
struct Changing<Open<op, T, Operands...>> : Changing<Trial<op, T, Operands...>> {};
template <Op op, class... Operands> struct Changing<Open<op, void, Operands...>> : std::true_type {};

template <class T> struct Escaping {
    using type = T;
};
template <class T, Layout layout, int rank, Access access>
struct Escaping<Memory<T, layout, rank, access>> : Reported<Fault::escapes, T> {};

template <Op op, u64 number, class First, class... Rest>
struct Yield<Node<op, Last, number, First, Rest...>> : Escaping<typename Yield<LastOf<First, Rest...>>::type> {};

// Among the types that a fn may give, the first value that is not a literal decides, and failing that the first
// literal.
template <class... Ts> struct Deciding {
    using type = void;
};
template <class T, class... Ts> struct Deciding<T, Ts...> {
    using Rest = typename Deciding<Ts...>::type;
    using type = std::conditional_t<std::is_void_v<T> || (sort_of<T>.is_literal() && !std::is_void_v<Rest> &&
                                                          !sort_of<Rest>.is_literal()),
                                    Rest, T>;
};

template <class Tree> struct EarlyReturn;
template <Op op, class T, u64 number, class... Args>
struct EarlyReturn<Node<op, T, number, Args...>> : Deciding<typename EarlyReturn<Args>::type...> {};
template <u64 number, class Value> struct EarlyReturn<Node<Op::return_, void, number, Value>> : Yield<Value> {};
template <Op op, class T, class... Operands>
struct EarlyReturn<Open<op, T, Operands...>>
    : EarlyReturn<typename Expanded<Open<op, T, Operands...>, stand_in>::tree> {};
template <class... Operands> struct EarlyReturn<Open<Op::call, Returned, Operands...>> : Deciding<> {};

template <class Body, class T = typename Yield<Body>::type> struct CallResult : Escaping<T> {};
template <class Body, class T>
    requires(std::is_void_v<T> || sort_of<T>.is_literal())
struct CallResult<Body, T> : Alone<typename Deciding<T, typename EarlyReturn<Body>::type>::type> {};

template <u64 number, class... Args>
struct Yield<Node<Op::call, Returned, number, Args...>> : CallResult<LastOf<Args...>> {};

template <class Tree, u64 level, u64 depth, bool open = (Tree::measure & Measure::open) != 0> struct Close {
    using tree = Tree;
};
template <Op op, class T, u64 number, class... Args, u64 level, u64 depth>
struct Close<Node<op, T, number, Args...>, level, depth, true> {
    using tree = Node<op, T, number, typename Close<Args, level, depth>::tree...>;
};
// Operands close above all of their binder's names. A fn closes where it is used, and so cannot capture its caller's.
template <Op op, class T, class... Operands, u64 level, u64 depth>
struct Close<Open<op, T, Operands...>, level, depth, true> {
    using Binder = Expanded<Open<op, T, Operands...>, level>;
    using tree = typename Close<typename Binder::tree, Binder::next, depth + 1>::tree;
};
// The kernel reports this, because here the compiler would print every level.
template <Op op, class T, class... Operands, u64 level>
struct Close<Open<op, T, Operands...>, level, max_binder_depth, true> {
    using tree = Node<Op::poison, Poison, Measure::cut_for_depth>;
};

// Why something cannot be an operand of a binder, which also takes declarations, lambdas and other objects.
template <class T>
inline constexpr Fault binder_fault = unless(
    sort_of<T>.kind != Sort::Kind::raw && sort_of<T>.kind != Sort::Kind::uncalled && !std::is_same_v<T, NoObject>,
    operand_fault(sort_of<T>));
template <class T>
inline constexpr Fault let_fault = sort_of<T>.is_literal() ? meet({sort_of<T>}).fault : binder_fault<T>;
template <class T> inline constexpr Fault argument_fault = std::is_void_v<T> ? Fault::needs_value : binder_fault<T>;
template <class T> inline constexpr Fault lambda_fault = unless(std::is_same_v<T, Object>, Fault::needs_lambda);

// Expand recurses over the operands.
constexpr Fault count_fault(std::size_t operands) {
    return unless(operands <= max_binder_operands, Fault::too_many_operands);
}

template <class Lambda, class Title> struct Fn;
template <class A> struct LetOperand {
    using type = std::conditional_t<HasTree<A>, TreeOf<A>, Later<A>>;
};
template <class Lambda, class Title> struct LetOperand<Fn<Lambda, Title>> {
    using type = Passed<Fn<Lambda, Title>>;
};

template <class... A>
using LetOf = typename Unless<first_of(
    {count_fault(sizeof...(A) - 1), let_fault<Written<A>>..., lambda_fault<Written<LastOf<A...>>>})>::
    template handle<Open<Op::let, Last, typename LetOperand<A>::type...>>;

// Whether `var` takes it for the declaration of a name.
template <class Tree> struct Declaring : std::false_type {};

template <class T, class V> struct Typing<Op::var, T, V> : Gives<Declared<Place<T>>, convert_fault<T, V>(), T, V> {};
template <class V>
struct Typing<Op::var, void, V>
    : Gives<Declared<Place<typename Alone<V>::type>>, meet({element_sort(sort_of<V>)}).fault, V> {};
template <class P> struct Typing<Op::ref, P> : Gives<Declared<P>, place_fault<P>, P> {};

}  // namespace cubex::detail::front

namespace cubex::lang {

/// `let(a, b, [=](auto a, auto b) {...})` evaluates its operands once, in order, and names them. An operand is a value,
/// a declaration, a tuple (which is unpacked), a statement (which binds nothing), or a lambda of the names before it.
template <class First, class... Rest> constexpr detail::front::LetOf<First, Rest...> let(First, Rest...) { return {}; }

/// Declares a variable in a `let`, of type `T` or else that of its first value.
template <class T = void, class V>
    requires(!detail::front::Declaring<detail::front::TreeOf<V>>::value)
constexpr detail::front::ApplyAs<detail::Op::var, T, 0, V> var(V) {
    return {};
}

/// Passes a variable or an element to a fn by reference, or names one in a `let`, so that it may be assigned.
template <detail::front::Expression P> constexpr detail::front::ApplyAt<detail::Op::ref, 0, P> ref(const P&&) {
    return {};
}
// The two have std::ref's signatures and a constraint, so that they come first under `using namespace std`.
template <detail::front::Expression P> constexpr detail::front::ApplyAt<detail::Op::ref, 0, P> ref(P& named) {
    return lang::ref(P(named));
}

}  // namespace cubex::lang
