// Two masks put the bits of any number in either order. NaNs then lie at both ends: those at the start wrap around, and
// all are cut to one last key.
#pragma once
#include "common/exports.hpp"
#include "sort/key_bits.hpp"

namespace cubex_ops {

template <class K> using Always = Scalar<"always", K>;
template <class K> using IfNegative = Scalar<"if_negative", K>;
template <class K> using Nans = Scalar<"nans", K>;  // of one sign
template <class K> using Last = Scalar<"last", K>;

inline constexpr auto key_of = fn<"key_of">([](auto bits, auto always, auto if_negative, auto nans, auto last) {
    using K = element_t<decltype(bits)>;
    auto sign = bit_cast<K>(bit_cast<std::make_signed_t<K>>(bits) >> lit<8 * sizeof(K) - 1>);
    return min((bits ^ always ^ (sign & if_negative)) - nans, last);
});

}  // namespace cubex_ops
