// How the launches of steps find their kernels.
#include <array>
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

constexpr auto reverse = strided(kernel([](InTensor<"x", u32, 1> x, OutTensor<"y", u32, 1> y) {
    return over(y.len(), [=](auto i) { return y[i] = x[x.shape(0_c) - 1_c - i]; });
}));

// One kernel takes a tensor, scratch, a buffer and slices.
constexpr auto reverse_twice = steps([](InTensor<"x", u32, 1> x, Out<"y", u32> y) {
    return let(scratch<u32>(x.len()), [=](auto between) {
        return block(launch(reverse, x, between),
                     launch(reverse, between, y),
                     launch(reverse, between.slice(0_c, 2_c), y.slice(1_c, 3_c)));
    });
});

template <std::array<u32, 2> addends>
constexpr auto add =
    kernel([](Out<"y", u32> y) { return over(2_c, [=](auto i) { return y[i] += table<addends>[i]; }); });

constexpr auto add_tables = steps(
    [](Out<"y", u32> y) { return block(launch(add<{1, 2}>, y), launch(add<{10, 20}>, y), launch(add<{1, 2}>, y)); });

template <int bits>
constexpr auto width = kernel([](Scalar<"n", usize> n, Out<"y", u64> y) {
    return over(1_c, [=](auto) { return block(y[0_c] = lit<bits>, y[1_c] = cast<u64>(n)); });
});

template <class Kernels> constexpr auto passing_on(Kernels kernels) {
    return steps([=](Scalar<"n", usize> n, Out<"y", u64> y) { return launch(kernels, n, y); });
}

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("reverse_twice", reverse_twice),
                           launcher("add_tables", add_tables),
                           launcher("either_width", passing_on(variants(width<32>, wide_indices(width<64>)))),
                           launcher("narrow_first", passing_on(width<32>), wide_indices(passing_on(width<64>))));
}
