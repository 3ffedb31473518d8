// Top-k, sorting along an axis, and sampling.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/cases.hpp"
#include "runtime/refusal.hpp"

using namespace test;
using cubex::u32;
namespace ops = cubex::ops;

namespace {

// The first `k` of each row once it is sorted, and their indices.
std::pair<Numbers, Numbers> leading(const Numbers& all, const Shape& shape, std::size_t axis, std::size_t k,
                                    bool falls) {
    Shape cut = shape;
    cut[axis] = k;
    Numbers values(size_of(cut));
    Numbers indices(values.size());
    for_each_row(shape, axis, [&](Shape row) {
        std::ranges::stable_sort(row, {}, [&](std::size_t i) { return falls ? -all[i] : all[i]; });
        for (std::size_t nth = 0; nth < k; ++nth) {
            Shape at = coordinates(shape, row[nth]);
            const std::size_t index = std::exchange(at[axis], nth);
            values[index_of(cut, at)] = all[row[nth]];
            indices[index_of(cut, at)] = static_cast<double>(index);
        }
    });
    return {values, indices};
}

// Of the tokens that so many draws give.
Numbers shares_drawn(const Numbers& logits, const ops::SamplingOptions& how, std::size_t draws) {
    const cubex::Buffer row = upload(std::vector<float>(logits.begin(), logits.end()));
    cubex::Buffer tokens = filled<u32>(draws, ~0U);
    ops::sample_tokens(stream(),
                       tensor(row, {draws, logits.size()}, {0, 1}),
                       upload(counting<u32>(draws)),
                       tokens,
                       how);
    Numbers shares(logits.size());
    for (const u32 token : tokens.download()) shares.at(token) += 1 / static_cast<double>(draws);
    return shares;
}

}  // namespace

TEST_CASE("top_k gives the greatest first, and of equal ones the earliest") {
    struct Case {
        Elem elem;
        Shape shape;
        std::size_t axis, k;
        double most;
    };
    std::size_t nth = 0;
    for (const auto& [elem, shape, axis, k, most] : {Case{Elem::f32, {2, 9000}, 1, 50, 9},
                                                     Case{Elem::f16, {4097}, 0, 7, 0},
                                                     Case{Elem::bf16, {17000}, 0, 1024, 1},
                                                     Case{Elem::f16, {2, 30, 3, 2}, 1, 30, 5},
                                                     Case{Elem::f32, {5, 3}, 0, 1, 1},
                                                     Case{Elem::bf16, {2, 9000}, 1, 1, 1},
                                                     Case{Elem::f32, {3, 4}, 1, 0, 1}}) {
        CAPTURE(name_of(elem), shape, k);
        const Array x = Array::random(elem, shape, layouts[nth++ % std::size(layouts)], 1 - most, 1 + most);
        Shape cut = shape;
        cut[axis] = k;
        const Array values(elem, cut, Layout::padded);
        const Array indices(Elem::i64, cut, Layout::reversed);
        ops::top_k(stream(), x, static_cast<int>(axis), values, indices);
        const auto expected = leading(x.values(), shape, axis, k, true);
        CHECK_EXACT(values, expected.first);
        CHECK_EXACT(indices, expected.second);
    }
    const Array values(Elem::f32, {3});
    const Array indices(Elem::i64, {3});
    ops::top_k(stream(),
               Array(Elem::f32, {4}, Layout::dense, {1, -infinity, not_a_number, infinity}),
               0,
               values,
               indices);
    CHECK_EXACT(indices, {2, 3, 0});
    CHECK_REFUSED(ops::top_k(stream(), Array(Elem::f32, {2}), 0, values, indices),
                  invalid_argument,
                  "asks for too many");
}

TEST_CASE("argsort is stable along any axis") {
    for (const Elem elem : {Elem::f32, Elem::i16, Elem::i64}) {
        const Shape shape = elem == Elem::f32 ? Shape{2, 3000} : Shape{2, 3, 2, 1, 11, 2, 1, 2};
        const std::size_t axis = shape.size() / 2;
        const bool falls = elem == Elem::i16;
        const Array x = Array::random(elem, shape, Layout::spaced, -4, 4);
        const auto expected = leading(x.values(), shape, axis, shape[axis], falls);
        const Array indices(Elem::i64, shape);
        ops::argsort(stream(),
                     x,
                     static_cast<int>(axis),
                     x,
                     indices,
                     falls ? ops::SortOrder::descending : ops::SortOrder::ascending);
        CHECK_EXACT(x, expected.first);
        CHECK_EXACT(indices, expected.second);
    }
}

TEST_CASE("tokens are drawn in proportion, from those that the filters leave") {
    const std::size_t draws = device().id().starts_with("sim") ? 60 : 3000;
    // Two share a unit, and one lies with no other.
    const Shape places{300, 44, 7, 599, 0};
    const Numbers chances{0.4, 0.25, 0.2, 0.1, 0.05};
    Numbers logits(600, -infinity);
    logits[5] = not_a_number;
    for (std::size_t i = 0; i < places.size(); ++i) logits[places[i]] = 2 * std::log(chances[i]) + 30;

    const std::pair<ops::SamplingOptions, std::size_t> all[] = {{{.temperature = 2}, 5},
                                                                {{.temperature = 2, .top_k = 3}, 3},
                                                                {{.temperature = 2, .top_p = 0.6, .seed = 1}, 2},
                                                                {{.temperature = 2, .min_p = 0.2}, 4},
                                                                {{.temperature = 2, .top_k = 3, .top_p = 0.7}, 2},
                                                                {{.temperature = 2, .top_p = 0}, 1},
                                                                {{.temperature = 0, .top_k = 4}, 1}};
    for (const auto& [how, kept] : all) {
        CAPTURE(how.temperature, how.top_k, how.top_p, how.min_p);
        Numbers found = shares_drawn(logits, how, draws);
        const double total = std::reduce(chances.begin(), chances.begin() + static_cast<long>(kept));
        for (std::size_t i = 0; i < kept; ++i)
            CHECK(std::abs(std::exchange(found[places[i]], 0) - chances[i] / total) < 2 / std::sqrt(draws));
        CHECK(found == Numbers(logits.size()));
    }
}

TEST_CASE("a draw depends only on its seed and counters, in a long row too") {
    Numbers logits(70'000, -infinity);
    logits[3] = logits[65'539] = 0;
    const cubex::Buffer row = upload(std::vector<float>(logits.begin(), logits.end()));
    const auto draw = [&](const std::vector<u32>& counters, cubex::u64 seed) {
        const std::size_t rows = counters.size();
        cubex::Buffer tokens = filled<u32>(rows);
        ops::sample_tokens(stream(),
                           tensor(row, {rows, logits.size()}, {0, 1}),
                           upload(counters),
                           tokens,
                           {.seed = seed});
        return tokens.download();
    };
    const std::vector<u32> first = draw(counting<u32>(8), 1);
    CHECK(std::ranges::count(first, 3U) + std::ranges::count(first, 65'539U) == 8);
    CHECK(std::ranges::count(first, 3U) % 8 != 0);
    CHECK(draw({5, 2}, 1) == std::vector{first[5], first[2]});
    CHECK(draw(counting<u32>(8), cubex::u64{1} << 32) != first);
    CHECK_REFUSED(shares_drawn(logits, {.top_k = 2000}, 1), invalid_argument, "top_k is 2000");
    CHECK_REFUSED(shares_drawn(logits, {.top_p = not_a_number}, 1), invalid_argument, "top_p is");
}
