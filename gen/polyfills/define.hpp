// How a polyfill is written: as a fn of scalars, in cubex.
#pragma once
#include <cubex/lang/lines.hpp>
#include <cubex/lang/positions.hpp>
#include <cubex/lang/together.hpp>

#include "polyfills/polyfills.hpp"

namespace cubex::detail::gen::polyfills {

using namespace cubex::lang;

// An operation that the language does not spell. Its operands must have their types already.
template <Op op, class T, u64 number = 0, class... A> constexpr front::Make<op, T, number, A...> native(A...) {
    return {};
}

template <class T, u64 level> using Named = front::Make<Op::bound, T, level>;

template <class T, u64 level> struct Argument {
    using type = Named<T, level>;
};
template <class T, u64 level> struct Argument<Place<T>, level> {
    using type = decltype(ref(Named<Place<T>, level>{}));
};

template <Op op, class F, class... Ts, std::size_t... level>
Definition definition(u32 needs, std::index_sequence<level...>) {
    using Call = decltype(F{}(typename Argument<Ts, level>::type{}...));
    using Body = typename front::Close<front::TreeOf<Call>, sizeof...(Ts), 0>::tree;
    using Tree = Node<Op::kernel, void, 0, front::TreeOf<typename Argument<Ts, level>::type>..., Body>;
    const Elem operands[] = {sort_of<typename Decay<Ts>::type>.elem..., Elem::none};
    return {op, operands[0], sort_of<front::Type<Call>>.elem, needs, tokens_of<Tree>.tokens};
}

// Defines `op`, on operands of the types `Ts`, for the targets that have one of `needs`. The fn may use any operation
// that does not lead back to this one. The first operand of an atomic is a `Place<T>`.
template <Op op, class... Ts, class F> void define(Definitions& all, u32 needs, F) {
    all.push_back(definition<op, F, Ts...>(needs, std::index_sequence_for<Ts...>{}));
}

}  // namespace cubex::detail::gen::polyfills
