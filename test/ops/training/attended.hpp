// Attention and its gradients in f64, by their definitions.
#pragma once
#include <cmath>
#include <numeric>

#include "ops/cases.hpp"

namespace test {

struct Trial {
    std::size_t batches = 1, heads = 1, key_heads = 1, queries = 0, keys = 0, size = 0;
    bool causal = false;
    unsigned window = 0;
    double cap = 0;
    Numbers query_offsets{}, key_offsets{};
    // Of a head, a query's position and a key: what is added to the score.
    std::function<double(std::size_t, std::size_t, std::size_t)> bias = [](auto...) { return 0.0; };

    [[nodiscard]] Shape of_queries() const { return {batches, heads, queries, size}; }
    [[nodiscard]] Shape of_keys() const { return {batches, key_heads, keys, size}; }
};

struct Attended;

struct Heads {
    Heads(Elem type, const Trial& n, Layout layout)
        : elem(type),
          q(Array::random(elem, n.of_queries(), layout, -2, 2, 1)),
          k(Array::random(elem, n.of_keys(), layout, -2, 2, 2)),
          v(Array::random(elem, n.of_keys(), layout, -1, 1, 3)),
          seed(Array::random(elem, n.of_queries(), layout, -1, 1, 4)),
          output(elem, n.of_queries(), layout),
          log_sums(Elem::f32, {n.batches, n.heads, n.queries}, layout),
          by_q(elem, n.of_queries(), layout),
          by_k(elem, n.of_keys(), layout),
          by_v(elem, n.of_keys(), layout) {}

    void check(const Attended& expected) const;

    Elem elem;
    Array q, k, v, seed, output, log_sums, by_q, by_k, by_v;
};

struct Attended {
    Attended(const Trial& n, const Heads& all)
        : q(all.q.values()),
          k(all.k.values()),
          v(all.v.values()),
          seed(all.seed.values()),
          output(q.size()),
          log_sums(q.size() / n.size),
          by_q(q.size()),
          by_k(k.size()),
          by_v(k.size()) {
        for (std::size_t row = 0; row < log_sums.size(); ++row) add_row(n, row);
    }

    Numbers q, k, v, seed, output, log_sums, by_q, by_k, by_v;
    Numbers by_distance = Numbers(8);  // the scores' gradients, by how far the key is before the query

private:
    void add_row(const Trial& n, std::size_t row) {
        const auto range_of = [&](const Numbers& offsets, std::size_t all) {
            if (offsets.empty()) return std::pair(std::size_t{0}, all);
            const auto next = static_cast<std::size_t>(
                std::ranges::upper_bound(n.query_offsets, static_cast<double>(row % n.queries)) -
                n.query_offsets.begin());
            return std::pair(static_cast<std::size_t>(offsets[next - 1]), static_cast<std::size_t>(offsets[next]));
        };
        const auto [start, end] = range_of(n.key_offsets, n.keys);
        const std::size_t later = range_of(n.query_offsets, n.queries).second - 1 - row % n.queries;
        const std::size_t reach = end - start - std::min(end - start, later);
        const std::size_t first = n.window == 0 ? 0 : reach - std::min<std::size_t>(reach, n.window);
        const std::size_t seen = (n.causal ? reach : end - start) - first;
        const std::size_t own = row * n.size;
        const auto place = [&, base = start + first](std::size_t key) {
            return (row / n.queries / (n.heads / n.key_heads) * n.keys + base + key) * n.size;
        };
        const auto dot = [&](const Numbers& a, const Numbers& b, std::size_t at) {
            return std::inner_product(&a[own], &a[own] + n.size, &b[at], 0.0);
        };
        const double scale = 1 / std::sqrt(n.size);
        const Numbers scores = tabulate<double>(seen, [&](std::size_t key) {
            const double score = scale * dot(q, k, place(key));
            return n.cap == 0 ? score : n.cap * std::tanh(score / n.cap);
        });
        const Numbers weights = tabulate<double>(seen, [&](std::size_t key) {
            return std::exp(scores[key] + n.bias(row / n.queries % n.heads, reach - 1, first + key));
        });
        const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
        log_sums[row] = std::log(total);
        for (std::size_t key = 0; key < seen; ++key) {
            for (std::size_t i = 0; i < n.size; ++i) output[own + i] += weights[key] / total * v[place(key) + i];
        }
        const double mean = dot(seed, output, own);
        for (std::size_t key = 0; key < seen; ++key) {
            const std::size_t at = place(key);
            const double by_score = weights[key] / total * (dot(seed, v, at) - mean);
            const double slope = scale * by_score * (n.cap == 0 ? 1 : 1 - std::pow(scores[key] / n.cap, 2));
            if (reach - 1 - first - key < by_distance.size()) by_distance[reach - 1 - first - key] += by_score;
            for (std::size_t i = 0; i < n.size; ++i) {
                by_q[own + i] += slope * k[at + i];
                by_k[at + i] += slope * q[own + i];
                by_v[at + i] += weights[key] / total * seed[own + i];
            }
        }
    }
};

inline void Heads::check(const Attended& expected) const {
    const double tolerance = 3 * precision(elem) + 2e-5;
    const auto largest = [](const Numbers& all) {
        return std::accumulate(all.begin(), all.end(), 0.1, [](double most, double x) {
            return std::max(most, std::abs(x));
        });
    };
    CHECK_NEAR(output.values(), expected.output, tolerance, 0.5);
    CHECK_NEAR(log_sums.values(), expected.log_sums, 1e-3, 1);
    CHECK_NEAR(by_q.values(), expected.by_q, tolerance, largest(expected.by_q));
    CHECK_NEAR(by_k.values(), expected.by_k, tolerance, largest(expected.by_k));
    CHECK_NEAR(by_v.values(), expected.by_v, tolerance, largest(expected.by_v));
}

}  // namespace test
