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

template <int units>
constexpr auto in_planes_of =
    staged_matmul<Product, FragmentCore<f16, {64, 64, 2, 2}, {}, units>, {32, 3, true}>(always);

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("on_hopper",
                 strided(only_for<target::hopper>(hopper_matmul<Product, {2, 128, 2, 2}, {}>(always)), for_anything)),
        launcher("with_fragments", strided(for_gpus(in_planes_of<32>), in_planes_of<8>, for_anything)),
        launcher(
            "in_whole_tiles",
            strided(for_gpus(whole_tile_matmul<Product, FragmentCore<f16, {32, 32, 2, 1}, {}>, 32>()), for_anything)),
        launcher("rearranged",
                 Rearranged<Biased>::stacked(),
                 only_for<target::hopper>(Rearranged<Biased>::aligned<true>(),
                                          Rearranged<Biased>::aligned<false>(),
                                          strided(hopper_matmul<Biased, {2, 128, 2, 2}, {}, true>(always))),
                 strided(MatmulVariants<Biased>::for_anything())),
        launcher("for_few_rows", strided(skinny_matmul<Product, false>(always))),
        launcher("conv2d",
                 strided(only_for<target::hopper>(hopper_conv<Conv, {2, 64, 3}, false>(always)),
                         staged_conv<Conv, ScalarCore<f16, {64, 64, 16, 16}, {}, 1>, {16, 2, false}>())));
}
