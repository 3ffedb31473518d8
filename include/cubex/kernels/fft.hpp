// Fast Fourier transforms along the last one to three axes, which take their turns through scratch memory.
#pragma once
#include <cubex/kernels/fft/plan.hpp>

namespace cubex::detail::blocks::fourier {

template <Kind kind, class T, int rank, int axes, class Lengths, class Load, class Store, class... Extra>
struct Transform {
    static_assert(axes >= 1 && axes <= std::min(rank, 3), "cubex: an FFT is along the last 1 to 3 axes of its tensors");
    using F = typename Ends<kind, T, Load, Store, Extra...>::F;
    using C = Complex<F>;
    using Input = InTensor<"input", T, rank, in_place>;
    using Output = OutTensor<"output", typename Ends<kind, T, Load, Store, Extra...>::Stored, rank>;
    using Scale = Scalar<"scale", F>;

    // The real axis is the last, and takes its turn where the real numbers are.
    static constexpr int axis_at(int turn) { return kind == Kind::to_real ? rank - axes + turn : rank - 1 - turn; }

    template <int... axis> static constexpr auto shaped_as(auto memory, auto x, std::integer_sequence<int, axis...>) {
        auto stride = [=]<int a> {
            return product_over<rank>([=](auto b) { return select(b > lit<a>, x.shape(b), 1_c); });
        };
        return as_tensor(memory, x.shape(lit<axis>)..., stride.template operator()<axis>()...);
    }

    static constexpr auto in_turns(Input input, Output output, auto inverse, Scale scale, Extra... extra) {
        if constexpr (axes == 1) {
            return launch(Plan<kind, T, rank, rank - 1, Lengths, Load, Store, Extra...>::make(), input, output,
                inverse, scale,
                extra...);
        } else {
            constexpr Kind first = kind == Kind::from_real ? kind : Kind::complex;
            constexpr Kind last = kind == Kind::to_real ? kind : Kind::complex;
            Let<"between", C[]> between;
            auto complex_side = std::conditional_t<kind == Kind::from_real, Output, Input>{};
            auto kept = shaped_as(between, complex_side, std::make_integer_sequence<int, rank>{});
            auto middle = [=] {
                if constexpr (axes == 3) {
                    return launch(Plan<Kind::complex, C, rank, axis_at(1), Lengths, Same, Same>::make(), kept, kept,
                        inverse, 1_c);
                } else {
                    return block();
                }
            };
            return block(
                between = scratch<C>(complex_side.len()),
                launch(Plan<first, T, rank, axis_at(0), Lengths, Load, Same, Extra...>::make(), input, kept, inverse,
                    1_c, extra...),
                middle(),
                launch(Plan<last, C, rank, axis_at(axes - 1), Lengths, Same, Store, Extra...>::make(), kept, output,
                    inverse,
                    scale, extra...));
        }
    }

    static constexpr auto checked(Input input, Output output, auto body) {
        constexpr auto last = lit<rank - 1>;
        auto halves = [=](auto real, auto half) {
            return expects(real.shape(last) != 0_c, expects(half.shape(last) == real.shape(last) / 2_c + 1_c, body));
        };
        if constexpr (kind == Kind::complex) {
            return expects_shape<rank>(input, output, body);
        } else if constexpr (kind == Kind::from_real) {
            return expects_shape<rank - 1>(input, output, halves(input, output));
        } else {
            return expects_shape<rank - 1>(input, output, halves(output, input));
        }
    }

    static constexpr auto make() {
        if constexpr (kind == Kind::complex) {
            return steps([](Input input, Output output, Scalar<"inverse", bool> inverse, Scale scale, Extra... extra) {
                return checked(input, output, in_turns(input, output, inverse, scale, extra...));
            });
        } else {
            return steps([](Input input, Output output, Scale scale, Extra... extra) {
                return checked(input, output, in_turns(input, output, lit<kind == Kind::to_real>, scale, extra...));
            });
        }
    }
};

}  // namespace cubex::detail::blocks::fourier

namespace cubex::kernels {

/// The complex FFT of the last `axes` axes, of any length. Its launcher takes
/// `(input, output, inverse, scale, extra...)`, and may work in place.
///
/// It transforms `load(x, at, extra...)`, a `Complex` of f32 or f64, multiplies by `scale`, and stores
/// `store(z, at, extra...)`. `at[axis]` are the element's coordinates. For each of `values<lengths...>` a GPU also gets
/// a faster kernel. All three arguments are optional.
template <class T, int rank, int axes = 1, class... Extra, class Load = detail::blocks::Same,
    class Store = detail::blocks::Same, class Lengths = detail::blocks::fourier::NoLengths>
constexpr auto fft(Load = {}, Store = {}, Lengths = {}) {
    using namespace detail::blocks::fourier;
    return Transform<Kind::complex, T, rank, axes, Lengths, Load, Store, Extra...>::make();
}

/// The real-to-complex FFT of the last `axes` axes, with the optional arguments of `fft`. Its launcher takes
/// `(input, output, scale, extra...)`. Of n real numbers along the last axis, it gives the first `n / 2 + 1`
/// frequencies.
template <class T, int rank, int axes = 1, class... Extra, class Load = detail::blocks::Same,
    class Store = detail::blocks::Same, class Lengths = detail::blocks::fourier::NoLengths>
constexpr auto rfft(Load = {}, Store = {}, Lengths = {}) {
    using namespace detail::blocks::fourier;
    return Transform<Kind::from_real, T, rank, axes, Lengths, Load, Store, Extra...>::make();
}

/// The complex-to-real FFT of the last `axes` axes, with the optional arguments of `fft`. Its launcher takes
/// `(input, output, scale, extra...)`. The output's shape gives the length. It is the inverse of `rfft` if `scale` is 1
/// over the number of points.
template <class T, int rank, int axes = 1, class... Extra, class Load = detail::blocks::Same,
    class Store = detail::blocks::Same, class Lengths = detail::blocks::fourier::NoLengths>
constexpr auto irfft(Load = {}, Store = {}, Lengths = {}) {
    using namespace detail::blocks::fourier;
    return Transform<Kind::to_real, T, rank, axes, Lengths, Load, Store, Extra...>::make();
}

}  // namespace cubex::kernels
