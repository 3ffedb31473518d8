// A deep matmul of f16 or bf16 on Vulkan, scheduled by hand, for sizes that are multiples of its tiles. It checks no
// bounds. Shared memory has room for one step, and the next waits in registers. Four planes have a quarter each.
#pragma once
#include <cubex/kernels/matmul/stored.hpp>

namespace cubex::detail::blocks {

// How 128 units move the tiles of one operand, which are stored as `height` rows of `width`.
template <class Stored, int height, int width> struct Mover {
    using Words = Line<u32, 4>;  // so that narrow floats stay packed
    static constexpr int across = width / 8;
    static constexpr int down = 128 / across;
    static constexpr auto registers = local<Words, height / down>;
    static constexpr auto padded = shared<scalar_t<decltype(Stored::x)>, height, width + 8>;

    static constexpr auto load(auto held, auto start, auto outer, auto inner) {
        Let<"turn", u32> turn;
        auto pitch = Stored::pitch() / 8_c;
        auto row = unit_pos / lit<across> + turn * lit<down>;
        auto own = start / 8_c + row * pitch + unit_pos % lit<across>;
        auto lines = as_lines<8>(Stored::x.storage());
        return unroll(turn, range(lit<height / down>),
            held[turn] = bit_cast<Words>(lines.unchecked(own + (outer * pitch + inner / 8_c))));
    }

    static constexpr auto store(auto array, auto held) {
        Let<"turn", u32> turn;
        auto rows = as_lines<8>(tile_of<down, width>(array, turn, 0_c));
        return unroll(turn, range(lit<height / down>),
            rows.unchecked(unit_pos / lit<across>, unit_pos % lit<across>) =
                bit_cast<Line<scalar_t<decltype(array)>, 8>>(held[turn]));
    }
};

template <class P, bool by_columns> constexpr auto whole_tile_matmul(auto suits) {
    using T = typename P::T;
    using A = StoredOperand<P, typename P::A, false>;
    using B = StoredOperand<P, typename P::B, by_columns>;
    using MoveA = Mover<A, 128, 64>;
    using MoveB = Mover<B, by_columns ? 128 : 64, by_columns ? 64 : 128>;
    Let<"index", usize> index;
    Let<"batch", usize> batch;
    Let<"top", usize> top;
    Let<"left", usize> left;
    Let<"step", usize> step;
    Let<"slice", u32> slice;
    Let<"part", u32> part;
    Let<"piece", u32> piece;
    Let<"found", Line<f32, 8>> found;
    VarOf<"a_tile", MoveA::padded> a_tile;
    VarOf<"b_tile", MoveB::padded> b_tile;
    VarOf<"next_a", MoveA::registers> next_a;
    VarOf<"next_b", MoveB::registers> next_b;
    VarOf<"a_fragment", fragment_a<T, 64, 16>> a_fragment;
    VarOf<"b_fragment", fragment_b<T, 16, 64>> b_fragment;
    VarOf<"sums", accumulator<f32, 64, 64>> sums;
    VarOf<"outlets", shared<f32, 4, 16, 72>> outlets;
    auto steps = P::depth() / 64_c;
    // Past the last step it loads that again, so that there is no branch.
    auto load = [=](auto number) {
        auto k = min(number, steps - 1_c) * 64_c;
        return block(MoveA::load(next_a, P::start(P::a, batch), top, k),
            MoveB::load(next_b, P::start(P::b, batch), select(lit<by_columns>, left, k),
                select(lit<by_columns>, k, left)));
    };
    auto move_on = [=](auto next) {
        return block(MoveA::store(a_tile, next_a), MoveB::store(b_tile, next_b), load(next));
    };
    auto b_slice = [=] {
        if constexpr (by_columns) {
            return transposed(tile_of<64, 16>(b_tile, plane_pos % 2_c, slice));
        } else {
            return tile_of<16, 64>(b_tile, slice, plane_pos % 2_c);
        }
    };
    auto multiply = block(var(a_tile, b_tile, next_a, next_b),
        load(0_c),
        move_on(1_c),
        for_(step, range(steps),
            sync_cube,  // the tiles are full
            unroll(slice, range(4_c),
                var(a_fragment, b_fragment),
                load_fragment(a_fragment, tile_of<64, 16>(a_tile, plane_pos / 2_c, slice)),
                load_fragment(b_fragment, b_slice()),
                // Once all have read the last slice, the tiles are filled again beside its products.
                if_(slice == 3_c, block(sync_cube, move_on(step + 2_c))),
                multiply_add(sums, a_fragment, b_fragment))),
        sync_cube);

    // A plane's sums pass through shared memory, 16 rows at a time, where each unit takes lines of them.
    auto outlet = tile_of<16, 64>(outlets, plane_pos, 0_c, 0_c);
    auto own_row = piece * 4_c + unit_pos_plane / 8_c;
    auto row = top + plane_pos / 2_c * 64_c + part * 16_c + own_row;
    auto column = left + plane_pos % 2_c * 64_c + unit_pos_plane % 8_c * 8_c;
    auto place = P::start(P::output, batch) + row * P::output.stride(lit<P::down>) + column;
    auto store = block(var(outlets),
        unroll(part, range(4_c),
            store_fragment(outlet, sums, part, 0_c),
            sync_plane,
            for_(piece, range(cast<u32>(4_c)),
                found = as_lines<8>(outlet).unchecked(own_row, unit_pos_plane % 8_c),
                as_lines<8>(P::output.storage())[place / 8_c] =
                    make_line<8>([=](auto lane) { return P::finish(found[lane], batch, row, column + lane); })),
            sync_plane));

    // Cubes go down bands of 8, so that those at work together share their operands in the cache.
    auto down = P::rows() / 128_c;
    auto across = P::columns() / 128_c;
    auto first = index / (8_c * across) * 8_c;
    auto height = min(8_c, down - first);
    auto body = over_cubes(index, down * across, batch, P::batches(),
        top = (first + (index - first * across) % height) * 128_c,
        left = (index - first * across) / height * 128_c,
        var(sums),
        fill_fragment(sums, 0_c),
        multiply,
        store);
    auto is_whole = is_multiple_of(P::rows(), 128_c) && is_multiple_of(P::columns(), 128_c) &&
                    is_multiple_of(P::depth(), 64_c) && P::depth() != 0_c;
    auto accumulates = pick<P::may_accumulate>(Accumulate{}, lit<false>);
    auto is_aligned = A::is_in_lines() && B::is_in_lines() && has_lines<8, P::across>(P::output);
    return kernel(cube<128>, plane<32>, P::taking([=] {
        return when(suits && is_whole && is_aligned && !accumulates, body);
    }));
}

}  // namespace cubex::detail::blocks
