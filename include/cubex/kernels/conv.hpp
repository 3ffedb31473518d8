// Convolution in two dimensions, forward, with channels last.
#pragma once
#include <cubex/kernels/conv/problem.hpp>
#include <cubex/kernels/products/hopper.hpp>
#include <cubex/kernels/products/staged.hpp>

namespace cubex::detail::blocks {

// A step is 128 bytes of one tap's channels. The whole producer gathers the pixels, and a tensor map brings the filter.
template <class P, HopperTiling tiling, bool by_columns> constexpr auto hopper_conv(auto suits) {
    using Product = HopperProduct<typename P::T, typename P::Result, tiling, {false, by_columns}>;
    constexpr int lanes = line_of<typename P::T>;
    constexpr int results = line_of<typename P::Result>;
    using Copy = Copier<Product::rows, Product::depth, lanes, group_units>;
    // A stage is announced once its copies have ended, which is this many stages later.
    constexpr int lag = tiling.stages - 2;

    auto produce = [=](auto ring, auto a, auto b, auto each_tile) {
        return let(var<u32>(0_c), [=](auto pending) {
            auto fill_stage = [=](auto corners, auto left, auto down, auto along, auto channel) {
                auto start = [=](auto stage, auto full) {
                    auto load_filter = [=](auto transfer, auto tile, auto offset) {
                        return transfer(tile, full[stage], P::filter, down, along, channel, left + offset);
                    };
                    auto own = channel + Copy::column();
                    return block(if_(unit_pos == 0_c,
                                     block(arrive_expecting(full[stage], lit<Product::b_bytes>),
                                         Product::load_b(b, stage, load_filter))),
                        P::template gather<Copy>(a, stage, corners, down, along, own, own < P::channels()),
                        commit_copies);
                };
                return block(
                    ring.fill(start),
                    if_(pending < lit<lag>, pending += 1_c, block(wait_copies<lag>, ring.announce(lit<lag + 1>))));
            };
            auto fill_tile = [=](auto, auto top, auto left) {
                return P::template with_corners<Copy>(top, [=](auto corners) {
                    return for_(range(P::filter.shape(0_c)), [=](auto down) {
                        return for_(range(P::filter.shape(1_c)), [=](auto along) {
                            return for_(range(0_c, P::channels(), lit<Product::depth>),
                                [=](auto channel) { return fill_stage(corners, left, down, along, channel); });
                        });
                    });
                });
            };
            return block(each_tile(fill_tile), wait_copies<0>, for_(range(pending), [=](auto i) {
                return let(pending - i, [=](auto ago) { return ring.announce(ago); });
            }));
        });
    };
    auto send = [=](auto tile, auto, auto top, auto left) {
        constexpr int across = Product::Out::width / results;
        return unroll(range(lit<across / 2>), [=](auto turn) {
            auto row = turn * lit<32 / across> + unit_pos_plane / lit<across>;
            auto column = left + unit_pos_plane % lit<across> * lit<results>;
            return if_(
                (top + row < P::pixels()) & (column < P::features()),
                as_lines<results>(P::output.storage())[((top + row) * P::output.stride(2_c) + column) / lit<results>] =
                    as_lines<results>(tile).unchecked(row, unit_pos_plane % lit<across>));
        });
    };
    auto steps = P::taps() * div_ceil(P::channels(), lit<Product::depth>);
    auto fits = P::is_small() && has_lines<lanes, 3>(P::input) && has_lines<results, 3>(P::output) &&
                are_nested<0, 2>(P::output) && is_multiple_of(P::output.stride(2_c), lit<results>);
    return kernel(cube<Product::units>, plane<32>, cluster<tiling.cubes>, P::taking([=] {
        return when(suits && fits,
            Product::template run<5, tiling.groups == 2 ? 72 : 128>(cast<usize>(1_c),
                P::pixels(),
                P::features(),
                steps,
                produce,
                P::finish,
                send));
    }));
}

template <class P, class Core, Staging staging> constexpr auto staged_conv() {
    using Product = StagedProduct<Core, staging>;
    using CopyA = typename Product::CopyA;
    using CopyB = typename Product::CopyB;
    constexpr int lanes = Product::lanes;
    constexpr bool by_columns = Core::layouts.b_by_columns;
    auto depth = P::taps() * P::channels();
    auto pitch = P::filter.stride(lit < by_columns ? 3 : 2 >);

    // Calls `use(y, x, channel)` for a place along the depth.
    auto of_depth = [](auto k, auto use) {
        auto tap = k / P::channels();
        return let(tap / P::filter.shape(1_c), tap % P::filter.shape(1_c), k - tap * P::channels(), use);
    };
    auto body = Product::over_tiles(cast<usize>(1_c), P::pixels(), P::features(), [=](auto batch, auto top, auto left) {
        auto fetch_filter = [=](auto b, auto stage, auto k) {
            if constexpr (!staging.by_lines) {
                return CopyB::copy(b, stage, [=](auto turn) {
                    return of_depth(k + CopyB::row(turn), [=](auto y, auto x, auto channel) {
                        return line(P::filter(y, x, channel, left + CopyB::column()));
                    });
                });
            } else if constexpr (by_columns) {
                return copy_lines<CopyB>(b, stage, P::filter, 0_c, pitch, P::features(), depth, left, k);
            } else {
                return copy_lines<CopyB>(b, stage, P::filter, 0_c, pitch, depth, P::features(), k, left);
            }
        };
        auto store = [=](auto row, auto column, auto sums) {
            return let(P::split(top + row), [=](auto image, auto y, auto x) {
                return store_results<staging.by_lines>(
                    P::output,
                    image * P::output.stride(0_c) + y * P::output.stride(1_c) + x * P::output.stride(2_c),
                    left + column,
                    select(top + row < P::pixels(), P::features(), 0_c),
                    make_line<Core::lanes>(
                        [=](auto lane) { return P::finish(sums[lane], batch, top + row, left + column + lane); }));
            });
        };
        return P::template with_corners<CopyA>(top, [=](auto corners) {
            auto fetch_pixels = [=](auto a, auto stage, auto k) {
                return of_depth(k + CopyA::column(), [=](auto y, auto x, auto channel) {
                    return P::template gather<CopyA>(a, stage, corners, y, x, channel, k + CopyA::column() < depth);
                });
            };
            return Product::run(depth, fetch_pixels, fetch_filter, store);
        });
    });
    return Core::template kernel_of<staging.resident>(P::taking([=] {
        if constexpr (staging.by_lines) {
            auto is_matrix = are_nested<0, 2>(P::filter) && has_lines<lanes, by_columns ? 2 : 3>(P::filter) &&
                             is_multiple_of(pitch, lit<lanes>) &&
                             pitch >= select(lit<by_columns>, depth, P::features()) &&
                             has_room(P::filter, pitch * 512_c);
            return when(P::is_small() && has_lines<lanes, 3>(P::input) && is_matrix, body);
        } else {
            return body;
        }
    }));
}

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// A launcher `(input, filter, output, stride, padding, dilation, extra...)` that stores `epilogue(sum, pixel, feature,
/// extra...)`. The input and the output are [image, y, x, channel], and the filter is [y, x, channel, feature], of f16,
/// bf16 or f32. As in `matmul`, the epilogue may also run for places past the edges.
template <class T, class... Extra, class Epilogue = detail::blocks::RoundedSum<T>>
constexpr auto conv2d(Epilogue = {}) {
    using namespace detail::blocks;
    static_assert(Float<T> && sizeof(T) <= 4, "cubex: conv2d takes f16, bf16 or f32");
    using P = Convolution<T, Epilogue, Extra...>;
    constexpr auto either = values<false, true>;
    constexpr auto for_anything = general(staged_conv<P, ScalarCore<T, {64, 64, 16, 16}, {}, 1>, {16, 2, false}>());
    if constexpr (sizeof(T) == 2) {
        auto wide = variants(either, []<bool by_columns> {
            return hopper_conv<P, {2, 256, 4}, by_columns>(P::features() > 128_c);
        });
        auto narrow =
            variants(either, []<bool by_columns> { return hopper_conv<P, {4, 64, 4}, by_columns>(lit<true>); });
        auto lines = variants(either, []<bool by_columns> {
            return staged_conv<P, FragmentCore<T, {128, 64, 2, 2}, {false, by_columns}>, {32, 2, true, 2}>();
        });
        auto scalars = wide_indices(staged_conv<P, FragmentCore<T, {64, 64, 4, 2}, {}>, {32, 2, false}>());
        return variants(only_for<target::hopper>(strided(wide, narrow)),
            for_gpus(strided(lines, scalars)),
            for_anything);
    } else {
        auto lines = variants(either, []<bool by_columns> {
            return staged_conv<P, ScalarCore<T, {128, 64, 16, 8}, {false, by_columns}, 4>, {16, 2, true, 2}>();
        });
        return variants(for_gpus(strided(lines)), for_anything);
    }
}

}  // namespace cubex::kernels
