// Most blocks come in three variants. Two have 32-bit indices, and use vectorised or scalar accesses. The last has
// 64-bit indices, and takes anything.
#pragma once
#include <cubex/kernels/addressing.hpp>

namespace cubex::detail::blocks {

struct Tier {
    int lanes = 1;
    bool general = false;
};

inline constexpr Tier in_scalars{};
inline constexpr Tier in_general{1, true};
// Loads and stores of 128 bits, for the widest of these types.
template <class... Ts> inline constexpr Tier in_lines{maps::width<Ts...>()};

template <class... K> constexpr auto for_gpus(K... k) { return only_for<target::gpu>(k...); }
template <class K> constexpr auto general(K k) { return wide_indices(strided(k)); }

// The variants for these tiers of `make.operator()<tier>()`. A CPU gains little from the one for scalars.
template <Tier... tiers, class Make> constexpr auto by_tier(Make make) {
    const auto exported = [=]<Tier tier> {
        auto made = make.template operator()<tier>();
        if constexpr (tier.general) {
            return general(made);
        } else if constexpr (tier.lanes == 1) {
            return for_gpus(strided(made));
        } else {
            return for_speed(strided(made));
        }
    };
    return variants(exported.template operator()<tiers>()...);
}

template <int first, int end, class X> constexpr auto has_unit_extents(X x) {
    if constexpr (first >= end) {
        return lit<true>;
    } else {
        return x.shape(lit<first>) == 1_c && has_unit_extents<first + 1, end>(x);
    }
}

// Each axis costs every unit index arithmetic. So past four, the 32-bit variants use only the first and the last two.
template <class X> constexpr auto has_few_axes(X x) {
    return has_unit_extents<1, (rank_of<X> > 4 ? rank_of<X> - 2 : 0)>(x);
}

// Whether an offset that runs on for `reach` elements past the last still fits 32 bits. One of lines always does.
template <class X> constexpr auto has_room(X x, auto reach) {
    return lit<(lanes_of<X> > 1)> || x.storage().len() + reach <= limits<u32>::max;
}

template <Tier tier, class Condition, class Body> constexpr auto unless_general(Condition condition, Body body) {
    if constexpr (tier.general) {
        return body;
    } else {
        return when(condition, body);
    }
}

// For tensors of one shape, whose units run on for at most `reach` steps along the last axis.
template <Tier tier, class Reach, class Body, class X, class... Others>
constexpr auto when_in(Reach reach, Body body, X x, Others... others) {
    const auto fits = [=](auto one) { return has_room(one, step_of(one) * reach); };
    return unless_general<tier>(((has_few_axes(x) && fits(x)) && ... && fits(others)), body);
}

template <class T>
inline constexpr auto clear = wide_indices(kernel([](Out<"zeros", T> zeros) {
    Let<"i", usize> i;
    return over(i, zeros.len(), zeros[i] = 0_c);
}));

}  // namespace cubex::detail::blocks
