// A `Let` is a value and a `Var` a variable. `auto` names only a recipe, which runs wherever it is used.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

// How many steps take a number to 1.
constexpr auto collatz = kernel([](In<"starts", u32> starts, Out<"counts", u32> counts) {
    Let<"i", usize> i;
    Var<"n", u32> n;
    Var<"count", u32> count;
    return over(i, starts.len(),
        var(n = starts[i], count = 0_c),
        while_(n > 1_c,
            n = select(n % 2_c == 0_c, n / 2_c, 3_c * n + 1_c),
            count += 1_c),
        counts[i] = count);
});

// `auto old = values[0_c]` would read after the first store, so it does not compile. A `Let` takes the value now.
constexpr auto swap_ends = kernel([](Out<"values", u32> values) {
    Let<"unit", usize> unit;
    Let<"old", u32> old;
    auto last = values.len() - 1_c;  // pure, so it is free to name and to use twice
    return over(unit, 1_c,
        old = values[0_c],
        values[0_c] = values[last],
        values[last] = old);
});

int main(int argc, char** argv) {
    return cubex::generate(argc, argv, launcher("collatz", collatz), launcher("swap_ends", swap_ends));
}
