// Attention, beside its definition in f64.
#include <cmath>

#include "ops/cases.hpp"
#include "runtime/refusal.hpp"

using namespace test;
namespace ops = cubex::ops;

#define REFUSED(call, words) CHECK_REFUSED(ops::call, invalid_argument, words)

namespace {

struct Sizes {
    std::size_t batches, heads, key_heads, queries, keys, size;
};

Numbers attended(Sizes n, const Numbers& q, const Numbers& k, const Numbers& v, double scale, bool causal) {
    Numbers output(q.size());
    for (std::size_t row = 0; row < q.size() / n.size; ++row) {
        const std::size_t first = row / n.queries / (n.heads / n.key_heads) * n.keys * n.size;
        const std::size_t seen = n.keys - (causal ? std::min(n.keys, n.queries - 1 - row % n.queries) : 0);
        const Numbers scores = tabulate<double>(seen, [&](std::size_t key) {
            double sum = 0;
            for (std::size_t i = 0; i < n.size; ++i) sum += q[row * n.size + i] * k[first + key * n.size + i];
            return scale * sum;
        });
        const double peak = seen == 0 ? 0 : std::ranges::max(scores);
        double total = 0;
        for (const double score : scores) total += std::exp(score - peak);
        for (std::size_t key = 0; key < seen; ++key) {
            const double weight = std::exp(scores[key] - peak) / total;
            for (std::size_t i = 0; i < n.size; ++i) output[row * n.size + i] += weight * v[first + key * n.size + i];
        }
    }
    return output;
}

void check(Elem elem, Sizes n, ops::AttentionOptions options, Layout layout = Layout::dense) {
    const Shape of_queries{n.batches, n.heads, n.queries, n.size};
    const Shape of_keys{n.batches, n.key_heads, n.keys, n.size};
    CAPTURE(name_of(elem), of_queries, of_keys, options.causal, layout);
    // Scores are spread widely, so that a few keys decide each result.
    const Array q = Array::random(elem, of_queries, layout, -3, 3, 1);
    const Array k = Array::random(elem, of_keys, layout, -3, 3, 2);
    const Array v = Array::random(elem, of_keys, layout, -1, 1, 3);
    const Array output(elem, of_queries, layout);
    ops::attention(stream(), q, k, v, output, options);
    const double scale = options.scale.value_or(1 / std::sqrt(n.size));
    CHECK_NEAR(output.values(),
               attended(n, q.values(), k.values(), v.values(), scale, options.causal),
               1.5 * precision(elem) + 1e-4 * scale,
               1);
}

}  // namespace

TEST_CASE("attention of each type and size, causal and not") {
    for (const Elem elem : narrow_floats) {
        for (const std::size_t size : {64U, 128U}) {
            check(elem, {1, 1, 1, 70, 150, size}, {.causal = size == 64});
            check(elem, {2, 2, 1, 1, 140, size}, {});
        }
    }
}

TEST_CASE("attention with heads of any multiple of 8") {
    std::size_t turn = 0;
    for (const std::size_t size : {8U, 40U, 72U, 96U, 136U, 256U}) {
        check(narrow_floats[turn % 3], {1, 2, 1, 35, 70, size}, {.causal = turn % 2 == 0}, Layout::padded);
        check(narrow_floats[++turn % 3], {1, 3, 1, 1, 290, size}, {});
    }
}

TEST_CASE("attention of seeded shapes, which reach each tiling of a large device") {
    if (!device().properties().is_gpu) SKIP("their products take a processor too long");
    const Numbers draws = random_numbers(5UL * 60, 0, 1, 7);
    for (std::size_t i = 0; i < draws.size() / 5; ++i) {
        const auto extent = [&](std::size_t axis, double bits) {
            return static_cast<std::size_t>(std::exp2(bits * draws[5 * i + axis]));
        };
        Sizes n{1 + i % 2, 0, 0, extent(0, 10), 4 * extent(1, 9) + i % 4, 8 * extent(2, 5.1)};
        const std::size_t group = extent(3, 3);
        n.key_heads = std::min(extent(4, 6), 1 + (std::size_t{1} << 25) / (group * n.queries * n.keys * n.size));
        n.heads = group * n.key_heads;
        check(narrow_floats[i % 2], n, {.causal = i % 3 == 0});
    }
}

