// The matmul for Hopper. Its operands move by tensor maps, and so do its results unless they are `ragged`.
#pragma once
#include <cubex/kernels/matmul/problem.hpp>
#include <cubex/kernels/products/hopper.hpp>

namespace cubex::detail::blocks {

template <class P, HopperTiling tiling, Layouts layouts, bool ragged = false> constexpr auto hopper_matmul(auto suits) {
    using Product = HopperProduct<typename P::T, typename P::Result, tiling, layouts>;
    auto steps = div_ceil(P::depth(), lit<Product::depth>);

    auto fill_stage = [](auto a, auto b, auto batch, auto row, auto column, auto k) {
        return [=](auto stage, auto full) {
            auto left = part_of<tiling.loaded_rows, Product::depth, layouts.a_by_columns>(a, stage, 0_c, 0_c);
            return block(
                arrive_expecting(full[stage], lit<Product::a_bytes + Product::b_bytes>),
                P::at(P::a, batch, row, k, [=](auto... at) { return load_tile_async(left, full[stage], P::a, at...); }),
                Product::load_b(b, stage, [=](auto transfer, auto right, auto offset) {
                    return P::at(P::b, batch, k, column + offset, [=](auto... at) {
                        return transfer(right, full[stage], P::b, at...);
                    });
                }));
        };
    };
    auto produce = [=](auto ring, auto a, auto b, auto each_tile) {
        return if_(unit_pos == 0_c, each_tile([=](auto batch, auto row, auto column) {
            return for_(range(steps), [=](auto step) {
                return ring.fill(fill_stage(a, b, batch, row, column, step * lit<Product::depth>));
            });
        }));
    };
    auto send = [](auto tile, auto batch, auto row, auto column) {
        if constexpr (ragged) {
            constexpr int width = Product::Out::width;
            auto store_all = [=](auto down, auto across) {
                return for_(range(unit_pos_plane, lit<16 * width>, 32_c), [=](auto i) {
                    return P::at(P::output, batch, row + down(i), column + across(i), [=](auto... at) {
                        return P::output(at...) = tile(down(i), across(i));
                    });
                });
            };
            auto by_rows = store_all([](auto i) { return i / lit<width>; }, [](auto i) { return i % lit<width>; });
            // Any other product has been transposed.
            if constexpr (P::sees_row || P::sees_column) {
                return if_(P::is_by_columns(),
                    store_all([](auto i) { return i % 16_c; }, [](auto i) { return i / 16_c; }),
                    by_rows);
            } else {
                return by_rows;
            }
        } else {
            return if_(unit_pos_plane == 0_c, P::at(P::output, batch, row, column, [=](auto... at) {
                return store_tile_async(tile, P::output, at...);
            }));
        }
    };
    constexpr int registers = tiling.groups == 2 && tiling.columns > 64 ? 40 : 0;
    return kernel(cube<Product::units>, plane<32>, cluster<tiling.cubes>, P::taking([=] {
        return when(suits,
            Product::template run<1, registers>(P::batches(),
                P::rows(),
                P::columns(),
                steps,
                produce,
                P::finish,
                send));
    }));
}

}  // namespace cubex::detail::blocks
