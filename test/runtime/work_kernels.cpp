// Small kernels, for tests of what happens around them.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

constexpr auto add = kernel([](Out<"y", u32> y, Scalar<"amount", u32> amount) {
    return over(y.len(), [=](auto i) { return y[i] += amount; });
});

// Reads `x` only after a while, so that the host can get ahead.
constexpr auto late_copy = kernel([](In<"x", u32> x, Out<"y", u32> y, Scalar<"rounds", u32> rounds) {
    return over(y.len(), [=](auto i) {
        return let(var(rounds), [=](auto noise) {
            return block(for_(range(rounds), [=](auto) { return noise = (noise * noise + 12345_c) ^ (noise >> 7_c); }),
                         y[i] = x[select(noise == 1_c, 0_c, i)]);
        });
    });
});

template <int units>
constexpr auto accumulate = kernel(cube<units>, [](In<"x", u32, in_place> x, Out<"y", u32> y) {
    return over(y.len(), [=](auto i) { return y[i] += x[i]; });
});

constexpr auto add_through_scratch = steps([](Out<"y", u32> y, Scalar<"room", u32> room) {
    return let(scratch<u32>(y.len() + room), [=](auto copy) {
        return block(launch(late_copy, y, copy.slice(0_c, y.len()), 0_c), launch(accumulate<64>, copy, y));
    });
});
constexpr auto add_directly = steps([](Out<"y", u32> y, Scalar<"room", u32>) { return launch(accumulate<64>, y, y); });

constexpr auto trace_grid = kernel(cube<2>, [](Out<"seen", u32> seen) {
    return seen[absolute_pos] = cast<u32>(1000_c * cube_count + 100_c * cube_count_x + cube_pos);
});

constexpr auto require_small = kernel([](In<"x", u32> x) {
    return over(x.len(), [=](auto i) { return assert_<"{} is too large">(x[i] < 100_c, x[i]); });
});

constexpr auto sum_rows = kernel([](InTensor<"x", f32, 2> x, Out<"y", f32> y) {
    return over(y.len(), [=](auto row) {
        return block(y[row] = 0_c, for_(range(x.shape(1_c)), [=](auto column) { return y[row] += x(row, column); }));
    });
});

constexpr auto mark_each = kernel([](OutTensor<"y", u32, 2> y) {
    return over(y.shape(1_c), y.shape(0_c), [=](auto column, auto row) { return y(row, column) += 1_c; });
});

constexpr auto count_each = kernel([](OutTensor<"y", u32, 2> y) {
    return over(y.shape(1_c), y.shape(0_c), [=](auto column, auto row) { return atomic_add(y(row, column), 1_c); });
});

constexpr auto add_if_small = kernel([](Out<"y", u32> y, Scalar<"amount", u32> amount) {
    return expects(amount < 10_c, over(y.len(), [=](auto i) { return y[i] += amount; }));
});

// It adds, and then does what may be refused: an expects within other steps, or taking scratch memory.
constexpr auto add_in_turn = steps([](Out<"y", u32> y, Scalar<"amount", u32> amount, Scalar<"room", usize> room) {
    constexpr auto inner =
        steps([](Out<"y", u32> all, Scalar<"amount", u32> more) { return launch(add_if_small, all, more); });
    return block(launch(add, y, 100_c), launch(inner, y, amount), let(scratch<u32>(room), [](auto spare) {
                     return launch(add, spare.slice(0_c, 0_c), 1_c);
                 }));
});

constexpr auto stray = kernel([](Out<"y", u32> y, Scalar<"index", u64> index) {
    return over(1_c, [=](auto) { return y.unchecked(index) = 1_c; });
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("add", add),
                           launcher("late_copy", late_copy),
                           launcher("accumulate", accumulate<32>, accumulate<64>, accumulate<256>),
                           launcher("twice", add_through_scratch, add_directly),
                           launcher("trace_grid", indirect(trace_grid)),
                           launcher("require_small", require_small),
                           launcher("sum_rows", sum_rows),
                           launcher("mark_each", mark_each),
                           launcher("count_each", count_each),
                           launcher("add_in_turn", add_in_turn),
                           launcher("stray", only_for<target::cuda>(wide_indices(stray))));
}
