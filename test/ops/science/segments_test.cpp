// Segments, runs of equal keys, the sparse product and binary search.
#include <cmath>
#include <numeric>

#include "ops/cases.hpp"
#include "runtime/refusal.hpp"

using namespace test;
namespace ops = cubex::ops;
using cubex::u32, cubex::u64, cubex::i32, cubex::f32;

namespace {

Numbers whole_numbers(std::size_t count, double low, double high, unsigned seed = 1) {
    Numbers all = random_numbers(count, low, high, seed);
    for (double& x : all) x = std::floor(x);
    return all;
}

// Of segments of these lengths.
Numbers offsets_of(Numbers lengths) {
    lengths.insert(lengths.begin(), 0);
    std::partial_sum(lengths.begin(), lengths.end(), lengths.begin());
    return lengths;
}

std::vector<Numbers> cuttings() {
    Numbers skewed = whole_numbers(900, 0, 6);
    skewed[0] = skewed[899] = 0;
    skewed[300] = 13'000;
    skewed[301] = 2817;
    Numbers mostly_empty(9000);
    mostly_empty[4500] = 70;
    std::vector<Numbers> all{{},
                             {0},
                             {5},
                             {3840, 1024, 4864, 0, 1},
                             {2111, 2816, 2113, 5633},
                             whole_numbers(2500, 0, 5),
                             whole_numbers(40, 0, 700),
                             whole_numbers(300, 9, 13),
                             whole_numbers(200, 0, 46),
                             skewed,
                             mostly_empty};
    // Enough for several tiles in each cube's span.
    if (device().backend() != cubex::Backend::sim) {
        all.push_back(whole_numbers(std::min<std::size_t>(device().properties().cores, 16) * 1000, 0, 200));
        all.back()[77] = 150'000;
    }
    for (Numbers& one : all) one = offsets_of(one);
    return all;
}

Array vector_of(Elem elem, const Numbers& values) { return {elem, {values.size()}, Layout::shifted, values}; }
std::size_t count_of(const Numbers& offsets) { return static_cast<std::size_t>(offsets.back()); }

// Calls `visit(segment, begin, end)`, with iterators of `values`.
void for_segments(const Numbers& offsets, Numbers& values, const auto& visit) {
    for (std::size_t s = 0; s + 1 < offsets.size(); ++s)
        visit(s, values.begin() + std::lround(offsets[s]), values.begin() + std::lround(offsets[s + 1]));
}

// Each cutting with the next type and the next type of offsets.
void for_cuttings(const std::vector<Elem>& elems, const std::function<void(Elem, Elem, const Numbers&)>& check) {
    constexpr Elem indices[] = {Elem::u32, Elem::i64, Elem::i32};
    for (std::size_t nth = 0; const Numbers& offsets : cuttings()) {
        const Elem elem = elems[nth % elems.size()];
        CAPTURE(nth, name_of(elem));
        check(elem, indices[nth++ % 3], offsets);
    }
}

Numbers rounded_to(Elem elem, Numbers all) {
    for (double& x : all) x = rounded(elem, x);
    return all;
}

}  // namespace

TEST_CASE("segmented sum, min and max") {
    for_cuttings(usable({Elem::i32, Elem::f32, Elem::bf16, Elem::i64, Elem::f64}),
                 [](Elem elem, Elem index, const Numbers& offsets) {
                     Numbers values = whole_numbers(count_of(offsets), -50, 50);
                     const double most = elem == Elem::i32 ? 0x1p31 - 1 : elem == Elem::i64 ? 0x1p63 : infinity;
                     const double least = elem == Elem::i32 ? -0x1p31 : -most;
                     Numbers sums;
                     Numbers lows;
                     Numbers highs;
                     for_segments(offsets, values, [&](std::size_t, auto begin, auto end) {
                         sums.push_back(rounded(elem, std::accumulate(begin, end, 0.0)));
                         lows.push_back(begin == end ? most : *std::min_element(begin, end));
                         highs.push_back(begin == end ? least : *std::max_element(begin, end));
                     });
                     const Array x = vector_of(elem, values);
                     const Array cuts = vector_of(index, offsets);
                     const Array y(elem, {sums.size()}, Layout::shifted);
                     ops::segmented_sum(stream(), x, cuts, y);
                     CHECK_EXACT(y, sums);
                     ops::segmented_min(stream(), x, cuts, y);
                     CHECK_EXACT(y, lows);
                     ops::segmented_max(stream(), x, cuts, y);
                     CHECK_EXACT(y, highs);
                 });
}

