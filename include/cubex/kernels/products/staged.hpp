// A matrix product for any device. A cube takes one tile, and copies later steps of its operands while it multiplies
// one.
#pragma once
#include <cubex/kernels/products/cores.hpp>

namespace cubex::detail::blocks {

struct Staging {
    int depth;
    int stages;
    bool by_lines;  // or else in scalars, with any strides
    int resident = 1;
    bool swizzled = false;  // or else padded
};

template <class Core, Staging staging> struct StagedProduct {
    using T = typename Core::T;
    static constexpr int lanes = staging.by_lines ? line_of<T> : 1;
    using A = Stages<T, staging.stages, Core::rows, staging.depth, Core::stored.a_by_columns>;
    using B = Stages<T, staging.stages, staging.depth, Core::columns, Core::stored.b_by_columns>;
    using CopyA = typename A::template Copy<Core::layouts.a_by_columns, lanes, Core::units>;
    using CopyB = typename B::template Copy<Core::layouts.b_by_columns, lanes, Core::units>;

    template <class Operand> static constexpr auto declare() {
        if constexpr (staging.swizzled) {
            return Operand::swizzled();
        } else {
            return Operand::padded();
        }
    }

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
        auto each_step = [=](auto multiply) {
            return let(declare<A>(), declare<B>(), var<u32>(0_c), [=](auto a, auto b, auto stage) {
                // In two parts, which a core may keep apart.
                auto fetch = fn([=](auto into, auto step, auto part) {
                    auto k = step * lit<staging.depth>;
                    return if_(part == 0_c, fetch_a(a, into, k), block(fetch_b(b, into, k), commit_copies));
                });
                auto multiply_step = [=](auto step) {
                    return let(stage, [=](auto now) {
                        auto fetch_later = [=](auto part) {
                            return fetch(select(now == 0_c, lit<ahead>, now - 1_c), step + lit<ahead>, part);
                        };
                        return block(wait_copies<ahead - 1>,
                            sync_cube,
                            multiply(a, b, now, fetch_later),
                            stage = select(now == lit<ahead>, 0_c, now + 1_c));
                    });
                };
                auto fetch_first = [=](auto i) { return fetch(i / 2_c, cast<usize>(i / 2_c), i % 2_c); };
                return block(unroll(range(lit<2 * ahead>), fetch_first),
                    for_(range(div_ceil(depth, lit<staging.depth>)), multiply_step),
                    wait_copies<0>,
                    sync_cube);
            });
        };
        return sum([=](auto sums) { return Core::template accumulate<staging.depth>(sums, each_step); }, store);
    }

    // With one stage, which may then be twice as deep. The step after it waits in registers. `line_a(depth, turn)` is
    // this unit's line of a step, of which there must be at least one, and all whole.
    static constexpr auto run_through_registers(auto depth, auto line_a, auto line_b, auto store) {
        auto steps = depth / lit<staging.depth>;
        auto accumulate = [=](auto sums) {
            return let(
                declare<A>(),
                declare<B>(),
                CopyA::registers,
                CopyB::registers,
                [=](auto a, auto b, auto next_a, auto next_b) {
                    auto load = fn([=](auto step) {
                        auto k = min(step, steps - 1_c) * lit<staging.depth>;
                        return block(CopyA::load(next_a, [=](auto turn) { return line_a(k, turn); }),
                            CopyB::load(next_b, [=](auto turn) { return line_b(k, turn); }));
                    });
                    auto move_on = fn(
                        [=](auto step) { return block(CopyA::store(a, next_a), CopyB::store(b, next_b), load(step)); });
                    auto multiply_step = [=](auto step) {
                        auto refill = [=] { return block(sync_cube, move_on(step + 2_c)); };
                        return block(sync_cube, Core::template multiply_and_refill<staging.depth>(sums, a, b, refill));
                    };
                    return block(load(0_c), move_on(1_c), for_(range(steps), multiply_step), sync_cube);
                });
        };
        return sum(accumulate, store);
    }

private:
    static constexpr auto sum(auto accumulate, auto store) {
        return let(Core::sums, [=](auto sums) {
            return block(Core::clear(sums),
                accumulate(sums),
                Core::template each<true>(sums, [=](auto piece, auto found) {
                    return let(Core::row(piece), Core::column(piece), [=](auto row, auto column) {
                        return store(row, column, found);
                    });
                }));
        });
    }
};

// A matrix that begins at `start` in a tensor's storage. Its `inner` extent is of neighbours, in whole lines.
template <class Copy>
constexpr auto copy_lines(auto array, auto stage, auto x, auto start, auto pitch, auto outer, auto inner,
    auto first_outer, auto first_inner) {
    constexpr int lanes = Copy::lanes;
    auto column = first_inner + Copy::column();
    auto end = select(column < inner, start / lit<lanes> + outer * (pitch / lit<lanes>), 0_c);
    auto first = start / lit<lanes> + column / lit<lanes> + (first_outer + Copy::row(0_c)) * (pitch / lit<lanes>);
    return let(as_lines<lanes>(x.storage()).slice(0_c, end), [=](auto memory) {
        return Copy::copy(array, stage, [=](auto turn) {
            return memory[first + turn * lit<Copy::down> * (pitch / lit<lanes>)];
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
