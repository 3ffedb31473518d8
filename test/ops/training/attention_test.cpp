// Attention in training, beside its definition and its gradient in f64.
#include "ops/training/attended.hpp"
#include "runtime/refusal.hpp"

using namespace test;
namespace ops = cubex::ops;

#define REFUSED(call, words) CHECK_REFUSED(ops::call, invalid_argument, words)

namespace {

void check(Elem elem, const Trial& n, Layout layout = Layout::dense) {
    CAPTURE(name_of(elem), n.of_queries(), n.of_keys(), n.causal, n.window, n.cap, layout);
    const Heads all(elem, n, layout);
    const auto offsets = [](const Numbers& given) { return Array(Elem::i32, {given.size()}, Layout::dense, given); };
    const Array query_offsets = offsets(n.query_offsets);
    const Array key_offsets = offsets(n.key_offsets);
    ops::MaskOptions options{.causal = n.causal, .window = n.window, .soft_cap = n.cap};
    if (!n.query_offsets.empty()) {
        options.query_offsets = ops::Output(query_offsets);
        options.key_offsets = ops::Output(key_offsets);
    }
    const auto backward = [&] {
        ops::attention_backward(stream(),
                                all.q,
                                all.k,
                                all.v,
                                all.output,
                                all.log_sums,
                                all.seed,
                                all.by_q,
                                all.by_k,
                                all.by_v,
                                options);
        return std::array{all.by_q.values(), all.by_k.values(), all.by_v.values()};
    };
    ops::attention_forward(stream(), all.q, all.k, all.v, all.output, all.log_sums, options);
    const auto first = backward();
    all.check(Attended(n, all));
    if (device().properties().is_gpu) CHECK((backward() == first));
}

}  // namespace

TEST_CASE("the gradients of attention, of each type and size, causal and not") {
    for (const Elem elem : narrow_floats) {
        for (const std::size_t size : {64U, 128U})
            check(elem, {.queries = 70, .keys = 90, .size = size, .causal = (size == 64) == (elem == Elem::f16)});
    }
}

TEST_CASE("the gradients of attention over several tiles, with grouped heads") {
    check(Elem::bf16, {.heads = 2, .queries = 260, .keys = 260, .size = 64, .causal = true});
    check(Elem::f16, {.batches = 2, .queries = 130, .keys = 140, .size = 96}, Layout::padded);
}

TEST_CASE("the gradients of attention in any layout") {
    for (const Layout layout : layouts)
        check(Elem::bf16, {.batches = 2, .heads = 2, .queries = 7, .keys = 19, .size = 24, .causal = true}, layout);
}

TEST_CASE("the gradients of attention with a window, a cap, and queries that see no key") {
    for (const Elem elem : {Elem::bf16, Elem::f32}) {
        check(elem, {.queries = 100, .keys = 150, .size = 32, .causal = true, .window = 20});
        check(elem, {.queries = 40, .keys = 40, .size = 32, .window = 7, .cap = 1.5});
        check(elem, {.queries = 70, .keys = 3, .size = 32, .causal = true});
        check(elem, {.queries = 5, .keys = 0, .size = 32});
        check(elem, {.queries = 0, .keys = 5, .size = 32});
    }
}

TEST_CASE("the gradients of attention for a ragged batch") {
    for (const Elem elem : {Elem::bf16, Elem::f32}) {
        check(elem,
              {.heads = 2,
               .queries = 110,
               .keys = 120,
               .size = 16,
               .causal = elem == Elem::bf16,
               .query_offsets = {0, 3, 3, 73, 80, 110},
               .key_offsets = {0, 9, 12, 82, 82, 120}});
    }
}

TEST_CASE("the gradients of attention for seeded shapes, which fill a large device") {
    if (!device().properties().is_gpu) SKIP("their products take a processor too long");
    const Numbers draws = random_numbers(3UL * 8, 0, 1, 5);
    for (std::size_t i = 0; i < draws.size() / 3; ++i) {
        const auto extent = [&](std::size_t axis, double most) {
            return static_cast<std::size_t>(most * draws[3 * i + axis]);
        };
        Trial n{.batches = 1 + i % 2,
                .queries = 64 + extent(0, 600),
                .size = i % 4 < 2 ? 64 : 8 + 8 * extent(2, 16),
                .causal = i % 3 != 0};
        n.keys = n.queries + (i % 2) * extent(1, 300);
        n.key_heads = 1 + (std::size_t{1} << 24) / (n.queries * n.keys * n.size);
        n.heads = n.key_heads * (1 + i % 3);
        check(narrow_floats[i % 2], n);
    }
    check(Elem::bf16,
          {.batches = 3, .heads = 30, .key_heads = 30, .queries = 140, .keys = 140, .size = 8, .causal = true});
}

TEST_CASE("what attention refuses in training") {
    const Heads all(Elem::f16, {.batches = 2, .queries = 3, .keys = 4, .size = 8}, Layout::dense);
    const Array offsets(Elem::u32, {2});
    const cubex::Stream s = stream();
    REFUSED(attention_forward(s, all.q, all.k, all.v, all.output, all.by_q), "log_sums");
    REFUSED(attention_forward(s, all.q, all.k, all.v, all.output, all.log_sums, {.query_offsets = offsets}),
            "must be one batch");
    REFUSED(attention_forward(s, all.q, all.k, all.v, all.output, all.log_sums, {.key_offsets = offsets}),
            "needs query_offsets");
    REFUSED(
        attention_backward(s, all.q, all.k, all.v, all.output, all.log_sums, all.seed, all.by_q, all.by_k, all.by_k),
        "value_gradient overlaps key_gradient");
    CHECK(all.by_q.is_untouched());
}
