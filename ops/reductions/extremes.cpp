// The least and the greatest elements, and their places.
#include <boost/hana/define_struct.hpp>
#include <cubex/kernels/reduce.hpp>

#include "common/flips.hpp"

using namespace cubex_ops;

namespace {

// An integer that is greatest for the element that is wanted. A NaN always is, and the two zeros are equal.
constexpr auto merit_of = fn<"merit_of">([](auto x, auto flip) {
    using T = element_t<decltype(x)>;
    if constexpr (Float<T>) {
        auto sign = ~(limits<Bits<T>>::max >> 1_c);
        auto size = bit_cast<Bits<T>>(x) & ~sign;
        auto is_negative = (bit_cast<Bits<T>>(x) ^ flip) >= sign;
        return select(is_nan(x), limits<Bits<T>>::max, select(is_negative, sign - size, sign + size));
    } else {
        return x ^ flip;
    }
});

template <class Merit> struct Candidate {
    BOOST_HANA_DEFINE_STRUCT(Candidate, (u64, index), (Merit, merit));
};

// A NaN wins.
template <class T> constexpr auto extreme() {
    return reduce<T, rank, Flip<T>>(least<T>(), maximum, flip_term, flip_result<T>);
}

// The first place of the same, as an i64 that counts the reduced elements with the last axis fastest.
template <class T> constexpr auto arg_extreme() {
    using C = Candidate<Bits<Widened<T>>>;
    constexpr auto join = fn<"better">([](auto a, auto b) {
        auto merit = member<&C::merit>;
        auto index = member<&C::index>;
        return select((a[merit] > b[merit]) | ((a[merit] == b[merit]) & (a[index] < b[index])), a, b);
    });
    // The identity ties only if every element has no merit, and then the first is right.
    return reduce<T, rank, Flip<T>>(
        make<C>(0_c, 0_c),
        join,
        fn<"candidate">([](auto x, auto index, auto flip) { return make<C>(cast<u64>(index), merit_of(x, flip)); }),
        fn<"index_of">([](auto best) { return cast<i64>(best[member<&C::index>]); }));
}

}  // namespace

int main(int argc, char** argv) {
    return export_all(argc,
                      argv,
                      launcher_for(
                          "extreme",
                          []<class T> { return extreme<T>(); },
                          summable),
                      launcher_for("arg_extreme", []<class T> { return arg_extreme<T>(); }, summable));
}
