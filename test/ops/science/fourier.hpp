// The discrete Fourier transform on the host, in long double.
#pragma once
#include <complex>
#include <numbers>
#include <vector>

namespace test {

using Exact = std::complex<long double>;
using Signal = std::vector<Exact>;

// By Cooley and Tukey's step on the least factor, which for a prime is the definition.
inline Signal dft(const Signal& x, bool inverse) {
    const std::size_t count = x.size();
    if (count == 1) return x;
    std::size_t radix = 2;
    while (count % radix != 0) ++radix;
    std::vector<Signal> parts(radix);
    Signal roots;
    for (std::size_t j = 0; j < count; ++j) {
        parts[j % radix].push_back(x[j]);
        roots.push_back(std::polar(1.0L, (inverse ? 2 : -2) * std::numbers::pi_v<long double> * j / count));
    }
    for (Signal& part : parts) part = dft(part, inverse);
    Signal y(count);
    for (std::size_t k = 0; k < count; ++k) {
        for (std::size_t j = 0; j < radix; ++j) y[k] += parts[j][k % (count / radix)] * roots[j * k % count];
    }
    return y;
}

// Along the last axes of a row-major tensor.
inline Signal dft(Signal x, const std::vector<std::size_t>& shape, std::size_t axes, bool inverse) {
    std::size_t step = 1;
    for (std::size_t axis = shape.size(); axis-- > shape.size() - axes; step *= shape[axis]) {
        for (std::size_t first = 0; first < x.size(); ++first) {
            if (first / step % shape[axis] != 0) continue;
            Signal row;
            for (std::size_t j = 0; j < shape[axis]; ++j) row.push_back(x[first + j * step]);
            row = dft(row, inverse);
            for (std::size_t j = 0; j < shape[axis]; ++j) x[first + j * step] = row[j];
        }
    }
    return x;
}

// The greatest error, as a share of the root mean square of what is expected.
inline double worst_error(const Signal& found, const Signal& expected) {
    long double worst = 0;
    long double power = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
        const long double error = std::norm(found.at(i) - expected[i]);
        if (!(error <= worst) && worst == worst) worst = error;
        power += std::norm(expected[i]);
    }
    return static_cast<double>(std::sqrt(worst / power * static_cast<long double>(expected.size())));
}

}  // namespace test
