// A Sequence that is indexed at run time.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

// Neighbouring units take different buffers, and hold them across a barrier.
constexpr auto gather = kernel(cube<8>, [](Sequence<In<"x", i16>, 3> x, Sequence<Scalar<"bias", Line<i32, 2>>, 3> bias,
                                            In<"which", i8> which, Out<"y", i32> y) {
    Let<"source", const i16[]> source;
    auto k = which[unit_pos];
    return block(source = x[k],
        sync_cube,
        y[unit_pos] = cast<i32>(source[1_c]) + bias[k][1_c] * cast<i32>(source.len()));
});

constexpr auto transpose_each = kernel([](Sequence<InTensor<"x", f32, 2>, 2> x, Sequence<OutTensor<"y", f32, 2>, 2> y) {
    return over(4_c, 4_c, 3_c, [=](auto i, auto j, auto k) { return y[k](i, j) = x[k](j, i); });
});

// `y[k]` may be `y[1]`, and so no access to one may pass an access to the other.
constexpr auto aliased = kernel(cube<16>, [](Scalar<"k", u32> k, Sequence<Out<"y", Line<u32, 2>>, 2> y) {
    return block(y[k][unit_pos][0_c] = 5_c,
        y[1_c][unit_pos][0_c] += 1_c,
        y[k][unit_pos][1_c] = y[k][unit_pos][0_c] * 2_c);
});

constexpr auto counted = kernel([](Sequence<Out<"y", u16>, 3> y) {
    return over(30_c, [=](auto i) {
        return atomic_add(y[i % 3_c][0_c], select(is_aligned_to<4>(y[i % 3_c]), 1_c, cast<u16>(2_c)));
    });
});

constexpr auto summed = kernel([](Sequence<In<"x", u32>, 2> x, Out<"y", u32> y) {
    return over(y.len(), [=](auto i) { return y[i] = lane_sum(as_lines<4>(x[i])[0_c]); });
});

constexpr auto numbered = kernel([](Scalar<"number", u32> number, OutTensor<"y", u32, 1> y) {
    return over(y.len(), [=](auto i) { return y[i] = number; });
});
constexpr auto each_in_turn = steps([](Sequence<Scalar<"number", u32>, 2> number, Sequence<OutTensor<"y", u32, 1>, 2> y,
                                        Scalar<"count", u32> count) {
    return for_(range(count), [=](auto k) { return launch(numbered, number[k], y[k]); });
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc, argv,
        launcher("gather", gather),
        launcher("gather_reporting", report_bounds(gather)),
        launcher("transpose_each", transpose_each),
        launcher("aliased", aliased),
        launcher("counted", counted),
        launcher("summed", summed),
        launcher("each_in_turn", each_in_turn));
}
