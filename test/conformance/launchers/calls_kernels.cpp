// A kernel with the caller's geometry, maps, and kernels that some devices cannot run.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>
#include <numbers>

using namespace cubex::lang;

namespace {

constexpr auto shifted_erf = kernel([](In<"input", f32> input, Out<"output", f32> output) {
    auto x = input[absolute_pos];
    return if_(absolute_pos < input.len(), output[absolute_pos] = x * erf(x / lit<std::numbers::sqrt2> + 1_c) / 2_c);
});

constexpr auto gelu = fn([](auto x) { return x * (erf(x / lit<std::numbers::sqrt2>) + 1_c) / 2_c; });
constexpr auto increment = fn([](auto x) { return x + 1_c; });
constexpr auto fold_down = fn([](auto x) { return block(if_(x > 20_c, return_(40_c - x)), x); });
constexpr auto composed = fn([](auto x) { return increment(fold_down(increment(x) * 2_c)); });
constexpr auto blend = fn([](auto a, auto b, auto first) { return select(first, cast<f32>(a), b); });

constexpr auto fill_ones = kernel([](Out<"y", f32> y) { return over(y.len(), [=](auto i) { return y[i] = 1_c; }); });

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("shifted_erf", unchecked(shifted_erf)),
        launcher("gelu", map<f32>(gelu)),
        launcher("increment", map<u8>(increment), map<bf16>(increment), map<i32>(increment), map<f64>(increment)),
        launcher("composed", map<i32>(composed)),
        launcher("blend", map<i16, f32, bool>(blend)),
        launcher("for_cuda", only_for<target::cuda>(fill_ones)),
        launcher("for_cpu", only_for<target::cpu>(fill_ones)),
        launcher("for_vulkan", only_for<target::vulkan>(fill_ones)));
}
