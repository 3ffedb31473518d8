// Element-wise operations, casts and fills.
#include <cmath>

#include "ops/cases.hpp"

using namespace test;
namespace ops = cubex::ops;

namespace {

const std::vector shapes = in_rows(3, around({8, 32, 1024, 2048}), {{0, 5}, {700, 3}, {5, 1, 7}, {4099}, eight_axes});
const std::vector<Shape> common{{3, 4, 48}};

const std::vector<Elem> every_type{Elem::boolean,
                                   Elem::i8,
                                   Elem::u8,
                                   Elem::i16,
                                   Elem::u16,
                                   Elem::i32,
                                   Elem::u32,
                                   Elem::i64,
                                   Elem::u64,
                                   Elem::e4m3,
                                   Elem::e5m2,
                                   Elem::f16,
                                   Elem::bf16,
                                   Elem::f32,
                                   Elem::f64};

Numbers mapped(Numbers values, const std::function<double(double)>& f) {
    std::ranges::transform(values, values.begin(), f);
    return values;
}

}  // namespace

TEST_CASE("add broadcasts either input") {
    for_cases(numbers(), shapes, common, [](const Case& c) {
        Shape column = c.shape;
        column.back() = 1;
        for (const Shape& other : {c.shape, column, Shape{c.shape.back()}}) {
            CAPTURE(other);
            const Array a = Array::random(c.elem, c.shape, c.input, 0, 100);
            const Array b = Array::random(c.elem, other, c.output, 0, 100, 2);
            const Array sum(c.elem, c.shape, c.output);
            other == column ? ops::add(stream(), b, a, sum) : ops::add(stream(), a, b, sum);
            const Numbers x = a.values();
            const Numbers y = b.values();
            CHECK_EXACT(sum, tabulate<double>(x.size(), [&](std::size_t i) {
                            return rounded(c.elem, x[i] + y[index_of(other, coordinates(c.shape, i))]);
                        }));
        }
    });
}

TEST_CASE("add broadcasts along any axes of odd lengths, in place") {
    for (const Shape& shape : {Shape{1, 1, 3}, Shape{5, 600, 3}, Shape{4, 7, 49}, Shape{3, 2, 1025}}) {
        for (const Shape& other : {shape, Shape{1, shape[1], 1}, Shape{shape[0], 1, shape[2]}, Shape{1, 1, shape[2]}}) {
            for (const Elem elem : {Elem::bf16, Elem::f32}) {
                CAPTURE(shape, other, name_of(elem));
                const Array a = Array::random(elem, shape, Layout::dense, 0, 100);
                const Array b = Array::random(elem, other, Layout::dense, 0, 100, 2);
                const Numbers x = a.values();
                const Numbers y = b.values();
                ops::add(stream(), a, b, a);
                CHECK_EXACT(a, tabulate<double>(x.size(), [&](std::size_t i) {
                                return rounded(elem, x[i] + y[index_of(other, coordinates(shape, i))]);
                            }));
            }
        }
    }
}

TEST_CASE("each operation on two inputs") {
    using Op = void (*)(const cubex::Stream&, const ops::Input&, const ops::Input&, const ops::Output&);
    const std::pair<Op, Numbers> results[] = {{ops::subtract, {4, -6, 0, 10}},
                                              {ops::multiply, {12, 27, 25, 24}},
                                              {ops::minimum, {2, 3, 5, 2}},
                                              {ops::maximum, {6, 9, 5, 12}}};
    for (const Elem elem : numbers()) {
        CAPTURE(name_of(elem));
        const Array a(elem, {4}, Layout::dense, {6, 3, 5, 12});
        const Array b(elem, {4}, Layout::dense, {2, 9, 5, 2});
        const Array y(elem, {4});
        for (const auto& [op, expected] : results) {
            op(stream(), a, b, y);
            CHECK_EXACT(y, mapped(expected, [=](double x) { return rounded(elem, x); }));
        }
        ops::divide(stream(), a, b, a);
        CHECK_NEAR(a.values(), {3, rounded(elem, 1 / 3.0), 1, 6}, 4 * precision(elem));
    }
    const Array a(Elem::f32, {2}, Layout::dense, {not_a_number, 1});
    const Array b(Elem::f32, {2}, Layout::dense, {1, not_a_number});
    const Array y(Elem::f32, {2});
    for (const Op op : {ops::minimum, ops::maximum}) {
        op(stream(), a, b, y);
        CHECK_EXACT(y, {not_a_number, not_a_number});
    }
}

