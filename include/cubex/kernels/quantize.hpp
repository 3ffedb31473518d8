// Symmetric quantisation: an element is its code times a scale. Codes are i8, e4m3 or e5m2, or u8 for two of 4 bits,
// with the first in the low half.
#pragma once
#include <cubex/kernels/codes.hpp>
#include <cubex/kernels/reduce.hpp>

namespace cubex::detail::blocks {

// A team takes a block, and each unit eight elements at a time.
// It is normal, or a device might take it for zero, and leaves room for the largest code to come back finite.
inline constexpr auto scale_for = fn([](auto peak, auto largest) {
    auto scale = max(min(peak, limits<f32>::max * lit<1 - 0x1p-20>) / largest, limits<f32>::min_positive);
    return select(peak > 0_c && peak <= limits<f32>::max, scale, peak);
});

template <class T, class Code, int rank> struct Quantization {
    static constexpr int units = 256;
    static constexpr int width = 8;
    static constexpr int packed = std::is_same_v<Code, u8> ? 2 : 1;
    template <bool lines> using Elements = Line<T, lines ? width : 1>;
    template <bool lines> using Codes = Line<Code, lines ? width / packed : 1>;
    using Block = Scalar<"block", usize>;

    static constexpr auto encode = fn([](auto x) {
        if constexpr (Int<Code>) {
            auto whole = cast<i32>(clamp(round(x), lit<-largest_code<Code>>, lit<largest_code<Code>>));
            if constexpr (packed == 2) {
                return cast<u8>(make_line<width / 2>(
                    [=](auto i) { return (whole[2_c * i] & 15_c) | whole[2_c * i + 1_c] << 4_c; }));
            } else {
                return cast<Code>(whole);
            }
        } else {
            return cast<Code>(x);
        }
    });

    static constexpr auto decode = fn([](auto codes) {
        if constexpr (packed == 2) {
            return cast<f32>(
                make_line<width>([=](auto i) { return cast<i32>(codes[i / 2_c]) << (28_c - i % 2_c * 4_c) >> 28_c; }));
        } else {
            return cast<f32>(codes);
        }
    });

    // Calls `use(first, gap)` for a piece of `count` things. Scalars are dealt out, so that a team's lie together.
    template <bool lines, int count> static constexpr auto at_piece(auto piece, auto bits, auto use) {
        if constexpr (lines) {
            return use(piece, 1_c);
        } else if constexpr (packed == 2) {
            return use(piece * lit<count>, 1_c);
        } else {
            return use((piece >> bits << bits) * lit<count - 1> + piece, 1_c << bits);
        }
    }

    // The spare half of an odd row's last code is stored too, so it must be zero even where the step is 0.
    template <int pieces, class R> static constexpr auto load_padded(R from, auto first, auto gap) {
        if constexpr (packed == 2 && pieces > 1) {
            auto valid = make_line<pieces>([=](auto lane) { return first + lane * gap < R::count(); });
            return select(std::move(valid), load_spread<pieces>(from, first, gap), 0_c);
        } else {
            return load_spread<pieces>(from, first, gap);
        }
    }

    // `body` gets the team's size, where its scale lies, and lambdas that visit its pieces and give the two runs.
    template <Tier tier, class X>
    static constexpr auto over_blocks(X elements, auto codes, auto scales, Block given, auto body) {
        constexpr int lanes = lanes_of<X>;
        auto last = last_axis<X>;
        auto length = select(given == 0_c, lit<units * width>, given);
        auto blocks = [=](auto axis) {
            return select(axis == last, div_ceil(elements.shape(last), length), elements.shape(axis));
        };
        auto team_size = team_bits<units>(div_ceil(length, lit<width>));
        auto run = over_cubes(div_ceil(product_over<rank>(blocks), lit<units> >> team_size), [=](auto group) {
            return let(
                team_size,
                [=](auto bits) { return team_number<units>(group, bits); },
                [=](auto, auto number) { return coordinates<rank>(number, blocks); },
                [=](auto, auto number, auto at) {
                    return select(number < product_over<rank>(blocks),
                        min(elements.shape(last) - at[last] * length, length),
                        0_c);
                },
                [=](auto bits, auto, auto at, auto count) {
                    auto run_in = [=](auto x, auto per) {
                        auto unit = lit<lanes_of<decltype(x)>> * per;
                        return run_of(x,
                            row_start(x, at) + at[last] * length / unit * step_of(x),
                            div_ceil(count, unit),
                            step_of(x));
                    };
                    auto each_piece = [=](auto visit) {
                        return for_(
                            range(turns_of(min(length, elements.shape(last)), bits + lit<log2_of<width>>)),
                            [=](auto turn) { return let((turn << bits) + (unit_pos & ((1_c << bits) - 1_c)), visit); });
                    };
                    auto place = select(count == 0_c,
                        limits<usize>::max,
                        select(given == 0_c, 0_c, offset_at<rank>(at, strides_of(scales))));
                    return body(bits,
                        place,
                        each_piece,
                        run_in(elements, cast<usize>(1_c)),
                        run_in(codes, cast<usize>(lit<packed>)));
                });
        });
        auto scale_shape = [=](auto axis) { return select(given == 0_c, 1_c, blocks(axis)) == scales.shape(axis); };
        return expects(
            given % lit<packed> == 0_c,
            expects(div_ceil(elements.shape(last), lit<packed>) == codes.shape(last),
                expects_shape<rank - 1>(
                    elements,
                    codes,
                    expects_over<rank>(
                        scale_shape,
                        when(given % lit<lanes> == 0_c,
                            unless_general<tier>(has_few_axes(elements) &&
                                                     has_room(elements, step_of(elements) * lit<units * width>) &&
                                                     has_room(codes, step_of(codes) * lit<units * width>),
                                run))))));
    }

    template <Tier tier> static constexpr auto quantize() {
        constexpr bool lines = tier.lanes > 1;
        return kernel(
            cube<units>,
            [=](InTensor<"input", Elements<lines>, rank> input,
                OutTensor<"codes", Codes<lines>, rank>
                    codes,
                OutTensor<"scales", f32, rank>
                    scales,
                Block given) {
                constexpr int pieces = lines ? 1 : width;
                return over_blocks<tier>(
                    input,
                    codes,
                    scales,
                    given,
                    [=](auto bits, auto place, auto each_piece, auto from, auto to) {
                        auto values = [=](auto piece) {
                            return cast<f32>(at_piece<lines, width>(piece, bits, [=](auto... at) {
                                return load_padded<pieces>(from, at...);
                            }));
                        };
                        // As integers, sizes are in the same order, and a NaN is the largest.
                        auto measure = let(var(0_c), [=](auto peak) {
                            return block(
                                each_piece([=](auto piece) {
                                    return peak =
                                               max(peak,
                                                   lane_max(bit_cast<Line<u32, width>>(values(piece)) & 0x7FFF'FFFF_c));
                                }),
                                scale_for(bit_cast<f32>(team_reduce<units>(peak, maximum, cast<u32>(0_c), bits)),
                                    cast<f32>(lit<largest_code<Code>>)));
                        });
                        return let(if_(given == 0_c, scales.storage()[0_c], std::move(measure)), [=](auto scale) {
                            return block(
                                if_(given != 0_c && (unit_pos & ((1_c << bits) - 1_c)) == 0_c,
                                    scales.storage()[place] = scale),
                                each_piece([=](auto piece) {
                                    return at_piece<lines, width / packed>(piece, bits, [=](auto... at) {
                                        return store_spread(
                                            to,
                                            at...,
                                            encode(fast::div(values(piece), select(scale == 0_c, 1_c, scale))));
                                    });
                                }));
                        });
                    });
            });
    }

    template <Tier tier> static constexpr auto dequantize() {
        constexpr bool lines = tier.lanes > 1;
        return kernel(cube<units>,
            [=](InTensor<"codes", Codes<lines>, rank> codes,
                InTensor<"scales", f32, rank>
                    scales,
                OutTensor<"output", Elements<lines>, rank>
                    output,
                Block given) {
                constexpr int pieces = lines ? 1 : width / packed;
                return over_blocks<tier>(
                    output,
                    codes,
                    scales,
                    given,
                    [=](auto bits, auto place, auto each_piece, auto to, auto from) {
                        return each_piece([=](auto piece) {
                            auto load = [=](auto... at) { return load_spread<pieces>(from, at...); };
                            return at_piece<lines, width>(piece, bits, [=](auto... at) {
                                return store_spread(
                                    to,
                                    at...,
                                    cast<T>(decode(at_piece<lines, width / packed>(piece, bits, load)) *
                                            scales.storage()[place]));
                            });
                        });
                    });
            });
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A launcher `(input, scale, largest_code)` that finds the scale of a whole tensor.
template <class T, int rank> constexpr auto find_scale() {
    return reduce<T, rank, Scalar<"largest_code", f32>>(
        0_c,
        maximum,
        fn([](auto x) { return abs(x); }),
        fn([](auto peak, auto, auto largest) { return detail::blocks::scale_for(peak, largest); }));
}

/// A launcher `(input, codes, scales, block)`. Each `block` elements along the last axis get a scale, such that the
/// largest has the largest code. With a block of 0, `scales` already holds one for the whole tensor.
template <class T, class Code, int rank> constexpr auto quantize() {
    using namespace detail::blocks;
    using Kernels = Quantization<T, Code, rank>;
    return joined_axes<{.tensors = 3, .kept = 1}>(by_tier<Tier{Kernels::width}, in_scalars, in_general>(
        []<Tier tier> { return Kernels::template quantize<tier>(); }));
}

/// The reverse, as `(codes, scales, output, block)`.
template <class T, class Code, int rank> constexpr auto dequantize() {
    using namespace detail::blocks;
    using Kernels = Quantization<T, Code, rank>;
    return joined_axes<{.tensors = 3, .kept = 1, .lead = 2}>(by_tier<Tier{Kernels::width}, in_scalars, in_general>(
        []<Tier tier> { return Kernels::template dequantize<tier>(); }));
}

}  // namespace cubex::kernels
