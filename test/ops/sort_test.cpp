// Sorts.
#include <cmath>

#include "ops/cases.hpp"

using namespace test;
namespace ops = cubex::ops;

namespace {

const std::vector keys{
    Elem::u32, Elem::f32, Elem::i32, Elem::bf16, Elem::f16, Elem::i16, Elem::u16, Elem::f64, Elem::i64, Elem::u64};

// They fill every byte of the key that a double can.
Array random_keys(const Case& c) {
    const int bits = cubex::detail::bits_of(c.elem);
    const double high = precision(c.elem) != 0 ? 1000 : std::ldexp(1, bits - 1);
    return Array::random(c.elem, c.shape, c.input, c.elem == Elem::u64 ? 0 : -high, high);
}

}  // namespace

TEST_CASE("sort") {
    for_cases(keys, in_rows(0, around({32, 2048, 4096, 8192})), {}, [](const Case& c) {
        const Array x = random_keys(c);
        const Array y(c.elem, c.shape, c.output);
        Numbers expected = x.values();
        std::ranges::sort(expected);
        const bool descending = c.input == Layout::padded || c.input == Layout::shifted;
        if (descending) std::ranges::reverse(expected);
        ops::sort(stream(), x, y, descending ? ops::SortOrder::descending : ops::SortOrder::ascending);
        CHECK_EXACT(y, expected);
    });
}

TEST_CASE("sort_pairs keeps equal keys in their order, either way, and in place") {
    for (const Elem key : {Elem::i16, Elem::f32, Elem::i64}) {
        for (const Elem value : {Elem::u32, Elem::f64}) {
            const bool descending = value == Elem::f64;
            const std::size_t count = 9001;
            CAPTURE(name_of(key), name_of(value));
            Numbers given = random_numbers(count, -300, 300);
            for (double& x : given) x = std::floor(x);
            Numbers order = counting<double>(count);
            const Array x(key, {count}, descending ? Layout::spaced : Layout::dense, given);
            const Array places(value, {count}, Layout::dense, order);
            ops::sort_pairs(stream(),
                            x,
                            places,
                            x,
                            places,
                            descending ? ops::SortOrder::descending : ops::SortOrder::ascending);
            const auto key_at = [&](double place) { return given[static_cast<std::size_t>(place)]; };
            std::ranges::stable_sort(order, {}, [&](double place) {
                return descending ? -key_at(place) : key_at(place);
            });
            CHECK_EXACT(places, order);
            CHECK_EXACT(x, tabulate<double>(count, [&](std::size_t i) { return key_at(order[i]); }));
        }
    }
}

TEST_CASE("sort puts -0 before 0, and every NaN last and in its order, either way") {
    for (const Elem elem : floats()) {
        CAPTURE(name_of(elem));
        const Array x(elem,
                      {7},
                      Layout::dense,
                      {not_a_number, 0, infinity, -not_a_number, -0.0, not_a_number, -infinity});
        const Array places(Elem::u32, {7}, Layout::dense, counting<double>(7));
        const Array y(elem, {7});
        const Array order(Elem::u32, {7});
        ops::sort_pairs(stream(), x, places, y, order);
        CHECK_EXACT(order, {6, 4, 1, 2, 0, 3, 5});
        CHECK(std::signbit(y.values()[5]));
        ops::sort_pairs(stream(), x, places, y, order, ops::SortOrder::descending);
        CHECK_EXACT(order, {2, 1, 4, 6, 0, 3, 5});

        const Array made(elem, {3}, Layout::dense, {6, 0, 2});
        ops::divide(stream(), made, Array(elem, {3}, Layout::dense, {2, 0, 2}), made);
        ops::sort(stream(), made, made);
        CHECK_EXACT(made, {1, 3, not_a_number});
    }
}

TEST_CASE("sort_pairs of full tiles and then short ones") {
    const std::size_t count = device().properties().cores * 256 * 9 + 1500;
    const auto key_at = [](std::size_t i) { return static_cast<cubex::u32>(i * 2'654'435'761U) & 0x8103'41C1; };
    cubex::Buffer x = upload(tabulate<cubex::u32>(count, key_at));
    cubex::Buffer y = filled<cubex::u32>(count);
    std::vector order = counting<cubex::u32>(count);
    cubex::Buffer places = upload(order);
    ops::sort(stream(), x, y);
    ops::sort_pairs(stream(), x, places, x, places);
    std::ranges::stable_sort(order, {}, key_at);
    const auto expected = tabulate<cubex::u32>(count, [&](std::size_t i) { return key_at(order[i]); });
    CHECK_ELEMENTS(places, order);
    CHECK_ELEMENTS(x, expected);
    CHECK_ELEMENTS(y, expected);
}

TEST_CASE("sort with several tiles in a group") {
    const auto backend = device().backend();
    if (!device().properties().is_gpu && backend != cubex::Backend::cpu)
        SKIP("20 million keys take this device too long");
    constexpr std::size_t count = 20'000'003;
    // 7,919 has no factor in common with the count.
    cubex::Buffer x = upload(tabulate<cubex::u32>(count, [](std::size_t i) { return i * 7919 % count; }));
    ops::sort(stream(), x, x);
    CHECK_ELEMENTS(x, counting<cubex::u32>(count));
}
