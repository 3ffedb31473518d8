// A user's operator on a struct is written as if its operands were values, though they are recipes. So these overloads,
// which are more specialised, come first, evaluate each operand once as a fn would, and hand the user's their names.
// They also give a literal the type that the user's asks for, and make `a += b` of `a + b`.
#pragma once
#include <cubex/lang/functions.hpp>

// From here a user's operator can only be found by its arguments, so those are made to belong to these two namespaces.
struct CubexGlobalNamespace {};
namespace {  // NOLINT(cert-dcl59-cpp, google-build-namespaces, misc-anonymous-namespace-in-header)
struct CubexUnnamedNamespace {};
}  // namespace

namespace cubex::detail::front {

// The handle of a name, as the user's operator `Call` gets it.
template <class Tree, class Call> struct Handed {
    struct Holder : CubexGlobalNamespace, CubexUnnamedNamespace {
        using tree = Tree;
        using cubex_handed = Call;
    };
    struct Scalar : Handle<Tree>::Expr {
        using cubex_handed = Call;
    };
    using type =
        std::conditional_t<HasParts<typename Tree::type>, Structured<typename Yield<Tree>::type, Holder>, Scalar>;
};
template <class A> struct Marked : std::type_identity<A> {};
template <class T, class Holder> struct Marked<Structured<T, Holder>> : std::type_identity<Holder> {};
template <class Call, class... A>
concept HandedTo = (std::is_same_v<typename Marked<A>::type::cubex_handed, Call> && ...);

template <class A, class Call> typename Handed<TreeOf<A>, Call>::type& handed();

template <class R> inline constexpr bool is_refusal = false;
template <Fault fault, class... Types> inline constexpr bool is_refusal<Refusal<fault, Types...>> = true;

template <class T> using StandIn = typename Name<T, stand_in>::type;

// A fn gives a value or nothing, so an operator that gives anything else is left alone.
template <class R>
concept FnResult =
    !is_refusal<R> && Expression<R> && !is_mutable<Written<R>> && (is_element<Type<R>> || std::is_void_v<Type<R>>);
template <class Call, class... Ts>
concept Finds = FnResult<Result<Call, StandIn<Ts>...>>;

// Such an operator needs a call around it whatever its operands, or its return_ would leave the caller.
template <class Call, class... Ts>
concept ReturnsEarly = !std::is_void_v<typename EarlyReturn<TreeOf<Result<Call, StandIn<Ts>...>>>::type>;

// The type that the operator takes for an operand of type T, which is void if there is none. `Try<U>` says whether it
// takes a U.
template <template <class> class Try, class T, class... Us> struct Taken {
    using type = void;
};
template <template <class> class Try, class T, class U, class... Us>
struct Taken<Try, T, U, Us...>
    : std::conditional_t<
          std::conjunction_v<std::bool_constant<std::is_same_v<T, U> ||
                                                (sort_of<T>.is_literal() && fits(sort_of<T>, sort_of<U>.elem))>,
                             Try<U>>,
          std::type_identity<U>, Taken<Try, T, Us...>> {};
template <template <class> class Try, class T>
using TakenAs = typename Taken<Try, T, T, u32, i32, usize, u64, i64, f32, f64, f16, bf16>::type;

template <class A, class T>
using As = std::conditional_t<std::is_same_v<Type<A>, T>, TreeOf<A>, Node<Op::cast, T, 0, TreeOf<A>>>;

template <class Tree> struct IsLeaf : std::false_type {};
template <Op op, class T, u64 number, class... Args>
struct IsLeaf<Node<op, T, number, Args...>>
    : std::bool_constant<is_among(op, Op::bound, Op::name, Op::param, Op::literal, Op::constant)> {};

template <class Title, class Call, class... Trees>
using OperatorCall =
    HandleOf<typename Titled<Title, by_operator, Open<Op::call, Returned, Trees..., Later<Call>>>::tree>;

// Whether it is a record whose operators are the user's, and not those of cubex::linear.
template <class A>
concept UsersRecord = Record<A> && type_info<Type<A>>.arrangement <= Arrangement::array;

// Each of these has a `type` if the operator must go through here.
template <class Call, class A> struct Unary {};
template <class Call, class A>
    requires(UsersRecord<A> && !HandedTo<Call, A> && Finds<Call, Type<A>> &&
             (!IsLeaf<TreeOf<A>>::value || ReturnsEarly<Call, Type<A>>))
struct Unary<Call, A> {
    using type = OperatorCall<typename Call::Title, Call, TreeOf<A>>;
};

template <class Call, class TA, class TB> struct Operands {
    template <class U> struct Left : std::bool_constant<Finds<Call, U, TB>> {};
    template <class U> struct Right : std::bool_constant<Finds<Call, TA, U>> {};
};
template <class Call, class TA, class TB> struct Resolved {
    using A = TA;
    using B = TakenAs<Operands<Call, TA, TB>::template Right, TB>;
};
template <class Call, class TA, class TB>
    requires(sort_of<TA>.is_literal())
struct Resolved<Call, TA, TB> {
    using A = TakenAs<Operands<Call, TA, TB>::template Left, TA>;
    using B = TB;
};

template <class A, class B>
concept MayBeUsers = Expression<A> && Expression<B> && (Record<A> || Record<B>) && sort_of<Type<A>>.is_value() &&
                     sort_of<Type<B>>.is_value();

template <class Call, class A, class B, class R = Resolved<Call, Type<A>, Type<B>>> struct Binary {};
template <class Call, class A, class B, class R>
    requires(!std::is_void_v<typename R::A> && !std::is_void_v<typename R::B> &&
             (!IsLeaf<As<A, typename R::A>>::value || !IsLeaf<As<B, typename R::B>>::value ||
              ReturnsEarly<Call, typename R::A, typename R::B>))
struct Binary<Call, A, B, R> {
    using type = OperatorCall<typename Call::Title, Call, As<A, typename R::A>, As<B, typename R::B>>;
};

template <class Call, class A, class B>
    requires((UsersRecord<A> || UsersRecord<B>) && !HandedTo<Call, A, B>)
using BinaryCall = typename Binary<Call, A, B>::type;

// `a += b` as `a = a + b`, where the place is read before `b` is evaluated.
struct Reading {
    template <class P> P operator()(P) const;
};
template <class Call> struct Assigning {
    template <class P, class A, class B>
    auto operator()(P, A, B) const -> decltype(std::declval<P>() = Call::template anew<A, B>());
};

// The right operand of `z *= z` must keep its value while the left is assigned.
template <class Own, class Plain, class P, class B> struct Compound {};
template <class Own, class Plain, class P, class B>
    requires(is_mutable<Written<P>> && !HandedTo<Own, P, B>)
struct Compound<Own, Plain, P, B> {
    using OwnB = typename Resolved<Own, Written<P>, Type<B>>::B;
    static constexpr bool is_own = !std::is_void_v<OwnB>;
    using TB = typename std::conditional_t<is_own, Resolved<Own, Written<P>, Type<B>>,
                                           Resolved<Plain, Written<P>, Type<B>>>::B;
    using Target = Node<Op::ref, Declared<Written<P>>, 0, TreeOf<P>>;
    template <class T>
        requires(!std::is_void_v<T>)
    using Call =
        std::conditional_t<is_own, OperatorCall<typename Own::Title, Own, Target, As<B, T>>,
                           OperatorCall<typename Own::Title, Assigning<Plain>, Target, Later<Reading>, As<B, T>>>;
};
template <class Own, class Plain, class P, class B, class C = Compound<Own, Plain, P, B>>
using CompoundCall = typename C::template Call<typename C::TB>;

#define CUBEX_CALL(Name, symbol)                                                                                \
    struct Name {                                                                                               \
        using Title = Words<#symbol>;                                                                           \
        template <class A, class B>                                                                             \
        auto operator()(A, B) const -> decltype(handed<A, Name>() symbol handed<B, Name>());                    \
        template <class A, class B> static auto anew() -> decltype(handed<A, void>() symbol handed<B, void>()); \
    };

// Each takes the rest of the arguments of its result's alias.
#define CUBEX_OVERLOADS(symbol, ...)                                                      \
    template <class T, class H, class B>                                                  \
        requires MayBeUsers<Structured<T, H>, B>                                          \
    constexpr __VA_ARGS__, Structured<T, H>, B > operator symbol(Structured<T, H>, B) {   \
        return {};                                                                        \
    }                                                                                     \
    template <class A, class U, class G>                                                  \
        requires MayBeUsers<A, Structured<U, G>>                                          \
    constexpr __VA_ARGS__, A, Structured < U, G >> operator symbol(A, Structured<U, G>) { \
        return {};                                                                        \
    }                                                                                     \
    template <class T, class H, class U, class G>                                         \
        requires MayBeUsers<Structured<T, H>, Structured<U, G>>                           \
    constexpr __VA_ARGS__, Structured<T, H>, Structured < U,                              \
        G >> operator symbol(Structured<T, H>, Structured<U, G>) {                        \
        return {};                                                                        \
    }

#define CUBEX_BINARY(Name, symbol) CUBEX_CALL(Name, symbol) CUBEX_OVERLOADS(symbol, BinaryCall < Name)
#define CUBEX_ARITHMETIC(Name, symbol) \
    CUBEX_BINARY(Name, symbol)         \
    CUBEX_CALL(Name##Assign, symbol## =) CUBEX_OVERLOADS(symbol## =, CompoundCall < Name##Assign, Name)
#define CUBEX_UNARY(Name, symbol)                                                              \
    struct Name {                                                                              \
        using Title = Words<#symbol>;                                                          \
        template <class A> auto operator()(A) const -> decltype(symbol handed<A, Name>());     \
    };                                                                                         \
    template <class T, class H>                                                                \
        requires Record<Structured<T, H>>                                                      \
    constexpr typename Unary<Name, Structured<T, H>>::type operator symbol(Structured<T, H>) { \
        return {};                                                                             \
    }

// Only a Structured leads here, so no other operator pays for these.
namespace overloads {
CUBEX_ARITHMETIC(Add, +)
CUBEX_ARITHMETIC(Sub, -)
CUBEX_ARITHMETIC(Mul, *)
CUBEX_ARITHMETIC(Div, /)
CUBEX_ARITHMETIC(Rem, %)
CUBEX_ARITHMETIC(And, &)
CUBEX_ARITHMETIC(Or, |)
CUBEX_ARITHMETIC(Xor, ^)
CUBEX_ARITHMETIC(Shl, <<)
CUBEX_ARITHMETIC(Shr, >>)
CUBEX_BINARY(Eq, ==)
CUBEX_BINARY(Ne, !=)
CUBEX_BINARY(Lt, <)
CUBEX_BINARY(Le, <=)
CUBEX_BINARY(Gt, >)
CUBEX_BINARY(Ge, >=)
CUBEX_UNARY(Neg, -)
CUBEX_UNARY(Flip, ~)
CUBEX_UNARY(Not, !)
}  // namespace overloads

#undef CUBEX_UNARY
#undef CUBEX_ARITHMETIC
#undef CUBEX_BINARY
#undef CUBEX_OVERLOADS
#undef CUBEX_CALL

}  // namespace cubex::detail::front
