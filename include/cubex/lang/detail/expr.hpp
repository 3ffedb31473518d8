// The empty handle that users hold, and how an operation builds one.
#pragma once
#include <cubex/ir/rules.hpp>
#include <cubex/ir/tree.hpp>
#include <cubex/lang/detail/opaque.hpp>

namespace cubex::detail::front {

template <class... Ts> struct List {};
template <class Tree, bool general = false> struct Handle;
template <Fault fault, class... Types> struct Refusal;

// The last of some types, with no recursion.
template <class> using Skip = const void*;
template <class... Ts> struct Final;
template <class First, class... Rest> struct Final<First, Rest...> {
    template <class T> static std::type_identity<T> pick(Skip<Rest>..., T*);
    using type = typename decltype(pick(static_cast<First*>(nullptr), static_cast<Rest*>(nullptr)...))::type;
};
template <class... Ts> using LastOf = typename Final<Ts...>::type;

// Types that are worked out from the operands when they are asked for.
struct Last {};      // that of the last operand
struct Either {};    // that in which the arms meet
struct Returned {};  // that of a fn

using PoisonTree = Node<Op::poison, Poison, 0>;
template <bool negative, u64 magnitude>
using WholeTree = Node<Op::literal, Whole<negative && magnitude != 0, magnitude>, 0>;
template <auto value>
using IntegerTree = WholeTree<(value < 1), (value < 1 ? 0 - static_cast<u64>(value) : static_cast<u64>(value))>;

template <class E>
concept Expression = requires { typename E::cubex_tree; };

template <class C>
concept IntegerConstant = std::is_base_of_v<std::integral_constant<typename C::value_type, C::value>, C> &&
                          std::is_integral_v<typename C::value_type> && !std::is_same_v<typename C::value_type, bool>;

// The type of a tree's value, and whether it reads what may change, has an effect or involves other units.
// Both are worked out only on demand: asking at every binder would be quadratic in their depth.
template <class Tree> struct Yield {
    using type = typename Decay<typename Tree::type>::type;
};
template <class Tree> struct Changing;

constexpr bool any_of(std::initializer_list<bool> terms) {  // clang refuses a fold of more than 256
    for (const bool term : terms) {
        if (term) return true;
    }
    return false;
}

template <class T> inline constexpr bool is_mutable = false;
template <class T> inline constexpr bool is_mutable<Place<T>> = true;

constexpr bool changes(Op op) {
    const Effect effect = info(op).effect;
    const bool flow = op == Op::if_ || op == Op::call;
    return effect != Effect::pure && effect != Effect::syntax && effect != Effect::declares && !flow;
}

template <class Tree> struct ChangesUnder : std::false_type {};  // memory whose elements may change
template <Op op, class T, Layout layout, int rank, Access access, u64 number, class... Args>
struct ChangesUnder<Node<op, Memory<T, layout, rank, access>, number, Args...>>
    : std::bool_constant<access != Access::read> {};

template <Op op, class T, u64 number, class... Args> struct Changing<Node<op, T, number, Args...>> {
    enum : bool {
        value =
            changes(op) || is_mutable<T> || std::is_void_v<T> ||
            any_of({Changing<Args>::value || ((op == Op::index || op == Op::element) && ChangesUnder<Args>::value)...})
    };
};

// A recipe whose value depends on where it runs must be written in place. Statements copy freely, and so do
// variables, which are references.
template <class Tree>
struct Copyable : std::disjunction<std::is_void<typename Yield<Tree>::type>, std::negation<Changing<Tree>>> {};
template <class T, u64 number> struct Copyable<Node<Op::bound, T, number>> : std::true_type {};
template <class T, u64 number, class Name> struct Copyable<Node<Op::name, T, number, Name>> : std::true_type {};
template <class T, u64 number, class Whole> struct Copyable<Node<Op::swizzle, T, number, Whole>> : Copyable<Whole> {};

// Whatever else is handed to an operation, so that the checks on it are made once and not for each lambda.
struct Object {};
struct NoObject {};

// Anything but an expression that is handed to an operation: an integral constant, or a mistake.
template <class A> struct Operand {
    using type = std::conditional_t<std::is_class<A>::value, Object, NoObject>;
    using tree = Node<Op::poison, type, 0>;
};
template <class A>
    requires std::is_arithmetic<A>::value || std::is_enum<A>::value
struct Operand<A> {
    using type = long double;
    using tree = Node<Op::poison, type, 0>;
};
template <IntegerConstant A> struct Operand<A> {
    using tree = IntegerTree<A::value>;
    using type = typename tree::type;
};

template <class A>
concept HasTree = Expression<A> || IntegerConstant<A>;

// Asking for a tree must not ask for its type.
template <bool expression> struct Trees {
    template <class A> using of = typename A::cubex_tree;
    template <class A> using type = typename A::cubex_yield::type;
};
template <> struct Trees<false> {
    template <class A> using of = typename Operand<A>::tree;
    template <class A> using type = typename Operand<A>::type;
};
template <class A> using TreeOf = typename Trees<Expression<A>>::template of<A>;
template <class A> using Type = typename Trees<Expression<A>>::template type<A>;  // of the value
template <class A> using Written = typename TreeOf<A>::type;                      // with Place and its kin still on

// An expression that is too large is cut to a stump and refused by the statement that takes it. Refused where it grows
// too large, it would be printed in full as the argument of whichever C++ function is building it.
template <class T> using Stump = Node<Op::poison, T, Measure::cut_for_size>;

template <u64 excess> struct Sized {
    template <class Tree>
    using handle = std::conditional_t<sort_of<typename Tree::type>.kind == Sort::Kind::number,
                                      typename Handle<Stump<typename Tree::type>>::Expr, Refusal<Fault::too_large>>;
};
// Only the count of its nodes is kept, which the kernel refuses.
template <> struct Sized<Measure::too_long> {
    template <class Tree>
    using handle = typename Handle<Node<Op::poison, typename Yield<Tree>::type, Measure::total(~0ULL)>>::Expr;
};
template <> struct Sized<0> {
    template <class Tree> using handle = typename Handle<Tree>::Expr;
};
template <class Tree>
using HandleOf = typename Sized<Tree::measure&(Measure::too_large | Measure::cut_for_size |
                                               Measure::too_long)>::template handle<Tree>;
template <Op op, class T, u64 number, class... A> using Make = HandleOf<Node<op, T, number, TreeOf<A>...>>;

// A function that meets a mistake returns a Refusal, whose definition holds the message. So the error arises in the
// user's own line, once, and names only the types of the values and never the trees.
template <Fault fault, class... Shown> struct Unless {
    template <class Tree> using handle = Refusal<fault, Shown...>;
};
template <class... Shown> struct Unless<Fault::none, Shown...> {
    template <class Tree> using handle = HandleOf<Tree>;
};

template <class T, Fault fault, class... Shown> struct Gives : Unless<fault, Shown...> {
    using type = T;
};

// The type rule of `op` for operands of these types. Operations with `Rule::special` specialise it.
template <Op op, class... Ts> struct Typing;

template <class Rule, Op op, u64 number, class... A>
using Build = typename Rule::template handle<Node<op, typename Rule::type, number, TreeOf<A>...>>;
template <Op op, u64 number, class... A> using Apply = Build<Typing<op, Type<A>...>, op, number, A...>;
// The first operand is a place, so its rule sees how it is written.
template <Op op, u64 number, class P, class... A>
using ApplyAt = Build<Typing<op, Written<P>, Type<A>...>, op, number, P, A...>;
// The rule is also told a type that the user named.
template <Op op, class T, u64 number, class... A> using ApplyAs = Build<Typing<op, T, Type<A>...>, op, number, A...>;

template <Fault fault, Op op, class T, u64 number, class... A>
using MakeUnless = typename Unless<fault>::template handle<Node<op, T, number, TreeOf<A>...>>;

// A macro, since a function would push the user's line out of the compiler's backtrace.
#define CUBEX_DETAIL_CHECK_COPY(Tree)                                                                                \
    constexpr bool copyable = Copyable<Tree>::value;                                                                 \
    static_assert(copyable,                                                                                          \
                  "cubex: `auto` names a recipe, not a value, and this one reads what may change, has an effect or " \
                  "involves other units: write it in place, give its value to a Let, or pass it on with std::move")

// Every handle has this. On a function too, it makes g++ print the tree half as often.
#define CUBEX_DETAIL_KEEP [[nodiscard("cubex: a statement does nothing until it is returned or put in block()")]]

// Kinds of node that have members of their own specialise this.
template <class T> struct Members {
    template <class Tree> using base = Opaque;
};

struct Anything {
    template <class V> constexpr Anything(const V&) {}
};

// The members of a scalar value, which is what most nodes are. They are declared once, and not for each tree.
struct ScalarMembers : Opaque {
    template <class I> constexpr Refusal<Fault::not_indexable, Type<I>> operator[](I) const { return {}; }
    static constexpr std::integral_constant<int, 1> size() { return {}; }
};

// The result of a member of the handle of `Tree`. A class, so that declaring the member asks nothing of the handle.
template <Op op, u64 number, class Tree, class... A> struct Called {
    using type = Apply<op, number, typename Handle<Tree>::Expr, A...>;
};
template <class Tree, class V> struct Called<Op::assign, 0, Tree, V> {
    using type = ApplyAt<Op::assign, 0, typename Handle<Tree>::Expr, V>;
};
template <u64 number, class Tree, class I> struct Called<Op::index, number, Tree, I> {
    using type = Build<Typing<Op::index, typename Tree::type, typename Yield<Tree>::type, Type<I>>, Op::index, number,
                       typename Handle<Tree>::Expr, I>;
};

template <class T>
concept Plain = sort_of<T>.is_literal() || (sort_of<T>.kind == Sort::Kind::number && sort_of<T>.lanes == 0);

template <class Tree, bool general> struct Handle {
    struct Expr;
};

#define CUBEX_ASSIGNMENTS(Self)                                                                                        \
    template <class V> CUBEX_DETAIL_KEEP constexpr typename Called<Op::assign, 0, Tree, V>::type operator=(V) && {     \
        return {};                                                                                                     \
    }                                                                                                                  \
    template <class V> CUBEX_DETAIL_KEEP constexpr typename Called<Op::assign, 0, Tree, V>::type operator=(V) const& { \
        CUBEX_DETAIL_CHECK_COPY(Tree);                                                                                 \
        return {};                                                                                                     \
    }                                                                                                                  \
    void operator=(const Self&) /* or C++'s own would take `a = b` for equal types */                                  \
        requires false

// Users hold this nested class, since argument-dependent lookup does not enter the template arguments of an
// enclosing one: an operator costs the same at any depth.
template <class Tree, bool general>
struct CUBEX_DETAIL_KEEP Handle<Tree, general>::Expr : Members<typename Tree::type>::template base<Tree> {
    using cubex_tree = Tree;
    using cubex_yield = Yield<Tree>;

