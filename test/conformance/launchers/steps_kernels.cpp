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

constexpr auto number_in_order = strided(kernel([](OutTensor<"y", u32, 2> y) {
    return over(y.shape(1_c), y.shape(0_c), [=](auto j, auto i) { return y(i, j) = cast<u32>(i * y.shape(1_c) + j); });
}));

constexpr auto number_by_columns = steps([](Out<"y", u32> y, Scalar<"rows", usize> rows) {
    return launch(number_in_order, as_tensor(y.slice(1_c, y.len()), 2_c, rows, 1_c, 2_c));
});

// It leaves the first element to itself while the rest is not aligned, and adds one to the mark each time.
constexpr auto mark_all = kernel(
    [](Out<"y", u32> y, Scalar<"mark", u32> mark) { return over(y.len(), [=](auto i) { return y[i] = mark; }); });
constexpr auto skip_one = steps([](Out<"y", u32> y, Scalar<"mark", u32> mark) {
    return when(
        !is_aligned_to<16>(y),
        block(launch(mark_all, y.slice(0_c, 1_c), mark), launch(later_variants, y.slice(1_c, y.len()), mark + 1_c)));
});

// It reports the shape and the axis that it is given.
constexpr auto report = strided(
    kernel([](InTensor<"x", u32, 4> x, Scalar<"axis", u32> axis, OutTensor<"y", u32, 4> y, Out<"seen", u32> seen) {
        return over(4_c, [=](auto i) {
            return block(seen[i] = cast<u32>(x.shape(i)),
                         seen[i + 4_c] = cast<u32>(y.shape(i)),
                         if_(i == 0_c, seen[8_c] = axis));
        });
    }));

constexpr auto sum_of_all = kernel([](Sequence<Scalar<"terms", u32>, 3> terms, Out<"y", u32> y) {
    return over(1_c, [=](auto) {
        return y[0_c] = boost::hana::unpack(terms.elements(), [](auto... each) { return (each + ...); });
    });
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("reverse_twice", reverse_twice),
                           launcher("add_tables", add_tables),
                           launcher("number_by_columns", number_by_columns),
                           launcher("skip_two", skip_one, skip_one, mark_all),
                           launcher("any_order", joined_axes<{.tensors = 2, .lead = 1, .repeated = 0b01}>(report)),
                           launcher("in_order", joined_axes<{.tensors = 2, .in_order = true}>(report)),
                           launcher("last_kept", joined_axes<{.tensors = 2, .kept = 1}>(report)),
                           launcher("reduced", joined_axes<{.tensors = 2, .repeated = 0b10}>(report)),
                           launcher("one_apart", joined_axes<{.tensors = 2, .has_axis = true}>(report)),
                           launcher("sum_of_all", sum_of_all),
                           launcher("either_width", passing_on(variants(width<32>, wide_indices(width<64>)))),
                           launcher("narrow_first", passing_on(width<32>), wide_indices(passing_on(width<64>))));
}
