// What the kernels of a radix sort agree on: its digits, and its tiles.
#pragma once
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::detail::blocks {

// Keys are ranked by logical warps of 32 units. With `has_match` a warp is a plane and uses `plane_match`, and
// otherwise its units find their peers by setting bits in shared memory. `widest` is in bytes, of keys and values.
//
// Full tiles come first. They are of contiguous tensors, and take unrolled code with no checks. The rest of the keys
// are in short tiles, whose units loop over `each` items. So a short sort has many cubes, and little code to fetch.
template <bool has_match, class K, class KeyOf, int widest, bool has_values> struct Radix {
    using Element = K;
    static constexpr bool matches = has_match;
    static constexpr int digits = 256;
    static constexpr int units = 256;  // one for each digit
    static constexpr int warps = units / 32;
    static constexpr int most_groups = 2048;

    // Any more, and NVIDIA's Vulkan driver takes over 128 registers, so that an SM holds only one cube.
    static constexpr int full_items = (has_values ? 22 : 32) / (widest <= 4 ? 1 : 2);
    static constexpr int short_items = widest <= 2 ? (matches ? 20 : 32) : widest <= 4 ? 16
                                                                                       : 8;
    // A tile's counts take a kilobyte of scratch memory, which is under a seventh of so many items.
    static constexpr int least_items = std::min(short_items, 7 * 4 / int{sizeof(K)} + 1);

    // CUDA would put off the loads of what cannot change until each is needed, and wait for them one by one.
    using Keys = InTensor<"keys", K, 1, in_place>;
    using Shift = Scalar<"shift", u32>;
    using Full = Scalar<"full", u32>;  // tiles
    using Each = Scalar<"each", u32>;

    template <class... Extra> using Key = ResultOf<KeyOf, Any<K>, Extra...>;
    static constexpr auto digit_of = fn<"digit_of">([](auto x, auto shift, auto... extra) {
        return cast<u32>(call_leading(KeyOf{}, x, extra...) >> shift) & lit<digits - 1>;
    });

    static constexpr auto tiles_of(Keys keys, auto full, auto each) {
        return full + div_ceil(keys.len() - full * lit<units * full_items>, each * lit<units>);
    }
    // A group is 2^bits tiles, which one cube counts.
    static constexpr auto group_bits(auto tiles) {
        return 32_c - leading_zeros(cast<u32>(max(div_ceil(tiles, lit<most_groups>), 1_c)) - 1_c);
    }
    // Of a short tile.
    static constexpr auto begin_of(auto tile, Full full, Each each) {
        return (full * lit<full_items> + (tile - full) * each) * lit<units>;
    }
    static constexpr auto length_of(auto begin, Each each, Keys keys) {
        return cast<u32>(min(keys.len() - begin, each * lit<units>));
    }

    // Loads a unit's items of a full tile. A constant index in a slice becomes part of the load, and takes no register.
    static constexpr auto load_full = fn<"load_full">([](auto held, auto x, auto first, auto gap) {
        Let<"own", decltype(x.storage())> own;
        Let<"i", u32> i;
        return block(
            own = x.storage().slice(first, limits<usize>::max),
            unroll(i, range(lit<full_items>), held[i] = own.unchecked(i * gap)));
    });
};

}  // namespace cubex::detail::blocks
