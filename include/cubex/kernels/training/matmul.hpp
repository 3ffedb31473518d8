// The backward pass of a product with an epilogue. It makes the sums again, and takes the gradient through the
// epilogue.
#pragma once
#include <cubex/kernels/matmul.hpp>
#include <cubex/kernels/training/maps.hpp>

namespace cubex::detail::blocks {

template <class Factor, int rank, class Epilogue, class... Extra> struct MatmulBackward {
    using P = Matmul<Factor, rank, Epilogue, Unlearned<Extra>...>;
    using T = typename P::T;
    using Sum = typename P::Sum;
    using Seeds = InTensor<"output_gradient", typename P::Result, rank>;
    using ByA = Optional<OutTensor<"a_gradient", T, rank>>;
    using ByB = Optional<OutTensor<"b_gradient", T, rank>>;
    using Extras = decltype(List<Unlearned<Extra>...>{} + LearnedGradients<Extra...>{});

    static constexpr auto through_epilogue() {
        using Sums = In<"sums", Sum>;
        using Slopes = OutTensor<"slopes", T, rank>;
        constexpr Seeds seeds;
        Let<"column", usize> column;
        Let<"row", usize> row;
        Let<"batch", usize> batch;
        auto rows = seeds.shape(lit<P::down>);
        auto columns = seeds.shape(lit<P::across>);
        auto body = over(column, columns, row, rows, batch, product_over<rank - 2>(shape_of(seeds)),
            P::at(seeds, batch, row, column, [=](auto... at) {
                return Slopes{}(at...) = cast<T>(gradient_through<Epilogue, Extra...>(
                           Sums{}[(batch * rows + row) * columns + column], seeds(at...), row, column, batch));
            }));
        return general(kernel(taking_all(Extras{} + List<Sums, Seeds, Slopes>{}, body)));
    }

    static constexpr auto wide_product() { return matmul<Factor, rank>(same); }

    // An operand that a batch shares gets the sum of its products.
    static constexpr auto multiply(auto a, auto b, auto to) {
        auto plain = launch(pick<sizeof(T) == sizeof(Sum)>(wide_product, [] { return matmul<Factor, rank>(); })(), a, b,
            to);
        if constexpr (rank == 2) {
            return if_(is_present(to), std::move(plain));
        } else {
            Let<"memory", Sum[]> memory;
            auto batches = Seeds{}.shape(0_c);
            auto terms = as_tensor(memory, batches, to.shape(1_c), to.shape(2_c), to.len(), to.shape(2_c), 1_c);
            constexpr auto rounded = fn([](auto x) { return cast<T>(x); });
            return if_(is_present(to),
                if_(to.shape(0_c) == batches, std::move(plain),
                    block(memory = scratch<Sum>(batches * to.len()),
                        launch(wide_product(), a, b, terms),
                        launch(reduce<Sum, 3>(0_c, plus, same, rounded), terms, to))));
        }
    }

    static constexpr auto make() {
        auto body = with_room_for<T>(Seeds{}, [](auto slopes) {
            return block(
                with_room_for<Sum>(Seeds{}, [=](auto sums) {
                    return block(launch(wide_product(), P::a, P::b, sums),
                        launch_with(through_epilogue(), Extras{}, sums.storage(), Seeds{}, slopes));
                }),
                multiply(slopes, swapped(P::b), ByA{}), multiply(swapped(P::a), slopes, ByB{}));
        });
        auto fits = [](auto gradient, auto x) { return !is_present(gradient) || has_shape_of(gradient, x); };
        return steps(taking_all(List<typename P::A, typename P::B, Seeds, ByA, ByB>{} + Extras{},
            expects(fits(ByA{}, P::a), expects(fits(ByB{}, P::b), body))));
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// The backward pass of the GEMM `matmul<T, rank, Extra...>(epilogue)`, whose epilogue is differentiated automatically.
/// Its launcher takes `(a, b, output_gradient, a_gradient, b_gradient, extra...)`. Either gradient may be left out, and
/// an extra parameter may be `Learned`.
template <class T, int rank, class... Extra, class Epilogue = detail::blocks::RoundedSum<T>>
constexpr auto matmul_backward(Epilogue = {}) {
    using namespace detail::blocks;
    static_assert(Float<Held<T>> && sizeof(Held<T>) >= 2, "cubex: matmul_backward takes f16, bf16, f32, tf32 or f64");
    return MatmulBackward<T, rank, Epilogue, Extra...>::make();
}

}  // namespace cubex::kernels
