// Matrices of 2 to 4 rows and columns, which one unit holds.
#pragma once
#include <cubex/linear/vectors.hpp>

namespace cubex::detail::matrices {

using namespace cubex::lang;
using front::sum_over, front::tabulate, front::Type;
using linear::Mat, linear::Vec;

// A Vec has one row here, and anything else that is no Mat has none.
template <class M> struct Shape {
    using Scalar = M;
    static constexpr int rows = 0, columns = 0;
};
template <class T, int n> struct Shape<Vec<T, n>> {
    using Scalar = T;
    static constexpr int rows = 1, columns = n;
};
template <class T, int r, int c> struct Shape<Mat<T, r, c>> {
    using Scalar = T;
    static constexpr int rows = r, columns = c;
};
template <class A> using ShapeOf = Shape<Type<A>>;
template <class A> using ScalarOf = typename ShapeOf<A>::Scalar;

template <class A>
concept Matrix = front::Expression<A> && (ShapeOf<A>::rows > 1);
// A user's own struct brings its own operators.
template <class A, class B>
concept WithMatrix = (Matrix<A> && (Matrix<B> || !front::Record<B>)) || (Matrix<B> && !front::Record<A>);

template <class A, class B, class Own = std::conditional_t<Matrix<A>, A, B>>
constexpr Fault operands_fault(bool shapes_suit) {
    return first_of({front::convert_fault<ScalarOf<Own>, ScalarOf<A>>(),
                     front::convert_fault<ScalarOf<Own>, ScalarOf<B>>(),
                     unless(shapes_suit, Fault::needs_matrix)});
}
template <class A, class B> constexpr Fault sum_fault() {
    return operands_fault<A, B>(ShapeOf<A>::rows == ShapeOf<B>::rows && ShapeOf<A>::columns == ShapeOf<B>::columns);
}
template <class A> constexpr Fault square_fault() {
    return unless(Matrix<A> && ShapeOf<A>::rows == ShapeOf<A>::columns, Fault::needs_matrix);
}

template <class A, class B> struct Product {
    using L = ShapeOf<A>;
    using R = ShapeOf<B>;
    using Scalar = ScalarOf<std::conditional_t<Matrix<A>, A, B>>;
    static constexpr bool scales = L::rows == 0 || R::rows == 0;
    static constexpr Fault fault = operands_fault<A, B>(scales || L::columns == (R::rows == 1 ? R::columns : R::rows));
    using type = std::conditional_t<
        scales, Type<std::conditional_t<Matrix<A>, A, B>>,
        std::conditional_t<L::rows == 1, Vec<Scalar, R::columns>,
                           std::conditional_t<R::rows == 1, Vec<Scalar, L::rows>, Mat<Scalar, L::rows, R::columns>>>>;
};

template <class V, class M> constexpr auto row_times(V row, M m) {
    return sum_over<ShapeOf<M>::rows>([=](auto k) { return row[k] * m[k]; });
}

inline constexpr auto multiply = fn<"*">([]<class A, class B>(A a, B b) {
    using Result = typename Product<A, B>::type;
    if constexpr (ShapeOf<A>::rows == 0) {
        return tabulate<Result>([=](auto i) { return a * b[i]; });
    } else if constexpr (ShapeOf<B>::rows == 0) {
        return tabulate<Result>([=](auto i) { return a[i] * b; });
    } else if constexpr (ShapeOf<A>::rows == 1) {
        return row_times(a, b);
    } else if constexpr (ShapeOf<B>::rows == 1) {
        return tabulate<Result>(
            [=](auto i) { return sum_over<ShapeOf<B>::columns>([=](auto k) { return a[i][k] * b[k]; }); });
    } else {
        return tabulate<Result>([=](auto i) { return row_times(a[i], b); });
    }
});
inline constexpr auto add =
    fn<"+">([]<class A>(A a, auto b) { return tabulate<Type<A>>([=](auto i) { return a[i] + b[i]; }); });
inline constexpr auto subtract =
    fn<"-">([]<class A>(A a, auto b) { return tabulate<Type<A>>([=](auto i) { return a[i] - b[i]; }); });
inline constexpr auto divide =
    fn<"/">([]<class A>(A a, auto s) { return tabulate<Type<A>>([=](auto i) { return a[i] / s; }); });
inline constexpr auto negate = fn<"-">([]<class A>(A a) { return tabulate<Type<A>>([=](auto i) { return -a[i]; }); });

template <class A> using Transposed = Mat<ScalarOf<A>, ShapeOf<A>::columns, ShapeOf<A>::rows>;
template <class A> using Column = Vec<ScalarOf<A>, ShapeOf<A>::rows>;
template <class A, class B> using Outer = Mat<ScalarOf<A>, ShapeOf<A>::columns, ShapeOf<B>::columns>;

template <class M, class J> constexpr auto column_of(M m, J j) {
    return tabulate<Column<M>>([=](auto i) { return m[i][j]; });
}
inline constexpr auto column = fn<"column">([](auto m, auto j) { return column_of(m, j); });
inline constexpr auto transpose =
    fn<"transpose">([]<class M>(M m) { return tabulate<Transposed<M>>([=](auto j) { return column_of(m, j); }); });
inline constexpr auto outer =
    fn<"outer">([]<class A, class B>(A a, B b) { return tabulate<Outer<A, B>>([=](auto i) { return a[i] * b; }); });
inline constexpr auto trace =
    fn<"trace">([]<class M>(M m) { return sum_over<ShapeOf<M>::rows>([=](auto i) { return m[i][i]; }); });

template <class I> inline constexpr int value_of = static_cast<int>(sort_of<Type<I>>.magnitude);

template <class V, class I> constexpr auto only_lane(V v, I) {
    return tabulate<Type<V>>([=]<class J>(J j) {
        if constexpr (value_of<I> == value_of<J>) {
            return v[j];
        } else {
            return 0_c;
        }
    });
}
inline constexpr auto diagonal =
    fn<"diagonal">([]<class V>(V v) { return tabulate<Outer<V, V>>([=](auto i) { return only_lane(v, i); }); });

// The determinant of some rows and columns, each a set of bits, by its first row. `left` is the columns still to add.
template <unsigned rows, unsigned columns, unsigned left = columns, class M> constexpr auto expand(M m) {
    constexpr unsigned first = left & (0 - left);
    auto entry = m[lit<std::countr_zero(rows)>][lit<std::countr_zero(left)>];
    if constexpr (first == columns) {
        return entry;
    } else if constexpr (first == left) {
        return entry * expand<rows&(rows - 1), columns ^ first>(m);
    } else {
        return entry * expand<rows&(rows - 1), columns ^ first>(m) - expand<rows, columns, left ^ first>(m);
    }
}
template <class M> inline constexpr unsigned all_of = (1U << ShapeOf<M>::rows) - 1;

template <int row, int column, class M> constexpr auto cofactor(M m) {
    auto rest = expand<all_of<M> ^ 1U << row, all_of<M> ^ 1U << column>(m);
    if constexpr ((row + column) % 2 == 0) {
        return rest;
    } else {
        return -rest;
    }
}
template <class M, class I> constexpr auto adjugate_row(M m, I) {
    return tabulate<Column<M>>([=]<class J>(J) { return cofactor<value_of<J>, value_of<I>>(m); });
}

inline constexpr auto determinant = fn<"determinant">([]<class M>(M m) { return expand<all_of<M>, all_of<M>>(m); });
inline constexpr auto inverse = fn<"inverse">([]<class M>(M m) {
    return tabulate<Type<M>>([=](auto i) { return adjugate_row(m, i) * recip(expand<all_of<M>, all_of<M>>(m)); });
});

template <class First, class... Rest> struct Rows {
    static constexpr bool suit =
        ShapeOf<First>::rows == 1 && sizeof...(Rest) >= 1 && sizeof...(Rest) <= 3 && Numeric<ScalarOf<First>>;
    static constexpr Fault fault = first_of({value_fault(sort_of<Type<First>>),
                                             unless(suit, Fault::bad_vector),
                                             front::convert_fault<Type<First>, Type<Rest>>()...});
    using type = Mat<ScalarOf<First>, 1 + sizeof...(Rest), ShapeOf<First>::columns>;
};

template <class A> constexpr Fault vector_fault() {
    return unless(ShapeOf<A>::rows == 1 && Numeric<ScalarOf<A>>, Fault::needs_vector);
}

}  // namespace cubex::detail::matrices

