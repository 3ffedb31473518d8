// Copies, permutations, gather and scatter-add.
#include <cmath>

#include "ops/cases.hpp"

using namespace test;
namespace ops = cubex::ops;

namespace {

Numbers permuted(const Numbers& values, const Shape& shape, const std::vector<int>& axes, Shape& to) {
    to = tabulate<std::size_t>(shape.size(), [&](std::size_t i) { return shape[static_cast<std::size_t>(axes[i])]; });
    return tabulate<double>(values.size(), [&](std::size_t index) {
        const Shape at = coordinates(to, index);
        Shape from(at.size());
        for (std::size_t i = 0; i < at.size(); ++i) from[static_cast<std::size_t>(axes[i])] = at[i];
        return values[index_of(shape, from)];
    });
}

// Calls `visit(each, picked)` for every element of `shape` whose index is in range.
void for_each_pick(const Shape& shape, const Shape& table, std::size_t axis, const Shape& spread, const Numbers& picks,
                   const std::function<void(std::size_t, std::size_t)>& visit) {
    for (std::size_t i = 0; i < size_of(shape); ++i) {
        Shape at = coordinates(shape, i);
        const double pick = picks[index_of(spread, at)];
        if (pick < 0 || pick >= static_cast<double>(table[axis])) continue;
        at[axis] = static_cast<std::size_t>(pick);
        visit(i, index_of(table, at));
    }
}

struct Picking {
    std::size_t axis;
    Shape table;
    Shape spread;  // of the indices, at the full rank
    Array indices;
};

// Along the first and the last axis, with an index for each element and with one for each place along the axis.
void for_pickings(const Case& c, const std::function<void(const Picking&)>& check) {
    for (const std::size_t axis : {std::size_t{0}, c.shape.size() - 1}) {
        Shape table = c.shape;
        table[axis] = 7;
        Shape along(c.shape.size(), 1);
        along[axis] = c.shape[axis];
        CAPTURE(axis);
        check({axis, table, c.shape, Array::random(Elem::i64, c.shape, c.input, -2, 9)});
        check({axis, table, along, Array::random(Elem::i32, {c.shape[axis]}, c.output, -2, 9)});
    }
}

const std::vector picked_shapes = in_rows(3, around({4, 1024}), {{0, 4}, {300}, {1, 1}, {2, 3, 5}, eight_axes});

}  // namespace

TEST_CASE("copy between layouts") {
    for_cases(one_of_each_size,
              in_rows(13, around({16, 64, 256}), {{0, 3}, {4099}, {3, 2051}, eight_axes}),
              {{20, 3, 32}},
              [](const Case& c) {
                  const Array x = Array::random(c.elem, c.shape, c.input, 0, 250);
                  const Array y(c.elem, c.shape, c.output);
                  ops::copy(stream(), x, y);
                  CHECK_EXACT(y, x.values());
              });
    const Array row(Elem::u8, {2}, Layout::dense, {4, 5});
    const Array rows(Elem::u8, {3, 2});
    ops::copy(stream(), row, rows);
    CHECK_EXACT(rows, {4, 5, 4, 5, 4, 5});
}

TEST_CASE("transpose") {
    std::vector<Shape> shapes{{3, 20, 70}, {500, 3}, {3, 500}};
    for (const std::size_t rows : around({12, 64})) shapes.push_back({rows, 129 - rows});
    for_cases(one_of_each_size, shapes, {{2, 65, 33}}, [](const Case& c) {
        const Array x = Array::random(c.elem, c.shape, c.input, 0, 250);
        Shape shape;
        const Numbers expected =
            permuted(x.values(), c.shape, c.shape.size() == 2 ? std::vector{1, 0} : std::vector{0, 2, 1}, shape);
        const Array y(c.elem, shape, c.output);
        ops::transpose(stream(), x, y);
        CHECK_EXACT(y, expected);
    });
}

TEST_CASE("permute") {
    const auto check = [](const Shape& from, const std::vector<int>& axes) {
        CAPTURE(from, axes);
        const Array x = Array::random(Elem::f16, from, Layout::dense, -100, 100);
        Shape shape;
        const Numbers expected = permuted(x.values(), from, axes, shape);
        const Array y(Elem::f16, shape);
        ops::permute(stream(), x, axes, y);
        CHECK_EXACT(y, expected);
    };
    std::vector axes{0, 1, 2, 3};
    for (bool more = true; more; more = std::ranges::next_permutation(axes).found) check({13, 2, 3, 16}, axes);
    check({2, 2, 3, 2, 2, 2, 2, 3}, {7, 6, 5, 4, 3, 2, 1, 0});
    check({12, 2, 2, 2, 2, 1, 2, 13}, {7, 6, 5, 4, 3, 2, 1, 0});
}

TEST_CASE("gather reads zero for an index out of range") {
    for_cases(one_of_each_size, picked_shapes, {{5, 32}}, [](const Case& c) {
        for_pickings(c, [&](const Picking& picking) {
            const Array x = Array::random(c.elem, picking.table, c.input, 1, 250);
            const Array y(c.elem, c.shape, c.output);
            ops::gather(stream(), x, static_cast<int>(picking.axis), picking.indices, y);
            const Numbers table = x.values();
            Numbers expected(size_of(c.shape));
            for_each_pick(c.shape,
                          picking.table,
                          picking.axis,
                          picking.spread,
                          picking.indices.values(),
                          [&](std::size_t each, std::size_t picked) { expected[each] = table[picked]; });
            CHECK_EXACT(y, expected);
        });
    });
}

TEST_CASE("scatter_add loses nothing where indices repeat") {
    for_cases(numbers(), picked_shapes, {{9, 32}}, [](const Case& c) {
        for_pickings(c, [&](const Picking& picking) {
            // Every partial sum is exact, even in bf16.
            Numbers source = random_numbers(size_of(c.shape), 0, 2);
            for (double& value : source) value = std::floor(value);
            Numbers expected = tabulate<double>(size_of(picking.table), [](std::size_t i) { return i % 5; });
            const Array y(c.elem, picking.table, c.output, expected);
            ops::scatter_add(stream(),
                             Array(c.elem, c.shape, c.input, source),
                             static_cast<int>(picking.axis),
                             picking.indices,
                             y);
            for_each_pick(c.shape,
                          picking.table,
                          picking.axis,
                          picking.spread,
                          picking.indices.values(),
                          [&](std::size_t each, std::size_t picked) { expected[picked] += source[each]; });
            CHECK_EXACT(y, expected);
        });
    });
}

TEST_CASE("transpose of narrow matrices, either way") {
    for (const Elem elem : {Elem::u8, Elem::bf16, Elem::f32}) {
        for (const Shape& sides : {Shape{2, 1024}, Shape{3, 5501}, Shape{13, 1031}, Shape{31, 300}, Shape{130, 67}}) {
            for (const Shape& shape : {Shape{2, sides[0], sides[1]}, Shape{2, sides[1], sides[0]}}) {
                CAPTURE(shape, name_of(elem));
                const Array x = Array::random(elem, shape, Layout::dense, 0, 250);
                Shape turned;
                const Numbers expected = permuted(x.values(), shape, {0, 2, 1}, turned);
                const Array y(elem, turned);
                ops::transpose(stream(), x, y);
                CHECK_EXACT(y, expected);
            }
        }
    }
}
