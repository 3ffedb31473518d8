// A user's epilogue in each kind of product. One launcher a kind is far less to build than every variant.
#include <cubex/generate.hpp>
#include <cubex/kernels/conv.hpp>
#include <cubex/kernels/matmul.hpp>

using namespace cubex::detail::blocks;

namespace {

using Bias = In<"bias", f32>;

constexpr auto marked = fn([](auto sum, auto row, auto column, auto batch, auto bias) {
    return sum + bias[column] + cast<f32>(1000_c * row + 500'000_c * batch);
});
constexpr auto marked_pixel =
    fn([](auto sum, auto pixel, auto feature, auto bias) { return marked(sum, pixel, feature, 0_c, bias); });

using Product = Matmul<f16, 3, std::remove_const_t<decltype(marked)>, Bias>;
using Conv = Convolution<f16, std::remove_const_t<decltype(marked_pixel)>, Bias>;

// It looks at neither the row nor the batch.
constexpr auto biased = fn([](auto sum, auto, auto column, auto, auto bias) { return sum + bias[column]; });
using Biased = Matmul<f16, 3, std::remove_const_t<decltype(biased)>, Bias>;
static_assert(Product::sees_row && Product::sees_column && Product::sees_batch);
static_assert(!Biased::sees_row && Biased::sees_column && !Biased::sees_batch);

constexpr auto always = lit<true>;
constexpr auto for_anything = MatmulVariants<Product>::for_anything();

constexpr Schedule by_rows{.forms = Forms::nn | Forms::ragged};

// Beside steps of so long, joining the parts of a depth costs nothing.
constexpr Times slow{10'000, 10'000, 0};

// It reads a buffer that may change: its own output, which it is given again.
constexpr auto added = fn([](auto sum, auto row, auto column, auto, auto c) { return sum + c(row, column); });
constexpr Schedule in_pairs{.cluster = 2, .forms = Forms::nn};
using Adding = Matmul<f16, 2, std::remove_const_t<decltype(added)>, InTensor<"c", f32, 2, in_place>>;

// As conv2d does, with one tiling.
constexpr auto checked_conv = steps(Conv::taking([] {
    constexpr auto tiled = planned_conv<Conv, Api::cuda, Option{{{128, 64, 64}, by_rows, TileRows::gathered}, slow}>();
    return expects_sides(
        Conv::input,
        Conv::filter,
        Conv::output,
        Conv::call(tiled, Conv::input, Conv::filter, Conv::output, Conv::stride, Conv::padding, Conv::dilation));
}));

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("in_tiles", for_gpus(tiled_matmul<Product, {{64, 64, 32}, by_rows}>(always)), for_anything),
        launcher("as_transposes",
                 only_for<target::hopper>(tiled_matmul<Product, {{16, 64, 64}, by_rows, TileRows::turned}>(always)),
                 for_anything),
        launcher("in_whole_tiles", strided(for_gpus(whole_tile_matmul<Product, false>(always)), for_anything)),
        launcher("adding", tiled_matmul<Adding, {{128, 64, 32}, in_pairs}>(always)),
        launcher("rearranged",
                 Rearranged<Biased>::stacked(),
                 only_for<target::hopper>(Rearranged<Biased>::aligned<true>(),
                                          Rearranged<Biased>::aligned<false>(),
                                          tiled_matmul<Biased, {{128, 128, 64}, by_rows}>(always)),
                 MatmulVariants<Biased>::for_anything()),
        launcher("for_few_rows", strided(gemv<Product, false, 4>(always))),
        launcher("in_parts",
                 planned_matmul<Product, Api::cuda, Option{{{32, 32, 16}, {.forms = Forms::general}}, slow}>()),
        launcher("conv2d", checked_conv),
        launcher("depthwise", depthwise_conv<Conv, 1>()));
}
