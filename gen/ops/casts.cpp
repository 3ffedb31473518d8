// Conversions. Those between the usual floats have kernels of their own, and the rest one for each pair of sizes.
#include <cubex/kernels/elementwise.hpp>

#include "exports.hpp"

using namespace cubex::detail::ops;

namespace {

template <class T> constexpr auto label = lit<static_cast<u32>(cubex::detail::sort_of<T>.elem)>;

// `make.operator()<T>()` for the type that `elem` names, which has the size of `Word`.
template <class Word> constexpr auto by_type(auto elem, auto make) {
    const auto among = [=]<class Last, class... Ts> {
        return switch_(elem,
                       case_(label<Ts>, make.template operator()<Ts>())...,
                       default_(make.template operator()<Last>()));
    };
    if constexpr (sizeof(Word) == 1) {
        return among.template operator()<bool, i8, u8, e4m3, e5m2>();
    } else if constexpr (sizeof(Word) == 2) {
        return among.template operator()<i16, u16, f16, bf16>();
    } else {
        return among
            .template operator()<std::make_signed_t<Word>, Word, std::conditional_t<sizeof(Word) == 4, f32, f64>>();
    }
}

template <class T> constexpr auto from_bits(auto bits) {
    if constexpr (std::is_same_v<T, bool>) {
        return bits != 0_c;
    } else {
        return bit_cast<Line<T, lanes_of<decltype(bits)>>>(bits);
    }
}

template <class Word> constexpr auto to_bits(auto x) {
    if constexpr (std::is_same_v<scalar_t<decltype(x)>, bool>) {
        return cast<Word>(x);
    } else {
        return bit_cast<Line<Word, lanes_of<decltype(x)>>>(x);
    }
}

template <class Word>
constexpr auto convert = fn([](auto bits, auto from, auto to) {
    return by_type<scalar_t<decltype(bits)>>(from, [=]<class From> {
        return by_type<Word>(to, [=]<class To> { return to_bits<Word>(cast<To>(from_bits<From>(bits))); });
    });
});

template <class From, class To> constexpr auto between_floats() {
    constexpr auto f = fn([](auto x) { return cast<To>(x); });
    return MapLines<rank, false, decltype(f), List<From>, List<>>::make();
}

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("cast",
                 between_floats<f32, f16>(),
                 between_floats<f32, bf16>(),
                 between_floats<f16, f32>(),
                 between_floats<bf16, f32>()),
        launcher(
            "convert",
            variants(each_of(sizes), each_of(sizes), []<class From, class To> {
                using Parameters = List<Scalar<"from", u32>, Scalar<"to", u32>>;
                return MapLines<rank, false, decltype(convert<To>), List<From>, Parameters>::template in<in_general>();
            })));
}
