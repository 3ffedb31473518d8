// Reductions, whole and along axes.
#include <cmath>
#include <numeric>

#include "ops/cases.hpp"

using namespace test;
namespace ops = cubex::ops;

namespace {

// The boundaries of a line, a team, a cube's batch, and one part and two.
const std::vector shapes =
    in_rows(3, around({8, 32, 512, 4096, 16384}), {{0, 3}, {300, 5}, {4200, 3}, {70, 40}, {2, 3, 1}, eight_axes});
const std::vector<Shape> common{{2, 16400}, {5, 6, 16}};

using Fold = std::function<double(const Numbers&)>;

Numbers along(const Numbers& values, const Shape& shape, std::size_t axis, const Fold& fold) {
    Numbers results;
    for_each_row(shape, axis, [&](const Shape& row) {
        results.push_back(fold(tabulate<double>(row.size(), [&](std::size_t i) { return values[row[i]]; })));
    });
    return results;
}

double sum(const Numbers& row) { return static_cast<double>(std::accumulate(row.begin(), row.end(), 0.0L)); }
double argmax(const Numbers& row) { return static_cast<double>(std::ranges::max_element(row) - row.begin()); }
double argmin(const Numbers& row) { return static_cast<double>(std::ranges::min_element(row) - row.begin()); }

// Along the first and the last axis, and whole. `op` takes an optional axis.
void check_axes(const Case& c, const Array& x, Elem result, double tolerance, bool takes_empty, const Fold& fold,
                const std::function<void(const Array&, std::optional<int>)>& op) {
    const Numbers values = x.values();
    for (const std::size_t axis : {std::size_t{0}, c.shape.size() - 1}) {
        CAPTURE(axis);
        if (c.shape[axis] == 0 && !takes_empty) continue;
        Shape shape = c.shape;
        shape[axis] = 1;
        if (axis == 0 && shape.size() <= 4) shape.erase(shape.begin());
        const Array y(result, shape, c.output);
        op(y, static_cast<int>(axis));
        CHECK_NEAR(y.values(), along(values, c.shape, axis, fold), tolerance);
    }
    if ((values.empty() && !takes_empty) || c.shape == eight_axes) return;
    const Array y(result, {1});
    op(y, {});
    CHECK_NEAR(y.values(), {fold(values)}, tolerance);
}

// Sums are made in f32 or wider, and rounded once.
double tolerance_of(Elem elem) { return precision(elem) * (precision(elem) > 1e-6 ? 1.1 : 32); }

}  // namespace

#define CALL(name)                                                           \
    [&](const Array& y, std::optional<int> axis) {                           \
        axis ? ops::name(stream(), x, *axis, y) : ops::name(stream(), x, y); \
    }

TEST_CASE("sum") {
    for_cases(numbers(), shapes, common, [](const Case& c) {
        const Array x = Array::random(c.elem, c.shape, c.input, 0, precision(c.elem) == 0 ? 1000 : 2);
        check_axes(c, x, c.elem, tolerance_of(c.elem), true, sum, CALL(sum));
    });
}

TEST_CASE("mean") {
    for_cases(floats(), {{3, 0}, {1, 1}, {3, 16500}}, {{5, 6, 16}}, [](const Case& c) {
        const Array x = Array::random(c.elem, c.shape, c.input, 0, 1000);
        check_axes(
            c,
            x,
            c.elem,
            tolerance_of(c.elem),
            true,
            [](const Numbers& row) { return sum(row) / static_cast<double>(row.size()); },
            CALL(mean));
    });
}

TEST_CASE("prod") {
    for_cases(numbers(), {{3, 0}, {1, 1}}, {{2, 16400}}, [](const Case& c) {
        const Array x(c.elem, c.shape, c.input, tabulate<double>(size_of(c.shape), [](std::size_t i) {
                          return i % 3000 == 7 ? 2 : 1;
                      }));
        check_axes(
            c,
            x,
            c.elem,
            0,
            true,
            [](const Numbers& row) { return std::accumulate(row.begin(), row.end(), 1.0, std::multiplies()); },
            CALL(prod));
    });
}

TEST_CASE("min and max") {
    for_cases(numbers(), {{1, 1}, {3, 33}, {4200, 3}}, common, [](const Case& c) {
        const Array x = Array::random(c.elem, c.shape, c.input, -1000, 1000);
        check_axes(c, x, c.elem, 0, false, [](const Numbers& row) { return std::ranges::min(row); }, CALL(min));
        check_axes(c, x, c.elem, 0, false, [](const Numbers& row) { return std::ranges::max(row); }, CALL(max));
    });
}

TEST_CASE("argmin and argmax give the first of equals") {
    for_cases(numbers(), shapes, common, [](const Case& c) {
        const Array x = Array::random(c.elem, c.shape, c.input, c.elem == Elem::u64 ? 0 : -300, 300);
        if (c.input == Layout::dense) check_axes(c, x, Elem::i64, 0, false, argmin, CALL(argmin));
        check_axes(c, x, Elem::i64, 0, false, argmax, CALL(argmax));
    });
}

