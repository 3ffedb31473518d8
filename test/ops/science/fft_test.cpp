// Fourier transforms.
#include <cmath>

#include "ops/cases.hpp"
#include "ops/science/fourier.hpp"
#include "runtime/refusal.hpp"

using namespace test;
namespace ops = cubex::ops;
using cubex::f32, cubex::f64, cubex::tensor, cubex::linear::Complex;

namespace {

// A tensor of three axes, in poisoned memory.
template <class T> class Grid {
public:
    Grid(const Shape& shape, Layout layout, const Signal& values = {}) : shape_(shape), strides_(3) {
        const std::size_t gap = layout == Layout::spaced ? 1 : 0;
        std::size_t stride = 1 + gap;
        for (std::size_t i = 0; i < 3; ++i) {
            const std::size_t axis = layout == Layout::reversed     ? i
                                     : layout == Layout::last_first ? (4 - i) % 3
                                                                    : 2 - i;
            strides_[axis] = stride;
            stride = stride * shape[axis] + gap;
        }
        places_ = places_of(shape, strides_);
        std::vector<T> stored(stride, element({poison, poison}));
        for (std::size_t i = 0; i < values.size(); ++i) stored[places_[i]] = element(values[i]);
        buffer_ = upload(stored);
    }

    [[nodiscard]] auto all() {
        return tensor(buffer_, {shape_[0], shape_[1], shape_[2]}, {strides_[0], strides_[1], strides_[2]});
    }

    [[nodiscard]] Signal values() const {
        std::vector<T> stored = buffer_.download();
        Signal found;
        for (const std::size_t place : places_) {
            const T one = std::exchange(stored[place], element({poison, poison}));
            if constexpr (std::is_floating_point_v<T>) {
                found.emplace_back(one);
            } else {
                found.emplace_back(one.re, one.im);
            }
        }
        CHECK(std::ranges::count(stored, element({poison, poison})) == std::ssize(stored));
        return found;
    }

private:
    static constexpr long double poison = 1e30L;
    static T element(Exact z) {
        if constexpr (std::is_floating_point_v<T>) {
            return static_cast<T>(z.real());
        } else {
            return {static_cast<decltype(T::re)>(z.real()), static_cast<decltype(T::re)>(z.imag())};
        }
    }

    Shape shape_;
    Shape strides_;
    Shape places_;
    cubex::Buffer<T> buffer_;
};

Signal noise(const Shape& shape, bool is_real) {
    const Numbers parts = random_numbers(2 * size_of(shape), -1, 1);
    return tabulate<Exact>(size_of(shape), [&](std::size_t i) {
        return Exact(static_cast<f32>(parts[2 * i]), is_real ? 0 : static_cast<f32>(parts[2 * i + 1]));
    });
}

template <class F> constexpr double tolerance = 16 * std::numeric_limits<F>::epsilon();

template <class F>
void check_complex(const Shape& shape, cubex::u32 axes = 1, Layout from = Layout::dense, Layout to = Layout::dense) {
    CAPTURE(sizeof(F), shape, axes, from, to);
    const Signal signal = noise(shape, false);
    Grid<Complex<F>> x(shape, from, signal);
    Grid<Complex<F>> y(shape, to);
    ops::fft(stream(), x.all(), y.all(), {.axes = axes});
    CHECK(worst_error(y.values(), dft(signal, shape, axes, false)) < tolerance<F>);
    ops::ifft(stream(), y.all(), y.all(), {.axes = axes});
    CHECK(worst_error(y.values(), signal) < tolerance<F>);
}

template <class F>
void check_real(const Shape& shape, cubex::u32 axes = 1, Layout from = Layout::dense, Layout to = Layout::dense) {
    CAPTURE(sizeof(F), shape, axes, from, to);
    const Signal signal = noise(shape, true);
    const Shape halved{shape[0], shape[1], shape[2] / 2 + 1};
    const Signal whole = dft(signal, shape, axes, false);
    const Signal half = tabulate<Exact>(size_of(halved),
                                        [&](std::size_t i) { return whole[i / halved[2] * shape[2] + i % halved[2]]; });
    Grid<F> x(shape, from, signal);
    Grid<Complex<F>> y(halved, to);
    Grid<F> back(shape, from);
    ops::rfft(stream(), x.all(), y.all(), {.axes = axes});
    ops::irfft(stream(), y.all(), back.all(), {.axes = axes});
    CHECK(worst_error(y.values(), half) < tolerance<F>);
    CHECK(worst_error(back.values(), signal) < tolerance<F>);
}

}  // namespace

TEST_CASE("fft of every short length") {
    for (std::size_t length = 1; length <= 40; ++length) {
        check_complex<f32>({3, 1, length});
        check_real<f32>({3, 1, length});
    }
}

TEST_CASE("fft in several stages, and with a last cube that is not full") {
    for (const std::size_t length :
         {64U, 121U, 128U, 169U, 225U, 256U, 512U, 625U, 1000U, 1024U, 2048U, 2401U, 3125U, 4096U}) {
        check_complex<f32>({1, 5000 / length + 1, length});
        check_real<f32>({1, 2, 2 * length});
    }
    check_complex<f32>({1, device().properties().cores * 70 + 1, 12});
}