TEST_CASE("attention whose keys and values are the same for a whole batch") {
    const auto ones = stream().upload(std::vector(40UL * 64, cubex::bf16(1.0F)));
    const auto shared = cubex::tensor(ones, {2, 1, 40, 64}, {0, 0, 64, 1});
    const Array output(Elem::bf16, {2, 1, 40, 64});
    ops::attention(stream(), shared, shared, shared, output);
    CHECK_EXACT(output, Numbers(2UL * 40 * 64, 1));
}

TEST_CASE("attention over several blocks of queries and of keys") {
    check(Elem::bf16, {1, 1, 1, 130, 400, 128}, {.causal = true});
    check(Elem::f16, {1, 1, 1, 200, 384, 64}, {});
}

TEST_CASE("attention with grouped heads, and more of them than the device has cores") {
    const std::size_t groups = std::min(device().properties().cores, 256U) / 2 + 1;
    check(Elem::bf16, {2, 2 * groups, groups, 9, 20, 64}, {.causal = true});
    check(Elem::f16, {1, 3 * groups, groups, 6, 5, 128}, {});
}

TEST_CASE("attention of a few queries to a long cache") {
    for (const Elem elem : narrow_floats) {
        check(elem, {1, 2, 1, 1, 1100, 64}, {.causal = true});
        check(elem, {1, 1, 1, 3, 513, 128}, {.causal = true});
    }
    check(Elem::bf16, {1, 7, 1, 5, 1300, 64}, {.causal = true}, Layout::padded);
}

TEST_CASE("attention in f32 keeps its digits over many keys of one sign") {
    const Shape of_queries{1, 1, 5, 64};
    const Shape of_keys{1, 1, 2048, 64};
    const Array q(Elem::f32, of_queries, Layout::dense, Numbers(size_of(of_queries), 0));
    const Array v(Elem::f32, of_keys, Layout::dense, Numbers(size_of(of_keys), 0.1));
    const Array output(Elem::f32, of_queries);
    ops::attention(stream(), q, v, v, output, {});
    CHECK_NEAR(output.values(), Numbers(size_of(of_queries), 0.1), 4e-6);
}

TEST_CASE("a query that sees no key gets zeros") {
    for (const Elem elem : {Elem::bf16, Elem::f32}) {
        for (const std::size_t queries : {0U, 4U, 200U}) {
            check(elem, {1, 1, 1, queries, 2, 64}, {.causal = true});
            check(elem, {1, 1, 1, queries, 0, 64}, {});
        }
    }
}

TEST_CASE("attention in any layout, and with scores that would overflow") {
    for (const Layout layout : layouts) check(Elem::bf16, {2, 2, 1, 7, 33, 64}, {}, layout);
    for (const std::size_t queries : {1U, 20U}) check(Elem::f16, {1, 1, 1, queries, 300, 64}, {.scale = 8});
}

TEST_CASE("what attention refuses") {
    const Array q(Elem::f16, {1, 4, 2, 64});
    const Array k(Elem::f16, {1, 2, 3, 64});
    const Array three(Elem::f16, {1, 3, 3, 64});
    const Array small(Elem::f16, {1, 1, 1, 36});
    const Array output(Elem::f16, {1, 4, 2, 64});
    const cubex::Stream s = stream();
    REFUSED(attention(s, q, k, three, output), "value [1, 3, 3, 64] does not match key [1, 2, 3, 64]");
    REFUSED(attention(s, q, three, three, output),
            "the heads of query [1, 4, 2, 64] must be a multiple of those of key [1, 3, 3, 64]");
    REFUSED(attention(s, k, k, k, output), "output [1, 4, 2, 64] does not match query [1, 2, 3, 64]");
    REFUSED(attention(s, small, small, small, Array(Elem::f16, {1, 1, 1, 36})), "size is a multiple of 8");
    const Array wide(Elem::f16, {1, 1, 1, 264});
    REFUSED(attention(s, wide, wide, wide, Array(Elem::f16, {1, 1, 1, 264})), "from 8 to 256");
    REFUSED(attention(s, q, Array(Elem::f16, {3, 64}), k, output), "key [3, 64] must have 4 axes");
    REFUSED(attention(s, q, k, k, output, {.scale = 0}), "must be a positive f32");
    REFUSED(attention(s, output, k, k, output), "output overlaps query");
    CHECK(output.is_untouched());
}
