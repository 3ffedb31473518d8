// Calling a pure fn on the host. It needs the dependency cubex-evaluate, and no device.
#pragma once
#include <cubex/ir/formula.hpp>
#include <cubex/lang.hpp>
#include <span>
#include <tuple>
#include <vector>

namespace cubex::detail::formulas {

using namespace cubex::lang;

template <char stem, std::size_t index> constexpr auto numbered() {
    Text name("a000");
    name.chars[0] = stem;
    for (std::size_t i = 3, left = index; i > 0; --i, left /= 10) name.chars[i] = static_cast<char>('0' + left % 10);
    return name;
}

// How a C++ argument is passed.
template <class A> struct Passing {
    template <std::size_t index> using Parameter = Scalar<numbered<'a', index>(), A>;
    static Formula::Given given(const A& value) { return {&value, 1}; }
};
template <class T, std::size_t extent> struct Passing<std::span<T, extent>> {
    using Element = std::remove_const_t<T>;
    template <std::size_t index> using Parameter = In<numbered<'a', index>(), Element>;
    static Formula::Given given(std::span<const T> all) {
        return {all.data(), all.size() * (sort_of<Element>.is_vector ? 1 : std::size_t{lanes_of<Element>})};
    }
};
template <class T> struct Passing<std::vector<T>> : Passing<std::span<const T>> {};

template <class T>
using Held = std::conditional_t<std::is_same_v<T, usize>, u64, std::conditional_t<std::is_same_v<T, isize>, i64, T>>;

template <class Output, class Part> constexpr auto keep(Output output, Part part) {
    if constexpr (std::is_same_v<element_t<Output>, element_t<Part>>) {
        return output[0_c] = part;
    } else {
        return output[0_c] = cast<element_t<Output>>(part);
    }
}

template <class Kernel> constexpr bool asks_where_it_runs() {
    for (const Token& token : tokens_of<typename Kernel::cubex_kernel>.tokens) {
        if (is_among(token.op, OpGroup::position, OpGroup::tile, Op::cube_pos_cluster, Op::cluster_dim)) return true;
    }
    return false;
}

template <class F, class Parameters, class Results, class Indices> struct Evaluation;
template <class F, class... P, class... R, std::size_t... part>
struct Evaluation<F, front::List<P...>, Tuple<R...>, std::index_sequence<part...>> {
    static constexpr auto whole = kernel([](P... parameters, Out<numbered<'r', part>(), Held<R>>... outputs) {
        return let(F{}(parameters...), [=](auto... parts) { return block(keep(outputs, parts)...); });
    });
    using Kernel = std::remove_const_t<decltype(whole)>;
    static constexpr bool is_pure =
        front::Copyable<front::TreeOf<decltype(F{}(P{}...))>>::value && !asks_where_it_runs<Kernel>();
    static_assert(
        is_pure,
        "cubex: evaluate takes a pure fn: one with no effect, no position and nothing that involves other units");

    template <class... Given> static std::tuple<Held<R>...> run(Given... given) {
        static const Formula formula(tokens_of<typename Kernel::cubex_kernel>.tokens);
        std::tuple<Held<R>...> results{};
        formula.run({given..., Passing<std::span<const Held<R>>>::given({&std::get<part>(results), 1})...});
        return results;
    }
};

template <class T> struct Parts : std::type_identity<Tuple<T>> {};
template <class... Ts> struct Parts<Tuple<Ts...>> : std::type_identity<Tuple<Ts...>> {};

template <class F, std::size_t... index, class... A>
auto evaluate(std::index_sequence<index...>, const A&... arguments) {
    using Result = element_t<decltype(F{}(typename Passing<A>::template Parameter<index>{}...))>;
    using Results = typename Parts<Result>::type;
    const auto results =
        Evaluation<F,
                   front::List<typename Passing<A>::template Parameter<index>...>,
                   Results,
                   std::make_index_sequence<type_info<Results>.count>>::run(Passing<A>::given(arguments)...);
    if constexpr (std::is_same_v<Result, Results>) {
        return results;
    } else {
        return std::get<0>(results);
    }
}

}  // namespace cubex::detail::formulas

namespace cubex {

/// `evaluate(f, 0.5F, ray)` is what a kernel would get from that fn. A `std::vector` or a `std::span` is an input
/// buffer, and a tuple comes back as a `std::tuple`. It is interpreted, and so is for tests and for setting up.
template <lang::is_fn F, class... A> [[nodiscard]] auto evaluate(F, const A&... arguments) {
    return detail::formulas::evaluate<F>(std::index_sequence_for<A...>{}, arguments...);
}

}  // namespace cubex
