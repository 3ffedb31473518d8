// The operations beside f64 on numbers at the edges: the largest and the least, constant rows, one value that dwarfs
// very many others, and repeated indices.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "ops/cases.hpp"

using namespace test;
namespace ops = cubex::ops;

namespace {

double largest(Elem elem) {
    return elem == Elem::f16    ? 65504
           : elem == Elem::bf16 ? 0x1.FEp127
           : elem == Elem::f32  ? 0x1.FFFFFEp127
                                : std::numeric_limits<double>::max();
}

double least_normal(Elem elem) { return elem == Elem::f16 ? 0x1p-14 : elem == Elem::f64 ? 0x1p-1022 : 0x1p-126; }

// Of the type in which it is computed.
double inner_precision(Elem elem) { return std::min(precision(elem), 0x1p-24); }

using Row = std::vector<long double>;

Numbers rounded_all(Elem elem, const Row& exact) {
    return tabulate<double>(exact.size(), [&](std::size_t i) { return rounded(elem, static_cast<double>(exact[i])); });
}

// A row of each kind, of this length.
Numbers edge_rows(Elem elem, std::size_t length) {
    const double most = largest(elem);
    Numbers all;
    const auto add = [&](const auto& make) {
        for (std::size_t i = 0; i < length; ++i) all.push_back(rounded(elem, make(i)));
    };
    for (const double constant : {0.0, 10000.1, -1 / 3.0, most, -most, least_normal(elem)})
        add([=](std::size_t) { return constant; });
    const Numbers noise = random_numbers(length, -1, 1);
    for (const double size : {most, std::sqrt(most) * 4, 1e4 * least_normal(elem)})
        add([&](std::size_t i) { return size / 2 * (noise[i] + std::copysign(1, noise[i])); });
    add([&](std::size_t i) { return i == length / 3 ? most : noise[i]; });
    add([&](std::size_t i) { return i == 0 ? 4096 : 0x1p-13; });
    return all;
}

// Runs on those rows, which lie one after another and then side by side.
void check_rows(const std::function<void(const Array&, const Array&)>& run,
                const std::function<Row(const Row&)>& reference, double inner_errors, double floor) {
    for (const Elem elem : floats()) {
        for (const std::size_t length : {1U, 5U, 64U, 1000U, 9001U}) {
            if (length > 1000 && elem != Elem::f32 && elem != Elem::bf16) continue;
            const Numbers given = edge_rows(elem, length);
            const std::size_t rows = given.size() / length;
            Row exact;
            for (auto row = given.begin(); row != given.end(); row += static_cast<long>(length)) {
                const Row result = reference(Row(row, row + static_cast<long>(length)));
                exact.insert(exact.end(), result.begin(), result.end());
            }
            const Layout layout = length == 1000 && elem == Elem::f32 ? Layout::reversed : Layout::dense;
            CAPTURE(name_of(elem), length);
            const Array y(elem, {rows, exact.size() / rows}, layout);
            run(Array(elem, {rows, length}, layout, given), y);
            CHECK_NEAR(y.values(),
                       rounded_all(elem, exact),
                       2 * precision(elem) + inner_errors * inner_precision(elem),
                       floor != 0 ? floor : least_normal(elem) / precision(elem));
        }
    }
}

long double mean_of(const Row& row) {
    // From the first, so that the mean of equal elements is exact here too.
    return row[0] + std::accumulate(row.begin(), row.end(), 0.0L, [&](long double sum, long double x) {
                        return sum + (x - row[0]);
                    }) / static_cast<long double>(row.size());
}

Row each_of(Row row, const std::function<long double(long double)>& f) {
    for (long double& x : row) x = f(x);
    return row;
}

Row normalised(const Row& row, double epsilon) {
    const long double square = mean_of(each_of(row, [](long double x) { return x * x; })) + epsilon;
    return each_of(row, [&](long double x) { return x / std::sqrt(square); });
}

Row log_shares(const Row& row) {
    const long double peak = std::ranges::max(row);
    const Row weights = each_of(row, [&](long double x) { return std::exp(x - peak); });
    const long double total = std::accumulate(weights.begin(), weights.end(), 0.0L);
    return each_of(row, [&](long double x) { return x - peak - std::log(total); });
}

}  // namespace

