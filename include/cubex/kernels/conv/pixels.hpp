// Kernels in which a unit makes some neighbouring channels of one pixel.
#pragma once
#include <cubex/kernels/products/operands.hpp>

namespace cubex::detail::blocks {

template <int lanes> struct Pixels {
    using Pair = Line<usize, 2>;  // y and x
    static constexpr Let<"image", usize> image{};
    static constexpr Let<"own", Pair> own{};
    static constexpr Let<"channel", usize> channel{};

    static constexpr auto sides(auto x) { return line(x.shape(1_c), x.shape(2_c)); }

    // This unit's channels of any pixel of its image, which must exist.
    static constexpr auto at(auto x, auto y_at, auto x_at) {
        auto place = image * x.stride(0_c) + y_at * x.stride(1_c) + x_at * x.stride(2_c) +
                     channel * pick<lanes == 1>(x.stride(3_c), 1_c);
        return as_lines<lanes>(x.storage())[place / lit<lanes>];
    }
    static constexpr auto here(auto x) { return at(x, own[0_c], own[1_c]); }

    // For each pixel of `made`, which has the images and the channels of `other`.
    static constexpr auto over_all(auto made, auto other, auto... statements) {
        Let<"i", usize> i;
        auto lines = made.shape(3_c) / lit<lanes>;
        auto pixel = i / lines;
        auto row = pixel / made.shape(2_c);
        auto body = over(i, made.len() / lit<lanes>,
            channel = (i - pixel * lines) * lit<lanes>,
            image = row / made.shape(1_c),
            own = line(row - image * made.shape(1_c), pixel - row * made.shape(2_c)),
            statements...);
        auto is_small = all(max(sides(made), sides(other)) <= 0x4000_c);
        return expects(made.shape(0_c) == other.shape(0_c),
            expects(made.shape(3_c) == other.shape(3_c),
                when(lit<lanes == 1> || (is_small && has_lines<lanes, 3>(made) && has_lines<lanes, 3>(other)), body)));
    }
};

// The variants of `make<lanes>()`.
template <class T> constexpr auto by_pixels(auto make) {
    return variants(for_gpus(for_speed(strided(make.template operator()<line_of<T>>()))),
        general(make.template operator()<1>()));
}

}  // namespace cubex::detail::blocks
