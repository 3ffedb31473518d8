// What tells a derivative how to take a value, a buffer or a loop.
#pragma once
#include <cubex/lang/control.hpp>
#include <cubex/lang/memory.hpp>

namespace cubex::detail::front {

template <class T>
struct Typing<Op::stop_gradient, T> : Gives<typename Alone<T>::type, value_fault(element_sort(sort_of<T>)), T> {};

template <class M, class G> inline constexpr bool can_accumulate = false;
template <class T, class U, Layout layout, int rank, Access access>
inline constexpr bool can_accumulate<Memory<T, layout, rank, access>, Memory<U, layout, rank, Access::write>> =
    (layout == Layout::buffer || layout == Layout::tensor) &&
    (sort_of<T>.kind == Sort::Kind::record || sort_of<T>.is_vector
         ? std::is_same_v<T, U>
         : is_float(sort_of<T>.elem) && is_float(sort_of<U>.elem) && !is_fp8(sort_of<U>.elem) &&
               sort_of<T>.lanes == sort_of<U>.lanes && !sort_of<U>.is_vector);

template <class M, class G>
struct Typing<Op::accumulating, M, G> : Gives<M,
                                              first_of({operand_fault(sort_of<M>),
                                                        operand_fault(sort_of<G>),
                                                        unless(can_accumulate<M, G>, Fault::bad_accumulating)}),
                                              M, G> {};

// A call that takes one has an effect.
template <class T, class... Args> struct Changing<Node<Op::accumulating, T, 0, Args...>> : std::true_type {};

template <int most, class Tree> struct Bounded {
    using type = Refusal<std::is_same_v<Tree, PoisonTree> ? Fault::reported : Fault::bad_most>;
};
template <int most, class T, u64 flags, class... Args>
    requires(most >= 1)
struct Bounded<most, Node<Op::range, T, flags, Args...>> {
    static constexpr u64 before = flags >> most_turns_shift;
    static constexpr u64 least = before != 0 && before < u64{most} ? before : u64{most};
    using type = HandleOf<Node<Op::range, T, least << most_turns_shift | static_cast<u32>(flags), Args...>>;
};

}  // namespace cubex::detail::front

namespace cubex::autodiff {

/// Gives its operand, which derivatives then take for a constant, as PyTorch's `detach` does.
template <class V> constexpr detail::front::Apply<detail::Op::stop_gradient, 0, V> stop_gradient(V) { return {}; }

/// `accumulating(input, gradient)` passes a buffer to `grad(f)` or `vjp(f)`. Each read of `input` adds its gradient
/// atomically to the same element of `gradient`.
template <class M, class G> constexpr detail::front::Apply<detail::Op::accumulating, 0, M, G> accumulating(M, G) {
    return {};
}

/// `at_most<n>(range(...))` limits a loop to `n` iterations, so that reverse mode has room to keep the values of each.
/// A longer loop stops there, and makes the host's next wait throw.
template <int most, class R>
constexpr typename detail::front::Bounded<most, detail::front::TreeOf<R>>::type at_most(R) {
    return {};
}

}  // namespace cubex::autodiff
