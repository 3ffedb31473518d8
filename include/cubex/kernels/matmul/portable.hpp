// The matmuls for any device: by tiles, and for a few rows.
#pragma once
#include <cubex/kernels/matmul/problem.hpp>
#include <cubex/kernels/products/staged.hpp>

namespace cubex::detail::blocks {

// One operand's matrices, as they are stored.
template <class P, class X, bool by_columns> struct StoredOperand {
    static constexpr X x{};
    static constexpr int lanes = line_of<typename P::T>;
    static constexpr int inner = by_columns ? P::down : P::across;
    static constexpr auto outer_extent() { return x.shape(lit < by_columns ? P::across : P::down >); }
    static constexpr auto inner_extent() { return x.shape(lit<inner>); }
    static constexpr auto pitch() {
        return select(outer_extent() == 1_c, inner_extent(), x.stride(lit < by_columns ? P::across : P::down >));
    }

    // A copy may run on for some hundreds of rows past the last.
    static constexpr auto is_in_lines() {
        return has_lines<lanes, inner>(x) && pitch() >= inner_extent() && has_room(x, pitch() * 512_c);
    }

    template <int width> static constexpr auto line_at(auto batch, auto outer_place, auto inner_place) {
        auto index = (P::start(x, batch) + outer_place * pitch() + inner_place) / lit<width>;
        auto exists = (outer_place < outer_extent()) & (inner_place < inner_extent());
        return as_lines<width>(x.storage())[select(exists, index, limits<usize>::max)];
    }

    // This unit's line in a turn of a tile that lies wholly within the matrix.
    template <class Copy> static constexpr auto line_within(auto batch, auto row, auto column, auto turn) {
        auto outer_place = select(lit<by_columns>, column, row);
        auto inner_place = select(lit<by_columns>, row, column);
        auto down = pitch() / lit<lanes>;
        auto own = P::start(x, batch) / lit<lanes> + Copy::row(turn) * down + Copy::column() / lit<lanes>;
        return as_lines<lanes>(x.storage()).unchecked(own + (outer_place * down + inner_place / lit<lanes>));
    }

    template <class Copy, bool by_lines>
    static constexpr auto copy(auto array, auto stage, auto batch, auto row, auto column) {
        if constexpr (!by_lines) {
            return Copy::copy(array, stage, [=](auto turn) {
                return P::at(x, batch, row + Copy::row(turn), column + Copy::column(), [](auto... at) {
                    return line(x(at...));
                });
            });
        } else {
            return copy_lines<Copy>(array,
                stage,
                x,
                P::start(x, batch),
                pitch(),
                outer_extent(),
                inner_extent(),
                select(lit<by_columns>, column, row),
                select(lit<by_columns>, row, column));
        }
    }
};

// Stores the results of some sums, by their place in a tile.
template <class P, bool by_lines> constexpr auto store_in_tile(auto batch, auto top, auto left) {
    return [=](auto row, auto column, auto sums) {
        return store_results<by_lines>(P::output,
            P::start(P::output, batch) + (top + row) * P::output.stride(lit<P::down>),
            left + column,
            select(top + row < P::rows(), P::columns(), 0_c),
            make_line<lanes_of<decltype(sums)>>([=](auto lane) {
                return P::finish(sums[lane], batch, top + row, left + column + lane);
            }));
    };
}

template <class P, class Core, Staging staging> constexpr auto staged_matmul(auto suits) {
    using Product = StagedProduct<Core, staging>;
    using A = StoredOperand<P, typename P::A, Core::layouts.a_by_columns>;
    using B = StoredOperand<P, typename P::B, Core::layouts.b_by_columns>;
    auto body = Product::over_tiles(P::batches(), P::rows(), P::columns(), [](auto batch, auto top, auto left) {
        return Product::run(
            P::depth(),
            [=](auto a, auto stage, auto k) {
                return A::template copy<typename Product::CopyA, staging.by_lines>(a, stage, batch, top, k);
            },
            [=](auto b, auto stage, auto k) {
                return B::template copy<typename Product::CopyB, staging.by_lines>(b, stage, batch, k, left);
            },
            store_in_tile<P, staging.by_lines>(batch, top, left));
    });
    return Core::template kernel_of<staging.resident>(P::taking([=] {
        if constexpr (staging.by_lines) {
            return when(suits && A::is_in_lines() && B::is_in_lines(), body);
        } else {
            return when(suits, body);
        }
    }));
}

// For a device with no asynchronous copies and little shared memory, and for whole tiles, which need no checks.
template <class P, class Core, int depth> constexpr auto whole_tile_matmul() {
    using Product = StagedProduct<Core, {depth, 1, true}>;
    using A = StoredOperand<P, typename P::A, Core::layouts.a_by_columns>;
    using B = StoredOperand<P, typename P::B, Core::layouts.b_by_columns>;
    auto body = Product::over_tiles(P::batches(), P::rows(), P::columns(), [](auto batch, auto top, auto left) {
        return Product::run_through_registers(
            P::depth(),
            [=](auto k, auto turn) { return A::template line_within<typename Product::CopyA>(batch, top, k, turn); },
            [=](auto k, auto turn) { return B::template line_within<typename Product::CopyB>(batch, k, left, turn); },
            store_in_tile<P, true>(batch, top, left));
    });
    auto is_whole = is_multiple_of(P::rows(), lit<Core::rows>) && is_multiple_of(P::columns(), lit<Core::columns>) &&
                    is_multiple_of(P::depth(), lit<depth>) && P::depth() != 0_c;
    return Core::kernel_of(P::taking([=] { return when(is_whole && A::is_in_lines() && B::is_in_lines(), body); }));
}

// With few rows, all the time goes on reading b. A cube takes some rows and columns, and its units share the depth.
template <class P, bool by_columns, int rows = 4> constexpr auto skinny_matmul(auto suits) {
    using Sum = SumOf<typename P::T>;
    using A = StoredOperand<P, typename P::A, false>;
    using B = StoredOperand<P, typename P::B, by_columns>;
    constexpr int lanes = std::min(B::lanes, 8);
    constexpr int wide = by_columns ? 32 : 8;  // units along b's neighbours
    constexpr int deep = 256 / wide;
    constexpr int own = by_columns ? 1 : lanes;
    constexpr int sharers = by_columns ? wide : deep;
    constexpr int columns = 256 / sharers * own;
    constexpr int results = rows * columns;
    // Converting fp8 takes many registers.
    constexpr int in_flight = is_fp8_type<typename P::T> ? 1 : (by_columns ? 4 : 8) * (rows == 1 ? 2 : 1);

    auto accumulate = [=](auto sums, auto batch, auto top, auto left) {
        auto b_at = [=](auto outer, auto inner) { return cast<Sum>(B::template line_at<lanes>(batch, outer, inner)); };
        constexpr int reach = by_columns ? wide * lanes : deep;
        return for_(range(0_c, P::depth(), lit<in_flight * reach>), [=](auto first) {
            return unroll(range(lit<in_flight>), [=](auto turn) {
                auto add_row = [=](auto row) {
                    if constexpr (by_columns) {
                        auto k = first + turn * lit<reach> + unit_pos_x * lit<lanes>;
                        return sums[row] += dot(cast<Sum>(A::template line_at<lanes>(batch, top + row, k)),
                                   b_at(left + unit_pos_y, k));
                    } else {
                        auto k = first + turn * lit<reach> + unit_pos_y;
                        auto factor = P::at(P::a, batch, top + row, k, [](auto... at) { return P::a(at...); });
                        return sums[row] += cast<Sum>(factor) * b_at(k, left + unit_pos_x * lit<lanes>);
                    }
                };
                return unroll(range(lit<rows>), add_row);
            });
        });
    };
    auto across = div_ceil(P::columns(), lit<columns>);
    auto body = over_cubes(div_ceil(P::rows(), lit<rows>) * across, P::batches(), [=](auto index, auto batch) {
        auto top = index / across * lit<rows>;
        auto left = index % across * lit<columns>;
        return let(local<Line<Sum, own>, rows>, shared<Sum, sharers, results>, [=](auto sums, auto array) {
            // Rows are rotated against bank conflicts, since padding would pass the 32 KiB that some devices
            // have.
            auto parts = [=](auto i, auto place) { return array(i, (place + i) % lit<results>); };
            auto sharer = select(lit<by_columns>, unit_pos_x, unit_pos_y);
            auto first = select(lit<by_columns>, unit_pos_y, unit_pos_x) * lit<own>;
            auto share = [=](auto i) {
                return parts(sharer, i / lit<own> * lit<columns> + first + i % lit<own>) =
                           sums[i / lit<own>][i % lit<own>];
            };
            auto row = top + unit_pos / lit<columns>;
            auto column = left + unit_pos % lit<columns>;
            auto join = let(var<Sum>(0_c), [=](auto total) {
                return block(unroll(range(lit<sharers>), [=](auto i) { return total += parts(i, unit_pos); }),
                    P::at(P::output, batch, row, column, [=](auto... at) {
                        return P::output(at...) = P::finish(total, batch, row, column);
                    }));
            });
            return block(unroll(range(lit<rows>), [=](auto i) { return sums[i] = empty<Line<Sum, own>>(); }),
                accumulate(sums, batch, top, left),
                unroll(range(lit<rows * own>), share),
                sync_cube,
                if_(unit_pos < lit<results>, std::move(join)));
        });
    });
    return kernel(cube<wide, deep>, resident < rows == 1 ? 2 : 1 >, P::taking([=] {
        return when(suits && (lit<!by_columns> || A::is_in_lines()) && B::is_in_lines(), body);
    }));
}

}  // namespace cubex::detail::blocks
