// A graph fixes its scalars when it is recorded. So these kernels read the position from the device, and one graph
// serves every token.
#include <cubex/generate.hpp>
#include <cubex/kernels/philox.hpp>

#include "gpt2/contract.hpp"

using namespace cubex::kernels;

using Four = Line<f32, 4>;
using Position = In<"position", u32>;
using Epilogue = Scalar<"epilogue", gpt2::Epilogue>;

constexpr auto embed = kernel([](In<"tokens", u32> tokens, Position position,
                                  InTensor<"token_embeddings", f32, 2> token_embeddings,
                                  InTensor<"position_embeddings", f32, 2> position_embeddings,
                                  OutTensor<"x", f32, 2> x) {
    Let<"column", usize> column;
    Let<"row", usize> row;
    Let<"at", usize> at;
    return over(column, x.shape(1_c), row, x.shape(0_c),
        at = position[0_c] + row,
        x(row, column) = token_embeddings(tokens[at], column) + position_embeddings(at, column));
});

template <gpt2::Epilogue epilogue>
constexpr auto store_result = fn([](auto place, auto x) {
    if constexpr (epilogue == gpt2::gelu) {
        return place = 0.5_c * x * (1_c + tanh(0.7978845608028654_c * (x + 0.044715_c * x * x * x)));
    } else if constexpr (epilogue == gpt2::residual) {
        return place += x;
    } else {
        return place = x;
    }
});

// A linear layer on one token: a GEMV, which is bound by reading the weights. A cube takes 8 rows of them, and a plane
// one at a time. The results go in the given row of the output.
template <gpt2::Epilogue epilogue, int units, int lanes>
constexpr auto project = kernel(cube<units>, [](In<"x", Line<f32, lanes>> x, In<"weights", Line<f32, lanes>> weights,
                                                 In<"bias", f32> bias, Epilogue wanted, Optional<In<"row", u32>> row,
                                                 Out<"output", f32> output) {
    Let<"tile", usize> tile;
    Let<"i", usize> i;
    Let<"k", usize> k;
    Let<"sum", f32> sum;
    Var<"sums", Line<f32, lanes>> sums;
    auto results = weights.len() / x.len();
    return when(wanted == lit<epilogue>,
        over_cubes(tile, div_ceil(results, 8_c),
            for_(i, range(tile * 8_c + plane_pos, min(tile * 8_c + 8_c, results), plane_count),
                var(sums = 0_c),
                for_(k, range(unit_pos_plane, x.len(), plane_dim), sums += weights[i * x.len() + k] * x[k]),
                sum = plane_sum(lane_sum(sums)) + bias[i],
                if_(unit_pos_plane == 0_c, store_result<epilogue>(ref(output[row[0_c] * results + i]), sum)))));
});

// The same epilogue for the prefill, whose GEMMs are those of cubex-ops.
template <gpt2::Epilogue epilogue>
constexpr auto finish_rows = kernel([](In<"sums", f32> sums, In<"bias", f32> bias, Epilogue wanted,
                                        Out<"output", f32> output) {
    Let<"i", usize> i;
    return when(wanted == lit<epilogue>,
        over(i, sums.len(), store_result<epilogue>(ref(output[i]), sums[i] + bias[i % bias.len()])));
});

// Decode attention: the newest query against the KV cache, whose rows each hold a query, a key and a value. A cube
// takes a head.
constexpr auto attend = kernel(cube<16, 16>, [](In<"cache", Four> cache, Position position,
                                                 Out<"output", Four> output) {
    Let<"head", usize> head;
    Let<"t", usize> t;  // a position in the cache
    Let<"d", u32> d;    // a line of the head
    Let<"y", u32> y;
    VarOf<"scores", shared<f32, gpt2::most_positions>> scores;
    VarOf<"partials", shared<Four, 16, 16>> partials;
    Var<"products", Four> products;
    Var<"peak", f32> peak;
    Var<"total", f32> total;
    Var<"sums", Four> sums;
    auto lines = lit<gpt2::head_size / 4>;
    auto cached = [=](auto at, auto part, auto line) {
        return cache[(at * 3_c + part) * output.len() + head * lines + line];
    };
    auto query = cached(position[0_c], 0_c, d);
    auto key = cached(t, 1_c, d);
    auto value = cached(t, 2_c, unit_pos_x);
    auto length = position[0_c] + 1_c;
    return over_cubes(head, output.len() / lines,
        var(scores, partials, peak = limits<f32>::min, total = 0_c, sums = 0_c),
        // The softmax of the scores. A unit takes whole positions.
        for_(t, range(unit_pos, length, cube_dim),
            var(products = 0_c),
            for_(d, range(lines), products += query * key),
            scores[t] = lane_sum(products) * rsqrt(cast<f32>(lit<gpt2::head_size>)),
            peak = max(peak, scores[t])),
        peak = cube_max(peak),
        for_(t, range(unit_pos, length, cube_dim),
            scores[t] = exp(scores[t] - peak),
            total += scores[t]),
        total = cube_sum(total),
        // The weighted values. Now a row of units takes a position, and so reads scores that others wrote.
        sync_cube,
        for_(t, range(unit_pos_y, length, 16_c), sums += scores[t] * value),
        partials(unit_pos_y, unit_pos_x) = sums,
        sync_cube,  // the first row adds up what the others wrote
        if_(unit_pos_y == 0_c,
            block(
                for_(y, range(1_c, 16_c), sums += partials(y, unit_pos_x)),
                output[head * lines + unit_pos_x] = sums / total)));
});

// The Gumbel-max trick: with this noise, the greatest score is a sample from the softmax at that temperature.
constexpr auto perturb = kernel([](In<"logits", f32> logits, Position position, Scalar<"temperature", f32> temperature,
                                    Scalar<"seed", u32> seed, Out<"scores", f32> scores) {
    Let<"i", usize> i;
    Let<"bits", Line<u32, 4>> bits;
    Let<"chance", f32> chance;
    return over(i, scores.len(),
        bits = philox(line(cast<u32>(i), position[0_c], 0_c, 0_c), line(seed, 0_c)),
        chance = max(standard_uniform<f32>(bits)[0_c], 1e-9_c),
        scores[i] = logits[i] - temperature * log(-log(chance)));
});

constexpr auto advance = kernel(cube<1>, [](In<"choice", i64> choice, Out<"position", u32> position,
                                             Out<"tokens", u32> tokens) {
    Let<"unit", usize> unit;
    return over(unit, 1_c,
        position[0_c] += 1_c,
        tokens[position[0_c]] = cast<u32>(choice[0_c]));
});

constexpr auto epilogues = values<gpt2::store, gpt2::gelu, gpt2::residual>;

// A CPU is quickest where a cube is one plane, whose neighbouring units read neighbouring scalars.
constexpr auto projections = variants(epilogues, []<gpt2::Epilogue epilogue> {
    return variants(only_for<target::cpu>(project<epilogue, 32, 1>), project<epilogue, 256, 4>);
});

int main(int argc, char** argv) {
    return cubex::generate(argc, argv,
        host_type<gpt2::Epilogue, "gpt2::Epilogue", "gpt2/contract.hpp">,
        launcher("embed", embed),
        launcher("project", projections),
        launcher("finish_rows", variants(epilogues, []<gpt2::Epilogue epilogue> { return finish_rows<epilogue>; })),
        launcher("attend", attend),
        launcher("perturb", perturb),
        launcher("advance", advance));
}
