// Quantisation.
#include <cmath>

#include "ops/cases.hpp"

using namespace test;
namespace ops = cubex::ops;

namespace {

double largest_code(Elem code) {
    return code == Elem::u8 ? 7 : code == Elem::i8 ? 127 : code == Elem::e4m3 ? 448 : 57344;
}

Shape with_columns(Shape shape, std::size_t divisor) {
    shape.back() = (shape.back() + divisor - 1) / divisor;
    return shape;
}

Numbers unpacked(const Numbers& bytes, std::size_t count, std::size_t columns) {
    return tabulate<double>(count, [&](std::size_t i) {
        const std::size_t column = i % columns;
        const int half =
            static_cast<int>(bytes[i / columns * ((columns + 1) / 2) + column / 2]) >> (column % 2 * 4) & 15;
        return (half ^ 8) - 8;
    });
}

void check_round_trip(const Case& c, Elem code, std::size_t block) {
    CAPTURE(name_of(code), block);
    const std::size_t columns = c.shape.back();
    const Shape scale_shape = block == 0 ? Shape{1} : with_columns(c.shape, block);
    const Array x = Array::random(c.elem, c.shape, c.input, -50, 30);
    const Array codes(code, with_columns(c.shape, code == Elem::u8 ? 2 : 1), c.output);
    const Array scales(Elem::f32, scale_shape, c.output);
    const Array y(c.elem, c.shape, c.input);
    ops::quantize(stream(), x, codes, scales, block);
    ops::dequantize(stream(), codes, scales, y, block);

    const Numbers values = x.values();
    const auto block_of = [&](std::size_t i) {
        return block == 0 ? 0 : i / columns * scale_shape.back() + i % columns / block;
    };
    Numbers expected(size_of(scale_shape));
    for (std::size_t i = 0; i < values.size(); ++i)
        expected[block_of(i)] = std::max(expected[block_of(i)], std::abs(values[i]) / largest_code(code));
    const Numbers factors = scales.values();
    CHECK_NEAR(factors, expected, 0x1p-22);

    // A quotient that is nearly a tie may go either way.
    const Numbers found = code == Elem::u8 ? unpacked(codes.values(), values.size(), columns) : codes.values();
    CHECK_NEAR(found,
               tabulate<double>(values.size(),
                                [&](std::size_t i) {
                                    const auto nearest = [&](double error) {
                                        const double quotient = values[i] / factors[block_of(i)] * (1 + error);
                                        return cubex::detail::is_int(code) ? std::nearbyint(quotient)
                                                                           : rounded(code, quotient);
                                    };
                                    return found[i] == nearest(0x1p-21) ? found[i] : nearest(-0x1p-21);
                                }),
               0.0);
    CHECK_NEAR(y.values(),
               tabulate<double>(values.size(), [&](std::size_t i) { return found[i] * factors[block_of(i)]; }),
               1.1 * precision(c.elem),
               0x1p-14);
}

const std::vector elements{Elem::f32, Elem::bf16, Elem::f16};

}  // namespace

TEST_CASE("every code, by block and by tensor") {
    for_cases(elements, {}, {{3, 2, 80}}, [](const Case& c) {
        for (const Elem code : {Elem::i8, Elem::u8, Elem::e4m3, Elem::e5m2}) {
            for (const std::size_t block : {0U, 32U}) check_round_trip(c, code, block);
        }
    });
}

TEST_CASE("blocks that are small, large or cut short") {
    for_cases(elements, in_rows(3, around({8, 64, 2048}), {{0, 4}, {4099}, {100, 2}}), {}, [](const Case& c) {
        for (const std::size_t block : {0U, 2U, 10U, 64U, 4096U})
            check_round_trip(c, block % 4 == c.shape.back() % 4 ? Elem::i8 : Elem::u8, block);
        check_round_trip(c, Elem::i8, 7);
    });
}

TEST_CASE("a block of zeros has a scale of 0, and one with a NaN comes back as NaN") {
    const Array x(Elem::f32, {6}, Layout::dense, {0, 0, 1, not_a_number, -254, 2});
    const Array codes(Elem::i8, {6});
    const Array scales(Elem::f32, {3});
    ops::quantize(stream(), x, codes, scales, 2);
    ops::dequantize(stream(), codes, scales, x, 2);
    CHECK_NEAR(scales.values(), {0, not_a_number, 2}, 0x1p-22);
    CHECK_EXACT(codes, {0, 0, 0, 0, -127, 1});
    CHECK_NEAR(x.values(), {0, 0, not_a_number, not_a_number, -254, 2}, 0x1p-22);
}
