// The FFT, segments and sampling, with fns of a user's.
#include <cubex/generate.hpp>
#include <cubex/kernels.hpp>
#include <cubex/linear.hpp>

using namespace cubex::kernels;
using namespace cubex::linear;

namespace {

// The power of 16-bit samples in two dimensions, under a window along the last.
constexpr auto power = rfft<i16, 3, 2, In<"window", f32>>(
    fn([](auto x, auto at, auto window) { return cast<f32>(x) * window[at[2_c]]; }),
    fn([](auto z, auto at) { return norm(z) + cast<f32>(at[0_c] * 100_c + at[1_c] * 10_c + at[2_c]); }), values<1250>);

// The maps x -> a x + b, one after another, which do not commute.
constexpr auto then = fn([](auto f, auto g) { return line(f[0_c] * g[0_c], f[1_c] * g[0_c] + g[1_c]); });
constexpr auto as_map = fn([](auto x, auto index) { return line(2_c * x + 1_c, cast<u32>(index)); });
constexpr auto at_zero = fn([](auto f) { return f[1_c]; });
constexpr auto no_map = line<u32>(1_c, 0_c);

constexpr auto residual =
    csr_matvec<f16, i32, In<"b", f32>>(fn([](auto sum, auto row, auto b) { return b[row] - sum; }));

constexpr auto look_up =
    kernel([](InTensor<"image", Vec3<f32>, 3> image, In<"sorted", f32> sorted, Out<"found", Vec3<f32>> found) {
        Let<"i", usize> i;
        auto edges = tuple(edge::zero, edge::clamp, edge::wrap);
        return over(
            i,
            1_c,
            found[0_c] = sample_linear(image, edges, i + 1_c, -3.0_c, 1.25_c),
            found[1_c] = sample_nearest(image, edge::mirror, 0_c, 2.0_c, -0.6_c),
            found[2_c] = vec<f32>(cast<f32>(lower_bound(sorted, 2.0_c)), cast<f32>(upper_bound(sorted, 2.0_c)), 0_c));
    });

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("power", power),
        launcher("compose", segmented_reduce<u32, u64>(no_map, then, as_map, at_zero)),
        launcher("recur", segmented_scan<u32, u64>(no_map, then, as_map, at_zero)),
        launcher("compose_runs", reduce_by_key<u8, u32>(no_map, then, as_map, at_zero)),
        launcher("first_of_tens",
                 unique<u32, Scalar<"ten", u32>>(fn([](auto a, auto b, auto ten) { return a / ten == b / ten; }))),
        launcher("residual", residual),
        launcher("look_up", look_up));
}