TEST_CASE("a reduction's offsets may leave out elements at either end") {
    const auto x = upload(counting<u32>(20'000));
    auto y = filled<u32>(2);
    ops::segmented_sum(stream(), x, upload<u32>({9000, 9002, 9005}), y);
    CHECK_ELEMENTS(y, {18'001, 27'009});
}

TEST_CASE("segmented scans") {
    for_cuttings(usable({Elem::f32, Elem::i64, Elem::i32, Elem::f16}),
                 [](Elem elem, Elem index, const Numbers& offsets) {
                     const Numbers values = whole_numbers(count_of(offsets), -3, 4);
                     Numbers inclusive = values;
                     Numbers exclusive = values;
                     for_segments(offsets, inclusive, [](std::size_t, auto begin, auto end) {
                         std::inclusive_scan(begin, end, begin);
                     });
                     for (std::size_t i = 0; i < values.size(); ++i) exclusive[i] = inclusive[i] - values[i];
                     const Array x = vector_of(elem, values);
                     const Array y(elem, {values.size()});
                     ops::segmented_inclusive_sum(stream(), x, vector_of(index, offsets), y);
                     CHECK_EXACT(y, rounded_to(elem, inclusive));
                     ops::segmented_exclusive_sum(stream(), x, vector_of(index, offsets), x);
                     CHECK_EXACT(x, rounded_to(elem, exclusive));
                 });
}

TEST_CASE("segmented sorts are stable, either way, and in place") {
    for_cuttings({Elem::i64, Elem::f32, Elem::i16}, [](Elem elem, Elem index, const Numbers& offsets) {
        const bool descending = offsets.size() % 2 == 0;
        const auto order = descending ? ops::SortOrder::descending : ops::SortOrder::ascending;
        Numbers keys = whole_numbers(count_of(offsets), -900, 900);
        for (double& key : keys) key *= elem == Elem::i64 && std::fmod(key, 2) == 0 ? 0x1p50 : 1;
        const Array x = vector_of(elem, keys);
        const Array y(elem, {keys.size()});
        Numbers places = counting<double>(keys.size());
        const Array carried = vector_of(elem == Elem::i16 ? Elem::u64 : Elem::u32, places);
        const auto key_at = [&](double place) { return keys[static_cast<std::size_t>(place)]; };
        for_segments(offsets, places, [&](std::size_t, auto begin, auto end) {
            std::ranges::stable_sort(begin, end, {}, [&](double place) {
                return (descending ? -1 : 1) * key_at(place);
            });
        });
        const auto sorted = tabulate<double>(keys.size(), [&](std::size_t i) { return key_at(places[i]); });
        ops::segmented_sort(stream(), x, vector_of(index, offsets), y, order);
        CHECK_EXACT(y, sorted);
        ops::segmented_sort_pairs(stream(), x, carried, vector_of(index, offsets), x, carried, order);
        CHECK_EXACT(x, sorted);
        CHECK_EXACT(carried, places);
    });
}

TEST_CASE("unique and sum_by_key") {
    for_cuttings(usable({Elem::f32, Elem::i64, Elem::i32}), [](Elem elem, Elem key, const Numbers& offsets) {
        Numbers values = whole_numbers(count_of(offsets), -50, 50);
        Numbers keys;
        Numbers firsts;
        Numbers sums;
        for_segments(offsets, values, [&](std::size_t, auto begin, auto end) {
            if (begin == end) return;
            firsts.push_back(static_cast<double>(firsts.size() % 7));
            keys.insert(keys.end(), static_cast<std::size_t>(end - begin), firsts.back());
            sums.push_back(std::accumulate(begin, end, 0.0));
        });
        const Array kept(key, {firsts.size()});
        const Array totals(elem, {firsts.size()});
        const Array count(Elem::u64, {1});
        ops::sum_by_key(stream(), vector_of(key, keys), vector_of(elem, values), kept, totals, count);
        CHECK_EXACT(count, {static_cast<double>(firsts.size())});
        CHECK_EXACT(kept, firsts);
        CHECK_EXACT(totals, sums);

        // With room for only some.
        const Array some(elem, {firsts.size() / 2}, Layout::shifted);
        const Array again(Elem::u64, {1});
        ops::unique(stream(), vector_of(elem, keys), some, again);
        CHECK_EXACT(again, count.values());
        firsts.resize(firsts.size() / 2);
        CHECK_EXACT(some, firsts);
    });
}

TEST_CASE("to unique the two zeros are equal, and no NaN is") {
    const Array kept(Elem::f32, {4});
    const Array count(Elem::u64, {1});
    ops::unique(stream(), vector_of(Elem::f32, {-0.0, 0, not_a_number, not_a_number, 2, 2}), kept, count);
    CHECK_EXACT(kept, {0, not_a_number, not_a_number, 2});
    CHECK(std::signbit(kept.values()[0]));
}

TEST_CASE("csr_matvec, in which a column outside the vector reads as zero") {
    for_cuttings(usable({Elem::f32, Elem::f64}), [](Elem elem, Elem index, const Numbers& offsets) {
        const Numbers x = whole_numbers(300, -9, 9, 2);
        const Numbers columns = whole_numbers(count_of(offsets), index == Elem::u32 ? 0 : -5, 305, 3);
        const Numbers values = whole_numbers(columns.size(), -9, 9);
        Numbers terms = tabulate<double>(values.size(), [&](std::size_t i) {
            return columns[i] >= 0 && columns[i] < 300 ? values[i] * x[static_cast<std::size_t>(columns[i])] : 0;
        });
        Numbers sums;
        for_segments(offsets, terms, [&](std::size_t, auto begin, auto end) {
            sums.push_back(std::accumulate(begin, end, 0.0));
        });
        const Array y(elem, {sums.size()});
        ops::csr_matvec(stream(),
                        vector_of(index, offsets),
                        vector_of(index, columns),
                        vector_of(elem, values),
                        vector_of(elem, x),
                        y);
        CHECK_EXACT(y, sums);
    });
}

TEST_CASE("malformed offsets are an error, and touch nothing outside the operands") {
    constexpr double count = 9000;
    Numbers shuffled = whole_numbers(5000, 0, count);
    shuffled.front() = 0;
    shuffled.back() = count;
    for (const Numbers& offsets : {Numbers{0, 7, 5, count},
                                   {0, 7, count + 1},
                                   {0, -1, count},
                                   {0, 0x1p32 + 3, count},
                                   {0, 0x1p40, 3, count},
                                   shuffled}) {
        CAPTURE(offsets[1]);
        const Array x = vector_of(Elem::f32, whole_numbers(9000, 0, 9));
        const Array cuts = vector_of(Elem::i64, offsets);
        const Array each(Elem::f32, {offsets.size() - 1}, Layout::shifted);
        const Array all(Elem::f32, {9000}, Layout::shifted);
        CHECK_REFUSED((ops::segmented_sum(stream(), x, cuts, each), stream().synchronize()),
                      kernel_failed,
                      "offsets must rise within the 9000 elements, but offsets[");
        CHECK_REFUSED((ops::segmented_sort(stream(), x, cuts, all), stream().synchronize()),
                      kernel_failed,
                      "offsets must rise from 0 to the 9000 elements");
        CHECK(all.is_untouched());
        CHECK_REFUSED((ops::segmented_inclusive_sum(stream(), x, cuts, all), stream().synchronize()),
                      kernel_failed,
                      "offsets must rise from 0 to the 9000 elements");
        CHECK(each.values().size() + all.values().size() ==
              offsets.size() + 8999);  // which checks what lies around them
    }
    auto x = filled<u32>(9);
    CHECK_REFUSED((ops::segmented_exclusive_sum(stream(), x, upload<u32>({0, 8}), x), stream().synchronize()),
                  kernel_failed,
                  "but offsets[1] is 8");
    CHECK_REFUSED((ops::segmented_sort(stream(), x, upload<u32>({1, 9}), x), stream().synchronize()),
                  kernel_failed,
                  "but offsets[0] is 1");
}

TEST_CASE("what the operations on segments refuse") {
    auto x = filled<f32>(6);
    auto y = filled<f32>(2);
    const auto cuts = upload<i32>({0, 2, 6});
    auto count = filled<u64>(1);
    const cubex::Stream s = stream();
    CHECK_REFUSED(ops::segmented_sum(s, x, cuts, y.view(0, 1)),
                  invalid_argument,
                  "output [1] does not match offsets [3]");
    CHECK_REFUSED(ops::segmented_sum(s, x, cuts.view(0, 0), y), invalid_argument, "offsets is empty");
    CHECK_REFUSED(ops::segmented_max(s, x, y, y), invalid_argument, "offsets holds f32");
    CHECK_REFUSED(ops::segmented_sum(s, cubex::tensor(x, {3}, {2}), cuts, y),
                  invalid_argument,
                  "values has a stride of 2");
    CHECK_REFUSED(ops::segmented_sum(s, x, cuts, x.view(0, 2)), invalid_argument, "output overlaps values");
    CHECK_REFUSED(ops::csr_matvec(s, cuts, cuts, x, x, y), invalid_argument, "columns [3] does not match values [6]");
    CHECK_REFUSED(ops::unique(s, x, x, count), invalid_argument, "unique_keys overlaps keys");
    CHECK_REFUSED(ops::lower_bound(s, x, y, count), invalid_argument, "places [1] does not match values [2]");
}

TEST_CASE("lower_bound and upper_bound") {
    for (std::size_t nth = 0; const Elem elem : numbers()) {
        Numbers sorted = whole_numbers(Shape{0, 1, 2, 255, 256, 1000}[nth++ % 6], 1, 90);
        std::ranges::sort(sorted);
        const Numbers values = whole_numbers(300, 0, 100, 2);
        const Array places(nth % 2 == 0 ? Elem::i64 : Elem::u32, {300});
        CAPTURE(name_of(elem));
        ops::lower_bound(stream(), vector_of(elem, sorted), vector_of(elem, values), places);
        CHECK_EXACT(places, tabulate<double>(300, [&](std::size_t i) {
                        return std::ranges::lower_bound(sorted, values[i]) - sorted.begin();
                    }));
        ops::upper_bound(stream(), vector_of(elem, sorted), vector_of(elem, values), places);
        CHECK_EXACT(places, tabulate<double>(300, [&](std::size_t i) {
                        return std::ranges::upper_bound(sorted, values[i]) - sorted.begin();
                    }));
    }
    const Array places(Elem::i32, {3});
    ops::lower_bound(stream(),
                     vector_of(Elem::f32, {-1, -0.0, 0, infinity, not_a_number}),
                     vector_of(Elem::f32, {not_a_number, 0, infinity}),
                     places);
    CHECK_EXACT(places, {4, 1, 3});
}