    constexpr Expr() = default;
    constexpr Expr(Expr&&) = default;
    constexpr Expr(const Expr&) noexcept : Expr() { CUBEX_DETAIL_CHECK_COPY(Tree); }

    // A member that is called on a name uses that name as a copy would.
    /// `v[i]` is one lane, by any integer. It may be assigned if `v` may.
    template <class I> constexpr typename Called<Op::index, 0, Tree, I>::type operator[](I) && { return {}; }
    template <class I> constexpr typename Called<Op::index, 0, Tree, I>::type operator[](I) const& {
        CUBEX_DETAIL_CHECK_COPY(Tree);
        return {};
    }
    CUBEX_ASSIGNMENTS(Expr);

    /// The number of lanes, or of the elements of an array, as a constant of both C++ and the kernel.
    static constexpr auto size() {
        constexpr const TypeInfo& type = type_info<typename Yield<Tree>::type>;
        constexpr int lanes = type.is_array() ? static_cast<int>(type.count) : type.sort.lanes;
        static_assert(sort_of<typename Yield<Tree>::type>.kind != Sort::Kind::memory,
                      "cubex: size() counts the lanes of a line; the length of a buffer is len()");
        return std::integral_constant<int, lanes == 0 ? 1 : lanes>{};
    }
};

template <Op op, class T, u64 number, class... Args>
    requires(Plain<T> && op != Op::name)
struct Handle<Node<op, T, number, Args...>> {
    struct CUBEX_DETAIL_KEEP Expr : ScalarMembers {
        using cubex_tree = Node<op, T, number, Args...>;
        using cubex_yield = Decay<T>;