TEST_CASE("layernorm at the edges") {
    const auto reference = [](const Row& row) {
        return normalised(each_of(row, [mean = mean_of(row)](long double x) { return x - mean; }), 1e-5);
    };
    check_rows([](const Array& x, const Array& y) { ops::layernorm(stream(), x, {}, {}, y); }, reference, 64, 1);
}

TEST_CASE("layernorm of a constant row is exactly 0") {
    for (const std::size_t length : {3U, 5U, 7U, 100U, 4099U}) {
        const Numbers constants = random_numbers(9, -1e5, 1e5);
        const Array x(Elem::f32, {9, length}, Layout::dense, tabulate<double>(9 * length, [&](std::size_t i) {
                          return constants[i / length];
                      }));
        ops::layernorm(stream(), x, {}, {}, x);
        CHECK_EXACT(x, Numbers(9 * length, 0));
    }
}

TEST_CASE("rmsnorm at the edges, with an epsilon and without") {
    check_rows([](const Array& x, const Array& y) { ops::rmsnorm(stream(), x, {}, y); },
               [](const Row& row) { return normalised(row, 1e-5); },
               64,
               1e-6);
    const Array tiny(Elem::f32, {1, 4}, Layout::dense, {1e-30, -1e-30, 1e-30, 1e-30});
    ops::rmsnorm(stream(), tiny, {}, tiny, 0);
    CHECK_NEAR(tiny.values(), {1, -1, 1, 1}, 1e-6);
}

TEST_CASE("softmax and log_softmax at the edges") {
    const auto shares = [](const Row& row) {
        return each_of(log_shares(row), [](long double x) { return std::exp(x); });
    };
    check_rows([](const Array& x, const Array& y) { ops::softmax(stream(), x, y); }, shares, 64, 1e-4);
    check_rows([](const Array& x, const Array& y) { ops::log_softmax(stream(), x, y); }, log_shares, 64, 1);
}

TEST_CASE("means and extremes at the edges") {
    const auto of_sizes = [](const Array& x, const Array& y) {
        ops::abs(stream(), x, x);
        ops::mean(stream(), x, 1, y);
    };
    check_rows(
        of_sizes,
        [](const Row& row) { return Row{mean_of(each_of(row, [](long double x) { return std::abs(x); }))}; },
        64,
        0);
    check_rows([](const Array& x, const Array& y) { ops::max(stream(), x, 1, y); },
               [](const Row& row) { return Row{std::ranges::max(row)}; },
               0,
               0);
    check_rows([](const Array& x, const Array& y) { ops::min(stream(), x, 1, y); },
               [](const Row& row) { return Row{std::ranges::min(row)}; },
               0,
               0);
}

// Each small one is under half a step of the first, so a plain running sum would stay where it is.
TEST_CASE("sums and scans keep very many values beside one that dwarfs them") {
    const std::size_t count = device().backend() == cubex::Backend::sim ? 1 << 15 : 1 << 20;
    for (const Elem elem : {Elem::f32, Elem::bf16}) {
        for (const std::size_t rows : {1U, 3U}) {
            const Layout layout = rows == 1 ? Layout::dense : Layout::reversed;
            CAPTURE(name_of(elem), rows);
            const Array x(elem, {rows, count}, layout, tabulate<double>(rows * count, [&](std::size_t i) {
                              return i % count == 0 ? 0x1p25 : 1;
                          }));
            const Array totals(elem, {rows});
            const double tolerance = precision(elem) + 1024 * 0x1p-24;
            ops::sum(stream(), x, 1, totals);
            CHECK_NEAR(totals.values(), Numbers(rows, 0x1p25 + static_cast<double>(count - 1)), tolerance);
            ops::inclusive_sum(stream(), x, x);
            CHECK_NEAR(
                x.values(),
                tabulate<double>(rows * count, [&](std::size_t i) { return 0x1p25 + static_cast<double>(i % count); }),
                tolerance);
        }
    }
}

