// Matrix products, in shapes that reach each variant.

#include <cmath>

#include "ops/cases.hpp"
#include "ops/products.hpp"
#include "runtime/refusal.hpp"

using namespace test;
namespace ops = cubex::ops;

#define REFUSED(call, words) CHECK_REFUSED(ops::call, invalid_argument, words)

namespace {

// tf32 is f32 with a precision.
struct Kind {
    Elem elem;
    ops::Precision precision = ops::Precision::full;
    bool adds = false;
    bool is_wide = false;  // whether its output is of f32 anyway

    [[nodiscard]] bool is_fp8() const { return elem == Elem::e4m3 || elem == Elem::e5m2; }
    [[nodiscard]] Elem result() const {
        if (is_wide) return Elem::f32;
        return elem == Elem::i8 ? Elem::i32 : is_fp8() ? Elem::bf16 : elem;
    }

    // Vulkan's three products of bf16 leave out that of the two low parts.
    [[nodiscard]] double tolerance() const {
        return product_tolerance(result()) + (precision == ops::Precision::tf32 ? 0x1p-12 : 0);
    }

    // Those of tf32 lose no bits, and those of fp8 are summed exactly by any matrix unit.
    [[nodiscard]] Array random(const Shape& shape, Layout layout, unsigned seed) const {
        const double most = elem == Elem::i8 ? 127 : 1;
        Numbers values = random_numbers(size_of(shape), -most, most, seed);
        for (double& x : values)
            x = precision == ops::Precision::tf32 ? rounded(Elem::f16, x) : is_fp8() ? std::round(8 * x) / 8 : x;
        return {elem, shape, layout, values};
    }
};

constexpr Kind tf32{Elem::f32, ops::Precision::tf32};
const std::vector<Kind> kinds{
    {Elem::bf16}, {Elem::f16}, {Elem::f32}, tf32, {Elem::i8}, {Elem::e4m3}, {Elem::e5m2}, {Elem::f64}};
constexpr Layout by_rows = Layout::dense;
constexpr Layout by_columns = Layout::reversed;

void check(Kind kind, const Shape& left, const Shape& right, const Shape& both, Layout of_a, Layout of_b,
           Layout of_output = by_rows) {
    if (!is_usable(kind.elem)) return;
    CAPTURE(name_of(kind.elem), kind.precision, kind.adds, kind.is_wide, left, right, of_a, of_b, of_output);
    const Array a = kind.random(left, of_a, 1);
    const Array b = kind.random(right, of_b, 2);
    const Array output(kind.result(), both, of_output, kind.adds ? random_numbers(size_of(both), -9, 9, 3) : Numbers{});
    Numbers expected = kind.adds ? output.values() : Numbers(size_of(both));
    (kind.adds ? ops::matmul_add : ops::matmul)(stream(), a, b, output, kind.precision);

    const auto batch_of = [](const Shape& shape) { return Shape(shape.begin(), shape.end() - 2); };
    const std::size_t rows = left.end()[-2];
    const std::size_t depth = left.back();
    const std::size_t columns = right.back();
    const Numbers x = a.values();
    const Numbers y = b.values();
    for (std::size_t i = 0; i < size_of(batch_of(both)); ++i) {
        const Shape at = coordinates(batch_of(both), i);
        add_product(x.data() + index_of(batch_of(left), at) * rows * depth,
                    y.data() + index_of(batch_of(right), at) * depth * columns,
                    expected.data() + i * rows * columns,
                    rows,
                    depth,
                    columns);
    }
    // Rounding follows the partial sums, which grow as the root of the depth.
    CHECK_NEAR(output.values(), expected, kind.tolerance(), std::max(1.0, std::sqrt(depth) / 4));
}

void check(Kind kind, std::size_t rows, std::size_t depth, std::size_t columns, Layout of_a, Layout of_b,
           Layout of_output = by_rows) {
    check(kind, {rows, depth}, {depth, columns}, {rows, columns}, of_a, of_b, of_output);
}

// With 272 columns, more large tiles than the device has cores.
std::size_t many_rows() {
    return 64 * std::size_t{std::min(device().properties().cores, device().properties().is_gpu ? 256U : 4U)} + 16;
}

}  // namespace

TEST_CASE("matmul of each type, with one row, few, some and many") {
    for (const Kind kind : kinds) {
        for (const Layout of_b : {by_rows, by_columns}) {
            check(kind, 1, 2128, 80, by_rows, of_b);
            check(kind, 3, 1104, 48, by_rows, of_b);
            check(kind, 80, 144, 112, by_rows, of_b);
        }
        check(kind, many_rows(), 48, 272, by_rows, by_columns);
    }
}