        constexpr Expr() = default;
        constexpr Expr(Expr&&) = default;
        constexpr Expr(const Expr&) noexcept : Expr() { CUBEX_DETAIL_CHECK_COPY(cubex_tree); }
        // Not inherited, since g++ keeps a list of the classes with a using-declaration, and searches it for each.
        constexpr Refusal<Fault::not_writable, T> operator=(Anything) const { return {}; }
        void operator=(const Expr&)
            requires false;
    };
};

template <Op op, u64 number, class... Args> struct Handle<Node<op, void, number, Args...>> {
    struct CUBEX_DETAIL_KEEP Expr {
        using cubex_tree = Node<op, void, number, Args...>;
        using cubex_yield = Decay<void>;
    };
};

// Small vectors and their kin specialise this, for members such as `x`.
template <class T> struct NamedParts {
    template <class Holder> using base = List<>;
};

// What a fn gives is not known yet. It has every such member, once <cubex/linear.hpp> has added an overload of this.
List<> parts_of_result(...);
template <> struct NamedParts<Returned> {
    template <class Holder> using base = decltype(parts_of_result(static_cast<Holder*>(nullptr)));
};

namespace overloads {
struct Here {};
}  // namespace overloads

// The handle of what is, or may be, a record. It can be deduced, and its operators are looked for beside `T`.
template <class T, class Holder>
struct CUBEX_DETAIL_KEEP Structured : Handle<typename Holder::tree, true>::Expr,
                                      NamedParts<T>::template base<Holder>,
                                      overloads::Here {
    using Tree = typename Holder::tree;

    constexpr Structured() = default;
    constexpr Structured(Structured&&) = default;
    constexpr Structured(const Structured&) noexcept : Structured() { CUBEX_DETAIL_CHECK_COPY(Tree); }
    CUBEX_ASSIGNMENTS(Structured);
};
#undef CUBEX_ASSIGNMENTS

template <class T>
concept HasParts = std::is_same_v<T, Returned> || type_info<typename Decay<T>::type>.sort.kind == Sort::Kind::record;

template <class Tree>
    requires HasParts<typename Tree::type>
struct Handle<Tree> {
    struct Holder {
        using tree = Tree;
    };
    using Expr = Structured<typename Decay<typename Tree::type>::type, Holder>;
};

}  // namespace cubex::detail::front