TEST_CASE("fft of lengths with large prime factors") {
    for (const std::size_t length : {251U, 257U, 17U * 19, 8U * 31, 2U * 257, 17U * 17 * 6, 1009U}) {
        check_complex<f32>({2, 1, length});
        check_real<f32>({2, 1, length});
    }
}

TEST_CASE("fft of rows that are too long for shared memory") {
    for (const std::size_t length : {8192U, 16384U, 36000U}) check_complex<f32>({1, 1, length});
    check_real<f32>({1, 1, 1 << 16});
    if (device().backend() == cubex::Backend::sim) return;
    check_real<f32>({1, 2, std::size_t{27} * 25 * 49});
    check_complex<f32>({2, 1, std::size_t{257} * 69});
    if (device().properties().is_gpu) check_complex<f32>({1, 1, 3 << 19});
}

TEST_CASE("fft of any strides") {
    for (const Layout from : {Layout::dense, Layout::spaced, Layout::reversed, Layout::last_first}) {
        for (const Layout to : {Layout::dense, Layout::reversed}) {
            for (const std::size_t length : {48U, 34U, 257U, 512U}) {
                check_complex<f32>({2, 5, length}, 1, from, to);
                check_real<f32>({2, 5, length}, 1, from, to);
            }
        }
    }
    check_complex<f32>({1, 5, 2560}, 1, Layout::last_first, Layout::last_first);
    check_real<f32>({1, 3, 5000}, 1, Layout::last_first, Layout::dense);
}

TEST_CASE("fft along two and three axes") {
    for (const cubex::u32 axes : {2U, 3U}) {
        for (const Shape& shape : {Shape{6, 20, 32}, Shape{17, 3, 9}, Shape{1, 4, 1}}) {
            check_complex<f32>(shape, axes);
            check_real<f32>(shape, axes, Layout::spaced);
        }
    }
}

TEST_CASE("fft in f64") {
    if (!is_usable(Elem::f64)) SKIP("this device has no f64");
    for (const std::size_t length : {7U, 11U * 13, 720U, 2048U, 8192U, 3U * 23, 263U}) {
        check_complex<f64>({2, 1, length});
        check_real<f64>({2, 1, length}, 1, Layout::reversed);
    }
}

TEST_CASE("fft of a batch whose axes cannot be joined, of std::complex, and with each norm") {
    const auto ones = filled<std::complex<f32>>(1000, 1);
    for (const auto& [norm, forward, back] : {std::tuple{ops::FftNorm::backward, 4.0F, 1.0F},
                                              {ops::FftNorm::ortho, 2.0F, 2.0F},
                                              {ops::FftNorm::forward, 1.0F, 4.0F},
                                              {ops::FftNorm::none, 4.0F, 4.0F}}) {
        for (const bool inverse : {false, true}) {
            auto y = filled<std::complex<f32>>(96, 9);
            (inverse ? ops::ifft : ops::fft)(stream(),
                                             tensor(ones, {2, 3, 2, 2, 4}, {301, 61, 23, 7, 1}),
                                             tensor(y, {2, 3, 2, 2, 4}),
                                             {.norm = norm});
            const f32 sum = inverse ? back : forward;
            CHECK(y.download() == tabulate<std::complex<f32>>(96, [&](std::size_t i) { return i % 4 == 0 ? sum : 0; }));
        }
    }
}

TEST_CASE("a NaN stays in its row, and irfft ignores the imaginary parts that must be zero") {
    const f32 nan = std::numeric_limits<f32>::quiet_NaN();
    const auto x = upload<f32>({1, nan, 1, 1, 1, 1});
    auto y = filled<Complex<f32>>(4);
    ops::rfft(stream(), tensor(x, {2, 3}), tensor(y, {2, 2}));
    CHECK(y.download()[2] == Complex<f32>{3, 0});
    auto back = filled<f32>(4);
    ops::irfft(stream(), upload<Complex<f32>>({{8, nan}, {0, 0}, {4, 5}}), back);
    CHECK_ELEMENTS(back, {3, 1, 3, 1});
}

TEST_CASE("what an fft refuses") {
    auto z = filled<Complex<f32>>(12);
    auto other = filled<Complex<f32>>(12);
    auto wide = filled<Complex<f64>>(12);
    auto x = filled<f32>(12);
    CHECK_REFUSED(ops::fft(stream(), z, other.view(0, 8)), invalid_argument, "output [8] does not match input [12]");
    CHECK_REFUSED(ops::fft(stream(), z, wide), invalid_argument, "input holds f32, but output holds f64");
    CHECK_REFUSED(ops::fft(stream(), z, other, {.axes = 2}), invalid_argument, "axes is 2, and must be from 1 to 3");
    CHECK_REFUSED(ops::fft(stream(), z.view(0, 8), z.view(1, 8)), invalid_argument, "output overlaps input");
    CHECK_REFUSED(ops::rfft(stream(), x, z), invalid_argument, "its shape must be [7]");
    CHECK_REFUSED(ops::irfft(stream(), z, x), invalid_argument, "input [12] does not match output [12]");
    CHECK_REFUSED(ops::rfft(stream(), x.view(0, 0), z.view(0, 1)), invalid_argument, "has no points to transform");
    CHECK_REFUSED(ops::rfft(stream(), filled<cubex::i32>(12), z.view(0, 7)), invalid_argument, "must hold f32 or f64");
    CHECK_NOTHROW(ops::fft(stream(), tensor(z, {0, 4}), tensor(other, {0, 4})));
}
