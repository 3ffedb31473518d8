// A graph fixes its scalars when it is recorded. So these kernels read the position from the device, and one graph
// serves every token.
#include <cubex/generate.hpp>
#include <cubex/kernels/philox.hpp>

#include "gpt2/contract.hpp"

using namespace cubex::kernels;

using Four = Line<f32, 4>;
using Position = In<"position", u32>;
using Finish = Scalar<"finish", gpt2::Finish>;

constexpr auto embed = kernel([](In<"tokens", u32> tokens, Position position, InTensor<"words", f32, 2> words,
                                  InTensor<"places", f32, 2> places, OutTensor<"x", f32, 2> x) {
    return over(x.shape(1_c), x.shape(0_c), [=](auto column, auto row) {
        auto place = position[0_c] + row;
        return x(row, column) = words(tokens[place], column) + places(place, column);
    });
});

template <gpt2::Finish finish>
constexpr auto deliver = fn([](auto place, auto x) {
    if constexpr (finish == gpt2::activate) {
        return place = 0.5_c * x * (1_c + tanh(0.7978845608028654_c * (x + 0.044715_c * x * x * x)));
    } else if constexpr (finish == gpt2::accumulate) {
        return place += x;
    } else {
        return place = x;
    }
});

// A linear layer on one token, whose time all goes on reading the weights. A plane takes each row of them. The results
// go in the given row of the output.
template <gpt2::Finish finish, int units, int lanes>
constexpr auto project =
    kernel(cube<units>, [](In<"x", Line<f32, lanes>> x, In<"weights", Line<f32, lanes>> weights, In<"bias", f32> bias,
                            Finish wanted, Optional<In<"row", u32>> row, Out<"output", f32> output) {
        auto results = weights.len() / x.len();
        auto one_result = [=](auto i) {
            return let(var(empty<Line<f32, lanes>>()), [=](auto sums) {
                auto add = [=](auto k) { return sums += weights[i * x.len() + k] * x[k]; };
                return block(for_(range(unit_pos_plane, x.len(), plane_dim), add),
                    let(plane_sum(lane_sum(sums)) + bias[i], [=](auto sum) {
                        return if_(unit_pos_plane == 0_c,
                            deliver<finish>(ref(output[row[0_c] * results + i]), sum));
                    }));
            });
        };
        return when(wanted == lit<finish>, over_cubes(div_ceil(results, 8_c), [=](auto group) {
            return for_(range(group * 8_c + plane_pos, min(group * 8_c + 8_c, results), plane_count),
                one_result);
        }));
    });

// The same ending, for the products that cubex-ops makes of a whole prompt.
template <gpt2::Finish finish>
constexpr auto finish_rows =
    kernel([](In<"sums", f32> sums, In<"bias", f32> bias, Finish wanted, Out<"output", f32> output) {
        return when(wanted == lit<finish>, over(sums.len(), [=](auto i) {
            return deliver<finish>(ref(output[i]), sums[i] + bias[i % bias.len()]);
        }));
    });

// The newest query against the cache, whose rows each hold a query, a key and a value. A cube takes a head.
constexpr auto attend =
    kernel(cube<16, 16>, [](In<"cache", Four> cache, Position position, Out<"output", Four> output) {
        auto lines = lit<gpt2::head_size / 4>;
        return over_cubes(output.len() / lines, [=](auto head) {
            auto read = [=](auto place, auto part, auto line) {
                return cache[(place * 3_c + part) * output.len() + head * lines + line];
            };
            auto length = position[0_c] + 1_c;
            auto own = range(unit_pos, length, cube_dim);
            return let(
                shared<f32, gpt2::most_positions>,
                shared<Four, 16, 16>,
                var(limits<f32>::min),
                var<f32>(0_c),
                var(empty<Four>()),
                [=](auto scores, auto parts, auto peak, auto total, auto sums) {
                    auto score = [=](auto place) {
                        return let(var(empty<Four>()), [=](auto products) {
                            auto add = [=](auto line) {
                                return products += read(position[0_c], 0_c, line) * read(place, 1_c, line);
                            };
                            return block(for_(range(lines), add),
                                scores[place] = lane_sum(products) * rsqrt(cast<f32>(lit<gpt2::head_size>)),
                                peak = max(peak, scores[place]));
                        });
                    };
                    auto weigh = [=](auto place) {
                        return block(scores[place] = exp(scores[place] - peak), total += scores[place]);
                    };
                    auto mix = [=](auto place) { return sums += scores[place] * read(place, 2_c, unit_pos_x); };
                    return block(for_(own, score),
                        peak = cube_max(peak),
                        for_(own, weigh),
                        total = cube_sum(total),
                        sync_cube,
                        for_(range(unit_pos_y, length, 16_c), mix),
                        parts(unit_pos_y, unit_pos_x) = sums,
                        sync_cube,
                        if_(unit_pos_y == 0_c,
                            block(for_(range(1_c, 16_c), [=](auto y) { return sums += parts(y, unit_pos_x); }),
                                output[head * lines + unit_pos_x] = sums / total)));
                });
        });
    });

// With Gumbel noise added, the greatest score is a sample from the softmax of the logits at that temperature.
constexpr auto perturb = kernel([](In<"logits", f32> logits, Position position, Scalar<"temperature", f32> temperature,
                                    Scalar<"seed", u32> seed, Out<"scores", f32> scores) {
    return over(scores.len(), [=](auto i) {
        return let(philox(line(cast<u32>(i), position[0_c], 0_c, 0_c), line(seed, 0_c)), [=](auto words) {
            auto chance = max(standard_uniform<f32>(words)[0_c], 1e-9_c);
            return scores[i] = logits[i] - temperature * log(-log(chance));
        });
    });
});

constexpr auto advance = kernel(cube<1>, [](In<"choice", i64> choice, Out<"position", u32> position,
                                             Out<"tokens", u32> tokens) {
    return over(1_c, [=](auto) { return block(position[0_c] += 1_c, tokens[position[0_c]] = cast<u32>(choice[0_c])); });
});

// A CPU is quickest where a cube is one plane, whose neighbouring units read neighbouring scalars.
int main(int argc, char** argv) {
    constexpr auto finishes = values<gpt2::store, gpt2::activate, gpt2::accumulate>;
    return cubex::generate(
        argc,
        argv,
        host_type<gpt2::Finish, "gpt2::Finish", "gpt2/contract.hpp">,
        launcher("embed", embed),
        launcher("project",
            variants(finishes,
                []<gpt2::Finish finish> {
                    return variants(only_for<target::cpu>(project<finish, 32, 1>), project<finish, 256, 4>);
                })),
        launcher("finish_rows", variants(finishes, []<gpt2::Finish finish> { return finish_rows<finish>; })),
        launcher("attend", attend),
        launcher("perturb", perturb),
        launcher("advance", advance));
}
