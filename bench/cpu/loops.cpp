#include "cpu/loops.hpp"

#include <cmath>
#include <numbers>

#ifdef __x86_64__
#define WIDEST [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define WIDEST
#endif

namespace loops {
namespace {

constexpr std::size_t lanes = 16;
using Vector [[gnu::vector_size(lanes * sizeof(float)), gnu::aligned(alignof(float)), gnu::may_alias]] = float;

}  // namespace

Team::Team(unsigned threads) : meeting_(threads + 1) {
    for (unsigned thread = 0; thread < threads; ++thread) {
        threads_.emplace_back([=, this] {
            for (meeting_.arrive_and_wait(); work_; meeting_.arrive_and_wait()) {
                const std::size_t first = count_ * thread / threads;
                work_(first, count_ * (thread + 1) / threads - first, thread);
                meeting_.arrive_and_wait();
            }
        });
    }
}

Team::~Team() {
    work_ = nullptr;
    meeting_.arrive_and_wait();
}

void Team::run(std::size_t count, Work work) {
    count_ = count;
    work_ = std::move(work);
    meeting_.arrive_and_wait();
    meeting_.arrive_and_wait();
}

void gelu(const float* x, float* y, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) y[i] = x[i] * (std::erf(x[i] / std::numbers::sqrt2_v<float>) + 1) / 2;
}

WIDEST void saxpy(float a, const float* x, float* y, std::size_t count) {
    std::size_t i = 0;
    for (; i + lanes <= count; i += lanes)
        *reinterpret_cast<Vector*>(y + i) += a * *reinterpret_cast<const Vector*>(x + i);
    for (; i < count; ++i) y[i] += a * x[i];
}

WIDEST float sum(const float* x, std::size_t count) {
    Vector a{};
    Vector b{};
    Vector c{};
    Vector d{};
    std::size_t i = 0;
    for (; i + 4 * lanes <= count; i += 4 * lanes) {
        const auto* next = reinterpret_cast<const Vector*>(x + i);
        a += next[0];
        b += next[1];
        c += next[2];
        d += next[3];
    }
    a += b + c + d;
    float total = 0;
    for (std::size_t lane = 0; lane < lanes; ++lane) total += a[lane];
    for (; i < count; ++i) total += x[i];
    return total;
}

}  // namespace loops
