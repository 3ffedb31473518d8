// Paged attention, and what fills its cache.
#include "ops/cases.hpp"
#include "ops/serving/batches.hpp"
#include "runtime/refusal.hpp"

using namespace test;
namespace ops = cubex::ops;

namespace {

struct OnDevice {
    explicit OnDevice(const Ragged& batch)
        : pages(Elem::i32, {batch.sequences.size(), batch.width}, Layout::padded, batch.pages),
          offsets(Elem::i32, {batch.offsets.size()}, Layout::dense, batch.offsets),
          lengths(Elem::u32, {batch.lengths.size()}, Layout::dense, batch.lengths) {}

    operator ops::Sequences() const { return {ops::Output(pages), ops::Output(offsets), ops::Output(lengths)}; }

    Array pages, offsets, lengths;
};

void check_attention(const Ragged& batch, Elem elem, Elem cached, ops::PagedOptions how, const Numbers& sinks = {}) {
    CAPTURE(name_of(elem), name_of(cached), batch.token_shape(), batch.cache_shape(), how.window, how.causal);
    constexpr double untouched = 7;
    const Array query(elem, batch.token_shape(), Layout::aligned, batch.query);
    const Array key(cached, batch.cache_shape(), Layout::dense, batch.key);
    const Array value(cached, batch.cache_shape(), Layout::aligned, batch.value);
    const Array output(elem, batch.token_shape(), Layout::dense, Numbers(batch.query.size(), untouched));
    const Array log_sums(Elem::f32,
                         {batch.tokens, batch.heads},
                         Layout::dense,
                         Numbers(batch.tokens * batch.heads, untouched));
    const Array sink_scores(Elem::f32, {sinks.size()}, Layout::dense, sinks);
    how.log_sums = log_sums;
    if (!sinks.empty()) how.sinks = ops::Output(sink_scores);
    ops::paged_attention(stream(), query, key, value, OnDevice(batch), output, how);

    const auto score = [&](double x, long position, long at, std::size_t, std::size_t) {
        if ((how.causal && at > position) || (how.window != 0 && position - at >= how.window)) return -infinity;
        return how.soft_cap == 0 ? x * how.key_scale : how.soft_cap * std::tanh(x * how.key_scale / how.soft_cap);
    };
    auto [expected, logs] = batch.attend(score, untouched, sinks);
    for (double& one : expected) one *= one == untouched ? 1 : how.value_scale;
    CHECK_NEAR(output.values(), expected, 2e-5 + 1.5 * precision(elem), 1.5 * how.value_scale);
    CHECK_NEAR(log_sums.values(), logs, 2e-5, 1);
}

}  // namespace

TEST_CASE("paged attention decodes, and prefills in the same batch") {
    for (const Elem elem : {Elem::bf16, Elem::f32, Elem::f16}) {
        const std::size_t size = elem == Elem::f16 ? 40 : 128;
        check_attention({{{1, 70}, {1, 1}, {0, 9}, {1, 33}}, 8, 2, 64, 16}, elem, elem, {});
        check_attention({{{1, 400}}, 3, 1, size, 7}, elem, elem, {});
        check_attention({{{1, 20}, {45, 45}, {0, 0}, {30, 140}}, 6, 2, elem == Elem::f16 ? 128 : 72U, 16},
                        elem,
                        elem,
                        {});
    }
}

TEST_CASE("paged attention with windows, soft caps, sinks and a cache of fp8") {
    const Ragged few({{1, 300}, {2, 40}, {3, 1}}, 4, 1, 64, 16);
    const Ragged many({{140, 400}, {3, 3}}, 2, 2, 64, 32);
    for (const Ragged* batch : {&few, &many}) {
        check_attention(*batch, Elem::f32, Elem::f32, {.window = 33, .soft_cap = 2});
        check_attention(*batch, Elem::bf16, Elem::bf16, {.window = 260}, random_numbers(batch->heads, -1, 4));
        check_attention(*batch, Elem::f16, Elem::f16, {.window = 5, .soft_cap = 2});
        check_attention(*batch, Elem::bf16, Elem::e4m3, {.causal = false, .key_scale = 0.5, .value_scale = 4});
    }
}

