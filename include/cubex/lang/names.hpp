// Values and variables that are declared by name, as parameters are. A name is a leaf, which the generator resolves.
#pragma once
#include <cubex/lang/functions.hpp>
#include <cubex/lang/memory.hpp>

namespace cubex::detail::front {

// The type that a name has, from the way that the user wrote it.
template <class T> struct Meant : Decay<typename Valued<T>::type> {};
template <class T> struct Meant<const T> : Meant<T> {};
template <class T, std::size_t n> struct Meant<const T[n]> : Meant<T[n]> {};
template <class T> struct Meant<T[]> : std::type_identity<Memory<T, Layout::buffer, 1, Access::write>> {};
template <class T> struct Meant<const T[]> : std::type_identity<Memory<T, Layout::buffer, 1, Access::read>> {};
template <class T> struct Meant<T&> : Meant<T> {};
template <HasTree E>
    requires(!std::is_const_v<E>)
struct Meant<E> : Alone<Type<E>> {};

template <class T> inline constexpr bool is_tile_type = false;
template <class T, int rows, int columns> inline constexpr bool is_tile_type<tiles::Tile<T, rows, columns>> = true;

template <class T> constexpr Fault name_fault(bool may_be_memory) {
    if (is_tile_type<T>) return unless(sort_of<T>.is_tile(), Fault::bad_tile);
    const bool is_memory = may_be_memory && sort_of<T>.kind == Sort::Kind::memory;
    return std::is_same_v<T, Poison> ? Fault::reported : unless(is_element<T> || is_memory, Fault::bad_name);
}

template <class Name, class T> struct LetName {
    using type = typename Unless<name_fault<T>(true), T>::template handle<Node<Op::name, T, name_of_let, Name>>;
};
template <class Name, class T, class Given> struct VarName {
    using type = typename Unless<name_fault<T>(false), T>::template handle<Node<Op::name, Place<T>, name_of_var, Name>>;
};

// The name of an array, a fragment or some barriers carries their declaration to `var`.
template <class Name, class M, class Given>
    requires(sort_of<M>.kind == Sort::Kind::memory)
struct VarName<Name, Declared<M>, Given> {
    struct Carrier : Handle<Node<Op::name, M, name_of_var, Name>>::Expr {
        using cubex_declaration = TreeOf<std::remove_cvref_t<Given>>;
    };
    using type = Carrier;
};

template <class Tree> struct IsLet : std::false_type {};
template <class T, class Name> struct IsLet<Node<Op::name, T, name_of_let, Name>> : std::true_type {};
template <class Tree> struct IsName : std::false_type {};
template <class T, u64 number, class Name> struct IsName<Node<Op::name, T, number, Name>> : std::true_type {};

// Why a Let of type T cannot be given a V.
template <class T, class V> inline constexpr Fault naming_fault = convert_fault<T, V>();
template <class T, Layout layout, int rank, Access access, class V>
inline constexpr Fault naming_fault<Memory<T, layout, rank, access>, V> =
    first_of({operand_fault(sort_of<V>),
              unless(std::is_same_v<V, Memory<T, layout, rank, access>> ||
                         (layout == Layout::buffer && std::is_same_v<V, Memory<T, Layout::array, 1, access>>),
                     Fault::other_memory)});
template <class T, Layout layout, int rank, Access access, class M>
    requires(sort_of<M>.kind == Sort::Kind::memory)
inline constexpr Fault naming_fault<Memory<T, layout, rank, access>, Declared<M>> =
    naming_fault<Memory<T, layout, rank, access>, M>;

template <class T, class Name, class V> struct Called<Op::assign, 0, Node<Op::name, T, name_of_let, Name>, V> {
    using type = typename Unless<naming_fault<T, Type<V>>, T, Type<V>>::template handle<
        Node<Op::define, void, 0, Node<Op::name, T, name_of_let, Name>, TreeOf<V>>>;
};

// `tuple(a, b) = value` defines each Let among them, and assigns each place.
template <class Part, class V>
inline constexpr Fault part_fault = first_of({IsLet<Part>::value ? Fault::none : place_fault<typename Part::type>,
                                              convert_fault<typename Yield<Part>::type, V>()});
template <class... Parts, class... Vs> constexpr Fault unpacking_fault(List<Parts...>, Tuple<Vs...>*) {
    if constexpr (sizeof...(Parts) == sizeof...(Vs)) return first_of({part_fault<Parts, Vs>...});
    return Fault::bad_parts;
}
template <class Parts, class V> constexpr Fault unpacking_fault(Parts, V*) {
    return first_of({value_fault(sort_of<V>), Fault::bad_parts});
}
template <class... Ts, class... Parts, class V>
struct Called<Op::assign, 0, Node<Op::make, Tuple<Ts...>, 0, Parts...>, V> {
    using type = typename Unless<
        front::unpacking_fault(List<Parts...>{}, static_cast<Type<V>*>(nullptr)), Tuple<Ts...>,
        Type<V>>::template handle<Node<Op::define, void, 0, Node<Op::make, Tuple<Ts...>, 0, Parts...>, TreeOf<V>>>;
};

// What `var` makes of one operand.
template <class A, class Tree = TreeOf<A>> struct Declaration {
    static constexpr Fault fault = std::is_same_v<Tree, PoisonTree> ? Fault::reported : Fault::needs_var;
    using tree = PoisonTree;
};
template <class A, class T, class Name, class Value>
struct Declaration<A, Node<Op::assign, void, 0, Node<Op::name, T, name_of_var, Name>, Value>> {
    static constexpr Fault fault = Fault::none;
    using tree = Node<Op::define, void, 0, Node<Op::name, T, name_of_var, Name>, Value>;
};
template <class A, class Tree>
    requires requires { typename A::cubex_declaration; }
struct Declaration<A, Tree> {
    static constexpr Fault fault = Fault::none;
    using tree = Node<Op::define, void, 0, Tree, typename A::cubex_declaration>;
};

template <class... Args> struct Declaring<Node<Op::assign, void, 0, Args...>> : std::true_type {};
template <class... Args> struct Declaring<Node<Op::define, void, 0, Args...>> : std::true_type {};
template <class T, Layout layout, int rank, Access access, class Name>
struct Declaring<Node<Op::name, Memory<T, layout, rank, access>, name_of_var, Name>> : std::true_type {};

template <class First, class... Rest>
using Declarations =
    typename Unless<first_of({Declaration<First>::fault, Declaration<Rest>::fault...})>::template handle<
        std::conditional_t<
            sizeof...(Rest) == 0, typename Declaration<First>::tree,
            Node<Op::define, void, several, typename Declaration<First>::tree, typename Declaration<Rest>::tree...>>>;

}  // namespace cubex::detail::front

