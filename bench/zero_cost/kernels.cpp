// Four everyday kernels. peers.cu has the same algorithms, written by hand.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

constexpr auto softmax = kernel(cube<256>, [](InTensor<"x", f32, 2> x, OutTensor<"y", f32, 2> y) {
    return over_cubes(x.shape(0_c), [=](auto row) {
        auto columns = range(unit_pos, x.shape(1_c), cube_dim);
        return let(var(limits<f32>::neg_infinity), var<f32>(0_c), [=](auto peak, auto total) {
            return block(for_(columns, [=](auto c) { return peak = max(peak, x(row, c)); }),
                         peak = cube_max(peak),
                         for_(columns, [=](auto c) { return total += exp(x(row, c) - peak); }),
                         total = cube_sum(total),
                         for_(columns, [=](auto c) { return y(row, c) = exp(x(row, c) - peak) / total; }));
        });
    });
});

// A cube makes 64 x 64 of the product, and a unit 4 x 4 of that. The sizes are multiples of the tile's.
constexpr auto matmul = kernel(cube<16, 16>, [](InTensor<"a", f32, 2> a, InTensor<"b", f32, 2> b,
                                                OutTensor<"c", f32, 2> c) {
    return over_cubes(c.shape(1_c) / 64_c, c.shape(0_c) / 64_c, [=](auto across, auto down) {
        return let(
            shared<f32, 64, 16>,
            shared<f32, 16, 64>,
            local<f32, 4, 4>,
            [=](auto a_tile, auto b_tile, auto sums) {
                auto each = [=](auto body) {
                    return unroll(range(4_c),
                                  [=](auto i) { return unroll(range(4_c), [=](auto j) { return body(i, j); }); });
                };
                auto row = [=](auto i) { return unit_pos_y + 16_c * i; };
                auto column = [=](auto j) { return unit_pos_x + 16_c * j; };
                auto load = [=](auto first) {
                    return unroll(range(4_c), [=](auto i) {
                        return block(a_tile(row(i), unit_pos_x) = a(down * 64_c + row(i), first + unit_pos_x),
                                     b_tile(unit_pos_y, column(i)) = b(first + unit_pos_y, across * 64_c + column(i)));
                    });
                };
                auto multiply = [=] {
                    return unroll(range(16_c), [=](auto k) {
                        return each(
                            [=](auto i, auto j) { return sums(i, j) += a_tile(row(i), k) * b_tile(k, column(j)); });
                    });
                };
                return block(each([=](auto i, auto j) { return sums(i, j) = 0_c; }),
                             for_(range(0_c, a.shape(1_c), 16_c),
                                  [=](auto first) { return block(load(first), sync_cube, multiply(), sync_cube); }),
                             each([=](auto i, auto j) {
                                 return c(down * 64_c + row(i), across * 64_c + column(j)) = sums(i, j);
                             }));
            });
    });
});

// Adds to `counts` how often each value of the low byte occurs.
constexpr auto histogram = kernel(cube<256>, [](In<"values", u32> values, Out<"counts", u32> counts) {
    return over_cubes(device_cores * 8_c, [=](auto) {
        return let(shared<u32, 256>, [=](auto bins) {
            return block(bins[unit_pos] = 0_c,
                         sync_cube,
                         for_(range(absolute_pos, values.len(), cube_count * cube_dim),
                              [=](auto i) { return atomic_add(bins[values[i] & 255_c], 1_c); }),
                         sync_cube,
                         atomic_add(counts[unit_pos], bins[unit_pos]));
        });
    });
});

// A body is x, y, z and mass. Their number is a multiple of 256.
using Body = Line<f32, 4>;
constexpr auto n_body = kernel(cube<256>, [](In<"bodies", Body> bodies, Scalar<"dt", f32> dt,
                                             Out<"velocities", Body> velocities) {
    return over_cubes(bodies.len() / 256_c, [=](auto) {
        return let(bodies[absolute_pos], shared<Body, 256>, var(empty<Body>()), [=](auto self, auto tile, auto pull) {
            auto attract = fn([=](auto other) {
                auto d = other - self;
                auto inverse = rsqrt(d[0_c] * d[0_c] + d[1_c] * d[1_c] + d[2_c] * d[2_c] + 0.01_c);
                return let(other[3_c] * inverse * inverse * inverse, [=](auto scale) {
                    return unroll(range(3_c), [=](auto axis) { return pull[axis] += d[axis] * scale; });
                });
            });
            return block(for_(range(0_c, bodies.len(), 256_c),
                              [=](auto first) {
                                  return block(tile[unit_pos] = bodies[first + unit_pos],
                                               sync_cube,
                                               for_(range(256_c), [=](auto j) { return attract(tile[j]); }),
                                               sync_cube);
                              }),
                         velocities[absolute_pos] += pull * dt);
        });
    });
});

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("softmax", softmax),
                           launcher("softmax_unchecked", unchecked(softmax)),
                           launcher("matmul", matmul),
                           launcher("matmul_unchecked", unchecked(matmul)),
                           launcher("histogram", histogram),
                           launcher("histogram_unchecked", unchecked(histogram)),
                           launcher("n_body", n_body),
                           launcher("n_body_unchecked", unchecked(n_body)));
}
