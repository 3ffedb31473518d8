// Matrices of known numbers, with a copy on the device.
#pragma once
#include <cmath>
#include <cstdlib>
#include <utility>

#include "support/sequences.hpp"

namespace test {

/// Whether the device is CUDA's, or the simulator running CUDA's forms.
inline bool runs_cuda_forms() {
    const char* simulated = std::getenv("CUBEX_SIM_TARGET");
    return device().backend() == cubex::Backend::cuda ||
           (device().backend() == cubex::Backend::sim && simulated != nullptr && std::string_view(simulated) == "cuda");
}

template <class T> struct Matrix {
    /// Eighths from -1 to 1, which every float holds. Each row or column is followed by `gap` more.
    Matrix(std::size_t down, std::size_t across, unsigned seed, bool by_columns = false, std::size_t gap = 0)
        : rows(down),
          columns(across),
          strides{by_columns ? 1 : across + gap, by_columns ? down + gap : 1},
          host(tabulate<T>(by_columns ? across * (down + gap) : down * (across + gap),
                           [&](std::size_t) { return ((seed = seed * 1664525U + 1013904223U) >> 16) % 17 / 8.0 - 1; })),
          buffer(upload(host)) {}

    [[nodiscard]] double operator()(std::size_t row, std::size_t column) const {
        return static_cast<double>(host[row * strides[0] + column * strides[1]]);
    }
    [[nodiscard]] cubex::Tensor<T, 2> tensor() { return cubex::tensor(buffer, {rows, columns}, strides); }
    /// Its rows as that many matrices.
    [[nodiscard]] cubex::Tensor<T, 3> heads(std::size_t count) {
        return cubex::tensor(buffer,
                             {count, rows / count, columns},
                             {rows / count * strides[0], strides[0], strides[1]});
    }

    /// Says where the device's differs from `wanted(row, column)`, or has changed between its rows.
    template <class Wanted> [[nodiscard]] std::string difference(const Wanted& wanted, double tolerance = 0) const {
        std::vector<T> found = buffer.download();
        for (std::size_t i = 0; i < rows * columns; ++i) {
            const std::size_t at = i / columns * strides[0] + i % columns * strides[1];
            const double right = wanted(i / columns, i % columns);
            const auto got = static_cast<double>(std::exchange(found[at], host[at]));
            if (got == right || std::abs(got - right) <= tolerance * (1 + std::abs(right))) continue;
            return "(" + std::to_string(i / columns) + ", " + std::to_string(i % columns) + ") is " +
                   std::to_string(got) + ", and not " + std::to_string(right);
        }
        return test::difference(found, host);
    }

    std::size_t rows;
    std::size_t columns;
    std::array<std::size_t, 2> strides;
    std::vector<T> host;
    cubex::Buffer<T> buffer;
};

/// `term(i)` for each `i` below `count`, added up.
template <class Term> double sum_over(std::size_t count, const Term& term) {
    double sum = 0;
    for (std::size_t i = 0; i < count; ++i) sum += term(i);
    return sum;
}

}  // namespace test
