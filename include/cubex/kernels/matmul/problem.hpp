// The parameters of a matmul, which all its variants share.
#pragma once
#include <cubex/kernels/products/operands.hpp>

namespace cubex::kernels {

/// An extra parameter for `matmul`: a `bool` that adds the output's own elements to the sums, before the epilogue.
using Accumulate = Scalar<"accumulate", bool>;

}  // namespace cubex::kernels

namespace cubex::detail::blocks {

inline constexpr auto no_variants = variants(types<>, [] {});

template <class Factor, int rank, class Epilogue, class... Extra> struct Matmul {
    static_assert(rank == 2 || rank == 3, "cubex: matmul takes matrices, or tensors with one more axis for a batch");

    template <class Other> using With = Matmul<Other, rank, Epilogue, Extra...>;
    using Operand = Factor;
    using T = Held<Operand>;
    using Sum = SumOf<T>;
    using Finished =
        decltype(call_leading(Epilogue{}, Any<Sum>{}, Any<usize>{}, Any<usize>{}, Any<usize>{}, Extra{}...));
    using Result = element_t<Finished>;
    using A = InTensor<"a", T, rank>;
    using B = InTensor<"b", T, rank>;
    using Output = OutTensor<"output", Result, rank>;

    static constexpr A a{};
    static constexpr B b{};
    static constexpr Output output{};
    static constexpr int down = rank - 2;
    static constexpr int across = rank - 1;

    // Whether the epilogue looks at these.
    static constexpr bool sees_row = uses_argument<Finished, 1>;
    static constexpr bool sees_column = uses_argument<Finished, 2>;
    static constexpr bool sees_batch = uses_argument<Finished, 3>;

    static constexpr bool may_accumulate = (std::is_same_v<Extra, Accumulate> || ...);

    static constexpr auto batches() { return product_over<rank - 2>(shape_of(output)); }
    static constexpr auto rows() { return output.shape(lit<down>); }
    static constexpr auto columns() { return output.shape(lit<across>); }
    static constexpr auto depth() { return a.shape(lit<across>); }

    static constexpr auto is_by_columns() { return output.stride(lit<down>) == 1_c && step_of(output) != 1_c; }
    static constexpr auto call(auto kernels, auto... first) { return launch(kernels, first..., Extra{}...); }
    static constexpr auto pass_on(auto... operands) { return call(later_variants, operands...); }

    // The lambda of a kernel or of steps, whose body is `make()`.
    template <class... More> static constexpr auto taking(auto make) {
        return [=](A, B, Output, More..., Extra...) {
            auto product =
                expects(a.shape(lit<down>) == rows(),
                    expects(b.shape(lit<down>) == depth(), expects(b.shape(lit<across>) == columns(), make())));
            return expects_over<rank - 2>(fits_in(a, output), expects_over<rank - 2>(fits_in(b, output), product));
        };
    }

    // Calls `use` with the coordinates that a tensor has for these.
    static constexpr auto at(auto x, auto batch, auto row, auto column, auto use) {
        if constexpr (rank == 2) {
            return use(row, column);
        } else {
            return use(select(x.shape(0_c) == 1_c, 0_c, batch), row, column);
        }
    }

    // Where a tensor's matrix begins in its storage.
    static constexpr auto start(auto x, auto batch) {
        return sum_over<rank - 2>([=](auto axis) { return batch * select(x.shape(axis) == 1_c, 0_c, x.stride(axis)); });
    }

    static constexpr auto finish = fn([](auto sum, auto batch, auto row, auto column) {
        return call_leading(Epilogue{}, sum, row, column, batch, Extra{}...);
    });

    // Stores one result.
    static constexpr auto leave(auto sum, auto batch, auto row, auto column) {
        return at(output, batch, row, column, [=](auto... place) {
            if constexpr (may_accumulate) {
                auto whole = if_(Accumulate{}, sum + cast<Sum>(output(place...)), sum);
                return output(place...) = finish(std::move(whole), batch, row, column);
            } else {
                return output(place...) = finish(sum, batch, row, column);
            }
        });
    }
};

}  // namespace cubex::detail::blocks
