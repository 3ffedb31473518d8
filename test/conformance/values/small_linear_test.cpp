#include <catch2/catch_template_test_macros.hpp>
#include <complex>

#include "small_linear.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;
using linear::Complex, linear::Mat, linear::Vec3, linear::Vec4;

static_assert(sizeof(Vec3<f32>) == 12 && alignof(Vec4<f32>) == 16 && sizeof(Mat<f32, 3>) == 36);

TEST_CASE("operations on vectors") {
    using V = Vec3<f32>;
    auto y = test::upload(std::vector<V>(12));
    auto wide = test::upload(std::vector<Vec4<i32>>(1));
    small_linear::vectors(test::stream(), test::upload(std::vector<V>{{1, 2, 3}, {4, -8, 12}}), 1, y, wide);
    const std::vector<V> wanted{{48, 0, -16},
        {2, 7, 4},
        {24, 5, 2},
        {3, 1, 1},
        {1.75F, -0.5F, 5.25F},
        {4, 0, 12},
        {5, 12, 1},
        {0, 51.5F, 0},
        {1, -2, 3},
        {0.5F, 1, 0.75F},
        {1, 0, 1},
        {0, -1, 1}};
    const std::vector<V> found = y.download();
    for (std::size_t i = 0; i < 3 * wanted.size(); ++i) {
        CAPTURE(i / 3, i % 3);
        CHECK(std::abs(found[i / 3][i % 3] - wanted[i / 3][i % 3]) < 1e-5F);
    }
    CHECK(wide.download()[0] == Vec4<i32>{8, -16, 24, -2});
}

TEST_CASE("vectors in shared memory, in a sum over the cube and in atomics") {
    auto y = test::upload(std::vector<Vec3<f32>>(2));
    small_linear::totals(test::stream(), test::upload(std::vector(99, Vec3<f32>{1, 2, 3})), y);
    CHECK(y.download() == std::vector<Vec3<f32>>{{99, 198, 297}, {33, 66, 99}});
}

TEMPLATE_TEST_CASE_SIG("square matrices", "", ((int n), n), 2, 3, 4) {
    using M = Mat<f32, n>;
    constexpr f32 entries[4][4] = {{2, -1, 3, 1}, {5, 4, 0, -2}, {1, 7, -3, 2}, {0, 2, 1, 6}};
    constexpr f32 determinants[] = {13, 54, 111};
    const auto tabulated = [](auto entry) {
        M m{};
        for (std::size_t i = 0; i < std::size_t{n} * n; ++i) m(i / n, i % n) = entry(i / n, i % n);
        return m;
    };
    const auto product = [&](const M& left, const M& right) {
        return tabulated([&](auto i, auto j) {
            f32 sum = 0;
            for (std::size_t k = 0; k < n; ++k) sum += left(i, k) * right(k, j);
            return sum;
        });
    };
    const M a = tabulated([&](auto i, auto j) { return entries[i][j]; });
    const M b = tabulated([&](auto i, auto j) { return entries[3 - j][i]; });
    auto y = test::upload(std::vector<M>(4));
    auto s = test::filled<f32>(3, 0);
    small_linear::square(test::stream(), test::upload(std::vector{a, b}), y, s);
    const std::vector<M> found = y.download();

    CHECK(found[0] == product(a, b));
    const M unit = product(a, found[1]);
    for (std::size_t i = 0; i < std::size_t{n} * n; ++i)
        CHECK(std::abs(unit(i / n, i % n) - (i / n == i % n ? 1.0F : 0.0F)) < 1e-5F);
    CHECK(found[2] == tabulated([&](auto i, auto j) { return 2 * a(j, i) - b(i, j) / 2 - (i == j ? 1.0F : 0.0F); }));
    M squared = product(a, a);
    squared(1, 0) = 50;
    CHECK(found[3] == squared);
    CHECK_ELEMENTS(s, {determinants[n - 2], n == 2 ? 6 : n == 3 ? 3
                                                                : 9,
                          -1});
}

TEST_CASE("matrices that are not square") {
    using M = Mat<i32, 3, 2>;
    auto y = test::upload(std::vector(2, M{{{7, 7}, {7, 7}, {7, 7}}}));
    small_linear::oblong(test::stream(), {{{1, 2, 3}, {4, 5, 6}}}, y);
    CHECK(y.download() == std::vector{M{{{321, 654}, {3, 6}, {40, 400}}}, M{{{42, 414}, {54, 525}, {66, 636}}}});
}

TEST_CASE("complex numbers agree with std::complex, with a divisor whose square would overflow too") {
    const std::vector<Complex<f32>> a{{1, 2}, {-3, 0.5F}, {-4, -0.0F}, {0, 0}, {2, -1}, {5, 6}};
    const std::vector<Complex<f32>> b{{3, -4}, {0.25F, 2}, {-1, 0}, {0, 1}, {2, -1}, {3e30F, 4e30F}};
    constexpr std::size_t count = 9;
    auto y = test::upload(std::vector<Complex<f32>>(a.size() * count));
    small_linear::complexes(test::stream(), test::upload(a), test::upload(b), tensor(y, {a.size(), count}));
    const std::vector<Complex<f32>> found = y.download();
    using C = std::complex<double>;
    for (std::size_t i = 0; i < a.size(); ++i) {
        const C z(a[i].re, a[i].im);
        const C w(b[i].re, b[i].im);
        const C wanted[count] = {z * w + conj(z) - 2.0,
            z / w,
            2.0 / w + (1.0 - z) * 0.5,
            sqrt(z),
            exp(-z),
            log(w),
            z,
            C(norm(z), z == w ? 1 : 0),
            z * z + C(0, z.real())};
        for (std::size_t k = 0; k < count; ++k) {
            CAPTURE(i, k);
            CHECK(abs(C(found[i * count + k].re, found[i * count + k].im) - wanted[k]) <= 2e-6 * abs(wanted[k]));
        }
    }
}
