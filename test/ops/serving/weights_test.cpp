// Products with quantised weights.
#include <cmath>
#include <numeric>
#include <random>

#include "ops/cases.hpp"
#include "runtime/refusal.hpp"

using namespace test;
using cubex::u8, cubex::u32;
namespace ops = cubex::ops;
using ops::WeightFormat;

namespace {

double signed_byte(u8 byte) { return static_cast<signed char>(byte); }

// Weight `i` of a row.
double decoded(WeightFormat format, const u8* row, std::size_t i) {
    const auto half = [](const u8* bytes) { return get(Elem::f16, bytes); };
    const auto nibble = [&](const u8* bytes) { return bytes[i % 16] >> (i & 16) / 4 & 15; };
    switch (format) {
        case WeightFormat::f32: return get(Elem::f32, row + 4 * i);
        case WeightFormat::f16: return half(row + 2 * i);
        case WeightFormat::bf16: return get(Elem::bf16, row + 2 * i);
        case WeightFormat::q4_0: return half(row + i / 32 * 18) * (nibble(row + i / 32 * 18 + 2) - 8);
        case WeightFormat::q8_0: return half(row + i / 32 * 34) * signed_byte(row[i / 32 * 34 + 2 + i % 32]);
        case WeightFormat::mxfp4: {
            constexpr double sizes[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6};
            const int code = nibble(row + i / 32 * 17 + 1);
            return std::ldexp(code < 8 ? sizes[code] : -sizes[code - 8], row[i / 32 * 17] - 127);
        }
        case WeightFormat::q4_k: {
            const u8* const block = row + i / 256 * 144;
            const std::size_t j = i % 256 / 32;
            const auto six = [&](std::size_t which) {
                const u8* const own = block + 4 + 4 * which;
                return j < 4 ? own[j] & 63 : (block[8 + j] >> 4 * which & 15) | own[j - 4] >> 6 << 4;
            };
            return half(block) * six(0) * (block[16 + j / 2 * 32 + i % 32] >> j % 2 * 4 & 15) -
                   half(block + 2) * six(1);
        }
        default: {
            const u8* const block = row + i / 256 * 210;
            const std::size_t side = i % 256 / 128;
            const int low = block[64 * side + i % 64] >> (i & 64) / 16 & 15;
            const int high = block[128 + 32 * side + i % 32] >> (i & 96) / 16 & 3;
            return half(block + 208) * signed_byte(block[192 + i % 256 / 16]) * (low + 16 * high - 32);
        }
    }
}

struct Matrix {
    ops::Weights packed;
    Numbers values;
};

// Random bytes, but for the scales, which leave weights of up to about 1.
Matrix random_matrix(WeightFormat format, std::size_t rows, std::size_t depth, bool is_gated) {
    if (format >= WeightFormat::int4) {
        const bool is_narrow = format == WeightFormat::int4;
        const Array codes(is_narrow ? Elem::u8 : Elem::i8, {rows, is_narrow ? depth / 2 : depth}, Layout::padded);
        const Array scales(Elem::f32, {rows, depth / 128});
        const Array restored(Elem::f32, {rows, depth});
        ops::quantize(stream(), Array::random(Elem::f32, {rows, depth}, Layout::dense, -1, 1), codes, scales, 128);
        ops::dequantize(stream(), codes, scales, restored, 128);
        return {ops::pack_weights(stream(), codes, scales, is_gated), restored.values()};
    }
    const std::size_t row_bytes = ops::weight_row_bytes(format, depth);
    std::mt19937 random(static_cast<u32>(rows + depth));
    auto bytes = tabulate<u8>(rows * row_bytes, [&](std::size_t) { return random(); });
    const auto set_each = [&](std::size_t first, std::size_t step, Elem elem, double low, double high) {
        for (std::size_t at = first; at < bytes.size(); at += step)
            put(elem, &bytes[at], std::uniform_real_distribution(low, high)(random));
    };
    switch (format) {
        case WeightFormat::f32: set_each(0, 4, Elem::f32, -1, 1); break;
        case WeightFormat::f16: set_each(0, 2, Elem::f16, -1, 1); break;
        case WeightFormat::bf16: set_each(0, 2, Elem::bf16, -1, 1); break;
        case WeightFormat::q4_0: set_each(0, 18, Elem::f16, -0.1, 0.1); break;
        case WeightFormat::q8_0: set_each(0, 34, Elem::f16, -0.01, 0.01); break;
        case WeightFormat::mxfp4: set_each(0, 17, Elem::u8, 120, 126); break;
        case WeightFormat::q6_k: set_each(208, 210, Elem::f16, -3e-4, 3e-4); break;
        default: set_each(0, 144, Elem::f16, 0, 2e-3), set_each(2, 144, Elem::f16, 0, 1e-2);
    }
    const cubex::Buffer uploaded = upload(bytes);
    return {ops::pack_weights(stream(), format, tensor(uploaded, {rows, row_bytes}), is_gated),
            tabulate<double>(rows * depth,
                             [&](std::size_t i) { return decoded(format, &bytes[i / depth * row_bytes], i % depth); })};
}

// A depth of whole blocks, which where they are short is not one of whole parts.
std::size_t depth_near(WeightFormat format, std::size_t wanted) {
    constexpr std::size_t blocks[] = {1, 1, 1, 32, 32, 256, 256, 32, 128, 128};
    const std::size_t block = blocks[static_cast<std::size_t>(format)];
    return (wanted + block - 1) / block * block;
}

void check_product(WeightFormat format, std::size_t rows, std::size_t results, std::size_t depth, bool is_gated,
                   bool accumulates, bool may_round, Layout layout) {
    CAPTURE(format, rows, results, depth, is_gated, accumulates, may_round, layout);
    const Matrix matrix = random_matrix(format, results, depth, is_gated);
    const std::size_t columns = is_gated ? results / 2 : results;
    const Array x = Array::random(Elem::f32, {rows, depth}, layout, -0.25, 0.25);
    const Array bias = Array::random(Elem::f32, {results}, Layout::dense, -1, 1);
    const Array y = Array::random(Elem::f32, {rows, columns}, layout, -1, 1, 2);
    const Numbers terms = x.values();
    const Numbers offsets = bias.values();
    Numbers expected = accumulates ? y.values() : Numbers(rows * columns);
    const auto sum = [&](std::size_t row, std::size_t result) {
        return std::inner_product(&terms[row * depth],
                                  &terms[row * depth] + depth,
                                  &matrix.values[result * depth],
                                  offsets[result]);
    };
    for (std::size_t i = 0; i < expected.size(); ++i) {
        const double first = sum(i / columns, i % columns);
        expected[i] += is_gated ? first / (1 + std::exp(-first)) * sum(i / columns, columns + i % columns) : first;
    }
    ops::weight_matmul(stream(), x, matrix.packed, y, {bias, accumulates, may_round});
    CHECK_NEAR(y.values(), expected, may_round ? 2e-2 : 1e-5, 2);
}

}  // namespace

