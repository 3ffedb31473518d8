// Arithmetic, element by element.
#include <cubex/kernels/elementwise.hpp>
#include <numbers>

#include "arithmetic/choices.hpp"
#include "common/exports.hpp"

using namespace cubex_ops;

namespace {

using Which = Scalar<"which", u32>;

template <auto value> constexpr auto label = lit<static_cast<u32>(value)>;

constexpr auto binary = fn<"binary">([](auto first, auto second, auto which) {
    using T = scalar_t<decltype(first)>;
    auto a = cast<Widened<T>>(first);
    auto b = cast<Widened<T>>(second);
    return cast<T>(switch_(which,
                           case_(label<Binary::add>, a + b),
                           case_(label<Binary::subtract>, a - b),
                           case_(label<Binary::multiply>, a * b),
                           case_(label<Binary::divide>, a / b),
                           case_(label<Binary::minimum>, minimum(a, b)),
                           default_(maximum(a, b))));
});

constexpr auto polynomial(auto t, auto first, auto... rest) {
    if constexpr (sizeof...(rest) == 0) {
        return t * first;
    } else {
        return t * (first + polynomial(t, rest...));
    }
}

// A minimax fit on [0, 14], with a relative error of 1.2e-7, or 2e-6 for f16 and bf16.
template <class T> constexpr auto tail_polynomial(auto t) {
    if constexpr (sizeof(T) == 2) {
        return polynomial(t,
                          0.149610948_c,
                          0.149202322_c,
                          0.133910837_c,
                          0.0549118059_c,
                          0.127886185_c,
                          -0.1637697_c,
                          0.0482484896_c);
    } else {
        return polynomial(t,
                          0.149621293_c,
                          0.149235889_c,
                          0.131531611_c,
                          0.0748603642_c,
                          0.0517369024_c,
                          -0.00662446767_c,
                          -0.132539615_c,
                          0.109055527_c,
                          -0.0268775821_c);
    }
}

// The share of a normal distribution that lies past `size`, which is not negative. Below f64 a polynomial gives it, at
// a third of the cost of erfc.
template <class T>
constexpr auto normal_tail = fn<"normal_tail">([](auto size) {
    if constexpr (sizeof(T) == 8) {
        return 0.5_c * erfc(size * lit<std::numbers::sqrt2 / 2>);
    } else {
        Let<"gaussian", decltype(size)> gaussian;
        Let<"t", decltype(size)> t;
        return block(gaussian = fast::exp2(size * size * lit<-std::numbers::log2e / 2>),
                     t = fast::recip(1_c + 0.375_c * size),
                     gaussian * tail_polynomial<T>(t));
    }
});

// With 1 + erf(x / sqrt(2)), cancellation would leave nothing of the result for a negative x.
template <class T>
constexpr auto gelu = fn<"gelu">([](auto x) {
    Let<"size", decltype(x)> size;
    return block(size = min(abs(x), 40_c), select(x < 0_c, 0_c, x) - size * normal_tail<T>(size));
});

// `factor` times the sigmoid of x, by an exponential that cannot overflow.
constexpr auto times_sigmoid = fn<"times_sigmoid">([](auto factor, auto x) {
    Let<"small", decltype(x)> small;
    auto numerator = select(x < 0_c, max(factor, limits<scalar_t<decltype(x)>>::min) * small, factor);
    return block(small = exp(-abs(x)), numerator / (1_c + small));
});

constexpr auto unary = fn<"unary">([](auto given, auto which) {
    using T = scalar_t<decltype(given)>;
    auto x = cast<Widened<T>>(given);
    return cast<T>(switch_(
        which,
        case_(label<Unary::negate>, -x),
        case_(label<Unary::abs>, abs(x)),
        case_(label<Unary::relu>, select(x < 0_c, 0_c, x)),
        case_(label<Unary::exp>, exp(x)),
        case_(label<Unary::log>, log(x)),
        case_(label<Unary::sqrt>, sqrt(x)),
        case_(label<Unary::tanh>, tanh(x)),
        case_(label<Unary::sigmoid>, label<Unary::silu>, times_sigmoid(select(which == label<Unary::silu>, x, 1_c), x)),
        default_(gelu<T>(x))));
});

template <class... Ts> constexpr auto mapped(auto f) {
    const auto in = [=]<Moving... ways> { return map_lines<rank, ways...>(types<Ts...>, types<Which>, f); };
    const auto any = in.template operator()<Moving::anything>();
    // With one input of f32, scalar accesses are quick enough.
    if constexpr (((Float<Ts> && sizeof(Ts) <= 2 * sizeof...(Ts)) && ...)) {
        return variants(only_for<target::gpu>(in.template operator()<Moving::lines, Moving::flat, Moving::scalars>()),
                        any);
    } else {
        return variants(only_for<target::gpu>(in.template operator()<Moving::lines, Moving::scalars>()), any);
    }
}

}  // namespace

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      launcher_for(
                          "binary",
                          []<class T> { return mapped<T, T>(binary); },
                          built(ordered)),
                      launcher_for("unary", []<class T> { return mapped<T>(unary); }, built(floats)));
}
