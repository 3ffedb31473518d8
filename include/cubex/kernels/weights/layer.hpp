// The parameters and the epilogue that all products with packed weights share.
#pragma once
#include <cubex/kernels/products/parts.hpp>
#include <cubex/kernels/weights/packed.hpp>

namespace cubex::detail::blocks::weights {

using Accumulates = Scalar<"accumulate", bool>;
using MayRound = Scalar<"may_round", bool>;
using Depth = Scalar<"depth", usize>;  // of the weights. A kernel's x has whole parts, padded with zeros
using Pair = Line<f32, 2>;
inline constexpr Depth depth{};

inline constexpr auto swiglu = fn<"swiglu">([](auto gate, auto x) { return gate / (1_c + exp(-gate)) * x; });

template <class T, class Format, class Epilogue, class Gate, class... Extra> struct LinearLayer {
    using P = Packed<Format>;
    using X = InTensor<"x", T, 2>;
    using Output = OutTensor<"output", T, 2>;
    static constexpr X x{};
    static constexpr Output output{};

    static constexpr auto results() { return output.shape(1_c) * select(Gated{}, 2_c, cast<usize>(1_c)); }
    static constexpr auto panels() { return div_ceil(results(), lit<panel_rows>); }

    // Stores the sums of the results `2 * pair` and the next.
    static constexpr auto leave = fn<"leave">([](auto sums, auto row, auto pair) {
        auto finished = [=](auto lane) {
            auto source = select(Gated{}, pair + lane * output.shape(1_c), 2_c * pair + lane);
            return cast<f32>(call_leading(Epilogue{}, sums[lane], row, source, Extra{}...));
        };
        auto put = [=](auto column, auto value) {
            return output(row, column) = cast<T>(value + if_(Accumulates{}, cast<f32>(output(row, column)), 0_c));
        };
        return if_(row < output.shape(0_c) && 2_c * pair < results(),
            if_(Gated{},
                put(pair, Gate{}(finished(0_c), finished(1_c))),
                block(put(2_c * pair, finished(0_c)), put(2_c * pair + 1_c, finished(1_c)))));
    });
};

}  // namespace cubex::detail::blocks::weights