namespace cubex::linear {

// The fn, why it would be refused, its type, that of its scalars, and its arguments.
#define CUBEX_GIVES(name, ...) detail::front::Checked<decltype(detail::matrices::name), __VA_ARGS__>

/// A Mat of these rows.
template <class... A>
    requires(detail::front::Expression<A> || ...)
constexpr detail::front::MakeUnless<detail::matrices::Rows<A...>::fault, detail::Op::make,
                                    typename detail::matrices::Rows<A...>::type, 0, A...>
mat(A...) {
    return {};
}

/// The sum of two Mats of one shape.
template <class A, class B>
    requires detail::matrices::WithMatrix<A, B>
constexpr CUBEX_GIVES(add, detail::matrices::sum_fault<A, B>(), detail::front::Type<A>, void, A, B) operator+(A, B) {
    return {};
}
/// The difference of two Mats of one shape.
template <class A, class B>
    requires detail::matrices::WithMatrix<A, B>
constexpr CUBEX_GIVES(subtract, detail::matrices::sum_fault<A, B>(), detail::front::Type<A>, void, A, B) operator-(A,
                                                                                                                   B) {
    return {};
}
/// A Mat with each entry negated.
template <detail::matrices::Matrix A>
constexpr CUBEX_GIVES(negate, detail::Fault::none, detail::front::Type<A>, void, A) operator-(A) {
    return {};
}

/// The product of a Mat with a Mat, a Vec or a scalar. A Vec is a column on the right, and a row on the left.
template <class A, class B, class P = detail::matrices::Product<A, B>>
    requires detail::matrices::WithMatrix<A, B>
constexpr CUBEX_GIVES(multiply, P::fault, typename P::type, typename P::Scalar, A, B) operator*(A, B) {
    return {};
}
/// A Mat with each entry divided by a scalar.
template <class A, class B>
    requires detail::matrices::WithMatrix<A, B>
constexpr CUBEX_GIVES(divide, detail::matrices::operands_fault<A, B>(detail::matrices::ShapeOf<B>::rows == 0),
                      detail::front::Type<A>, detail::matrices::ScalarOf<A>, A, B) operator/(A, B) {
    return {};
}

/// The transpose of a Mat.
template <detail::front::Expression A>
constexpr CUBEX_GIVES(transpose, detail::unless(detail::matrices::Matrix<A>, detail::Fault::needs_matrix),
                      detail::matrices::Transposed<A>, void, A) transpose(A) {
    return {};
}

/// `column(m, j)` is a column of a Mat, as a Vec. A row is `m[i]`.
template <detail::front::Expression A, class J>
constexpr CUBEX_GIVES(column,
                      detail::first_of({detail::unless(detail::matrices::Matrix<A>, detail::Fault::needs_matrix),
                                        detail::front::bounded_fault(detail::sort_of<detail::front::Type<J>>,
                                                                     detail::matrices::ShapeOf<A>::columns,
                                                                     detail::Fault::bad_index)}),
                      detail::matrices::Column<A>, u32, A, J) column(A, J) {
    return {};
}

/// The sum of the diagonal of a square Mat.
template <detail::front::Expression A>
constexpr CUBEX_GIVES(trace, detail::matrices::square_fault<A>(), detail::matrices::ScalarOf<A>, void, A) trace(A) {
    return {};
}
/// The determinant of a square Mat.
template <detail::front::Expression A>
constexpr CUBEX_GIVES(determinant, detail::matrices::square_fault<A>(), detail::matrices::ScalarOf<A>, void, A)
    determinant(A) {
    return {};
}

/// The inverse of a square Mat of floats, from its cofactors and with no pivoting. That of a singular matrix is not
/// finite.
template <detail::front::Expression A>
constexpr CUBEX_GIVES(inverse,
                      detail::first_of({detail::matrices::square_fault<A>(),
                                        detail::unless(lang::Float<detail::matrices::ScalarOf<A>>,
                                                       detail::Fault::needs_float)}),
                      detail::front::Type<A>, void, A) inverse(A) {
    return {};
}

/// The outer product of two Vecs: the Mat whose entry (i, j) is `a[i] * b[j]`.
template <detail::front::Expression A, class B>
constexpr CUBEX_GIVES(outer,
                      detail::first_of({detail::matrices::vector_fault<A>(),
                                        detail::matrices::vector_fault<B>(),
                                        detail::matrices::operands_fault<A, B>(true)}),
                      detail::matrices::Outer<A, B>, void, A, B) outer(A, B) {
    return {};
}

/// The square Mat with this Vec on its diagonal.
template <detail::front::Expression A>
constexpr CUBEX_GIVES(diagonal, detail::matrices::vector_fault<A>(), detail::matrices::Outer<A, A>, void, A)
    diagonal(A) {
    return {};
}

/// The identity matrix of a square type, as in `identity<Mat3<f32>>()`.
template <class M> constexpr auto identity() {
    using Shape = detail::matrices::Shape<M>;
    if constexpr (Shape::rows > 1 && Shape::rows == Shape::columns) {
        return diagonal(lang::fill<Vec<typename Shape::Scalar, Shape::rows>>(lang::lit<1>));
    } else {
        return detail::front::Refusal<detail::Fault::needs_matrix, M>{};
    }
}

#undef CUBEX_GIVES

}  // namespace cubex::linear
