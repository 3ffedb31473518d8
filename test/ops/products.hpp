// Products in f64, and how near a device must come to them.
#pragma once
#include "ops/arrays.hpp"

namespace test {

// Of dense matrices that start at those places.
inline void add_product(const double* a, const double* b, double* sums, std::size_t rows, std::size_t depth,
                        std::size_t columns) {
    for (std::size_t i = 0; i < rows * depth; ++i) {
        for (std::size_t column = 0; column < columns; ++column)
            sums[i / depth * columns + column] += a[i] * b[i % depth * columns + column];
    }
}

// For numbers of about 1 that are summed in f32 and then rounded to `result`.
inline double product_tolerance(Elem result) {
    return result == Elem::i32 ? 0 : result == Elem::f64 ? 1e-13 : 1e-5 + 1.01 * precision(result);
}

}  // namespace test