TEST_CASE("the activations keep their digits in both tails") {
    using Map = void(const cubex::Stream&, const ops::Input&, const ops::Output&);
    const std::pair<Map*, long double (*)(long double)> references[] = {
        {ops::gelu, [](long double x) { return x * std::erfc(-x / std::numbers::sqrt2_v<long double>) / 2; }},
        {ops::silu, [](long double x) { return x / (1 + std::exp(-x)); }},
        {ops::sigmoid, [](long double x) { return 1 / (1 + std::exp(-x)); }},
        {ops::tanh, [](long double x) { return std::tanh(x); }}};
    for (const Elem elem : floats()) {
        Numbers given = random_numbers(500, -12.5, 12.5);
        given.insert(given.end(), {-3, -5.5, 0, -80, 80, largest(elem), -largest(elem), 4 * least_normal(elem), -1e-3});
        const Array x(elem, {given.size()}, Layout::dense, given);
        const Numbers held = x.values();
        for (std::size_t which = 0; which < std::size(references); ++which) {
            CAPTURE(name_of(elem), which);
            const Array y(elem, {given.size()});
            references[which].first(stream(), x, y);
            const Row exact = each_of(Row(held.begin(), held.end()), references[which].second);
            // The rounding of gelu's own argument is raised by its square.
            const double inner = (which == 0 ? 400 : 16) * inner_precision(elem);
            CHECK_NEAR(y.values(), Numbers(exact.begin(), exact.end()), precision(elem) + inner, least_normal(elem));
        }
    }
}

