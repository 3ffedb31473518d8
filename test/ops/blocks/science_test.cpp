#include "ops/science/fourier.hpp"
#include "science.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;

TEST_CASE("an rfft's fns see each element's coordinates") {
    for (const std::size_t columns : {12U, 9U, 34U, 1250U}) {
        const std::size_t half = columns / 2 + 1;
        const auto x = test::tabulate<i16>(10 * columns, [](std::size_t i) { return i * i % 7; });
        const auto window = test::tabulate<f32>(columns, [](std::size_t i) { return i % 3; });
        const auto windowed = test::tabulate<test::Exact>(x.size(), [&](std::size_t i) {
            return static_cast<f32>(x[i]) * window[i % columns];
        });
        const test::Signal spectrum = test::dft(windowed, {2, 5, columns}, 2, false);
        const Buffer given = test::upload(x);
        Buffer y = test::filled<f32>(10 * half);
        science::power(test::stream(),
                       tensor(given, {2, 5, columns}),
                       tensor(y, {2, 5, half}),
                       0.5F,
                       test::upload(window));
        const auto expected = test::tabulate<test::Exact>(y.size(), [&](std::size_t i) {
            const std::size_t place = i / half / 5 * 100 + i / half % 5 * 10 + i % half;
            return std::norm(spectrum[i / half * columns + i % half]) / 4 + static_cast<long double>(place);
        });
        const std::vector found = y.download();
        CHECK(test::worst_error({found.begin(), found.end()}, expected) < 1e-5);
    }
}

TEST_CASE("segments are joined in order") {
    const std::vector<u64> offsets{0, 3, 3, 9000, 9001, 12'000};
    const auto x = test::tabulate<u32>(12'000, [](std::size_t i) { return i * 7919; });
    std::vector<u32> running;
    std::vector<u32> totals;
    std::vector<u8> keys;
    for (std::size_t segment = 0; segment < 5; ++segment) {
        u32 value = 0;
        for (u64 i = offsets[segment]; i < offsets[segment + 1]; ++i) {
            running.push_back(value = value * (2 * x[i] + 1) + static_cast<u32>(i));
            keys.push_back(static_cast<u8>(segment));
        }
        totals.push_back(value);
    }
    Buffer each = test::filled<u32>(5, 1);
    Buffer all = test::filled<u32>(x.size());
    science::compose(test::stream(), test::upload(x), test::upload(offsets), each);
    CHECK_ELEMENTS(each, totals);
    science::recur(test::stream(), test::upload(x), test::upload(offsets), all, false);
    CHECK_ELEMENTS(all, running);

    Buffer kept = test::filled<u8>(5, 9);
    Buffer count = test::filled<u64>(1);
    science::compose_runs(test::stream(), test::upload(keys), test::upload(x), kept, each, count);
    CHECK_ELEMENTS(kept, {0, 2, 3, 4, 9});
    CHECK_ELEMENTS(each, {totals[0], totals[2], totals[3], totals[4], totals[4]});
}

TEST_CASE("unique by a fn") {
    Buffer kept = test::filled<u32>(3);
    Buffer count = test::filled<u64>(1);
    science::first_of_tens(test::stream(), test::upload<u32>({13, 11, 25, 20, 29, 14}), kept, count, 10);
    CHECK_ELEMENTS(kept, {13, 25, 14});
}

TEST_CASE("a sparse product with an epilogue") {
    const auto halves = [](std::vector<f32> all) {
        return test::upload(test::tabulate<f16>(all.size(), [&](std::size_t i) { return all[i]; }));
    };
    Buffer y = test::filled<f32>(3);
    science::residual(test::stream(),
                      test::upload<i32>({0, 2, 2, 3}),
                      test::upload<i32>({1, 0, 1}),
                      halves({2, 3, 4}),
                      halves({10, 100}),
                      y,
                      test::upload<f32>({1000, 2000, 3000}));
    CHECK_ELEMENTS(y, {770, 2000, 2600});
}

TEST_CASE("a kernel samples vectors, with an edge for each axis, and searches") {
    using Colour = linear::Vec3<f32>;
    const Buffer image =
        test::upload(test::tabulate<Colour>(8, [](std::size_t i) { return Colour{static_cast<f32>(i), 1, 0}; }));
    Buffer found = test::filled<Colour>(3);
    science::look_up(test::stream(), tensor(image, {2, 2, 2}), test::upload<f32>({1, 2, 2, 3}), found);
    CHECK(found.download() == std::vector<Colour>{{4.75F, 1, 0}, {2, 1, 0}, {1, 3, 0}});
}
