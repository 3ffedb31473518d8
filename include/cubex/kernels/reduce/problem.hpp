// What the kernels of a reduction share: its types, and the plan that the host makes for them.
#pragma once
#include <cubex/kernels/common/teams.hpp>
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::detail::blocks {

template <class Element, int axes, class Start, class Joining, class Before, class After, class... Extra>
struct Reduction {
    using T = Element;
    using Identity = Start;
    using A = ResultOf<Before, Any<Widened<T>>, Any<usize>, Extra...>;
    using Input = InTensor<"input", T, axes>;
    using Output = OutTensor<"output", ResultOf<After, Any<A>, Any<usize>, Extra...>, axes>;
    using Partials = Out<"partials", A>;

    static constexpr int rank = axes;
    static constexpr int units = 256;
    // In a piece. It has up to 16 bytes, and its totals up to 64.
    static constexpr int lanes = std::clamp<int>(std::bit_floor(std::min(16 / sizeof(T), 64 / sizeof(A))), 1, 8);
    static constexpr int pieces = 4;  // that a unit has in flight
    static constexpr Joining join{};
    static constexpr bool has_vectors = Numeric<T> && lanes * sizeof(T) >= 8;
    static constexpr bool has_staging = Numeric<T> && sizeof(T) <= 4;
    static constexpr bool sees_index =
        uses_argument<decltype(call_leading(Before{}, Any<Widened<T>>{}, Any<usize>{}, Extra{}...)), 1>;

    static constexpr Input input{};
    static constexpr Output output{};
    static constexpr Partials partials{};
    static constexpr Scalar<"count", usize> count{};  // of the elements that make one result
    static constexpr Scalar<"parts", u32> parts{};    // into which those are split
    static constexpr Scalar<"span", u32> span{};      // the pieces in a part, of a simple layout
    static constexpr Scalar<"team", u32> bits{};      // a team has 2^bits units
    static constexpr Scalar<"plan", u32> plan{};      // a set of the flags below

    // A simple layout has at most three kept axes and two reduced ones, and 31-bit offsets. These describe it, with the
    // innermost axis first.
    static constexpr Scalar<"kept", Line<u32, 4>> kept{};
    static constexpr Scalar<"gaps", Line<u32, 4>> gaps{};        // their strides in the input
    static constexpr Scalar<"spacing", Line<u32, 4>> spacing{};  // and in the output
    static constexpr Scalar<"runs", Line<u32, 4>> runs{};        // the reduced extents, and then their strides

    static constexpr auto simple = 1_c;
    static constexpr auto across = 2_c;    // neighbouring units take neighbouring results
    static constexpr auto by_lane = 4_c;   // the lanes of a piece belong to different results
    static constexpr auto dense = 8_c;     // they are neighbours in memory
    static constexpr auto aligned = 16_c;  // and every piece begins at a multiple of `lanes`
    static constexpr auto folded = 32_c;   // `lanes` packed rows are taken as one, which is aligned
    static constexpr auto staged = 64_c;   // each result is of one short row, and the rows are packed
    static constexpr auto has(auto flag) { return (plan & flag) != 0_c; }
    static constexpr auto fold = select((plan & folded) != 0_c, cast<u32>(lit<lanes>), 1_c);

    template <class Body> static constexpr auto taking(Body) {
        return [](Input, Output, Partials, Scalar<"count", usize>, Scalar<"parts", u32>, Scalar<"span", u32>,
                   Scalar<"team", u32>, Scalar<"plan", u32>, Scalar<"kept", Line<u32, 4>>,
                   Scalar<"gaps", Line<u32, 4>>, Scalar<"spacing", Line<u32, 4>>, Scalar<"runs", Line<u32, 4>>,
                   Extra...) { return Body{}(); };
    }

    static constexpr auto before = fn<"before">([](auto x, auto index) {
        return call_leading(Before{}, cast<Widened<T>>(x), index, Extra{}...);
    });
    static constexpr auto finish(auto offset, auto total) {
        return output.storage()[offset] = call_leading(After{}, total, count, Extra{}...);
    }

    static constexpr auto role() { return role_of<units>(cast<u32>(unit_pos), bits, has(across)); }
    static constexpr auto gap = select((plan & across) != 0_c, lit<log2_of<units>> - bits, 0_c);  // between members
};

}  // namespace cubex::detail::blocks
