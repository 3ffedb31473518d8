// The parameters of a kernel.
#pragma once
#include <boost/hana/range.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/unpack.hpp>
#include <cubex/lang/memory.hpp>

namespace cubex::detail::front {

template <class T> inline constexpr Fault parameter_fault = unless(is_storable<T> || is_scalar<T>, Fault::bad_element);
template <class T, Layout layout, int rank, Access access>
inline constexpr Fault parameter_fault<Memory<T, layout, rank, access>> =
    first_of({unless(!std::is_same_v<T, Poison>, Fault::reported),
              unless(is_storable<T>, Fault::bad_element),
              unless(rank >= 1 && rank <= 8, Fault::bad_axes)});

// A wrong parameter is refused here, before the kernel's body can trip over it.
template <Text name, class T> struct Param {
    using type =
        typename Unless<parameter_fault<T>, T>::template handle<Node<Op::param, T, 0, Node<Op::data, Words<name>, 0>>>;
};

template <class Tree, bool optional, u64 index, u64 count> struct Renumbered {
    using type = Refusal<std::is_same_v<Tree, PoisonTree> ? Fault::reported : Fault::bad_parameter>;
};
template <class T, u64 number, class Name, bool optional, u64 index, u64 count>
struct Renumbered<Node<Op::param, T, number, Name>, optional, index, count> {
    using type = typename Handle<Node<Op::param, T, number | param_number(optional, index, count), Name>>::Expr;
};

// One of a Sequence or a BufferList, by an index that is known at run time. `First` is the tree of its parameter.
template <class First, class I>
using OneOf = typename Unless<first_of({unless(!std::is_same_v<First, PoisonTree>, Fault::reported),
                                        index_fault(sort_of<Type<I>>)}),
                              Type<I>>::template handle<Node<Op::chosen, typename First::type, 0, First, TreeOf<I>>>;

template <class P, int count, class I, Sort index = sort_of<Type<I>>> struct InSequence {
    using type = OneOf<TreeOf<typename Renumbered<TreeOf<P>, false, 0, count>::type>, I>;
};
template <class P, int count, class I, Sort index>
    requires(index.is_literal())
struct InSequence<P, count, I, index> {
    using type = std::conditional_t<index.kind == Sort::Kind::whole && !index.negative && (index.magnitude < count),
                                    typename Renumbered<TreeOf<P>, false, index.magnitude, count>::type,
                                    Refusal<Fault::needs_constant>>;
};

template <class Tree> inline constexpr bool is_param = false;
template <class T, u64 number, class Name> inline constexpr bool is_param<Node<Op::param, T, number, Name>> = true;

}  // namespace cubex::detail::front

namespace cubex::lang {

/// `In<"x", T, in_place>` may be given the same memory as an `Out`. Its reads then count as mutable.
inline constexpr detail::Access in_place = detail::Access::read_changing;

/// A parameter that is a buffer which the kernel reads. Every other buffer, tensor and array has its members too.
template <detail::Text name, class T, detail::Access access = detail::Access::read>
using In = typename detail::front::Param<name, detail::Memory<T, detail::Layout::buffer, 1, access>>::type;

/// A parameter that is a buffer which the kernel reads and writes. It has the members of an `In`.
template <detail::Text name, class T> using Out = In<name, T, detail::Access::write>;

/// A parameter that is a tensor which the kernel reads, with `rank` axes and any strides. It has the members of an
/// `In`.
template <detail::Text name, class T, int rank, detail::Access access = detail::Access::read>
using InTensor = typename detail::front::Param<name, detail::Memory<T, detail::Layout::tensor, rank, access>>::type;

/// A parameter that is a tensor which the kernel reads and writes, with `rank` axes and any strides.
template <detail::Text name, class T, int rank> using OutTensor = InTensor<name, T, rank, detail::Access::write>;

/// A parameter that is passed by value: a scalar, a line, an enum or a struct.
template <detail::Text name, class T> using Scalar = typename detail::front::Param<name, T>::type;

/// A parameter that the caller may leave out. It is then empty, or zero.
template <class P> using Optional = typename detail::front::Renumbered<detail::front::TreeOf<P>, true, 0, 0>::type;

/// Whether the caller gave an `Optional` parameter. In a `when`, it chooses between variants.
template <class P>
constexpr detail::front::MakeUnless<detail::unless(detail::front::is_param<detail::front::TreeOf<P>>,
                                                   detail::Fault::bad_parameter),
                                    detail::Op::is_present, bool, 0, P>
is_present(P) {
    return {};
}

/// `count` parameters of one kind, which the caller passes as a `std::array`.
template <class P, int count> struct Sequence {
    static_assert(count >= 1 && count <= 64, "cubex: a Sequence has 1 to 64 parameters");

    /// The number of parameters, as a constant of both C++ and the kernel.
    static constexpr std::integral_constant<int, count> size() { return {}; }

    /// One of the parameters, by any integer. Out of range it is an empty buffer or tensor, or zero.
    template <class I> constexpr typename detail::front::InSequence<P, count, I>::type operator[](I) const {
        return {};
    }

    /// All the parameters, as a Hana tuple.
    static constexpr auto elements() {
        return boost::hana::unpack(boost::hana::range_c<int, 0, count>,
                                   [](auto... i) { return boost::hana::make_tuple(Sequence{}[i]...); });
    }
};

}  // namespace cubex::lang
