// Sorts. Two masks put the bits of any number in either order. NaNs then lie at both ends: those at the start wrap
// around, and all are cut to one last key.
#include <cubex/kernels/sort.hpp>

#include "exports.hpp"

using namespace cubex::detail::ops;

namespace {

template <class K> using Always = Scalar<"always", K>;
template <class K> using IfNegative = Scalar<"if_negative", K>;
template <class K> using Nans = Scalar<"nans", K>;  // of one sign
template <class K> using Last = Scalar<"last", K>;

constexpr auto key_of = fn([](auto bits, auto always, auto if_negative, auto nans, auto last) {
    using K = element_t<decltype(bits)>;
    auto sign = bit_cast<K>(bit_cast<std::make_signed_t<K>>(bits) >> lit<8 * sizeof(K) - 1>);
    return min((bits ^ always ^ (sign & if_negative)) - nans, last);
});

}  // namespace

int main(int argc, char** argv) {
    constexpr auto keys = types<u16, u32, u64>;
    return cubex::generate(
        argc,
        argv,
        launcher("sort",
                 variants(keys, []<class K> { return sort<K, Always<K>, IfNegative<K>, Nans<K>, Last<K>>(key_of); })),
        launcher("sort_pairs", variants(keys, types<u32, u64>, []<class K, class V> {
                     return sort_pairs<K, V, Always<K>, IfNegative<K>, Nans<K>, Last<K>>(key_of);
                 })));
}