TEST_CASE("matmul_add adds to its output, and narrow floats may give f32") {
    std::vector<Kind> all;
    for (Kind kind : kinds) {
        kind.adds = true;
        all.push_back(kind);
        kind.is_wide = bytes_of(kind.result()) == 2;
        kind.adds = kind.elem != Elem::f16 && kind.elem != Elem::e5m2;
        if (kind.is_wide) all.push_back(kind);
    }
    for (const Kind kind : all) {
        check(kind, 1, 144, 48, by_rows, by_columns);
        check(kind, 19, 2064, 32, by_rows, by_columns, Layout::spaced);
        check(kind, 80, 48, 112, by_rows, by_columns, by_columns);
        check(kind, 8, 0, 8, by_rows, by_rows);
    }
    check(all[0], many_rows() + 128, 48, 272, by_rows, by_columns);
    check(all[1], {3, 70, 64}, {3, 64, 61}, {3, 70, 61}, by_rows, Layout::aligned);
}

TEST_CASE("matmul_add rounds once") {
    const Array sum(Elem::bf16, {1, 1}, by_rows, {1});
    ops::matmul_add(stream(),
                    Array(Elem::bf16, {1, 2}, by_rows, {256, 1}),
                    Array(Elem::bf16, {2, 1}, by_rows, {1, 1}),
                    sum);
    CHECK_EXACT(sum, {258});
}

TEST_CASE("matmul with a depth that is cut into a few parts, or many") {
    for (const Kind kind : {kinds[0], kinds[2], tf32, kinds[4], kinds[5], kinds[7]}) {
        check(kind, 17, 6160, 19, by_rows, by_columns);
        check(kind, {2, 24, 1040}, {2, 1040, 16}, {2, 24, 16}, by_rows, by_rows, Layout::padded);
    }
    check(kinds[1], 32, 4104, 24, by_columns, by_rows);
    check(kinds[1], 9, 4099, 7, Layout::spaced, Layout::spaced, by_columns);
}

TEST_CASE("matmul of seeded shapes, which reach each tiling of a large device") {
    if (!device().properties().is_gpu) SKIP("their products take a processor too long");
    const Numbers draws = random_numbers(3UL * 96, 0, 1, 7);
    for (std::size_t i = 0; i < draws.size() / 3; ++i) {
        const auto extent = [&](std::size_t axis, double bits) {
            return 8 * static_cast<std::size_t>(std::exp2(bits * draws[3 * i + axis]));
        };
        Kind kind = kinds[i % 2 == 0 ? 0 : i / 2 % kinds.size()];
        kind.adds = i % 5 == 0;
        const std::size_t rows = extent(0, 9) + i % 3;
        const std::size_t columns = extent(1, 9);
        const std::size_t depth = std::min(extent(2, 9), 16 + (std::size_t{1} << 23) / (rows * columns) * 16);
        check(kind, rows, depth, columns, i % 9 == 0 ? by_columns : by_rows, i % 3 == 0 ? by_rows : by_columns);
    }
}

TEST_CASE("tf32 keeps an infinity, on tensor cores that take it only as bf16 too") {
    if (!device().properties().is_gpu) SKIP("its product takes a processor too long");
    Numbers left(400UL * 136, 1);
    left[0] = infinity;
    left[136] = -0x1p120;
    const Array sums(Elem::f32, {400, 392});
    ops::matmul(stream(),
                Array(Elem::f32, {400, 136}, by_rows, left),
                Array(Elem::f32, {136, 392}, by_rows, Numbers(136UL * 392, 2)),
                sums,
                ops::Precision::tf32);
    Numbers expected(400UL * 392, 272);
    std::fill_n(std::fill_n(expected.begin(), 392, infinity), 392, -0x1p121);
    CHECK_NEAR(sums.values(), expected, 0x1p-20);
    check(tf32, 400, 136, 392, by_columns, by_columns);
}

TEST_CASE("matmul of large operands that are not aligned") {
    check(kinds[0], 193, 67, 195, by_rows, by_rows);
    check(kinds[2], {2, 192, 65}, {1, 65, 193}, {2, 192, 193}, by_columns, Layout::shifted);
}

TEST_CASE("matmul with either operand transposed") {
    for (const Elem elem : {Elem::f16, Elem::f32}) {
        for (const Layout of_a : {by_rows, by_columns}) {
            for (const Layout of_b : {by_rows, by_columns}) check({elem}, many_rows(), 72, 272, of_a, of_b);
        }
    }
}

TEST_CASE("matmul deeper than any ring of stages") {
    check({Elem::bf16}, 72, 1096, 16, by_rows, by_rows);
    check({Elem::bf16}, 16, 712, 8, by_columns, by_columns);
    check({Elem::e4m3}, 80, 1040, 16, by_rows, by_columns);
}

TEST_CASE("matmul of whole tiles, shallow and deep") {
    check({Elem::f16}, 128, 2048, 256, by_rows, by_rows);
    check({Elem::bf16}, 128, 2112, 128, by_rows, by_columns);
    check({Elem::bf16}, 256, 320, 128, by_rows, by_columns);
    check({Elem::f16}, {2, 128, 192}, {1, 192, 128}, {2, 128, 128}, Layout::aligned, Layout::aligned, by_columns);
    check({Elem::f16}, 128, 0, 128, by_rows, by_rows);
}

