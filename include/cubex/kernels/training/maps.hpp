// The backward passes of element-wise blocks and of sums, derived from their fns.
#pragma once
#include <cubex/kernels/elementwise.hpp>
#include <cubex/kernels/products/repack.hpp>
#include <cubex/kernels/reduce.hpp>
#include <cubex/kernels/training/learned.hpp>
#include <tuple>

namespace cubex::detail::blocks {

template <std::size_t nth> constexpr auto nth_of(auto... all) {
    return std::tuple_element_t<nth, std::tuple<decltype(all)...>>{};
}

// Calls `use` with uninitialised elements of `T`, in the shape of `x` with the last axis fastest.
template <class T, class X> constexpr auto with_room_for(X x, auto use) {
    auto stride = [=](auto axis) {
        return product_over<rank_of<X>>([=](auto other) { return select(other > axis, x.shape(other), 1_c); });
    };
    return let(scratch<T>(x.len()), [=](auto memory) {
        return let(tensor_over<rank_of<X>>(memory, shape_of(x), stride), use);
    });
}

template <class X> constexpr auto has_shape_of(X x, auto other) {
    return sum_over<rank_of<X>>([=](auto axis) { return cast<usize>(x.shape(axis) != other.shape(axis)); }) == 0_c;
}

template <class F, class Inputs, class Indices> struct MapBackward;
template <class F, class... Ts, std::size_t... index>
struct MapBackward<F, List<Ts...>, std::index_sequence<index...>> {
    static constexpr std::size_t count = sizeof...(Ts);
    using Result = element_t<decltype(F{}(empty<Ts>()...))>;
    static constexpr int widest = maps::width<Result, Ts...>();
    template <std::size_t nth> using Nth = std::tuple_element_t<nth, std::tuple<Ts...>>;

    // Those of the inputs that are floats, as `F` takes them.
    template <std::size_t nth>
    static constexpr auto gradient = fn([](auto seed, auto... all) {
        auto own = fn([=](auto x) { return F{}(pick<index == nth>(x, all)...); });
        return autodiff::vjp(own)(nth_of<nth>(all...), seed);
    });

    template <std::size_t nth> static constexpr auto by_lane(auto seed, auto... all) {
        return make_line<lanes_of<decltype(seed)>>([=](auto lane) { return gradient<nth>(seed[lane], all[lane]...); });
    }

    template <std::size_t... varied> struct For {
        template <int lanes> static constexpr auto of_buffers() {
            return kernel([](In<maps::input_name<index, count>(), Ts, in_place>... inputs,
                              In<"output_gradient", Result, in_place> seeds,
                              Out<maps::gradient_name<varied, count>(), Nth<varied>>... gradients) {
                Let<"i", usize> i;
                Let<"j", usize> j;
                auto take = [=](auto at) {
                    return let(at(seeds), at(inputs)..., [=](auto... all) {
                        return block(at(gradients) = by_lane<varied>(all...)...);
                    });
                };
                auto body = over(i, div_ceil(seeds.len(), lit<lanes>),
                    if_(i < seeds.len() / lit<lanes>, take([=](auto x) { return as_lines<lanes>(x)[i]; }),
                        for_(j, range(i * lit<lanes>, seeds.len()), take([=](auto x) { return as_lines<1>(x)[j]; }))));
                return maps::same_lengths(body, seeds, inputs..., gradients...);
            });
        }

        static constexpr auto of_buffers() { return variants(of_buffers<widest>(), wide_indices(of_buffers<1>())); }

        // Dense tensors of one shape take one launch. Otherwise each gradient has its own, and if need be a sum.
        template <int rank> static constexpr auto of_tensors() {
            return steps([](InTensor<maps::input_name<index, count>(), Ts, rank>... inputs,
                             InTensor<"output_gradient", Result, rank> seeds,
                             Optional<OutTensor<maps::gradient_name<varied, count>(), Nth<varied>,
                                 rank>>... gradients) {
                auto is_dense = [=](auto x) {
                    auto astray = sum_over<rank>([=](auto axis) {
                        auto inner = product_over<rank>([=](auto other) {
                            return select(other > axis, x.shape(other), 1_c);
                        });
                        return cast<usize>(x.shape(axis) > 1_c && x.stride(axis) != inner);
                    });
                    return has_shape_of(x, seeds) && astray == 0_c;
                };
                auto flat = [](auto x) { return x.storage().slice(0_c, x.len()); };
                auto apart = [=]<std::size_t nth>(auto to) {
                    using T = Nth<nth>;
                    auto find = [=](auto where) {
                        return launch(map_tensors<rank, Result, Ts...>(gradient<nth>), seeds, inputs..., where);
                    };
                    auto summed = with_room_for<T>(seeds, [=](auto terms) {
                        return block(find(terms), launch(reduce<T, rank>(0_c, plus), terms, to));
                    });
                    return if_(is_present(to), if_(has_shape_of(to, seeds), find(to), std::move(summed)));
                };
                auto body = if_((is_dense(seeds) && ... && is_dense(inputs)) &&
                                    ((is_present(gradients) && is_dense(gradients)) && ...),
                    launch(of_buffers(), flat(inputs)..., flat(seeds), flat(gradients)...),
                    block(apart.template operator()<varied>(gradients)...));
                auto fit = [=](auto axis) { return (fits_in(inputs, seeds)(axis) && ...); };
                auto are_alike = ((!is_present(gradients) ||
                                      has_shape_of(gradients, nth_of<varied>(inputs...))) &&
                                  ...);
                return expects_over<rank>(fit, expects(are_alike, body));
            });
        }
    };

