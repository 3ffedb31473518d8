// Symmetric quantisation: an element is its code times a scale. Codes are i8, e4m3 or e5m2, or u8 for two of 4 bits,
// with the first in the low half.
#pragma once
#include <cubex/element_type.hpp>
#include <cubex/kernels/reduce.hpp>

namespace cubex::detail::blocks {

// A scale is a normal number, since a device may flush a subnormal to zero. It leaves room for the largest code to come
// back finite.
inline constexpr auto scale_for = fn<"scale_for">([](auto peak, auto largest) {
    auto scale = max(min(peak, limits<f32>::max * lit<1 - 0x1p-20>) / largest, limits<f32>::min_positive);
    return select(peak > 0_c && peak <= limits<f32>::max, scale, peak);
});

// A block is the elements that share a scale. A team takes a block, and each unit a piece of eight elements at a time.
template <class T, class Code, int rank> struct Quantization {
    static constexpr int units = 256;
    static constexpr int width = 8;
    static constexpr int packed = std::is_same_v<Code, u8> ? 2 : 1;
    template <bool lines> using Elements = Line<T, lines ? width : 1>;
    template <bool lines> using Codes = Line<Code, lines ? width / packed : 1>;
    using Block = Scalar<"block", usize>;  // its length, or 0 for one scale in all
    static constexpr auto last = lit<rank - 1>;

    static constexpr auto encode = fn<"encode">([](auto x) {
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

    static constexpr auto decode = fn<"decode">([](auto codes) {
        if constexpr (packed == 2) {
            return cast<f32>(
                make_line<width>([=](auto i) { return cast<i32>(codes[i / 2_c]) << (28_c - i % 2_c * 4_c) >> 28_c; }));
        } else {
            return cast<f32>(codes);
        }
    });

    // Where a piece of `count` elements or codes begins, and how far apart they lie. Scalars are interleaved across the
    // team so that accesses are coalesced, unless two that share a code must go to one unit.
    template <bool lines, int count> static constexpr auto start_of(auto piece, auto bits) {
        if constexpr (lines) {
            return piece;
        } else if constexpr (packed == 2) {
            return piece * lit<count>;
        } else {
            return (piece >> bits << bits) * lit<count - 1> + piece;
        }
    }
    template <bool lines> static constexpr auto gap_for(auto bits) {
        if constexpr (lines || packed == 2) {
            return 1_c;
        } else {
            return 1_c << bits;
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

    // How a tensor of elements is cut into blocks. `at` is a block's coordinates, and `count` its elements.
    // A unit takes about `batch` pieces.
    template <class X, int batch = 1> struct Blocks {
        static constexpr X elements{};
        static constexpr Block given{};
        static constexpr auto length = select(given == 0_c, lit<units * width>, given);
        static constexpr auto team_size = team_bits<units>(div_ceil(length, lit<width * batch>));
        static constexpr auto shape = [](auto axis) {
            return select(axis == last, div_ceil(elements.shape(last), length), elements.shape(axis));
        };
        static constexpr auto total = product_over<rank>(shape);
        static constexpr auto cubes = div_ceil(total, lit<units> >> team_size);

        static constexpr auto count_of(auto number, auto at) {
            return select(number < total, min(elements.shape(last) - at[last] * length, length), 0_c);
        }
        // The same for every team, whatever its count.
        static constexpr auto turns(auto bits) {
            return turns_of(min(length, elements.shape(last)), bits + lit<log2_of<width>>);
        }
        // A block's part of a tensor, each of whose scalars stands for `per` elements.
        template <int per> static constexpr auto run_in(auto x, auto at, auto count) {
            auto per_line = lit<lanes_of<decltype(x)>> * cast<usize>(lit<per>);
            auto start = row_start(x, at) + at[last] * length / per_line * step_of(x);
            return run_of(x, start, div_ceil(count, per_line), step_of(x));
        }
        // A team with no block gets a place out of bounds.
        static constexpr auto scale_place(auto scales, auto at, auto count) {
            auto place = select(given == 0_c, 0_c, offset_at<rank>(at, strides_of(scales)));
            return select(count == 0_c, limits<usize>::max, place);
        }

        template <Tier tier> static constexpr auto checked(auto codes, auto scales, auto body) {
            auto has_scales = [=](auto axis) { return select(given == 0_c, 1_c, shape(axis)) == scales.shape(axis); };
            auto reach = lit<units * width>;
            auto suits_tier = has_few_axes(elements) && has_room(elements, step_of(elements) * reach) &&
                              has_room(codes, step_of(codes) * reach);
            auto variant = when(given % lit<lanes_of<X>> == 0_c, unless_general<tier>(suits_tier, body));
            return expects(given % lit<packed> == 0_c,
                expects(div_ceil(elements.shape(last), lit<packed>) == codes.shape(last),
                    expects_shape<rank - 1>(elements, codes, expects_over<rank>(has_scales, variant))));
        }
    };

    template <Tier tier, bool lines = (tier.lanes > 1)> static constexpr auto quantize() {
        return kernel(cube<units>, [](InTensor<"input", Elements<lines>, rank> input,
                                       OutTensor<"codes", Codes<lines>, rank> codes,
                                       OutTensor<"scales", f32, rank> scales, Block given) {
            constexpr int batch = tier.general ? 1 : (lines ? 8 / sizeof(T) : 2);
            using Grid = Blocks<decltype(input), batch>;
            constexpr int pieces = lines ? 1 : width;
            Let<"group", usize> group;
            Let<"bits", u32> bits;  // a team has 2^bits units
            Let<"number", usize> number;
            Let<"at", Coordinates> at;
            Let<"count", usize> count;
            Let<"turn", usize> turn;
            Let<"piece", usize> piece;
            Let<"nth", u32> nth;
            Let<"scale", f32> scale;
            Var<"peak", u32> peak;
            auto member = unit_pos & ((1_c << bits) - 1_c);
            auto from = Grid::template run_in<1>(input, at, count);
            auto to = Grid::template run_in<packed>(codes, at, count);
            auto gap = gap_for<lines>(bits);
            auto load = [=] { return cast<f32>(load_padded<pieces>(from, start_of<lines, width>(piece, bits), gap)); };

            // The absolute maximum is taken on the bits. As integers they are in the same order, and a NaN is greatest.
            auto measure = block(
                var(peak = 0_c),
                for_(turn, range(0_c, Grid::turns(bits), lit<batch>),
                    unroll(nth, range(lit<batch>),
                        piece = ((turn + nth) << bits) + member,
                        peak = max(peak, lane_max(bit_cast<Line<u32, width>>(load()) & 0x7FFF'FFFF_c)))),
                scale_for(bit_cast<f32>(team_reduce<units>(peak, maximum, cast<u32>(0_c), bits)),
                    cast<f32>(lit<largest_code<Code>>)));
            auto body = over_cubes(group, Grid::cubes,
                bits = Grid::team_size,
                number = team_number<units>(group, bits),
                at = coordinates<rank>(number, Grid::shape),
                count = Grid::count_of(number, at),
                scale = if_(given == 0_c, scales.storage()[0_c], std::move(measure)),
                if_(given != 0_c && member == 0_c, scales.storage()[Grid::scale_place(scales, at, count)] = scale),
                for_(turn, range(Grid::turns(bits)),
                    piece = (turn << bits) + member,
                    store_spread(to, start_of<lines, width / packed>(piece, bits), gap,
                        encode(fast::div(load(), select(scale == 0_c, 1_c, scale))))));
            return Grid::template checked<tier>(codes, scales, body);
        });
    }

    template <Tier tier, bool lines = (tier.lanes > 1)> static constexpr auto dequantize() {
        return kernel(cube<units>, [](InTensor<"codes", Codes<lines>, rank> codes, InTensor<"scales", f32, rank> scales,
                                       OutTensor<"output", Elements<lines>, rank> output, Block) {
            using Grid = Blocks<decltype(output)>;
            constexpr int pieces = lines ? 1 : width / packed;
            Let<"group", usize> group;
            Let<"bits", u32> bits;  // a team has 2^bits units
            Let<"number", usize> number;
            Let<"at", Coordinates> at;
            Let<"count", usize> count;
            Let<"turn", usize> turn;
            Let<"piece", usize> piece;
            auto member = unit_pos & ((1_c << bits) - 1_c);
            auto from = Grid::template run_in<packed>(codes, at, count);
            auto to = Grid::template run_in<1>(output, at, count);
            auto gap = gap_for<lines>(bits);
            auto load = [=] { return load_spread<pieces>(from, start_of<lines, width / packed>(piece, bits), gap); };
            auto scale = scales.storage()[Grid::scale_place(scales, at, count)];
            auto body = over_cubes(group, Grid::cubes,
                bits = Grid::team_size,
                number = team_number<units>(group, bits),
                at = coordinates<rank>(number, Grid::shape),
                count = Grid::count_of(number, at),
                for_(turn, range(Grid::turns(bits)),
                    piece = (turn << bits) + member,
                    store_spread(to, start_of<lines, width>(piece, bits), gap, cast<T>(decode(load()) * scale))));
            return Grid::template checked<tier>(codes, scales, body);
        });
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// Finds the per-tensor quantisation scale, which gives the largest magnitude (amax) the largest code. Its launcher
/// takes `(input, scale, largest_code)`.
template <class T, int rank> constexpr auto find_scale() {
    return reduce<T, rank, Scalar<"largest_code", f32>>(
        0_c,
        maximum,
        fn<"magnitude_of">([](auto x) { return abs(x); }),
        fn<"scale_of">([](auto peak, [[maybe_unused]] auto count, auto largest) {
            return detail::blocks::scale_for(peak, largest);
        }));
}

/// Symmetric quantisation to codes of i8, e4m3 or e5m2, or of u8 for two of 4 bits. Its launcher takes
/// `(input, codes, scales, block)`. Each `block` elements along the last axis get a scale, which gives the largest
/// magnitude the largest code. If `block` is 0, `scales` already holds one for the whole tensor, as from `find_scale`.
template <class T, class Code, int rank> constexpr auto quantize() {
    using namespace detail::blocks;
    using Kernels = Quantization<T, Code, rank>;
    return joined_axes<{.tensors = 3, .kept = 1}>(any_plane_size(
        by_tier<Tier{Kernels::width}, in_scalars, in_general>(
            []<Tier tier> { return Kernels::template quantize<tier>(); })));
}

/// The inverse of `quantize`: multiplies each code by its scale. Its launcher takes `(codes, scales, output, block)`.
template <class T, class Code, int rank> constexpr auto dequantize() {
    using namespace detail::blocks;
    using Kernels = Quantization<T, Code, rank>;
    return joined_axes<{.tensors = 3, .kept = 1, .lead = 2}>(any_plane_size(
        by_tier<Tier{Kernels::width}, in_scalars, in_general>(
            []<Tier tier> { return Kernels::template dequantize<tier>(); })));
}

}  // namespace cubex::kernels
