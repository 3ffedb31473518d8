// Sorts. Two masks put the bits of any number in either order. NaNs then lie at both ends: those at the start wrap
// around, and all are cut to one last key.
#include <cubex/kernels/sort.hpp>

#include "common/exports.hpp"
#include "sort/key_bits.hpp"

using namespace cubex_ops;

namespace {

template <class K> using Always = Scalar<"always", K>;
template <class K> using IfNegative = Scalar<"if_negative", K>;
template <class K> using Nans = Scalar<"nans", K>;  // of one sign
template <class K> using Last = Scalar<"last", K>;

constexpr auto key_of = fn<"key_of">([](auto bits, auto always, auto if_negative, auto nans, auto last) {
    using K = element_t<decltype(bits)>;
    auto sign = bit_cast<K>(bit_cast<std::make_signed_t<K>>(bits) >> lit<8 * sizeof(K) - 1>);
    return min((bits ^ always ^ (sign & if_negative)) - nans, last);
});

}  // namespace

int main(int argc, char** argv) {
    return export_all(
        argc,
        argv,
        launcher_for(
            "sort",
            []<class K> { return sort<K, Always<K>, IfNegative<K>, Nans<K>, Last<K>>(key_of); },
            key_bits),
        launcher_for(
            "sort_pairs",
            []<class K, class V> { return sort_pairs<K, V, Always<K>, IfNegative<K>, Nans<K>, Last<K>>(key_of); },
            key_bits,
            value_bits));
}
