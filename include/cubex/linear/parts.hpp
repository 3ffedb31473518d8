// Makes the host's types those of kernels too, with their members.
#pragma once
#include <cubex/lang/lines.hpp>
#include <cubex/lang/structs.hpp>
#include <cubex/linear/types.hpp>

namespace cubex::detail::front {

template <class T, int n>
    requires(is_scalar<T> && n >= 2 && n <= 4)
struct Arrayed<linear::Vec<T, n>> : ArrayOf<T, n, Arrangement::vector> {};
template <lang::Numeric T, int rows, int columns>
    requires(rows >= 2 && rows <= 4 && columns >= 2 && columns <= 4)
struct Arrayed<linear::Mat<T, rows, columns>> : ArrayOf<linear::Vec<T, columns>, rows, Arrangement::matrix> {};
template <lang::Float T> struct Arrayed<linear::Complex<T>> : ArrayOf<T, 2, Arrangement::complex> {};

template <class Tree, class T, u64 number>
using Part = typename Handle<Node<Op::swizzle, typename PartOf<typename Tree::type, T>::type, number, Tree>>::Expr;

template <class Tree, class T, int n> struct Components;
template <class Tree, class T> struct Components<Tree, T, 2> {
    [[no_unique_address]] Part<Tree, T, 1> x;
    [[no_unique_address]] Part<Tree, T, 2> y;
};
template <class Tree, class T> struct Components<Tree, T, 3> : Components<Tree, T, 2> {
    [[no_unique_address]] Part<Tree, T, 3> z;
};
template <class Tree, class T> struct Components<Tree, T, 4> : Components<Tree, T, 3> {
    [[no_unique_address]] Part<Tree, T, 4> w;
};
template <class T, int n> struct NamedParts<linear::Vec<T, n>> {
    template <class Holder> using base = Components<typename Holder::tree, T, n>;
};

template <class Tree, class T> struct ComplexParts {
    [[no_unique_address]] Part<Tree, T, of_complex | 1> re;
    [[no_unique_address]] Part<Tree, T, of_complex | 2> im;
};
template <class T> struct NamedParts<linear::Complex<T>> {
    template <class Holder> using base = ComplexParts<typename Holder::tree, T>;
};

// `m(i, j)` is `m[i][j]`.
template <class Tree> struct Entries {
    template <class I, class J>
    using Entry = decltype(std::declval<typename Called<Op::index, 0, Tree, I>::type>()[std::declval<J>()]);

    template <class I, class J> constexpr Entry<I, J> operator()(I, J) && { return {}; }
    template <class I, class J> constexpr Entry<I, J> operator()(I, J) const& {
        CUBEX_DETAIL_CHECK_COPY(Tree);
        return {};
    }
};
template <class T, int rows, int columns> struct NamedParts<linear::Mat<T, rows, columns>> {
    template <class Holder> using base = Entries<typename Holder::tree>;
};

// A part of what a fn gives, whose type is asked for only if the part is used.
template <class Holder, u64 number> struct LatePart {
    using cubex_tree = Node<Op::swizzle, Returned, number, typename Holder::tree>;
    using cubex_yield = Yield<cubex_tree>;

    constexpr LatePart() = default;
    constexpr LatePart(LatePart&&) = default;
    constexpr LatePart(const LatePart&) noexcept : LatePart() { CUBEX_DETAIL_CHECK_COPY(cubex_tree); }
};
template <class Holder> struct LateParts {
    [[no_unique_address]] LatePart<Holder, 1> x;
    [[no_unique_address]] LatePart<Holder, 2> y;
    [[no_unique_address]] LatePart<Holder, 3> z;
    [[no_unique_address]] LatePart<Holder, 4> w;
    [[no_unique_address]] LatePart<Holder, of_complex | 1> re;
    [[no_unique_address]] LatePart<Holder, of_complex | 2> im;
};
template <class Holder> LateParts<Holder> parts_of_result(Holder*);

template <class T, u64 number>
struct PartType : Reported<std::is_same_v<T, Poison> ? Fault::reported : Fault::needs_vector, T> {};
template <class T, int n, u64 number>
    requires(number <= n)
struct PartType<linear::Vec<T, n>, number> : std::type_identity<T> {};
template <class T, u64 number>
    requires((number & of_complex) != 0)
struct PartType<linear::Complex<T>, number> : std::type_identity<T> {};
template <u64 number, class Tree>
struct Yield<Node<Op::swizzle, Returned, number, Tree>> : PartType<typename Yield<Tree>::type, number> {};

// A call of a fn of this library, which gives a T. A literal argument becomes an S.
template <class S, class A>
using WithType = std::conditional_t<sort_of<Type<A>>.is_literal(), Node<Op::cast, S, 0, TreeOf<A>>, TreeOf<A>>;
template <class F, Fault fault, class T, class S, class... A>
using Checked = typename Unless<first_of({value_fault(sort_of<Type<A>>)..., fault}), Type<A>...>::template handle<
    typename std::remove_const_t<F>::template Giving<T, WithType<S, A>...>>;

// `make<T>(f(0_c), f(1_c), ...)`, and the sum of those.
template <class T, class F> constexpr auto tabulate(F f) {
    return [=]<int... i>(std::integer_sequence<int, i...>) {
        return lang::make<T>(f(lang::lit<i>)...);
    }(std::make_integer_sequence<int, static_cast<int>(Arrayed<T>::count)>{});
}
template <int count, class F> constexpr auto sum_over(F f) {
    return [=]<int... i>(std::integer_sequence<int, i...>) {
        return (... + f(lang::lit<i>));
    }(std::make_integer_sequence<int, count>{});
}

}  // namespace cubex::detail::front