TEST_CASE("each operation on one input") {
    using Op = void (*)(const cubex::Stream&, const ops::Input&, const ops::Output&);
    const std::pair<Op, double (*)(double)> references[] = {
        {ops::negate, [](double x) { return -x; }},
        {ops::abs, [](double x) { return std::abs(x); }},
        {ops::exp, [](double x) { return std::exp(x); }},
        {ops::log, [](double x) { return std::log(x); }},
        {ops::sqrt, [](double x) { return std::sqrt(x); }},
        {ops::tanh, [](double x) { return std::tanh(x); }},
        {ops::sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); }},
        {ops::relu, [](double x) { return x < 0 ? 0 : x; }},
        {ops::silu, [](double x) { return x / (1 + std::exp(-x)); }},
        {ops::gelu, [](double x) { return x * std::erfc(-x / std::sqrt(2)) / 2; }}};
    for_cases(floats(), {}, {{5, 48}}, [&](const Case& c) {
        Numbers values = random_numbers(size_of(c.shape), -6, 6);
        values[7] = not_a_number;
        const Array x(c.elem, c.shape, c.input, values);
        for (std::size_t which = 0; which < std::size(references); ++which) {
            CAPTURE(which);
            const Array y(c.elem, c.shape, c.output);
            references[which].first(stream(), x, y);
            CHECK_NEAR(y.values(),
                       mapped(x.values(), references[which].second),
                       precision(c.elem) * (precision(c.elem) > 1e-6 ? 2 : 16),
                       1.0);
        }
    });
}

TEST_CASE("cast between every pair of types") {
    for (const Elem from : usable(every_type)) {
        const Array x(from, {6}, Layout::shifted, {0, 1, 2.5, 7, 96, 0.375});
        for (const Elem to : usable(every_type)) {
            CAPTURE(name_of(from), name_of(to));
            const Array y(to, {6});
            ops::cast(stream(), x, y);
            CHECK_EXACT(y, mapped(x.values(), [=](double value) {
                            return to == Elem::boolean ? value != 0 : rounded(to, value);
                        }));
        }
    }
}

TEST_CASE("cast rounds once, and saturates") {
    for_cases({Elem::bf16, Elem::f16}, shapes, common, [](const Case& c) {
        const Array x = Array::random(Elem::f32, c.shape, c.input, -100, 100);
        const Array narrow(c.elem, c.shape, c.output);
        ops::cast(stream(), x, narrow);
        const Numbers expected = mapped(x.values(), [&](double value) { return rounded(c.elem, value); });
        CHECK_EXACT(narrow, expected);
        ops::cast(stream(), narrow, x);
        CHECK_EXACT(x, expected);
    });
    const Array x(Elem::f64, {4}, Layout::dense, {1 + 0x1p-8 + 0x1p-40, -300.5, 1e30, not_a_number});
    const Array half(Elem::bf16, {4});
    const Array whole(Elem::i8, {4});
    ops::cast(stream(), x, half);
    ops::cast(stream(), x, whole);
    CHECK(half.values()[0] == 1 + 0x1p-7);
    CHECK_EXACT(whole, {1, -128, 127, 0});
}

TEST_CASE("fill") {
    for_cases(one_of_each_size, shapes, common, [](const Case& c) {
        const Array y(c.elem, c.shape, c.output);
        ops::fill(stream(), y, 37);
        CHECK_EXACT(y, Numbers(size_of(c.shape), 37));
    });
    cubex::Buffer<cubex::u64> words = filled<cubex::u64>(2);
    ops::fill(stream(), words, ~cubex::u64{1});
    CHECK(words.download() == std::vector(2, ~cubex::u64{1}));
}
