// An element-wise kernel for a contiguous output whose rows are not aligned. It takes the output as one long row, so
// its stores are vectorised, and so are the loads of each input that lies as the output does. Other inputs, such as a
// bias that is broadcast, are gathered.
#pragma once
#include <cubex/kernels/common/tiers.hpp>

namespace cubex::detail::blocks {

template <int lanes, class Output> struct FlatMap {
    static constexpr int units = 256;
    static constexpr int pieces = lanes == 16 ? 1 : 2;
    static constexpr int rank = rank_of<Output>;
    static constexpr Output output{};
    static constexpr Let<"first", usize> first{};  // of this unit's lines

    // The three axes that it uses, from the innermost: the last two and the first.
    template <int nth> static constexpr auto of_axis(auto property, auto otherwise) {
        if constexpr (nth < rank) {
            return property(lit<(nth == 2 ? 0 : rank - 1 - nth)>);
        } else {
            return cast<usize>(otherwise);
        }
    }
    template <int nth> static constexpr auto extent() { return of_axis<nth>(shape_of(output), 1_c); }
    template <int nth> static constexpr auto stride(auto x) {
        return of_axis<nth>([=](auto axis) { return select(x.shape(axis) == 1_c, 0_c, x.stride(axis)); }, 0_c);
    }
    static constexpr auto total = extent<0>() * extent<1>() * extent<2>();

    static constexpr auto is_packed(auto x) {
        return (extent<0>() == 1_c || stride<0>(x) == 1_c) && (extent<1>() == 1_c || stride<1>(x) == extent<0>()) &&
               (extent<2>() == 1_c || stride<2>(x) == extent<0>() * extent<1>());
    }

    static constexpr auto load = fn<"load_flat">([](auto x) {
        using All = Line<scalar_t<decltype(x)>, pieces * lanes>;
        Let<"piece", u32> piece;
        Let<"lane", u32> lane;
        Let<"part", Line<scalar_t<All>, lanes>> part;
        Let<"rows", usize> rows;  // before the piece
        Let<"packed", bool> packed;
        Let<"step", usize> step;
        Let<"pitch", usize> pitch;
        Let<"matrix_pitch", usize> matrix_pitch;
        Let<"ends_row", bool> ends_row;
        Let<"ends_matrix", bool> ends_matrix;
        Var<"column", usize> column;
        Var<"row", usize> row;
        Var<"offset", usize> offset;
        Var<"loaded", All> loaded;
        auto own = first + piece * lit<units>;
        auto to_next_row = pitch - (extent<0>() - 1_c) * step;
        auto to_next_matrix = to_next_row + matrix_pitch - extent<1>() * pitch;
        auto vectorised = unroll(piece, range(lit<pieces>),
            part = as_lines<lanes>(x.storage())[own],
            unroll(lane, range(lit<lanes>), loaded[piece * lit<lanes> + lane] = part[lane]));
        auto gathered = unroll(piece, range(lit<pieces>),
            rows = own * lit<lanes> / extent<0>(),
            var(column = own * lit<lanes> - rows * extent<0>(), row = rows % extent<1>()),
            var(offset = column * step + row * pitch + rows / extent<1>() * matrix_pitch),
            unroll(lane, range(lit<lanes>),
                loaded[piece * lit<lanes> + lane] = as_scalars(x.storage())[offset],
                ends_row = column + 1_c == extent<0>(),
                ends_matrix = ends_row & (row + 1_c == extent<1>()),
                offset += select(ends_matrix, to_next_matrix, select(ends_row, to_next_row, step)),
                column = select(ends_row, 0_c, column + 1_c),
                row = select(ends_matrix, 0_c, row + cast<usize>(ends_row))));
        auto is_whole = first + lit<(pieces - 1) * units> < total / lit<lanes>;
        return block(
            packed = is_packed(x),
            // A packed input may be the output, so past the end its offsets must run on out of bounds.
            step = select(packed, 1_c, stride<0>(x)),
            pitch = select(packed, extent<0>(), stride<1>(x)),
            matrix_pitch = select(packed, extent<0>() * extent<1>(), stride<2>(x)),
            var(loaded = empty<All>()),
            if_(packed && is_whole, vectorised, gathered),
            loaded);
    });

    // `values()` gives this unit's results from `load`s of the inputs.
    static constexpr auto over_lines(auto values, auto... inputs) {
        Let<"cube", usize> cube;
        Let<"results", decltype(values())> results;
        Let<"piece", u32> piece;
        Let<"lane", u32> lane;
        auto own = first + piece * lit<units>;
        auto result = [=](auto nth) { return results[piece * lit<lanes> + nth]; };
        auto place = own * lit<lanes> + lane;
        auto body = over_cubes(cube, div_ceil(total, lit<units * pieces * lanes>),
            first = cube * lit<units * pieces> + unit_pos,
            results = values(),
            unroll(piece, range(lit<pieces>),
                if_(own < total / lit<lanes>,
                    as_lines<lanes>(output.storage())[own] = make_line<lanes>(result),
                    unroll(lane, range(lit<lanes>), as_scalars(output.storage())[place] = result(lane)))));
        auto is_small = has_unit_extents<1, rank - 2>(output) && total <= 0x7FFF'FFFF_c;
        return when(((is_small && is_packed(output)) && ... && (stride<0>(inputs) <= 1_c)), body);
    }
};

}  // namespace cubex::detail::blocks