namespace cubex::lang {

/// A value with a name. `name = value` defines it, once, for the rest of its block, and a loop defines its index. `T`
/// is its type, `E[]` or `const E[]` for a slice, or the `decltype` of any expression or memory of that type.
template <detail::Naming name, class T>
using Let = typename detail::front::LetName<detail::Node<detail::Op::data, detail::Named<name>, 0>,
                                            typename detail::front::Meant<T>::type>::type;

/// A variable with a name. `var(name = value)` declares it for the rest of its block.
template <detail::Naming name, class T>
using Var = typename detail::front::VarName<detail::Node<detail::Op::data, detail::Named<name>, 0>,
                                            typename detail::front::Meant<T>::type, T>::type;

/// An array, a fragment or some barriers with a name, as in `VarOf<"tile", shared<f32, 16, 16>>`. `var(name)` declares
/// it.
template <detail::Naming name, auto declaration> using VarOf = Var<name, decltype(declaration)>;

/// `var(total = 0_c, tile, ...)` declares each in turn.
template <class First, class... Rest>
    requires(sizeof...(Rest) != 0 || detail::front::Declaring<detail::front::TreeOf<First>>::value)
CUBEX_DETAIL_KEEP constexpr detail::front::Declarations<First, Rest...> var(First, Rest...) {
    return {};
}

}  // namespace cubex::lang
