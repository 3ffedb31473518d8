// `auto` names a recipe, which runs wherever it is used. `let` runs a recipe once, and names the result.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

// How many steps take a number to 1.
constexpr auto collatz = kernel([](In<"starts", u32> starts, Out<"counts", u32> counts) {
    return over(starts.len(), [=](auto i) {
        auto start = starts[i];  // pure, so it is free to name and to use twice
        return let(var(start), var(0_c), [=](auto n, auto count) {
            return block(while_(n > 1_c, block(n = select(n % 2_c == 0_c, n / 2_c, 3_c * n + 1_c), count += 1_c)),
                counts[i] = count);
        });
    });
});

// `auto old = values[0_c]` would read after the first store, so it does not compile. `let` takes the value now.
constexpr auto swap_ends = kernel([](Out<"values", u32> values) {
    auto last = values.len() - 1_c;
    return over(1_c, [=](auto) {
        return let(values[0_c], [=](auto old) { return block(values[0_c] = values[last], values[last] = old); });
    });
});

int main(int argc, char** argv) {
    return cubex::generate(argc, argv, launcher("collatz", collatz), launcher("swap_ends", swap_ends));
}