TEST_CASE("matmul around the edges of its tiles") {
    const Shape extents = around({16, 64, 128});
    for (std::size_t i = 0; i < 2 * extents.size(); ++i) {
        const auto extent = [&](std::size_t step, std::size_t first) {
            return extents[(i * step + first + i / extents.size()) % extents.size()];
        };
        check(kinds[i % 5],
              extent(1, 0),
              extent(3, 5),
              extent(7, 9),
              i % 3 == 0 ? by_columns : by_rows,
              i % 2 == 0 ? by_columns : by_rows);
    }
    check({Elem::bf16}, 8, 0, 8, by_rows, by_rows);
}

TEST_CASE("matmul in any layout") {
    for (const Layout layout : layouts) {
        for (const Kind kind : {kinds[0], kinds[2], kinds[4]}) {
            check(kind, 56, 48, 80, layout, by_rows, layout);
            check(kind, 5, 40, 24, layout, layout, by_rows);
        }
    }
}

TEST_CASE("matmul writes nothing past the end of an aligned row that is not of whole lines") {
    for (const Kind kind : {kinds[0], tf32, kinds[4]}) {
        for (const std::size_t rows : {3U, 70U}) check(kind, rows, 64, 61, by_rows, by_columns, Layout::aligned);
    }
}

TEST_CASE("matmul in batches, which broadcast") {
    for (const Kind kind : {kinds[0], kinds[2]}) {
        for (const Layout layout : {Layout::dense, Layout::padded, Layout::spaced}) {
            check(kind, {3, 24, 16}, {3, 16, 40}, {3, 24, 40}, layout, layout, layout);
            check(kind, {3, 24, 16}, {16, 40}, {3, 24, 40}, layout, layout, layout);
            check(kind, {5, 1, 16}, {1, 16, 8}, {5, 1, 8}, layout, layout, layout);
            check(kind, {2, 1, 8, 16}, {3, 16, 8}, {2, 3, 8, 8}, layout, layout, layout);
        }
        check(kind, {8, 16}, {16, 8}, {2, 8, 8}, by_rows, by_rows);
        check(kind, {0, 8, 16}, {16, 8}, {0, 8, 8}, by_rows, by_rows);
    }
}

TEST_CASE("matmul sums narrow floats in f32, and keeps all of an f32 unless it is asked not to") {
    // 256 + 512 / 4 would stay 256 in bf16.
    Numbers row(528, 0.25);
    std::fill_n(row.begin(), 16, 16);
    for (const Elem elem : {Elem::bf16, Elem::e4m3}) {
        const Array sum(Elem::bf16, {1, 1});
        ops::matmul(stream(),
                    Array(elem, {1, 528}, by_rows, row),
                    Array(elem, {528, 1}, by_rows, Numbers(528, 1)),
                    sum);
        CHECK_EXACT(sum, {384});
    }
    const Array a(Elem::f32, {64, 64}, by_rows, Numbers(4096, 1 + 0x1p-16));
    const Array ones(Elem::f32, {64, 64}, by_columns, Numbers(4096, 1));
    const Array sums(Elem::f32, {64, 64});
    ops::matmul(stream(), a, ones, sums);
    CHECK_EXACT(sums, Numbers(4096, 64 + 0x1p-10));
    ops::matmul(stream(), a, ones, sums, ops::Precision::tf32);
    CHECK_NEAR(sums.values(), Numbers(4096, 64), 0x1p-16);
}

TEST_CASE("what matmul refuses") {
    const Array a(Elem::f16, {2, 3});
    const Array b(Elem::f16, {3, 4});
    const Array output(Elem::f16, {2, 4});
    const Array square(Elem::f16, {2, 2});
    const cubex::Stream s = stream();
    REFUSED(matmul(s, a, a, output), "a [2, 3] must have as many columns as b [2, 3] has rows");
    REFUSED(matmul(s, a, b, square), "output [2, 2] must have the rows of a [2, 3] and the columns of b [3, 4]");
    REFUSED(matmul(s, Array(Elem::f16, {3}), b, output), "a [3] must have at least two axes");
    REFUSED(matmul(s, Array(Elem::f16, {5, 2, 3}), b, output),
            "the batch of a [5, 2, 3] does not broadcast to that of output [2, 4]");
    REFUSED(matmul(s, a, Array(Elem::f32, {3, 4}), output), "a holds f16, but b holds f32");
    REFUSED(matmul(s, Array(Elem::i8, {2, 3}), Array(Elem::i8, {3, 4}), output), "output holds f16, and must hold i32");
    REFUSED(matmul_add(s, a, b, Array(Elem::bf16, {2, 4})), "output holds bf16, and must hold f16 or f32");
    REFUSED(matmul(s, a, b, output, ops::Precision::tf32), "a holds f16, and must hold f32");
    REFUSED(matmul(s, square, square, square), "output overlaps a");
    CHECK((output.is_untouched() && square.is_untouched()));
}