TEST_CASE("scatter_add rounds once, however often an index repeats") {
    for (const Elem elem : floats()) {
        for (const std::size_t places : {3U, 100'000U}) {
            CAPTURE(name_of(elem), places);
            constexpr std::size_t count = 4100;
            const Array indices(Elem::i32, {count}, Layout::dense, tabulate<double>(count, [](std::size_t i) {
                                    return i < 4096 ? 1 : i == 4096 ? -1 : 2;
                                }));
            Numbers expected(places, 0.5);
            const Array y(elem, {places}, Layout::spaced, expected);
            ops::scatter_add(stream(), Array(elem, {count}, Layout::dense, Numbers(count, 1)), 0, indices, y);
            expected[1] = rounded(elem, 4096.5);
            expected[2] = 3.5;
            CHECK_EXACT(y, expected);
        }
    }
}

TEST_CASE("a histogram puts each number on its own side of an edge") {
    const Array counts(Elem::u32, {10});
    ops::histogram(stream(), Array(Elem::f32, {410}, Layout::dense, counting<double>(410)), 0, 410, counts);
    CHECK_EXACT(counts, Numbers(10, 41));

    const Numbers ends = random_numbers(16, -1000, 1000);
    for (std::size_t round = 0; round < 8; ++round) {
        const double low = std::floor(std::min(ends[2 * round], ends[2 * round + 1]));
        const double high = std::ceil(std::max(ends[2 * round], ends[2 * round + 1]));
        const std::size_t bins = 3 + round * round * 97;
        CAPTURE(low, high, bins);
        Numbers given;
        Numbers expected(bins);
        for (std::size_t edge = 1; edge < bins; ++edge) {
            const auto near =
                static_cast<float>(low + (high - low) * static_cast<double>(edge) / static_cast<double>(bins));
            for (const double x : {std::nextafter(near, -2000.0F), near, std::nextafter(near, 2000.0F)}) {
                if (std::abs(x) < 1e-3) continue;
                given.push_back(x);
                ++expected[static_cast<std::size_t>((x - low) * static_cast<double>(bins) / (high - low))];
            }
        }
        const Array found(Elem::u32, {bins});
        ops::histogram(stream(), Array(Elem::f32, {given.size()}, Layout::dense, given), low, high, found);
        CHECK_EXACT(found, expected);
    }
}

TEST_CASE("quantising the largest and the least numbers gives them back") {
    for (const Elem elem : {Elem::f32, Elem::bf16, Elem::f16}) {
        for (const Elem code : {Elem::i8, Elem::e4m3, Elem::e5m2}) {
            for (const double size : {largest(elem), 64 * least_normal(elem)}) {
                for (const std::size_t block : {0U, 8U}) {
                    CAPTURE(name_of(elem), name_of(code), size, block);
                    const Numbers given{size, -size, size / 2, 0, -size / 4, size, size, size};
                    const Array codes(code, {8});
                    const Array scale(Elem::f32, {1});
                    const Array back(elem, {8});
                    ops::quantize(stream(), Array(elem, {8}, Layout::dense, given), codes, scale, block);
                    ops::dequantize(stream(), codes, scale, back, block);
                    CHECK_NEAR(back.values(), given, 0.005, size);
                }
            }
        }
    }
}

TEST_CASE("attention with huge equal scores is the mean of the values") {
    for (const Elem elem : {Elem::f16, Elem::bf16, Elem::f32}) {
        for (const double size : {30.0, 10'000.0, 30'000.0, -60'000.0}) {
            for (const std::size_t queries : {1U, 5U}) {
                CAPTURE(name_of(elem), size, queries);
                constexpr std::size_t keys = 300;
                const std::size_t head = size == 10'000 ? 128 : 64;
                const Array q(elem, {1, 1, queries, head}, Layout::dense, Numbers(queries * head, std::abs(size)));
                const Array k(elem, {1, 1, keys, head}, Layout::dense, Numbers(keys * head, size));
                const Array v(elem,
                              {1, 1, keys, head},
                              Layout::dense,
                              tabulate<double>(keys * head, [&](std::size_t i) { return 1 + i / head % 2; }));
                const Array y(elem, {1, 1, queries, head});
                ops::attention(stream(), q, k, v, y);
                CHECK_NEAR(y.values(), Numbers(queries * head, 1.5), 2 * precision(elem) + 1e-6);
            }
        }
    }
}

TEST_CASE("attention in f16 keeps very many weights beside one that dwarfs them") {
    constexpr std::size_t keys = 2048;
    constexpr std::size_t head = 64;
    // The first key and the last have 2^26 times the weight of each other, which f16 does not hold.
    const Array q(Elem::f16, {1, 1, 5, head}, Layout::dense, Numbers(5 * head, 1));
    const auto by_key = [&](double last, double others) {
        return Array(Elem::f16, {1, 1, keys, head}, Layout::dense, tabulate<double>(keys * head, [&](std::size_t i) {
                         return i / head % (keys - 1) == 0 ? last : others;
                     }));
    };
    const Array y(Elem::f16, {1, 1, 5, head});
    ops::attention(stream(), q, by_key(26.0 / head, 0), by_key(0, 60'000), y, {.scale = std::numbers::ln2});
    CHECK_NEAR(y.values(), Numbers(5 * head, 60'000.0 * (keys - 2) / (0x1p27 + keys - 2)), 4 * precision(Elem::f16));
}

TEST_CASE("products of the largest narrow floats cancel in f32") {
    for (const Elem elem : {Elem::f16, Elem::e4m3, Elem::e5m2}) {
        const double most = elem == Elem::f16 ? 32'768 : elem == Elem::e4m3 ? 448 : 57'344;
        CAPTURE(name_of(elem));
        const Array a(elem, {64, 256}, Layout::dense, tabulate<double>(64UL * 256, [&](std::size_t i) {
                          return i % 256 < 128 ? most : -most;
                      }));
        const Array y(elem == Elem::f16 ? elem : Elem::bf16, {64, 64});
        ops::matmul(stream(), a, Array(elem, {256, 64}, Layout::reversed, Numbers(64UL * 256, most)), y);
        CHECK_EXACT(y, Numbers(64UL * 64, 0));
    }
}

// Hopper's matrix unit keeps 14 bits of a sum of fp8, so the sums of each 128 are added up outside it.
TEST_CASE("a sum of fp8 products loses only what lies within 128 of a value that dwarfs it") {
    constexpr std::size_t depth = 1024;
    const auto sum_with = [&](std::size_t period) {
        const auto factors = [&](double last) {
            return tabulate<double>(16 * depth, [&](std::size_t i) {
                return i % period == 0 ? 256 : i % period == period - 1 ? last : 1;
            });
        };
        const Array y(Elem::bf16, {16, 16});
        const Array b(Elem::e4m3, {16, depth}, Layout::dense, factors(256));
        const Array by_columns(Elem::e4m3, {depth, 16}, Layout::reversed);
        ops::transpose(stream(), b, by_columns);
        ops::matmul(stream(), Array(Elem::e4m3, {16, depth}, Layout::dense, factors(-256)), by_columns, y);
        return y.values();
    };
    for (const std::size_t period : {128U, 1024U}) {
        CAPTURE(period);
        const std::size_t runs = depth / period;
        const auto exact = static_cast<double>(runs * (period - 2));
        const double lost = device().properties().features.fragments_fp8 && device().properties().is_gpu
                                ? static_cast<double>(std::min(2 * runs, depth / 128) * 127)
                                : 0;
        for (const double sum : sum_with(period))
            REQUIRE(std::abs(sum - exact) <= lost + precision(Elem::bf16) * exact);
    }
}
