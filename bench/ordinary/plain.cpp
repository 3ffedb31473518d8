#include "ordinary/plain.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "ordinary/sizes.hpp"

namespace plain {

using namespace sizes;
using std::size_t, std::uint32_t;

int threads = 1;

namespace {

size_t clamped(int y, int x) {
    return static_cast<size_t>(std::clamp(y, 0, side - 1) * side + std::clamp(x, 0, side - 1));
}

template <class Body> void each(size_t count, const Body& body) {
#pragma omp parallel for num_threads(threads) schedule(guided, 16)
    for (size_t i = 0; i < count; ++i) body(i);
}

template <class Body> void each_pixel(const Body& body) {
    each(side, [=](size_t y) {
        for (int x = 0; x < side; ++x) body(static_cast<int>(y), x, y * side + static_cast<size_t>(x));
    });
}

}  // namespace

void blur(In<float> image, Out result) {
    each_pixel([=](int y, int x, size_t i) {
        float sum = 0;
        for (int dy = -2; dy <= 2; ++dy) {
            for (int dx = -2; dx <= 2; ++dx) sum += image[clamped(y + dy, x + dx)];
        }
        result[i] = sum * 0.04F;
    });
}

void blur_rgba(In<std::uint8_t> image, std::span<std::uint8_t> result) {
    each_pixel([=](int y, int x, size_t i) {
        std::array<float, 4> sum{};
        for (int dy = -2; dy <= 2; ++dy) {
            for (int dx = -2; dx <= 2; ++dx) {
                for (size_t c = 0; c < 4; ++c) sum[c] += static_cast<float>(image[4 * clamped(y + dy, x + dx) + c]);
            }
        }
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): as the kernel has it
        for (size_t c = 0; c < 4; ++c) result[4 * i + c] = static_cast<std::uint8_t>(sum[c] * 0.04F + 0.5F);
    });
}

void rotate(In<float> image, Out result) {
    constexpr int across = side / 6;
    constexpr int up = side / 8;
    each_pixel([=](int y, int x, size_t i) {
        const float u = cosine * static_cast<float>(x) - sine * static_cast<float>(y) + across;
        const float v = sine * static_cast<float>(x) + cosine * static_cast<float>(y) - up;
        const auto row = [&](int down) {
            const int at = static_cast<int>(std::floor(v)) + down;
            const float left = image[clamped(at, static_cast<int>(std::floor(u)))];
            return left + (image[clamped(at, static_cast<int>(std::floor(u)) + 1)] - left) * (u - std::floor(u));
        };
        result[i] = row(0) + (row(1) - row(0)) * (v - std::floor(v));
    });
}

void bilateral(In<float> image, Out result) {
    each_pixel([=](int y, int x, size_t i) {
        float sum = 0;
        float weights = 0;
        for (int dy = -2; dy <= 2; ++dy) {
            for (int dx = -2; dx <= 2; ++dx) {
                const float other = image[clamped(y + dy, x + dx)];
                const float weight = std::exp(-0.125F * static_cast<float>(dx * dx + dy * dy) -
                                              8 * (other - image[i]) * (other - image[i]));
                sum += weight * other;
                weights += weight;
            }
        }
        result[i] = sum / weights;
    });
}

void jacobi(In<float> heat, Out next) {
    each(side, [=](size_t y) {
        const size_t first = y * side;
        if (y == 0 || y == side - 1) return void(std::copy_n(&heat[first], side, &next[first]));
        next[first] = heat[first];
        for (size_t i = first + 1; i < first + side - 1; ++i)
            next[i] = 0.25F * (heat[i - 1] + heat[i + 1] + heat[i - side] + heat[i + side]);
        next[first + side - 1] = heat[first + side - 1];
    });
}

void sparse(In<uint32_t> starts, In<uint32_t> columns, In<float> values, In<float> vector, Out product) {
    each(product.size(), [=](size_t i) {
        float sum = 0;
        for (size_t k = starts[i]; k < starts[i + 1]; ++k) sum += values[k] * vector[columns[k]];
        product[i] = sum;
    });
}

// Each thread has a grid of its own.
void deposit(In<float> particles, Out grid) {
    const auto spline = [](float f) {
        return std::array{0.5F * (1.5F - f) * (1.5F - f), 0.75F - (f - 1) * (f - 1), 0.5F * (f - 0.5F) * (f - 0.5F)};
    };
    float* const mass = grid.data();
#pragma omp parallel for num_threads(threads) reduction(+ : mass[ : nodes * nodes])
    for (size_t i = 0; i < particles.size(); i += 2) {
        const auto x = static_cast<uint32_t>(particles[i] - 0.5F);
        const auto y = static_cast<uint32_t>(particles[i + 1] - 0.5F);
        const std::array across = spline(particles[i] - static_cast<float>(x));
        const std::array down = spline(particles[i + 1] - static_cast<float>(y));
        for (size_t a = 0; a < 3; ++a) {
            for (size_t b = 0; b < 3; ++b) mass[(y + a) * nodes + x + b] += down[a] * across[b];
        }
    }
}

