// Attention on the host, to check results by.
#pragma once
#include <cmath>

#include "ops/matrix.hpp"

namespace bench {

// Of one query that sees every key.
inline Numbers attended(const Numbers& query, const Numbers& keys, const Numbers& values, double cap = 0) {
    const std::size_t size = query.size();
    Numbers sums(size);
    double total = 0;
    for (std::size_t first = 0; first < keys.size(); first += size) {
        double score = 0;
        for (std::size_t i = 0; i < size; ++i) score += query[i] * keys[first + i];
        score /= std::sqrt(size);
        const double weight = std::exp(cap == 0 ? score : cap * std::tanh(score / cap));
        total += weight;
        for (std::size_t i = 0; i < size; ++i) sums[i] += weight * values[first + i];
    }
    for (double& x : sums) x /= total;
    return sums;
}

}  // namespace bench
