// Sorts. Two masks turn the bits of any number into a key, for either order.
#include <cubex/kernels/sort.hpp>

#include "exports.hpp"

using namespace cubex::detail::ops;

namespace {

template <class K> using Always = Scalar<"always", K>;
template <class K> using IfNegative = Scalar<"if_negative", K>;

constexpr auto key_of = fn([](auto bits, auto always, auto if_negative) {
    using K = element_t<decltype(bits)>;
    return bits ^ always ^ (bit_cast<K>(bit_cast<std::make_signed_t<K>>(bits) >> lit<8 * sizeof(K) - 1>) & if_negative);
});

}  // namespace

int main(int argc, char** argv) {
    constexpr auto keys = types<u16, u32, u64>;
    return cubex::generate(
        argc,
        argv,
        launcher("sort", variants(keys, []<class K> { return sort<K, Always<K>, IfNegative<K>>(key_of); })),
        launcher("sort_pairs", variants(keys, types<u32, u64>, []<class K, class V> {
                     return sort_pairs<K, V, Always<K>, IfNegative<K>>(key_of);
                 })));
}
