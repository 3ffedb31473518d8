// Arithmetic, element by element.
#include <cubex/kernels/elementwise.hpp>
#include <numbers>

#include "exports.hpp"

using namespace cubex::detail::ops;

namespace {

using Which = Scalar<"which", u32>;

template <auto value> constexpr auto label = lit<static_cast<u32>(value)>;

constexpr auto binary = fn([](auto first, auto second, auto which) {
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

constexpr auto unary = fn([](auto given, auto which) {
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
        case_(label<Unary::sigmoid>, label<Unary::silu>, select(which == label<Unary::silu>, x, 1_c) / (1_c + exp(-x))),
        default_(cast<Widened<T>>(given * 0.5_c * (erf(given * lit<std::numbers::sqrt2 / 2>) + 1_c)))));
});

template <class F, class... Ts> constexpr auto mapped() {
    using Map = MapLines<rank, false, F, List<Ts...>, List<Which>>;
    return variants(for_gpus(Map::template in<in_lines<Ts...>, in_scalars>()), Map::template in<in_general>());
}

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("binary", variants(each_of(ordered), []<class T> { return mapped<decltype(binary), T, T>(); })),
        launcher("unary", variants(each_of(floats), []<class T> { return mapped<decltype(unary), T>(); })));
}
