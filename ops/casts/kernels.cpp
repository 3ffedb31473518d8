// Conversions. Those between the usual floats have kernels of their own, and the rest one for each pair of sizes.
// Those of f64 stand apart, since a device may lack it.
#include <cubex/kernels/elementwise.hpp>

#include "casts/halves.hpp"
#include "common/exports.hpp"

using namespace cubex_ops;

namespace {

template <class T> constexpr auto label = lit<static_cast<u32>(element_type_of<T>)>;

// `make.operator()<T>()` for the type that `type` names, which has the size of `Word` and is not f64.
template <class Word> constexpr auto by_type(auto type, auto make) {
    const auto among = [=]<class Last, class... Ts> {
        return switch_(type,
                       case_(label<Ts>, make.template operator()<Ts>())...,
                       default_(make.template operator()<Last>()));
    };
    if constexpr (sizeof(Word) == 1) {
        return among.template operator()<bool, i8, u8, e4m3, e5m2>();
    } else if constexpr (sizeof(Word) == 2) {
        return among.template operator()<i16, u16, f16, bf16>();
    } else if constexpr (sizeof(Word) == 4) {
        return among.template operator()<i32, u32, f32>();
    } else {
        return among.template operator()<i64, u64>();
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
constexpr auto convert = fn<"convert">([](auto bits, auto from, auto to) {
    return by_type<scalar_t<decltype(bits)>>(from, [=]<class From> {
        return by_type<Word>(to, [=]<class To> { return to_bits<Word>(cast<To>(from_bits<From>(bits))); });
    });
});

constexpr auto to_f64 = fn<"to_f64">([](auto bits, auto from) {
    return by_type<scalar_t<decltype(bits)>>(from, [=]<class From> { return cast<f64>(from_bits<From>(bits)); });
});

template <class Word>
constexpr auto from_f64 = fn<"from_f64">(
    [](auto x, auto to) { return by_type<Word>(to, [=]<class To> { return to_bits<Word>(cast<To>(x)); }); });

template <class From, class To> constexpr auto between_floats() {
    return map_lines<rank>(types<From>, types<>, fn<"cast">([](auto x) { return cast<To>(x); }));
}

}  // namespace

int main(int argc, char** argv) {
    return export_all(
        argc,
        argv,
        launcher_for(
            "cast",
            []<class T> { return variants(between_floats<f32, T>(), between_floats<T, f32>()); },
            cast_halves),
        launcher_for(
            "convert",
            []<class From, class To> {
                return map_lines<rank, Moving::anything>(types<From>,
                                                         types<Scalar<"from", u32>, Scalar<"to", u32>>,
                                                         convert<To>);
            },
            sizes,
            sizes),
        launcher_for(
            "to_f64",
            []<class From, class> {
                return map_lines<rank, Moving::anything>(types<From>, types<Scalar<"from", u32>>, to_f64);
            },
            sizes,
            cast_doubles),
        launcher_for(
            "from_f64",
            []<class To, class F> {
                return map_lines<rank, Moving::anything>(types<F>, types<Scalar<"to", u32>>, from_f64<To>);
            },
            sizes,
            cast_doubles));
}