TEST_CASE("a page out of range reads as zero, and malformed lengths stray nowhere") {
    Ragged batch({{2, 50}, {1, 40}}, 2, 1, 64, 16);
    batch.pages[1] = -1;
    batch.pages[batch.width] = 1e9;
    for (const Elem elem : {Elem::f32, Elem::bf16}) check_attention(batch, elem, elem, {});

    batch.offsets = {3, 2e9, 1};
    batch.lengths = {4e9, 0};
    const Array ones(Elem::f32, batch.token_shape(), Layout::dense, Numbers(batch.query.size(), 1));
    const Array zeros(Elem::f32, batch.cache_shape(), Layout::aligned, Numbers(batch.key.size()));
    const Array output(Elem::f32, batch.token_shape(), Layout::aligned, Numbers(batch.query.size()));
    ops::paged_attention(stream(), ones, zeros, zeros, OnDevice(batch), output);
    CHECK_EXACT(output, Numbers(batch.query.size()));
}

TEST_CASE("write_pages puts new tokens at the ends of their sequences") {
    Ragged batch({{3, 18}, {0, 5}, {20, 20}, {1, 1}}, 2, 2, 24, 8);
    batch.pages[2 * batch.width + 1] = -1;
    for (const auto& [elem, cached] : {std::pair(Elem::f32, Elem::f32), std::pair(Elem::bf16, Elem::e4m3)}) {
        Numbers expected(batch.key.size(), 3);
        const Array cache(cached, batch.cache_shape(), Layout::reversed, expected);
        ops::write_pages(stream(),
                         Array(elem, batch.token_shape(), Layout::spaced, batch.query),
                         OnDevice(batch),
                         cache,
                         0.5);
        for (std::size_t s = 0, read = 0; s < batch.sequences.size(); ++s) {
            const auto [count, length] = batch.sequences[s];
            for (std::size_t i = 0; i < count * 48; ++i, ++read) {
                const std::size_t place = batch.place(s, length - count + i / 48, i / 24 % 2) + i % 24;
                if (place < expected.size()) expected[place] = 2 * batch.query[read];
            }
        }
        CHECK_EXACT(cache, expected);
    }
}

TEST_CASE("rotary turns halves or neighbours, and copies the rest") {
    const Numbers positions{0, 5, 4096};
    const Numbers rates{1, 0.25, 0.0078125};
    for (const auto pairs : {ops::RotaryPairs::halves, ops::RotaryPairs::neighbours}) {
        for (const Elem elem : {Elem::f32, Elem::f16}) {
            const Array x = Array::random(elem, {3, 2, 9}, Layout::padded, -1, 1);
            Numbers expected = x.values();
            const bool are_apart = pairs == ops::RotaryPairs::halves;
            for (std::size_t i = 0; i < 18; ++i) {
                double& a = expected[i / 3 * 9 + i % 3 * (are_apart ? 1 : 2)];
                double& b = (&a)[are_apart ? 3 : 1];
                const double angle = positions[i / 6] * rates[i % 3];
                std::tie(a, b) =
                    std::pair(a * std::cos(angle) - b * std::sin(angle), b * std::cos(angle) + a * std::sin(angle));
            }
            ops::rotary(stream(),
                        x,
                        Array(Elem::i32, {3}, Layout::dense, positions),
                        Array(Elem::f32, {3}, Layout::dense, rates),
                        x,
                        pairs);
            CHECK_NEAR(x.values(), expected, 4 * precision(elem), 1);
        }
    }
}

TEST_CASE("paged attention names what it cannot take") {
    const Ragged batch({{1, 3}}, 2, 1, 64, 4);
    const Array x(Elem::f32, batch.token_shape());
    const Array y(Elem::f32, batch.token_shape());
    const Array cache(Elem::f32, batch.cache_shape());
    const Array three_heads(Elem::f32, {1, 3, 4, 64});
    const OnDevice given(batch);
    CHECK_REFUSED(ops::paged_attention(stream(), x, three_heads, three_heads, given, y),
                  invalid_argument,
                  "a multiple of those of key");
    CHECK_REFUSED(
        ops::paged_attention(stream(), Array(Elem::f32, batch.token_shape(), Layout::shifted), cache, cache, given, y),
        invalid_argument,
        "multiple of 16 bytes");
    CHECK_REFUSED(ops::paged_attention(stream(), x, cache, cache, given, y, {.soft_cap = -1}),
                  invalid_argument,
                  "soft_cap is -1");
    CHECK_REFUSED(
        ops::paged_attention(stream(),
                             x,
                             cache,
                             cache,
                             {ops::Output(given.pages), ops::Output(given.lengths), ops::Output(given.lengths)},
                             y),
        invalid_argument,
        "query_offsets [1]");
    CHECK(y.is_untouched());
}
