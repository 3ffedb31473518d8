// Element-wise kernels from any fn.
#pragma once
#include <cubex/lang/exports.hpp>
#include <cubex/lang/lines.hpp>
#include <cubex/lang/positions.hpp>

namespace cubex::detail::maps {

using namespace cubex::lang;

template <std::size_t index, std::size_t count> constexpr auto input_name() {
    if constexpr (count == 1) {
        return Text("input");
    } else {
        Text name("input0");
        name.chars[5] = static_cast<char>('0' + index);
        return name;
    }
}

template <std::size_t index, std::size_t count> constexpr auto gradient_name() {
    if constexpr (count == 1) {
        return Text("input_gradient");
    } else {
        Text name("input0_gradient");
        name.chars[5] = static_cast<char>('0' + index);
        return name;
    }
}

// As many lanes as make the widest type's line 128 bits.
template <class... Ts> constexpr int width() {
    std::size_t widest = 1;
    for (const std::size_t bytes : {sizeof(Ts)...}) widest = bytes > widest ? bytes : widest;
    return (is_scalar<Ts> && ...) ? static_cast<int>(16 / widest) : 1;
}

template <class Body, class Output> constexpr auto same_lengths(Body body, Output) { return body; }
template <class Body, class Output, class First, class... Rest>
constexpr auto same_lengths(Body body, Output output, First first, Rest... rest) {
    return expects(first.len() == output.len(), same_lengths(body, output, rest...));
}

template <class F, class Output, class... Inputs> constexpr auto scalars(F f, Output output, Inputs... inputs) {
    return over(output.len(), [=](auto i) { return output[i] = f(inputs[i]...); });
}

// The fn sees one lane at a time, so it may branch. The unit after the last whole line takes what is left.
template <int lanes, class F, class Output, class... Inputs>
constexpr auto lines(F f, Output output, Inputs... inputs) {
    const auto each_lane = fn([=](auto... operands) {
        const auto at = [=](auto lane) { return f(operands[lane]...); };
        return [=]<int... lane>(std::integer_sequence<int, lane...>) {
            return line(at(lit<lane>)...);
        }(std::make_integer_sequence<int, lanes>{});
    });
    return over(div_ceil(output.len(), lit<lanes>), [=](auto i) {
        return if_(i < as_lines<lanes>(output).len(),
                   as_lines<lanes>(output)[i] = each_lane(as_lines<lanes>(inputs)[i]...),
                   for_(range(i * lit<lanes>, output.len()), [=](auto j) { return output[j] = f(inputs[j]...); }));
    });
}

template <class... Ts, class F, std::size_t... index> constexpr auto kernels(F f, std::index_sequence<index...>) {
    using Result = element_t<decltype(f(empty<Ts>()...))>;
    constexpr int lanes = width<Result, Ts...>();
    auto narrow =
        kernel([=](In<input_name<index, sizeof...(Ts)>(), Ts, in_place>... inputs, Out<"output", Result> output) {
            return same_lengths(scalars(f, output, inputs...), output, inputs...);
        });
    if constexpr (lanes == 1) {
        return narrow;
    } else {
        auto wide =
            kernel([=](In<input_name<index, sizeof...(Ts)>(), Ts, in_place>... inputs, Out<"output", Result> output) {
                return same_lengths(lines<lanes>(f, output, inputs...), output, inputs...);
            });
        return variants(wide, narrow);
    }
}

}  // namespace cubex::detail::maps

namespace cubex::lang {

/// `map<f32, f32>(f)` stores `f(input0[i], input1[i])` in `output[i]`, for buffers of one length, which may be the
/// same memory. It has a variant with 128-bit accesses and a scalar tail, and one for views that are not aligned.
template <class First, class... Rest, class F> constexpr auto map(F f) {
    static_assert(sizeof...(Rest) < 10, "cubex: map takes at most 10 inputs");
    return detail::maps::kernels<First, Rest...>(f, std::index_sequence_for<First, Rest...>{});
}

}  // namespace cubex::lang