    template <std::size_t next = 0, std::size_t... varied> static constexpr auto for_floats() {
        if constexpr (next == count) {
            static_assert(sizeof...(varied) != 0, "cubex: a backward block needs an input of floats");
            return For<varied...>{};
        } else if constexpr (Float<Nth<next>>) {
            return for_floats<next + 1, varied..., next>();
        } else {
            return for_floats<next + 1, varied...>();
        }
    }
};

template <class T, int rank, class Before, class After, class... Extra> struct SumBackward {
    using Input = InTensor<"input", T, rank>;
    using A = ResultOf<Before, Any<Widened<T>>, Any<usize>, Unlearned<Extra>...>;
    using Result = ResultOf<After, Any<A>, Any<usize>, Unlearned<Extra>...>;
    using Seeds = InTensor<"output_gradient", Result, rank>;
    using Gradient = OutTensor<"input_gradient", T, rank>;
    using Extras = decltype(List<Unlearned<Extra>...>{} + LearnedGradients<Extra...>{});

    // Turns each total into its gradient.
    static constexpr auto through_after() {
        Let<"i", usize> i;
        Let<"total", A> total;
        Let<"seed", Result> seed;
        constexpr Out<"totals", A> totals;
        constexpr Scalar<"count", usize> count;
        return general(kernel(taking_all(Extras{} + List<Seeds, Scalar<"count", usize>, Out<"totals", A>>{},
            over(i, totals.len(),
                total = totals[i],
                seed = element_of(Seeds{}, i),
                totals[i] = gradient_through<After, Extra...>(total, seed, count)))));
    }

    static constexpr auto through_before() {
        using Slopes = InTensor<"slopes", A, rank>;
        constexpr Input input;
        Let<"i", usize> i;
        Let<"at", Coordinates> at;
        Let<"index", usize> index;
        Let<"axis", u32> axis;
        Var<"before", usize> before;
        auto in = [=](auto x) { return x.storage()[offset_at<rank>(at, broadcast_strides_of(x))]; };
        auto body = over(i, input.len(),
            at = coordinates<rank>(i, shape_of(input)),
            var(before = 0_c),
            unroll(axis, range(lit<rank>),
                if_(Slopes{}.shape(axis) == 1_c, before = before * input.shape(axis) + at[axis])),
            index = before,
            in(Gradient{}) = cast<T>(gradient_through<Before, Extra...>(cast<Widened<T>>(in(input)), in(Slopes{}),
                index)));
        constexpr auto one = kernel(taking_all(Extras{} + List<Input, Slopes, Gradient>{}, body));
        return variants(for_gpus(strided(one)), general(one));
    }

    static constexpr auto make() {
        constexpr Input input;
        auto body = with_room_for<A>(Seeds{}, [=](auto totals) {
            return block(
                launch(reduce<T, rank, Unlearned<Extra>...>(0_c, plus, Before{}, same), input, totals,
                    Unlearned<Extra>{}...),
                launch_with(through_after(), Extras{}, Seeds{}, input.len() / max(Seeds{}.len(), 1_c),
                    totals.storage()),
                launch_with(through_before(), Extras{}, input, totals, Gradient{}));
        });
        return steps(taking_all(List<Input, Seeds, Gradient>{} + Extras{},
            expects_over<rank>(fits_in(Seeds{}, input), expects_shape<rank>(input, Gradient{}, body))));
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// The backward pass of `map<T...>(f)`, by automatic differentiation. Its launcher takes
/// `(input0, ..., output_gradient, input0_gradient, ...)`, with a gradient for each input of floats, and may work in
/// place.
template <class... Ts, class F> constexpr auto map_backward(F) {
    using Backward = detail::blocks::MapBackward<F, detail::blocks::List<Ts...>, std::index_sequence_for<Ts...>>;
    return Backward::for_floats().of_buffers();
}

/// The backward pass of `map_tensors<rank, T...>(f)`, by automatic differentiation. Its launcher takes
/// `(input0, ..., output_gradient, input0_gradient, ...)`, with an optional gradient for each input of floats. That has
/// its input's shape, and is summed where the input is broadcast.
template <int rank, class... Ts, class F> constexpr auto map_tensors_backward(F) {
    static_assert(sizeof...(Ts) < 10, "cubex: map_tensors_backward takes at most 9 inputs");
    using Backward = detail::blocks::MapBackward<F, detail::blocks::List<Ts...>, std::index_sequence_for<Ts...>>;
    return Backward::for_floats().template of_tensors<rank>();
}

/// The backward pass of `reduce<T, rank, Extra...>(0_c, plus, before, after)`, by automatic differentiation. Its
/// launcher takes `(input, output_gradient, input_gradient, extra...)`. An extra parameter may be `Learned`.
template <class T, int rank, class... Extra, class Before = detail::blocks::Same,
    class After = detail::blocks::Narrowed<T>>
constexpr auto sum_backward(Before = {}, After = {}) {
    return detail::blocks::SumBackward<T, rank, Before, After, Extra...>::make();
}

}  // namespace cubex::kernels
