// What the targets' own polyfills of plane operations share.
#pragma once
#include "polyfills/define.hpp"

namespace cubex::detail::gen::polyfills::planes {

inline constexpr auto lane = cast<u32>(unit_pos_plane);

template <Op op, class K> constexpr auto source_of(K k) {
    if constexpr (op == Op::plane_shuffle_xor) {
        return lane ^ k;
    } else if constexpr (op == Op::plane_shuffle_up) {
        return lane - k;
    } else if constexpr (op == Op::plane_shuffle_down) {
        return lane + k;
    } else {
        return k;
    }
}

template <Op op> inline constexpr auto mode = static_cast<u64>(op == Op::plane_broadcast ? Op::plane_shuffle : op);

template <class Define> void for_each_shuffle(const Define& define_one) {
    define_one.template operator()<Op::plane_broadcast>();
    define_one.template operator()<Op::plane_shuffle>();
    define_one.template operator()<Op::plane_shuffle_xor>();
    define_one.template operator()<Op::plane_shuffle_up>();
    define_one.template operator()<Op::plane_shuffle_down>();
}

}  // namespace cubex::detail::gen::polyfills::planes
