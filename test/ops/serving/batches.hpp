// Ragged batches in a paged cache, and their attention in f64.
#pragma once
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "ops/arrays.hpp"

namespace test {

struct Ragged {
    struct Sequence {
        std::size_t queries;
        std::size_t keys;
    };
    // Of a query's position, a key's, a head and a sequence. Minus infinity hides the key.
    using Score = std::function<double(double, long, long, std::size_t, std::size_t)>;

    // The pages are shuffled. What no sequence owns is NaN, and two tokens at the end are nobody's.
    Ragged(std::vector<Sequence> all, std::size_t query_heads, std::size_t cache_heads, std::size_t head_size,
           std::size_t page_slots)
        : sequences(std::move(all)), heads(query_heads), key_heads(cache_heads), size(head_size), slots(page_slots) {
        for (const Sequence& one : sequences) {
            offsets.push_back(offsets.back() + static_cast<double>(one.queries));
            lengths.push_back(static_cast<double>(one.keys));
            width = std::max(width, one.keys / slots + 1);
        }
        tokens = static_cast<std::size_t>(offsets.back()) + 2;
        pages.resize(sequences.size() * width);
        std::iota(pages.begin(), pages.end(), 0);
        std::ranges::shuffle(pages, std::mt19937(1));  // NOLINT(bugprone-random-generator-seed)
        query = eighths(tokens * heads * size, 1);
        key = eighths(size_of(cache_shape()), 2);
        value = eighths(key.size(), 3);
        for (std::size_t s = 0; s < sequences.size(); ++s) {
            for (std::size_t at = sequences[s].keys; at < width * slots; ++at) {
                for (std::size_t i = 0; i < key_heads * size; ++i) {
                    const std::size_t index = place(s, at, i / size) + i % size;
                    key[index] = value[index] = not_a_number;
                }
            }
        }
    }

    // Every type holds these exactly.
    static Numbers eighths(std::size_t count, unsigned seed) {
        Numbers all = random_numbers(count, -12, 12, seed);
        for (double& one : all) one = std::round(one) / 8;
        return all;
    }

    [[nodiscard]] Shape token_shape() const { return {tokens, heads, size}; }
    [[nodiscard]] Shape cache_shape() const { return {sequences.size() * width, key_heads, slots, size}; }
    // Past the cache, if the page is.
    [[nodiscard]] std::size_t place(std::size_t s, std::size_t at, std::size_t head) const {
        const double page = pages[s * width + at / slots];
        return page < 0 ? key.size()
                        : ((static_cast<std::size_t>(page) * key_heads + head) * slots + at % slots) * size;
    }

    // The outputs and the log-sum-exps, which for nobody's tokens are `untouched`.
    [[nodiscard]] std::pair<Numbers, Numbers> attend(const Score& score, double untouched,
                                                     const Numbers& sinks = {}) const {
        Numbers output(query.size(), untouched);
        Numbers log_sums(tokens * heads, untouched);
        const auto read = [](const Numbers& cache, std::size_t index) {
            return index < cache.size() ? cache[index] : 0;
        };
        for (std::size_t s = 0, row = 0; s < sequences.size(); ++s) {
            const auto [count, length] = sequences[s];
            for (std::size_t own = 0; own < count * heads; ++own, ++row) {
                const std::size_t head = own % heads;
                double total = sinks.empty() ? 0 : std::exp(sinks[head]);
                Numbers sums(size);
                for (std::size_t at = 0; at < length; ++at) {
                    const std::size_t first = place(s, at, head / (heads / key_heads));
                    double product = 0;
                    for (std::size_t i = 0; i < size; ++i) product += query[row * size + i] * read(key, first + i);
                    const auto position = static_cast<long>(length + own / heads - count);
                    const double weight =
                        std::exp(score(product / std::sqrt(size), position, static_cast<long>(at), head, s));
                    total += weight;
                    for (std::size_t i = 0; i < size; ++i) sums[i] += weight * read(value, first + i);
                }
                for (std::size_t i = 0; i < size; ++i) output[row * size + i] = total == 0 ? 0 : sums[i] / total;
                log_sums[row] = std::log(total);
            }
        }
        return {output, log_sums};
    }

    std::vector<Sequence> sequences;
    std::size_t heads, key_heads, size, slots, width = 0, tokens = 0;
    Numbers offsets{0}, lengths, pages, query, key, value;
};

}  // namespace test
