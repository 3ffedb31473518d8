// Which kernels the products take. One that fell back to a slower variant would still be right.
#include <algorithm>

#include "ops/arrays.hpp"
#include "support/cache.hpp"

using namespace test;
using cubex::TensorCores;
namespace ops = cubex::ops;

namespace {

TensorCores best_for(Elem elem) {
    const cubex::DeviceProperties has = device().properties();
    if (takes_whole_tiles()) return TensorCores::none;
    if (has.features.hopper && has.plane_size <= 32) return TensorCores::wgmma;
    const bool has_type = elem == Elem::f16    ? has.features.fragments_f16
                          : elem == Elem::bf16 ? has.features.fragments_bf16
                          : elem == Elem::i8   ? has.features.fragments_i8
                          : elem == Elem::f32  ? has.features.fragments_tf32
                                               : has.features.fragments_fp8;
    const cubex::Backend backend = device().backend();
    // Vulkan's forms take fp8 as f16, and have nothing for tf32.
    const bool is_fp8 = elem == Elem::e4m3;
    const bool takes_it =
        backend == cubex::Backend::sim ? elem != Elem::f32 : has_type || (is_fp8 && has.features.fragments_f16);
    const bool suits_planes = has.plane_size == 32 || backend == cubex::Backend::vulkan;
    return takes_it && suits_planes && backend != cubex::Backend::cpu ? TensorCores::fragments : TensorCores::none;
}

Array ones(Elem elem, const Shape& shape, Layout layout = Layout::dense) {
    return {elem, shape, layout, Numbers(size_of(shape), 1)};
}

}  // namespace

TEST_CASE("matmul takes the device's best tensor cores, and on Hopper repacks what is not aligned") {
    for (const Elem elem : {Elem::bf16, Elem::f16, Elem::f32, Elem::i8, Elem::e4m3}) {
        for (const std::size_t depth : {64U, 67U}) {
            CAPTURE(name_of(elem), depth);
            const Array a = ones(elem, {80, depth});
            const Array b = ones(elem, {depth, 64}, Layout::reversed);
            const Array y(elem == Elem::i8 ? Elem::i32 : elem == Elem::e4m3 ? Elem::bf16 : elem, {80, 64});
            const auto launches = cubex::launches_of([&] {
                ops::matmul(stream(), a, b, y, elem == Elem::f32 ? ops::Precision::tf32 : ops::Precision::full);
            });
            CHECK(launches.back().tensor_cores == best_for(elem));
            const cubex::DeviceFeatures has = device().properties().features;
            const bool takes_f16 = elem == Elem::e4m3 && !has.fragments_fp8 && best_for(elem) != TensorCores::none;
            CHECK(launches.size() == ((depth == 67 && has.hopper) || takes_f16 ? 3U : 1U));
            CHECK_EXACT(y, Numbers(80UL * 64, static_cast<double>(depth)));
        }
    }
}

TEST_CASE("so do attention and conv2d") {
    for (const Elem elem : {Elem::bf16, Elem::f16}) {
        CAPTURE(name_of(elem));
        const Array x = ones(elem, {1, 8, 256, 64});
        const Array y(elem, {1, 8, 256, 64});
        CHECK(cubex::launches_of([&] { ops::attention(stream(), x, x, x, y); }).front().tensor_cores == best_for(elem));
        const Array image = ones(elem, {1, 1, 128, 256});
        const Array filter = ones(elem, {1, 1, 256, 256});
        const Array features(elem, {1, 1, 128, 256});
        CHECK(cubex::launches_of([&] { ops::conv2d(stream(), image, filter, features); }).front().tensor_cores ==
              best_for(elem));
    }
}

TEST_CASE("tuned attention repacks an operand that the call which was tuned had aligned") {
    const EmptyCache cache;
    const auto memory = stream().upload(std::vector(1024, 1.0F));
    auto y = stream().allocate<float>(512);
    // The stride of an axis of one element is part of the shape that is tuned, but does not decide what is repacked.
    const auto at = [&](std::size_t first, std::size_t stride) {
        return cubex::tensor(memory.view(first, 512), {1, 1, 8, 64}, {stride, 512, 64, 1});
    };
    device().set_tuning(true);
    for (const auto& query : {at(0, 1), at(1, 512)}) {
        stream().fill(y, 0.0F);
        CHECK_NOTHROW(ops::attention(stream(), query, at(0, 512), at(1, 512), cubex::tensor(y, {1, 1, 8, 64})));
        CHECK(std::ranges::all_of(y.download(), [](float x) { return std::abs(x - 1) < 1e-5F; }));
    }
    device().set_tuning(false);
}
