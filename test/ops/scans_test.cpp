// Scans, compaction and histograms.
#include <cmath>

#include "ops/cases.hpp"

using namespace test;
namespace ops = cubex::ops;

namespace {

void check_scan(const Case& c, std::size_t axis, bool exclusive) {
    CAPTURE(axis, exclusive);
    const Array x = Array::random(c.elem, c.shape, c.input, 0, precision(c.elem) == 0 ? 100 : 1);
    const Array y(c.elem, c.shape, c.output);
    exclusive ? ops::exclusive_sum(stream(), x, static_cast<int>(axis), y)
              : ops::inclusive_sum(stream(), x, static_cast<int>(axis), y);
    Numbers expected = x.values();
    for_each_row(c.shape, axis, [&](const Shape& row) {
        long double total = 0;
        for (const std::size_t i : row) {
            const long double before = total;
            total += expected[i];
            expected[i] = static_cast<double>(exclusive ? before : total);
        }
    });
    CHECK_NEAR(y.values(), expected, precision(c.elem) * (precision(c.elem) > 1e-6 ? 1.1 : 32));
}

}  // namespace

TEST_CASE("inclusive and exclusive sums") {
    const std::vector shapes =
        in_rows(2, around({8, 256, 2048, 4096, 8192, 16384}), {{0, 3}, {300, 5}, {2, 3, 1}, eight_axes});
    for_cases(numbers(), shapes, {{2, 16400}, {5, 6, 16}}, [](const Case& c) {
        check_scan(c, c.shape.size() - 1, c.input == c.output && c.shape.back() % 2 == 0);
    });
    for_cases(numbers(),
              {{1, 1}, {63, 70}, {65, 33}, {1100, 40}, {9000, 3}, {40000, 1}, eight_axes},
              {},
              [](const Case& c) { check_scan(c, 0, c.input != Layout::dense); });
}

