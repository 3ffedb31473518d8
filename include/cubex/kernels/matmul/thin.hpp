// A small matmul of f16 or bf16 with few rows or columns, whose operands lie along the depth. Each plane takes its
// own stretches of the depth, so a narrow cube keeps many loads in flight, and no second launch has parts to join.
#pragma once
#include <cubex/kernels/matmul/stored.hpp>

namespace cubex::detail::blocks {

template <class P> constexpr auto thin_matmul(auto suits) {
    using T = typename P::T;
    using A = StoredOperand<P, typename P::A, false>;
    using B = StoredOperand<P, typename P::B, true>;
    using Words = Line<u32, 4>;  // so that narrow floats stay packed
    constexpr int rows = 16;
    constexpr int columns = 16;
    constexpr int depth = 64;  // of a stretch
    constexpr int planes = 8;
    constexpr int in_flight = 2;
    constexpr int of_a = rows / 4;  // lines of a unit, in one stretch
    constexpr int of_b = columns / 4;
    Let<"i", usize> i;
    Let<"j", usize> j;
    Let<"batch", usize> batch;
    Let<"first", usize> first;
    Let<"turn", u32> turn;
    Let<"n", u32> n;
    Let<"place", usize> place;
    Var<"total", f32> total;
    Let<"sum", f32> sum;
    VarOf<"found", local<Words, in_flight, of_a + of_b>> found;
    VarOf<"a_tiles", shared<T, planes, rows, depth + 8>> a_tiles;
    VarOf<"b_tiles", shared<T, planes, columns, depth + 8>> b_tiles;
    VarOf<"a_fragment", fragment_a<T, rows, 16>> a_fragment;
    VarOf<"b_fragment", fragment_b<T, 16, columns>> b_fragment;
    VarOf<"sums", accumulator<f32, rows, columns>> sums;
    VarOf<"parts", shared<f32, planes, rows, columns>> parts;
    auto top = i * lit<rows>;
    auto left = j * lit<columns>;
    auto row = n * 4_c + unit_pos_plane / 8_c;
    auto k = first + (turn * lit<planes> + plane_pos) * lit<depth> + unit_pos_plane % 8_c * 8_c;
    auto in_tile = [=](auto tiles) { return as_lines<8>(tiles).unchecked(plane_pos, row, unit_pos_plane % 8_c); };
    auto load = unroll(turn, range(lit<in_flight>),
        unroll(n, range(lit<of_b>), found(turn, n) = bit_cast<Words>(B::template line_at<8>(batch, left + row, k))),
        unroll(n, range(lit<of_a>),
            found(turn, n + lit<of_b>) = bit_cast<Words>(A::template line_at<8>(batch, top + row, k))));
    auto multiply = unroll(turn, range(lit<in_flight>),
        sync_plane,
        unroll(n, range(lit<of_b>), in_tile(b_tiles) = bit_cast<Line<T, 8>>(found(turn, n))),
        unroll(n, range(lit<of_a>), in_tile(a_tiles) = bit_cast<Line<T, 8>>(found(turn, n + lit<of_b>))),
        sync_plane,
        unroll(n, range(lit<depth / 16>),
            var(a_fragment, b_fragment),
            load_fragment(a_fragment, tile_of<rows, 16>(a_tiles, plane_pos, 0_c, n)),
            load_fragment(b_fragment, transposed(tile_of<columns, 16>(b_tiles, plane_pos, 0_c, n))),
            multiply_add(sums, a_fragment, b_fragment)));
    auto body = over_cubes(i, div_ceil(P::rows(), lit<rows>), j, div_ceil(P::columns(), lit<columns>),
        batch, P::batches(),
        var(sums),
        fill_fragment(sums, 0_c),
        for_(first, range(0_c, P::depth(), lit<in_flight * planes * depth>),
            var(found, a_tiles, b_tiles), load, multiply),
        sync_cube,  // the parts take the place of the tiles
        var(parts),
        store_fragment(tile_of<rows, columns>(parts, plane_pos, 0_c, 0_c), sums),
        sync_cube,
        for_(place, range(unit_pos, lit<rows * columns>, cube_dim),
            var(total = 0_c),
            unroll(n, range(lit<planes>), total += parts(n, place / lit<columns>, place % lit<columns>)),
            sum = total,
            P::leave(sum, batch, top + place / lit<columns>, left + place % lit<columns>)));
    return kernel(cube<32 * planes>, plane<32>, P::taking([=] {
        return when(suits && A::is_in_lines() && B::is_in_lines(), body);
    }));
}

}  // namespace cubex::detail::blocks