void nearest(In<float> tree, In<float> queries, Out found) {
    each(found.size(), [=](size_t i) {
        std::array<size_t, 32> others;
        std::array<float, 32> gaps;
        float best = std::numeric_limits<float>::max();
        for (size_t node = 0, depth = 0; node < tree.size() / 2 || depth != 0;) {
            if (node >= tree.size() / 2) {
                if (gaps[--depth] < best) node = others[depth];
                continue;
            }
            const float dx = queries[2 * i] - tree[2 * node];
            const float dy = queries[2 * i + 1] - tree[2 * node + 1];
            best = std::min(best, dx * dx + dy * dy);
            const float beyond = std::countl_zero(node + 1) % 2 == 1 ? dx : dy;
            others[depth] = 2 * node + (beyond < 0 ? 2 : 1);
            gaps[depth++] = beyond * beyond;
            node = 2 * node + (beyond < 0 ? 1 : 2);
        }
        found[i] = best;
    });
}

void fft(In<float> signal, In<float> twiddles, Out spectrum) {
    std::array<size_t, points> reversed{};
    for (size_t i = 1; i < points; ++i) reversed[i] = reversed[i / 2] / 2 + i % 2 * (points / 2);
    each(signal.size() / 2 / points, [&](size_t row) {
        const Out data = spectrum.subspan(2 * row * points);
        for (size_t i = 0; i < points; ++i) std::copy_n(&signal[2 * (row * points + reversed[i])], 2, &data[2 * i]);
        for (size_t half = 1; half < points; half *= 2) {
            for (size_t first = 0; first < points; first += 2 * half) {
                for (size_t k = 0; k < half; ++k) {
                    const float* const w = &twiddles[2 * (half + k)];
                    float* const even = &data[2 * (first + k)];
                    float* const odd = even + 2 * half;
                    const float re = w[0] * odd[0] - w[1] * odd[1];
                    const float im = w[0] * odd[1] + w[1] * odd[0];
                    odd[0] = even[0] - re;
                    odd[1] = even[1] - im;
                    even[0] += re;
                    even[1] += im;
                }
            }
        }
    });
}

void mandelbrot(Out result) {
    each_pixel([=](int y, int x, size_t i) {
        const float c_re = static_cast<float>(x) * (3.0F / side) - 2;
        const float c_im = static_cast<float>(y) * (3.0F / side) - 1.5F;
        int turns = 0;
        for (float re = 0, im = 0; turns < most_turns && re * re + im * im < 4; ++turns) {
            const float next = re * re - im * im + c_re;
            im = 2 * re * im + c_im;
            re = next;
        }
        result[i] = static_cast<float>(turns);
    });
}

void histogram(In<float> values, std::span<uint32_t> counts) {
    uint32_t* const bins = counts.data();
#pragma omp parallel for num_threads(threads) reduction(+ : bins[ : 256])
    for (const float value : values) ++bins[std::clamp(static_cast<int>(value * 256), 0, 255)];
}

// `simd` lets the compiler add in any order, as the kernel does.
void loss(In<float> found, In<float> wanted, Out total) {
    float sum = 0;
#pragma omp parallel for simd num_threads(threads) reduction(+ : sum)
    for (size_t i = 0; i < found.size(); ++i) {
        const float error = std::abs(found[i] - wanted[i]);
        const float near = std::min(error, 1.0F);
        sum += near * (error - 0.5F * near);
    }
    total[0] += sum;
}

void gravity(In<float> bodies, Out pulls) {
    each(bodies.size() / 4, [=](size_t i) {
        std::array<float, 4> pull{};
        for (size_t j = 0; j < bodies.size(); j += 4) {
            std::array<float, 3> apart{};
            for (size_t c = 0; c < 3; ++c) apart[c] = bodies[j + c] - bodies[4 * i + c];
            const float near = 1 / std::sqrt(apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2] + 0.01F);
            for (size_t c = 0; c < 3; ++c) pull[c] += apart[c] * (bodies[j + 3] * near * near * near);
        }
        std::ranges::copy(pull, &pulls[4 * i]);
    });
}

}  // namespace plain
