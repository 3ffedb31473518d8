// Kernels for single cases.
#include <limits>
#include <numbers>

#include "../literals.hpp"
#include "../words.hpp"

using namespace operations;

template <std::size_t... i> constexpr auto store_each(auto words, std::index_sequence<i...>, auto... value) {
    return block(words[lit<i>] = word(std::move(value))...);
}

// One unit stores the words of these values in turn.
constexpr auto store_words(auto words, auto... value) {
    return over(1_c, [=](auto) { return store_each(words, std::make_index_sequence<sizeof...(value)>{}, value...); });
}

constexpr auto literals = kernel([](Out<"words", u64> words) {
#define LITERAL_ROW(type, literal, host) , cast<type>(literal)
    return store_words(words LITERAL_ROWS(LITERAL_ROW));
});

// The first parameter only chooses the overload.
template <class T>
constexpr auto stored_limits = kernel([](In<"type", Stored<T>>, Out<"words", u64> words) {
#define LIMIT(name) , limits<T>::name
    if constexpr (Int<T>) {
        return store_words(words INTEGER_LIMITS(LIMIT));
    } else if constexpr (std::is_same_v<T, e4m3>) {
        return store_words(words FLOAT_LIMITS(LIMIT));
    } else {
        return store_words(words FLOAT_LIMITS(LIMIT) LIMIT(infinity) LIMIT(neg_infinity));
    }
});

constexpr auto add_ten =
    kernel([](Out<"bytes", u8> bytes) { return over(bytes.len(), [=](auto i) { return bytes[i] += 10_c; }); });

constexpr auto gelu = fn([](auto x) { return x * (erf(x / lit<std::numbers::sqrt2>) + 1_c) / 2_c; });

// Each operand that is evaluated leaves its mark.
constexpr auto short_circuits = kernel([](In<"conditions", bool> conditions, Out<"marks", u32> marks) {
    return over(marks.len(), [=](auto i) {
        return let(var(0_c), [=](auto seen) {
            const auto marking = [=](auto mark) { return block(seen |= mark, conditions[i]); };
            return let(conditions[i] && marking(1_c),
                       conditions[i] || marking(2_c),
                       select(conditions[i], marking(4_c), marking(8_c)),
                       [=](auto, auto, auto) { return marks[i] = seen; });
        });
    });
});

constexpr auto reshape = kernel([](In<"bytes", Line<u8, 16>> bytes, Out<"words", u64> words) {
    const auto all = bytes[0_c];
    const auto longs = bit_cast<Line<u64, 2>>(all);
    const auto floats = bit_cast<Line<f32, 4>>(all);
    return store_words(words,
                       longs[1_c],
                       bit_cast<Line<i16, 8>>(all)[7_c],
                       bit_cast<Line<f16, 8>>(all)[1_c],
                       floats[2_c],
                       bit_cast<Line<i8, 8>>(longs[1_c])[6_c],
                       bit_cast<Line<bf16, 2>>(floats[1_c])[1_c],
                       bit_cast<f64>(bit_cast<Line<i8, 8>>(longs[1_c])),
                       bit_cast<u32>(bit_cast<Line<i16, 2>>(floats[3_c])),
                       bit_cast<Line<e4m3, 16>>(floats)[5_c]);
});

constexpr auto mixed = kernel([](In<"numbers", u32> numbers, Out<"words", u64> words) {
    const auto largest = numbers[0_c];
    const auto count = numbers[1_c];
    return store_words(words,
                       numbers.len() + largest,
                       cast<isize>(count) * cast<i32>(largest),
                       1_c << count,
                       cast<u64>(1_c) << count,
                       cast<u8>(largest) >> count);
});

// As many units count themselves as the host's arithmetic asks for.
constexpr auto extent =
    kernel([](Scalar<"a", i32> a, Scalar<"b", i32> b, Scalar<"scale", f32> scale, Out<"count", u32> count) {
        const auto whole = cast<usize>(abs(div_ceil(a, b)) % 100_c + mod_floor(a, b));
        return over(whole + cast<usize>(sqrt(scale) + exp2(scale)), [=](auto) { return atomic_add(count[0_c], 1_c); });
    });

constexpr auto zero_in_quotient = kernel([](Scalar<"x", f32> x, Out<"words", u64> words) {
    return store_words(words, 0_c / x, 0_c / cast<f64>(x), x / 0_c, cast<f64>(x) / abs(cast<f64>(0_c)));
});

int main(int argc, char** argv) {
    constexpr auto positions = variants(stored_limits<usize>, stored_limits<isize>);
    return cubex::generate(
        argc,
        argv,
        launcher("literals", literals),
        launcher("limits",
                 variants(types<i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64, e4m3, e5m2>,
                          []<class T> { return stored_limits<T>; })),
        launcher("position_limits", positions),
        launcher("wide_position_limits", wide_indices(positions)),
        launcher("add_ten", add_ten),
        launcher("gelu", map<f32>(gelu)),
        launcher("short_circuits", short_circuits),
        launcher("reshape", reshape),
        launcher("mixed", mixed),
        launcher("wide_mixed", wide_indices(mixed)),
        launcher("zero_in_quotient", zero_in_quotient),
        launcher("extent", extent));
}
