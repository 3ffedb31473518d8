// A matrix product for any device. A cube takes one tile, and copies later steps of its operands while it multiplies
// one.
#pragma once
#include <cubex/kernels/product_cores.hpp>

namespace cubex::detail::blocks {

struct Staging {
    int depth;
    int stages;
    bool by_lines;  // or else in scalars, with any strides
    int resident = 1;
};

template <class Core, Staging staging> struct StagedProduct {
    using T = typename Core::T;
    static constexpr int lanes = staging.by_lines ? line_of<T> : 1;
    using A = Stages<T, staging.stages, Core::rows, staging.depth, Core::layouts.a_by_columns>;
    using B = Stages<T, staging.stages, staging.depth, Core::columns, Core::layouts.b_by_columns>;
    using CopyA = Copier<A::outer, A::inner, lanes, Core::units>;
    using CopyB = Copier<B::outer, B::inner, lanes, Core::units>;

    // Runs `visit(batch, row, column)` in a cube for each tile's corner.
    static constexpr auto over_tiles(auto batches, auto rows, auto columns, auto visit) {
        auto down = div_ceil(rows, lit<Core::rows>);
        auto across = div_ceil(columns, lit<Core::columns>);
        return over_cubes(batches * down * across, [=](auto index) {
            return let(in_bands<8>(index % (down * across), down, across), [=](auto i, auto j) {
                return let(index / (down * across), i * lit<Core::rows>, j * lit<Core::columns>, visit);
            });
        });
    }

    // `fetch_a(array, stage, depth)` starts the copies of a step, which past the end are of zeros. `store(row, column,
    // line)` takes sums, by their place in the tile.
    static constexpr auto run(auto depth, auto fetch_a, auto fetch_b, auto store) {
        constexpr int ahead = staging.stages - 1;
        // Where copies have time to spare, the matrix units get some work first.
        constexpr int early = ahead > 1 ? staging.depth / 4 : 0;
        auto accumulate = [=](auto sums) {
            return let(A::padded(), B::padded(), var<u32>(0_c), [=](auto a, auto b, auto stage) {
                auto fetch = fn([=](auto into, auto step) {
                    auto k = step * lit<staging.depth>;
                    return block(fetch_a(a, into, k), fetch_b(b, into, k), commit_copies);
                });
                auto multiply_step = [=](auto step) {
                    return let(stage, [=](auto now) {
                        return block(wait_copies<ahead - 1>,
                                     sync_cube,
                                     Core::template multiply<staging.depth, 0, early>(sums, a, b, now),
                                     fetch(select(now == 0_c, lit<ahead>, now - 1_c), step + lit<ahead>),
                                     Core::template multiply<staging.depth, early>(sums, a, b, now),
                                     stage = select(now == lit<ahead>, 0_c, now + 1_c));
                    });
                };
                return block(unroll(range(lit<ahead>), [=](auto step) { return fetch(step, cast<usize>(step)); }),
                             for_(range(div_ceil(depth, lit<staging.depth>)), multiply_step),
                             wait_copies<0>,
                             sync_cube);
            });
        };
        return let(Core::sums, [=](auto sums) {
            return block(Core::clear(sums), accumulate(sums), Core::each(sums, [=](auto piece, auto found) {
                             return let(Core::row(piece), Core::column(piece), [=](auto row, auto column) {
                                 return store(row, column, found);
                             });
                         }));
        });
    }
};

// A matrix that begins at `start` in a tensor's storage. Its `inner` extent is of neighbours, in whole lines.
template <class Copy, int lanes>
constexpr auto copy_lines(auto array, auto stage, auto x, auto start, auto pitch, auto outer, auto inner,
                          auto first_outer, auto first_inner) {
    auto column = first_inner + Copy::column();
    auto end = select(column < inner, start / lit<lanes> + outer * (pitch / lit<lanes>), 0_c);
    return let(as_lines<lanes>(x.storage()).slice(0_c, end), [=](auto memory) {
        return Copy::copy(array, stage, [=](auto turn) {
            return memory[start / lit<lanes> + column / lit<lanes> +
                          (first_outer + Copy::row(turn)) * (pitch / lit<lanes>)];
        });
    });
}

// Stores those of some results that lie before `end`, from `column` of the row that begins at `start`. They go as one
// line if the tensor `has_lines`.
template <bool by_lines> constexpr auto store_results(auto output, auto start, auto column, auto end, auto results) {
    constexpr int lanes = lanes_of<decltype(results)>;
    constexpr int last = rank_of<decltype(output)> - 1;
    return let(std::move(results), [=](auto all) {
        auto one_by_one = unroll(range(lit<lanes>), [=](auto lane) {
            return if_(column + lane < end,
                       output.storage()[start + (column + lane) * output.stride(lit<last>)] = all[lane]);
        });
        if constexpr (by_lines && lanes > 1) {
            return if_(has_lines<lanes, last>(output),
                       if_(column < end, as_lines<lanes>(output.storage())[(start + column) / lit<lanes>] = all),
                       std::move(one_by_one));
        } else {
            return one_by_one;
        }
    });
}

}  // namespace cubex::detail::blocks
