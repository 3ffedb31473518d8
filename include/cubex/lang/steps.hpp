// Operations of several launches.
#pragma once
#include <cubex/lang/exports.hpp>
#include <cubex/lang/kernel.hpp>
#include <cubex/lang/parameters.hpp>

namespace cubex::detail::front {

template <class T, class N>
struct Typing<Op::scratch, T, N>
    : Gives<Declared<Memory<T, Layout::buffer, 1, Access::write>>,
            first_of({unless(is_storable<T>, Fault::bad_element), convert_fault<usize, N>()}), T, N> {};

template <class M, int rank> struct Shaped {
    using type = Poison;
};
template <class T, Layout layout, Access access, int rank> struct Shaped<Memory<T, layout, 1, access>, rank> {
    using type = Memory<T, Layout::tensor, rank, access>;
};

template <class M, class... N>
struct Typing<Op::as_tensor, M, N...>
    : Gives<typename Shaped<M, sizeof...(N) / 2>::type,
            first_of({MemoryOf<M>::flat_fault,
                      convert_fault<usize, N>()...,
                      unless(MemoryOf<M>::coordinates == 1 && sizeof...(N) % 2 == 0, Fault::bad_rank),
                      unless(sizeof...(N) >= 2 && sizeof...(N) <= 16, Fault::bad_axes)}),
            M> {};

// What break_unless launches. At first a gate is as open as the one `from` the loop around it, if there is one.
template <class Word> constexpr auto gate_setter() {
    using namespace lang;
    return wide_indices(
        kernel(cube<1>, [](Out<"gate", Word> gate, In<"from", Word> from, Scalar<"is_first", bool> is_first) {
            return over(1_c, [=](auto) {
                return if_(is_first,
                           gate[0_c] = select(from.len() == 0_c, 1_c, from[0_c]),
                           if_(from[0_c] == 0_c, gate[0_c] = 0_c));
            });
        }));
}

}  // namespace cubex::detail::front

namespace cubex::lang {

/// Joins several launches behind one launcher. The lambda has a kernel's parameters, and its body runs on the host,
/// with `scratch` and `launch`.
template <class Lambda>
constexpr typename detail::front::Defined<detail::Op::steps, 0, detail::Fault::none, Lambda>::type steps(
    const Lambda&) {
    return {};
}

/// In `steps`, `scratch<T>(count)` declares a temporary buffer of that many uninitialised elements on the device.
template <class T, class N> constexpr detail::front::ApplyAs<detail::Op::scratch, T, 0, N> scratch(N) { return {}; }

/// `as_tensor(buffer, extents..., strides...)` is an argument for a launch, in `steps`. The launch throws if it passes
/// the buffer's end.
template <class M, class... N> constexpr detail::front::Apply<detail::Op::as_tensor, 0, M, N...> as_tensor(M, N...) {
    return {};
}

/// `launch(later_variants, arguments...)` passes the call on, with other arguments, to the variants that come after
/// these steps.
inline constexpr detail::front::Closed<detail::Node<detail::Op::variants, void, detail::export_later_variants>>::Kernel
    later_variants{};

/// Queues a kernel that states its own extent, in `steps`. A `Sequence` takes one argument for each of its parameters,
/// and a tensor of rank 1 also takes a buffer.
template <class K, class... A>
constexpr typename detail::front::Unless<
    detail::first_of({detail::unless(detail::front::Launchable<K>, detail::Fault::not_a_kernel),
                      detail::operand_fault(detail::sort_of<detail::front::Type<A>>)...})>::
    template handle<detail::Node<detail::Op::launch, void, 0, typename detail::front::KernelTree<K>::tree,
                                 detail::front::TreeOf<A>...>>
        launch(K, A...) {
    return {};
}

/// In a `for_` of `steps`: leaves the loop if the first element of `going`, a buffer of u32, is 0 when the device gets
/// here. The host does not wait for that.
template <class M, class Word = u32>
constexpr
    typename detail::front::Unless<detail::operand_fault(detail::sort_of<detail::front::Type<M>>)>::template handle<
        detail::Node<detail::Op::break_unless, void, 0,
                     typename detail::front::KernelTree<decltype(detail::front::gate_setter<Word>())>::tree,
                     detail::front::TreeOf<M>>>
    break_unless(M) {
    return {};
}

}  // namespace cubex::lang