TEST_CASE("a NaN is the greatest and the least, and the first of them is its place") {
    for (const Elem elem : floats()) {
        CAPTURE(name_of(elem));
        const Array x(elem,
                      {3, 4},
                      Layout::dense,
                      {1, not_a_number, 3, not_a_number, -infinity, -infinity, -infinity, -infinity, -0.0, 0, -0.0, 0});
        const Array found(elem, {3});
        const Array place(Elem::i64, {3});
        ops::max(stream(), x, 1, found);
        ops::argmax(stream(), x, 1, place);
        CHECK_EXACT(found, {not_a_number, -infinity, 0});
        CHECK_EXACT(place, {1, 0, 0});
        ops::min(stream(), x, -1, found);
        ops::argmin(stream(), x, -1, place);
        CHECK_EXACT(found, {not_a_number, -infinity, 0});
        CHECK_EXACT(place, {1, 0, 0});
    }
}

TEST_CASE("a sum takes each axis along which the output has one element") {
    const Shape shape{3, 4, 5, 6};
    for (const Shape& kept : {Shape{1, 4, 1, 6}, Shape{3, 1, 1, 6}, Shape{1, 4, 5, 1}, shape}) {
        for (const Layout layout : layouts) {
            CAPTURE(kept, layout);
            const Array x = Array::random(Elem::i32, shape, layout, -100, 100);
            const Array y(Elem::i32, kept, layout);
            ops::sum(stream(), x, y);
            const Numbers values = x.values();
            Numbers expected(size_of(kept));
            for (std::size_t i = 0; i < values.size(); ++i)
                expected[index_of(kept, coordinates(shape, i))] += values[i];
            CHECK_EXACT(y, expected);
        }
    }
}

// Each takes another plan: runs that are aligned or not, lanes of results that one unit or a team takes, rows that are
// folded or staged, and one part or several.
TEST_CASE("reductions of images, of groups of channels, and of short and narrow rows") {
    const std::pair<Shape, Shape> cases[] = {{{5, 6, 64}, {1, 6, 1}},
                                             {{7, 5, 49}, {1, 5, 1}},
                                             {{40, 2, 1001}, {1, 2, 1}},
                                             {{3, 49, 264}, {3, 1, 264}},
                                             {{2, 300, 24}, {2, 1, 24}},
                                             {{2, 70, 259}, {2, 1, 259}},
                                             {{2, 9, 4, 10}, {2, 1, 4, 1}},
                                             {{2, 700, 32, 4}, {2, 1, 32, 1}},
                                             {{3, 2, 5, 16}, {1, 2, 1, 16}},
                                             {{20'003, 3}, {1, 3}},
                                             {{16'389, 17}, {1, 17}},
                                             {{3, 1029}, {1, 1029}},
                                             {{2731, 3}, {2731, 1}},
                                             {{601, 17}, {601, 1}},
                                             {{259, 127}, {259, 1}},
                                             {{257, 255}, {257, 1}},
                                             {{300, 8}, {300, 1}},
                                             {{2, 3}, {1, 1}}};
    std::size_t turn = 0;
    for (const auto& [shape, kept] : cases) {
        const Layout other = layouts[1 + turn++ % 3];
        for (const auto& [elem, layout] :
             {std::pair{Elem::bf16, Layout::dense}, {Elem::i32, Layout::dense}, {numbers()[turn % 4], other}}) {
            CAPTURE(shape, kept, name_of(elem), layout);
            const Array x = Array::random(elem, shape, layout, 0, elem == Elem::i32 ? 5000 : 2);
            const Numbers values = x.values();
            std::vector<Numbers> groups(size_of(kept));
            for (std::size_t i = 0; i < values.size(); ++i)
                groups[index_of(kept, coordinates(shape, i))].push_back(values[i]);
            const auto each = [&](const Fold& fold) {
                return tabulate<double>(groups.size(), [&](std::size_t i) { return fold(groups[i]); });
            };
            const Array y(elem, kept, other);
            ops::sum(stream(), x, y);
            CHECK_NEAR(y.values(), each(sum), tolerance_of(elem));
            const Array places(Elem::i64, kept);
            ops::argmax(stream(), x, places);
            CHECK_EXACT(places, each(argmax));
        }
    }
}

TEST_CASE("the place of an extreme is the first where every element is the least of its type") {
    const Array x(Elem::u32, {2, 700}, Layout::dense, Numbers(1400, 0));
    const Array places(Elem::i64, {2});
    ops::argmax(stream(), x, 1, places);
    CHECK_EXACT(places, {0, 0});
}

TEST_CASE("a sum has the same bits on every run") {
    const Array x =
        Array::random(Elem::f32, {device().properties().is_gpu ? 5'000'000U : 50'000U}, Layout::dense, -1e6, 1e6);
    const Array first(Elem::f32, {1});
    ops::sum(stream(), x, first);
    for (int run = 0; run < 4; ++run) {
        const Array again(Elem::f32, {1});
        ops::sum(stream(), x, again);
        CHECK_EXACT(again, first.values());
    }
}
