// What serves a language model: paged attention, quantised weights, experts and top-k.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "models/layer.hpp"
#include "products/attended.hpp"
#include "readers.cubex.hpp"

namespace bench {
namespace {

using namespace cubex;
using std::size_t;

constexpr size_t heads = 32;
constexpr size_t key_heads = 8;
constexpr size_t head_size = 128;
constexpr size_t slots = 16;

// A 0 is none.
struct Masking {
    size_t soft_cap = 0;
    size_t window = 0;
    size_t document = 0;  // the length of each

    [[nodiscard]] size_t seen_by(size_t position) const {
        return document != 0 ? position % document + 1 : window != 0 ? std::min(window, position + 1) : position + 1;
    }
};

// Pages lie in a random order. The last head of the last token is checked.
Run attend_to_pages(const Device& device, size_t copies, size_t sequences, size_t queries, size_t keys,
                    Masking how = {}) {
    const size_t width = keys / slots;
    std::vector<u32> order(sequences * width);
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::shuffle(order, std::mt19937(static_cast<u32>(keys)));
    std::vector<u32> starts(sequences + 1);
    for (size_t i = 0; i <= sequences; ++i) starts[i] = static_cast<u32>(i * queries);
    const View<const u32> pages = device.upload(order);
    const View<const u32> offsets = device.upload(starts);
    const View<const u32> lengths = device.upload(std::vector(sequences, static_cast<u32>(keys)));
    const std::array of_tokens{sequences * queries, heads, head_size};
    const std::array of_cache{order.size(), key_heads, slots, head_size};
    const Copies<bf16> q(device, of_tokens[0] * heads * head_size, 1, 1);
    const Copies<bf16> k(device, order.size() * key_heads * slots * head_size, copies, 2);
    const Copies<bf16> v(device, k[0].size(), copies, 3);
    const Copies<bf16> output(device, q[0].size());
    std::vector<u32> whose(keys);
    for (size_t i = 0; i < keys && how.document != 0; ++i) whose[i] = static_cast<u32>(i / how.document);
    const View<const u32> documents = device.upload(whose);
    const auto call = [=](const Stream& stream, size_t copy) {
        if (how.document != 0) {
            return readers::in_documents(stream,
                                         tensor(q[0], of_tokens),
                                         tensor(k[copy], of_cache),
                                         tensor(v[copy], of_cache),
                                         tensor(pages, {sequences, width}),
                                         offsets,
                                         lengths,
                                         tensor(output[0], of_tokens),
                                         {},
                                         {},
                                         1 / std::sqrt(f32{head_size}),
                                         1,
                                         true,
                                         0,
                                         0,
                                         documents);
        }
        ops::paged_attention(stream,
                             tensor(q[0], of_tokens),
                             tensor(k[copy], of_cache),
                             tensor(v[copy], of_cache),
                             {tensor(pages, {sequences, width}), offsets, lengths},
                             tensor(output[0], of_tokens),
                             {.window = static_cast<u32>(how.window), .soft_cap = static_cast<double>(how.soft_cap)});
    };
    const auto is_right = [=](benchmark::State& state) {
        const auto last_head = [&](const Copies<bf16>& cache) {
            constexpr size_t of_head = slots * head_size;
            const Numbers every =
                cache.part((key_heads - 1) * of_head, {1, 1, order.size(), of_head}, {0, 0, key_heads * of_head, 1});
            Numbers own;
            for (const u32 page : std::span(order).last(width))
                own.insert(own.end(), &every[page * of_head], &every[page * of_head] + of_head);
            return Numbers(own.end() - static_cast<std::ptrdiff_t>(how.seen_by(keys - 1) * head_size), own.end());
        };
        const size_t last = q[0].size() - head_size;
        return agree(state,
                     output.part(last, head_size),
                     attended(q.part(last, head_size), last_head(k), last_head(v), static_cast<double>(how.soft_cap)),
                     0.02,
                     std::sqrt(static_cast<double>(how.seen_by(keys - 1))));
    };
    return {call, is_right};
}

void add_paged(size_t sequences, size_t queries, size_t keys) {
    const size_t cache = 2 * sequences * keys * key_heads * head_size * sizeof(bf16);
    // A copy of half the cache moves as many bytes.
    const auto copying = [=](const Device& device, size_t copies) {
        const Copies<bf16> from(device, cache / 4, copies, 1);
        const Copies<bf16> to(device, cache / 4, copies, 2);
        return Run{[=](const Stream& stream, size_t copy) { stream.copy(View<const bf16>(from[copy]), to[copy]); }, {}};
    };
    Layer layer{.name = "paged/" + crossed({sequences, queries, keys}),
                .kind = "attention",
                .type = "bf16",
                .numbers = {sequences, heads, key_heads, queries, keys, head_size, 1},
                .copied_bytes = cache,
                .flops = queries == 1 ? 0 : 2.0 * static_cast<double>(sequences * heads * head_size * queries * keys),
                .bytes = cache,
                .make = [=](const Device& device, size_t copies) {
                    return attend_to_pages(device, copies, sequences, queries, keys);
                }};
    if (queries == 1) std::tie(layer.kind, layer.make_peer) = std::pair("a copy", copying);
    add(layer, "serving/");
}

// Beside FlexAttention, which has no pages and makes its block mask beforehand.
void add_masked(const std::string& name, size_t sequences, size_t keys, Masking how) {
    const size_t cache = 2 * sequences * keys * key_heads * head_size * sizeof(bf16);
    size_t pairs = 0;
    for (size_t i = 0; i < keys; ++i) pairs += how.seen_by(i);
    add({"masked/" + name,
         "flex",
         "bf16",
         {sequences, heads, key_heads, keys, head_size, how.soft_cap, how.window, how.document},
         cache,
         4.0 * static_cast<double>(sequences * heads * head_size * pairs),
         cache,
         [=](const Device& device, size_t copies) {
             return attend_to_pages(device, copies, sequences, keys, keys, how);
         }},
        "serving/");
}

// The weights are random f16s, whose bytes suit any format whose scales are f16s at even places.
void add_weights(const char* name, ops::WeightFormat format, size_t rows, size_t results, size_t depth,
                 bool beside_torch) {
    const size_t row_bytes = ops::weight_row_bytes(format, depth);
    const auto make = [=](const Device& device, size_t copies) {
        const Copies<f16> stored(device, results * row_bytes / 2, 1, 2);
        const auto weights = std::make_shared<std::vector<ops::Weights>>();
        for (size_t i = 0; i < copies; ++i)
            weights->push_back(ops::pack_weights(device.stream(), format, tensor(stored[0], {results, row_bytes / 2})));
        const Copies<f32> x(device, rows * depth, 1, 1);
        const Copies<f32> y(device, rows * results);
        const auto call = [=](const Stream& stream, size_t copy) {
            ops::weight_matmul(stream,
                               tensor(x[0], {rows, depth}),
                               weights->at(copy),
                               tensor(y[0], {rows, results}),
                               {.may_round = true});
        };
        const auto is_right = [=](benchmark::State& state) {
            const Copies<f32> decoded(device, depth);
            ops::weight_rows(device.stream(),
                             weights->front(),
                             device.upload({static_cast<u32>(results - 1)}),
                             tensor(decoded[0], {1, depth}));
            const Numbers last = decoded.part(0, depth);
            const double sum =
                std::inner_product(last.begin(), last.end(), x.part((rows - 1) * depth, depth).begin(), 0.0);
            const double size = std::sqrt(std::inner_product(last.begin(), last.end(), last.begin(), 0.0));
            return agree(state, y.part(rows * results - 1, 1), {sum}, 0.02, 1 / size);
        };
        return Run{call, is_right};
    };
    const auto reading = [=](const Device& device, size_t copies) {
        const Copies<f32> words(device, results * row_bytes / 4, copies, 1);
        const View<u32> sign = device.allocate<u32>(1).view();
        return Run{[=](const Stream& stream, size_t copy) {
                       readers::read_all(stream, AnyTensor(words[copy]).storage<const u32>(), sign);
                   },
                   {}};
    };
    Layer layer{.name = std::string("weights/") + name + '/' + crossed({rows, results, depth}) +
                        (beside_torch ? "/torch" : "/read"),
                .kind = "int4_matmul",
                .type = "bf16",
                .numbers = {rows, results, depth},
                .copied_bytes = results * row_bytes,
                .flops = 0,
                .bytes = results * row_bytes,
                .make = make};
    if (!beside_torch) std::tie(layer.kind, layer.make_peer) = std::pair("only reading them", reading);
    add(layer, "serving/");
}

// The sum of the last row and the last column, where both lie along the depth.
template <class T> double last_sum(const Copies<T>& a, const Copies<T>& b, size_t depth) {
    const Numbers row = a.part(a[0].size() - depth, depth);
    return std::inner_product(row.begin(), row.end(), b.part(b[0].size() - depth, depth).begin(), 0.0);
}

// The experts have from a few rows to about twice the mean.
void add_experts(size_t experts, size_t rows, size_t columns, size_t depth) {
    std::vector<u32> offsets{0};
    for (size_t i = 1; i <= experts; ++i) offsets.push_back(static_cast<u32>(rows * i * i / (experts * experts)));
    Extents numbers{columns, depth};
    numbers.insert(numbers.end(), offsets.begin() + 1, offsets.end());
    const auto make = [=](const Device& device, size_t copies) {
        const Copies<bf16> a(device, rows * depth, 1, 1);
        const Copies<bf16> b(device, experts * columns * depth, copies, 2);
        const Copies<bf16> c(device, rows * columns);
        const View<const u32> cuts = device.upload(offsets);
        return Run{[=](const Stream& stream, size_t copy) {
                       ops::grouped_matmul(stream,
                                           tensor(a[0], {rows, depth}),
                                           tensor(b[copy], {experts, columns, depth}).permuted({0, 2, 1}),
                                           cuts,
                                           tensor(c[0], {rows, columns}));
                   },
                   [=](benchmark::State& state) {
                       return agree(state, c.part(rows * columns - 1, 1), {last_sum(a, b, depth)}, 0.02);
                   }};
    };
    const size_t bytes = experts * columns * depth * sizeof(bf16);
    add({"experts/" + crossed({experts, rows, columns, depth}),
         "experts",
         "bf16",
         numbers,
         bytes,
         2.0 * static_cast<double>(rows * columns * depth),
         bytes,
         make},
        "serving/");
}

// Beside the product with no block scales.
void add_scaled(size_t side) {
    const auto make = [=](const Device& device, size_t copies) {
        const Copies<e4m3> a(device, side * side, 1, 1);
        const Copies<e4m3> b(device, side * side, copies, 2);
        const Copies<bf16> c(device, side * side);
        const size_t blocks = side / 128;
        const View<const f32> scales = device.upload(std::vector(side * blocks, 0.5F));
        return Run{[=](const Stream& stream, size_t copy) {
                       ops::scaled_matmul(stream,
                                          tensor(a[0], {side, side}),
                                          tensor(scales, {blocks, side}).permuted({1, 0}),
                                          tensor(b[copy], {side, side}).permuted({1, 0}),
                                          tensor(scales.view(0, blocks * blocks), {blocks, blocks}),
                                          tensor(c[0], {side, side}));
                   },
                   [=](benchmark::State& state) {
                       return agree(state, c.part(side * side - 1, 1), {last_sum(a, b, side) / 4}, 0.02);
                   }};
    };
    add({"scaled/" + crossed({side, side, side}),
         "matmul",
         "e4m3",
         {1, side, side, side, 0, 1, 0, 0},
         side * side,
         2.0 * static_cast<double>(side * side * side),
         4 * side * side,
         make},
        "serving/");
}

void add_top_k(size_t rows, size_t columns, size_t k) {
    const auto make = [=](const Device& device, size_t copies) {
        const Copies<f32> x(device, rows * columns, copies, 1);
        const Copies<f32> values(device, rows * k);
        const View<i64> indices = device.allocate<i64>(rows * k).view();
        const auto is_right = [=](benchmark::State& state) {
            Numbers first = x.part(0, columns);
            std::ranges::sort(first, std::greater{});
            first.resize(k);
            return agree(state, values.part(0, k), first, 1e-9);
        };
        return Run{[=](const Stream& stream, size_t copy) {
                       ops::top_k(stream,
                                  tensor(x[copy], {rows, columns}),
                                  1,
                                  tensor(values[0], {rows, k}),
                                  tensor(indices, {rows, k}));
                   },
                   is_right};
    };
    const size_t bytes = rows * columns * sizeof(f32);
    add({"top_k/" + crossed({rows, columns, k}), "top_k", "f32", {rows, columns, k}, bytes, 0, bytes, make},
        "serving/");
}

[[maybe_unused]] const bool has_serving = [] {
    using enum ops::WeightFormat;
    add_paged(64, 1, 2048);
    add_paged(1, 1, 32768);
    add_paged(4, 4096, 4096);
    add_masked("soft_cap", 4, 4096, {.soft_cap = 50});
    add_masked("window", 4, 4096, {.window = 1024});
    add_masked("documents", 4, 4096, {.document = 900});
    for (const size_t rows : {1U, 4U, 16U}) {
        for (const bool beside_torch : {false, true}) add_weights("q4_0", q4_0, rows, 4096, 14336, beside_torch);
    }
    add_weights("q4_0", q4_0, 1, 14336, 4096, false);
    add_weights("q8_0", q8_0, 1, 4096, 14336, false);
    add_weights("q4_k", q4_k, 1, 4096, 14336, false);
    add_weights("q6_k", q6_k, 1, 4096, 14336, false);
    add_weights("f16", f16, 1, 4096, 14336, false);
    add_weights("f16", f16, 1, 2048, 2048, false);
    add_weights("f16", f16, 32, 4096, 14336, false);
    add_experts(64, 16384, 1408, 2048);
    add_scaled(4096);
    add_top_k(1, 128256, 50);
    add_top_k(64, 128256, 50);
    return true;
}();

}  // namespace
}  // namespace bench