TEST_CASE("every format's weights are decoded, and multiplied") {
    for (u8 nth = 0; nth <= static_cast<u8>(WeightFormat::int8); ++nth) {
        const WeightFormat format{nth};
        CAPTURE(format);
        const std::size_t depth = depth_near(format, 470);
        const Matrix matrix = random_matrix(format, 19, depth, false);
        const Array y(Elem::f32, {4, depth}, Layout::spaced);
        ops::weight_rows(stream(), matrix.packed, upload<u32>({18, 0, 19, ~0U}), y);
        const auto expected = tabulate<double>(4 * depth, [&](std::size_t i) {
            return i < depth ? matrix.values[18 * depth + i] : i < 2 * depth ? matrix.values[i - depth] : 0;
        });
        CHECK_NEAR(y.values(), expected, format == WeightFormat::q4_k || format >= WeightFormat::q6_k ? 1e-7 : 0, 1);

        check_product(format, 1, 37, depth, false, false, false, Layout::dense);
        for (const std::size_t rows : {1U, 2U, 3U})
            check_product(format, rows, 18, depth, rows == 2, true, true, Layout::dense);
        check_product(format, 5, 18, depth, true, true, false, Layout::shifted);
        check_product(format, 6, 20, depth_near(format, 128), nth % 2 == 0, false, true, Layout::dense);
    }
}

TEST_CASE("a product with weights, of other sizes") {
    check_product(WeightFormat::q4_0, 1, 6, 4256, true, true, false, Layout::dense);
    check_product(WeightFormat::q4_0, 1, 6, 4256, false, false, true, Layout::dense);
    check_product(WeightFormat::q4_0,
                  1,
                  std::size_t{device().properties().cores} * 64 + 5,
                  64,
                  false,
                  false,
                  true,
                  Layout::dense);
    check_product(WeightFormat::bf16, 2, 131, 528, false, true, false, Layout::padded);
    check_product(WeightFormat::q4_0, 35, 130, 544, false, true, true, Layout::reversed);
    check_product(WeightFormat::bf16, 40, 70, 90, true, false, true, Layout::dense);
    check_product(WeightFormat::f16, 9, 1, 3, false, false, true, Layout::spaced);
    check_product(WeightFormat::q8_0, 0, 2, 32, false, false, true, Layout::dense);
}

TEST_CASE("a product that may round keeps terms of any size, and a NaN") {
    const Matrix matrix = random_matrix(WeightFormat::q4_0, 3, 64, false);
    for (const double size : {0.0, 0x1p-90, 0x1p100, not_a_number}) {
        Numbers terms(64);
        terms[5] = size;
        terms[40] = -size / 1024;
        const Array y(Elem::f32, {1, 3});
        ops::weight_matmul(stream(),
                           Array(Elem::f32, {1, 64}, Layout::dense, terms),
                           matrix.packed,
                           y,
                           {.may_round = true});
        Numbers expected(3);
        for (std::size_t i = 0; i < 3; ++i)
            expected[i] = size * (matrix.values[64 * i + 5] - matrix.values[64 * i + 40] / 1024);
        CHECK_NEAR(y.values(), expected, 1e-5, std::isnan(size) ? 1 : size);
    }
}

TEST_CASE("weights name what they cannot take") {
    const Array bytes(Elem::u8, {3, 20});
    CHECK_REFUSED(void(ops::pack_weights(stream(), WeightFormat::q4_0, bytes)),
                  invalid_argument,
                  "a block of q4_0 has 18");
    CHECK_REFUSED(void(ops::pack_weights(stream(), WeightFormat::f16, bytes, true)),
                  invalid_argument,
                  "even number of rows");
    CHECK_REFUSED(void(ops::weight_row_bytes(WeightFormat::q6_k, 576)), invalid_argument, "not whole blocks of q6_k");
    Matrix matrix = random_matrix(WeightFormat::f16, 3, 10, false);
    const Array y(Elem::f32, {1, 3});
    CHECK_REFUSED(ops::weight_matmul(stream(), Array(Elem::f32, {1, 11}), matrix.packed, y),
                  invalid_argument,
                  "the weights' depth, 10");
    matrix.packed.format = WeightFormat::f32;
    CHECK_REFUSED(ops::weight_matmul(stream(), Array(Elem::f32, {1, 10}), matrix.packed, y),
                  invalid_argument,
                  "weights.len()");
    CHECK(y.is_untouched());
}
