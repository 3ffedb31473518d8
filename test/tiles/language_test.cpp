// What each word of the tile language means, on a matrix that fills its tile and on one that does not.
#include <catch2/generators/catch_generators.hpp>

#include "language.cubex.hpp"
#include "reference.hpp"

namespace {

using std::size_t;

// An input and an output of at most 8 x 32.
struct Pair {
    bool is_ragged = GENERATE(false, true);
    test::Matrix<float> x{is_ragged ? 7U : 8U, is_ragged ? 29U : 32U, 1, is_ragged};
    test::Matrix<float> y{x.rows, x.columns, 2, false, is_ragged ? 3U : 4U};

    [[nodiscard]] double at(size_t row, size_t column) const {
        return row < x.rows && column < x.columns ? x(row, column) : 0;
    }
    template <class Wanted> void check(const Wanted& wanted) const {
        CHECK(y.difference(wanted) == test::no_difference);
    }
};

}  // namespace

TEST_CASE_METHOD(Pair, "a fn of tiles may branch and capture, and a row broadcasts") {
    language::bend(test::stream(), x.tensor(), -5, y.tensor());
    check([&](size_t i, size_t j) { return at(i, j) < 0 ? -5 : at(i, j) * at(0, j); });
}

TEST_CASE_METHOD(Pair, "a scan and a reduction take a user's join") {
    language::join(test::stream(), x.tensor(), y.tensor());
    check([&](size_t i, size_t j) {
        double widest = 0;
        for (size_t row = 0; row < 8; ++row) widest = std::max(widest, std::abs(at(row, j)));
        while (j > 0 && at(i, j) <= 0) --j;
        return at(i, j) + widest;
    });
}

TEST_CASE_METHOD(Pair, "tiles are turned, cut and stacked") {
    language::swap_halves(test::stream(), x.tensor(), y.tensor());
    check([&](size_t i, size_t j) { return at(i, j ^ 16); });
}

TEST_CASE_METHOD(Pair, "a load gives zeros before the start and after the end") {
    const int down = GENERATE(-3, 2);
    const cubex::i64 across = GENERATE(cubex::i64{-4}, 5, cubex::i64{1} << 32, -(cubex::i64{1} << 32));
    GENERATE(language::shift, language::shift_widely)(test::stream(), x.tensor(), down, across, y.tensor());
    check([&](size_t i, size_t j) { return at(i + static_cast<size_t>(down), j + static_cast<size_t>(across)); });
}

TEST_CASE_METHOD(Pair, "rows are gathered, and scattered with atomic addition") {
    const std::vector<cubex::i32> from{3, -1, 0, 6, 100, 2, 2, 5};
    const std::vector<cubex::u32> to{1, 0, 1, 4, 2, 1, 50, 6};
    language::move_rows(test::stream(), x.tensor(), test::upload(from), test::upload(to), y.tensor());
    check([&](size_t i, size_t j) {
        return y(i, j) +
               test::sum_over(8, [&](size_t k) { return to[k] == i ? at(static_cast<size_t>(from[k]), j) : 0; });
    });
}

TEST_CASE_METHOD(Pair, "a scalar statement among tiles runs once for each cube") {
    auto count = test::upload(std::vector<cubex::u32>{0});
    test::Matrix<float> total(1, x.rows, 3);
    language::tally(test::stream(), x.tensor(), count, total.buffer);
    CHECK(count.download()[0] == x.rows - 1);
    const auto wanted = [&](size_t, size_t i) {
        return total(0, i) + (i == 1 ? 0 : test::sum_over(32, [&](size_t j) { return at(i, j); }));
    };
    CHECK(total.difference(wanted) == test::no_difference);
}

TEST_CASE_METHOD(Pair, "a fn reads a buffer that changes, as it is where the fn stands") {
    language::rotate(test::stream(), y.tensor());
    check([&](size_t i, size_t j) { return y((i + 2) % y.rows, j); });
}

TEST_CASE_METHOD(Pair, "a fn reads two buffers that change") {
    test::Matrix<float> more(x.rows, x.columns, 3);
    language::add_turned(test::stream(), x.tensor(), y.tensor(), more.tensor());
    check([&](size_t i, size_t j) { return 7 - i < y.rows ? y(7 - i, j) + at(7 - i, j) : 0; });
}

TEST_CASE_METHOD(Pair, "a shared array leads from tiles to units and back") {
    language::mirror(test::stream(), x.tensor(), y.tensor());
    check([&](size_t i, size_t j) { return at(i, 31 - j); });
}

TEST_CASE_METHOD(Pair, "dot takes computed operands of each type") {
    using namespace language;
    GENERATE(gram_i8, gram_e4m3, gram_bf16, gram_tf32, gram_f64)(test::stream(), x.tensor(), y.tensor());
    check([&](size_t i, size_t j) {
        return j < 16 ? 64 * test::sum_over(32, [&](size_t k) { return at(i, k) * at(j, k); }) : y(i, j);
    });
}

TEST_CASE_METHOD(Pair, "the fast exponentials of minus infinity are 0") {
    language::exponentials(test::stream(), x.tensor(), y.tensor());
    check([&](size_t i, size_t j) { return at(i, j) < 0 ? 0 : 2; });
}