TEST_CASE("sums of rows that end within lines and tiles") {
    const std::vector<Shape> shapes{{3001, 3}, {1001, 17}, {9000, 1}, {21, 1021}, {9, 4099}, {3, 7681}, {2, 15'367}};
    for (std::size_t i = 0; i < shapes.size(); ++i) {
        for (const Elem elem : {Elem::f32, Elem::bf16}) {
            const Layout layout = i + 2 >= shapes.size() && elem == Elem::f32 ? Layout::aligned : Layout::dense;
            CAPTURE(name_of(elem), shapes[i]);
            check_scan({elem, shapes[i], layout, layout}, 1, i % 2 == 0);
        }
    }
}

TEST_CASE("sums of the columns of narrow, odd, short and batched matrices") {
    const std::vector<Shape> shapes{{1, 9001, 3},
                                    {1, 1500, 17},
                                    {1, 300, 129},
                                    {1, 250, 301},
                                    {3, 1701, 5},
                                    {1, 4, 1501}};
    for (std::size_t i = 0; i < shapes.size(); ++i) {
        for (const Elem elem : {Elem::f32, Elem::bf16}) {
            CAPTURE(name_of(elem), shapes[i]);
            check_scan({elem, shapes[i], Layout::dense, Layout::dense}, 1, i % 2 == 0);
        }
    }
    check_scan({Elem::u32, {600, 21}, Layout::aligned, Layout::aligned}, 0, false);
    check_scan({Elem::u32, {600, 16}, Layout::dense, Layout::padded}, 0, true);
}

TEST_CASE("a scan of more tiles than look back together, in place") {
    const std::size_t count = device().properties().is_gpu ? 20'000'003 : 258 * 8192 + 4;
    for (const std::size_t length : {count, count / 4 * 4}) {
        cubex::Buffer<cubex::u32> x = filled<cubex::u32>(length, 3);
        ops::inclusive_sum(stream(), x, x);
        CHECK_ELEMENTS(x, tabulate<cubex::u32>(length, [](std::size_t i) { return 3 * i + 3; }));
        if (!device().properties().is_gpu) break;
    }
}

TEST_CASE("a scan has the same bits on every run") {
    const Shape shape{device().properties().is_gpu ? 5'000'000U : 40'000U};
    const Array x = Array::random(Elem::f32, shape, Layout::dense, -1e6, 1e6);
    const Array first(Elem::f32, shape);
    const Array again(Elem::f32, shape);
    ops::inclusive_sum(stream(), x, first);
    ops::inclusive_sum(stream(), x, again);
    CHECK_EXACT(again, first.values());
}

TEST_CASE("compact keeps the order") {
    for_cases(one_of_each_size,
              in_rows(0, around({32, 256, 2048, 4096}), {{3, 0}, {7, 3, 100}}),
              {{5, 900}},
              [](const Case& c) {
                  const Array x = Array::random(c.elem, c.shape, c.input, 0, 100);
                  const Array mask = Array::random(Elem::u8, c.shape, c.output, 0, 3);
                  Numbers expected;
                  const Numbers marks = mask.values();
                  std::ranges::copy_if(x.values(),
                                       std::back_inserter(expected),
                                       [&, i = std::size_t{0}](double) mutable { return marks[i++] != 0; });
                  // With just the room, and with too little.
                  for (const std::size_t room : {expected.size(), expected.size() / 2}) {
                      const Array y(c.elem, {room}, c.output);
                      const Array count(Elem::u64, {1});
                      ops::compact(stream(), x, mask, y, count);
                      CHECK_EXACT(count, {static_cast<double>(expected.size())});
                      CHECK_EXACT(y, Numbers(expected.begin(), expected.begin() + static_cast<std::ptrdiff_t>(room)));
                  }
              });
}

TEST_CASE("compact with several tiles for each cube") {
    if (device().backend() == cubex::Backend::sim) SKIP("4 million elements take the simulator too long");
    constexpr std::size_t length = 2048 * 2048 + 2049;
    const cubex::Buffer x = upload(counting<cubex::u32>(length));
    const cubex::Buffer mask = upload(tabulate<cubex::u8>(length, [](std::size_t i) { return i % 3 == 0; }));
    cubex::Buffer y = filled<cubex::u32>((length + 2) / 3);
    cubex::Buffer count = filled<cubex::u64>(1);
    ops::compact(stream(), x, mask, y, count);
    CHECK(count.download()[0] == y.size());
    CHECK_ELEMENTS(y, tabulate<cubex::u32>(y.size(), [](std::size_t i) { return 3 * i; }));
}

TEST_CASE("histogram includes both ends, and drops the rest") {
    for_cases(floats(), in_rows(0, around({256, 2048, 8192}), {{0, 3}}), {{7, 3, 100}}, [](const Case& c) {
        Numbers values = random_numbers(size_of(c.shape), -8, 72);
        for (double& value : values) value = std::floor(value * 2) / 2;
        if (values.size() > 2) values[1] = not_a_number;
        Numbers expected(16);
        for (const double value : values) {
            if (value >= 0 && value <= 64) ++expected[std::min<std::size_t>(static_cast<std::size_t>(value / 4), 15)];
        }
        const Array counts(Elem::u32, {16});
        ops::histogram(stream(), Array(c.elem, c.shape, c.input, values), 0, 64, counts);
        CHECK_EXACT(counts, expected);
    });
}

TEST_CASE("bincount, with bins in shared memory and without") {
    for_cases({Elem::i32, Elem::i8, Elem::u16, Elem::i64}, {}, {{3, 3000}}, [](const Case& c) {
        const Array x = Array::random(c.elem, c.shape, c.input, -50, 5000);
        for (const std::size_t bins : {0U, 200U, 4096U, 4097U}) {
            CAPTURE(bins);
            Numbers expected(bins);
            for (const double value : x.values()) {
                if (value >= 0 && value < static_cast<double>(bins)) ++expected[static_cast<std::size_t>(value)];
            }
            const Array counts(Elem::u32, {bins});
            ops::bincount(stream(), x, counts);
            CHECK_EXACT(counts, expected);
        }
    });
}
