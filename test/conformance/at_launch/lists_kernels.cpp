// Lists of buffers whose number is known only at launch.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

constexpr auto descend = kernel([](BufferList<Out<"weights", f32>> weights, BufferList<In<"grads", f32>> grads,
                                    Scalar<"rate", f32> rate) {
    Let<"part", usize> part;
    Let<"k", usize> k;
    Let<"i", usize> i;
    Let<"w", f32[]> w;
    auto update = over_cubes(part, 4_c, k, weights.len(),
        w = weights[k],
        for_(i, range(part * cube_dim + unit_pos, w.len(), 4_c * cube_dim), w[i] -= rate * grads[k][i]));
    return expects(grads.len() == weights.len(), update);
});

// Each unit takes a buffer of its own, and the last two are past the list. It passes through a fn.
constexpr auto lengths = kernel([](BufferList<In<"x", Line<u8, 2>>> x, Out<"y", u32> y) {
    auto measure = fn([](auto list, auto k) {
        return cast<u32>(list[k].len()) * 100_c + cast<u32>(list[k][0_c][1_c]);
    });
    return over(x.len() + 2_c, [=](auto k) { return y[k] = measure(x, cast<i32>(k) - 1_c); });
});

template <int units>
constexpr auto accumulate = kernel(cube<units>, [](BufferList<In<"x", u32, in_place>> x, BufferList<Out<"y", u32>> y) {
    return over(4_c, y.len(), [=](auto i, auto k) { return y[k][i] += x[k][i]; });
});

constexpr auto cleared = kernel([](Out<"y", u32> y) { return over(y.len(), [=](auto i) { return y[i] = 0_c; }); });

// The host passes a list on, and measures and passes its buffers.
constexpr auto add_then_clear = steps([](BufferList<Out<"x", u32>> x, BufferList<Out<"y", u32>> y) {
    return block(launch(accumulate<32>, x, y),
        for_(range(x.len() + 1_c), [=](auto k) { return launch(cleared, x[k].slice(x[k].len() - 1_c, 99_c)); }));
});

constexpr auto racing = kernel(cube<2>, [](BufferList<Out<"y", u32>> y, Scalar<"step", usize> step) {
    return y[unit_pos * step][0_c] = cast<u32>(unit_pos) + 1_c;
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc, argv,
        launcher("descend", descend),
        launcher("lengths", lengths),
        launcher("accumulate", accumulate<32>, accumulate<64>),
        launcher("add_then_clear", add_then_clear),
        launcher("racing", racing));
}
