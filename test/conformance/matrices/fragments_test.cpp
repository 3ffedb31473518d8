#include <catch2/catch_template_test_macros.hpp>

#include "fragments.cubex.hpp"
#include "support/sequences.hpp"

using namespace cubex;
using test::filled, test::stream, test::tabulate, test::upload;

namespace {

constexpr std::size_t side = 32;
constexpr std::size_t count = side * side;

// From -3 to 3, which every type holds.
int small(std::size_t i) { return static_cast<int>((i * 0x9E37'79B9'7F4A'7C15U >> 40) % 7) - 3; }

template <class Sum> std::vector<Sum> product_of(const auto& a, const auto& b, std::size_t depth, int added) {
    return tabulate<Sum>(count, [&](std::size_t i) {
        int sum = added;
        for (std::size_t k = 0; k < depth; ++k) sum += a(i / side * side + k) * b(k * side + i % side);
        return sum;
    });
}

bool takes_vulkan_variants() {
    const char* const simulated = std::getenv("CUBEX_SIM_TARGET");
    return test::device().backend() == Backend::vulkan ||
           (simulated != nullptr && simulated == std::string_view("vulkan"));
}

// Whether the device must run the kernels for this type. `by_element` is for those that know who holds what.
template <class T> bool must_have(bool by_element = false) {
    const DeviceProperties has = test::device().properties();
    if (takes_vulkan_variants() && (by_element || (has.plane_size != 32 && has.plane_size != 8))) return false;
    if (std::is_same_v<T, f16>) return has.features.fragments_f16;
    if (std::is_same_v<T, bf16>) return has.features.fragments_bf16;
    if (std::is_same_v<T, i8>) return has.features.fragments_i8;
    if (std::is_same_v<T, f32>) return has.features.fragments_tf32;
    if (std::is_same_v<T, f64>) return has.features.fragments_f64;
    return has.features.fragments_fp8 && (!has.is_gpu || has.features.hopper);
}

void run_or_skip(bool must_run, const auto& launch) {
    try {
        launch();
    } catch (const Error& error) {
        if (must_run || error.code() != ErrorCode::no_code) throw;
        SKIP("this device lacks such fragments, or planes of this size");
    }
}

template <class T> void check_product(bool must_run, const auto& launch) {
    using Sum = std::conditional_t<std::is_same_v<T, i8>, i32, std::conditional_t<sizeof(T) == 8, f64, f32>>;
    const auto other = [](std::size_t i) { return small(i + count); };
    const auto a = upload(tabulate<T>(count, [](std::size_t i) { return static_cast<f32>(small(i)); }));
    const auto b = upload(tabulate<T>(count, [=](std::size_t i) { return static_cast<f32>(other(i)); }));
    for (const bool turned : {false, true}) {
        CAPTURE(turned);
        auto y = filled<Sum>(count);
        std::vector<LaunchRecord> launches;
        run_or_skip(must_run, [&] { launches = launches_of([&] { launch(a, b, y, turned); }); });
        CHECK(launches.at(0).tensor_cores == TensorCores::fragments);
        CHECK_ELEMENTS(y, product_of<Sum>(small, other, side, 3));
    }
}

}  // namespace

TEST_CASE("a device that is known to have fragments says so") {
    const Device device = test::device();
    const DeviceProperties& has = device.properties();
    const bool is_lavapipe = device.name().starts_with("llvmpipe");
    if (is_lavapipe && has.plane_size != 8) {
        CHECK_FALSE((has.features.fragments_f16 || has.features.fragments_i8));
        return;
    }
    if (std::getenv("CUBEX_VULKAN_WITHOUT") != nullptr) SKIP("features are hidden");
    if (device.backend() == Backend::vulkan && !has.is_gpu && !is_lavapipe) SKIP("this driver has none");
    const bool is_hopper = device.name().starts_with("NVIDIA H");
    if (has.is_gpu && !is_hopper) SKIP("what this GPU has is not known here");
    CHECK(has.features.fragments_f16);
    CHECK(has.features.fragments_i8);
    CHECK(has.features.fragments_bf16 == !is_lavapipe);
    CHECK(has.features.fragments_tf32 == !takes_vulkan_variants());
    CHECK(has.features.fragments_fp8 == !takes_vulkan_variants());
    CHECK(has.features.fragments_f64 == !takes_vulkan_variants());
    if (is_hopper) CHECK(has.features.hopper == (device.backend() == Backend::cuda));
}

TEMPLATE_TEST_CASE("fragments multiply, from tiles by rows and by columns", "", f16, bf16, f32, f64, i8, e4m3, e5m2) {
    check_product<TestType>(must_have<TestType>(),
                            [](auto&... all) { fragments::product(stream(), CubeCount(1), all...); });
}

TEMPLATE_TEST_CASE("fragments load from swizzled tiles", "", f16, f32, f64, i8) {
    check_product<TestType>(must_have<TestType>(true),
                            [](auto&... all) { fragments::swizzled_product(stream(), CubeCount(1), all...); });
}

TEST_CASE("a kernel for planes of 8 has the fragments of a device with those") {
    auto y = filled<f32>(count);
    const auto x = upload(tabulate<f16>(count, [](std::size_t i) { return static_cast<f32>(small(i)); }));
    const Device device = test::device();
    run_or_skip(device.backend() == Backend::vulkan && device.properties().plane_size == 8 && must_have<f16>(),
                [&] { fragments::product_in_8(stream(), CubeCount(1), x, x, y, false); });
    const auto whole = product_of<f32>(small, small, side, 3);
    CHECK_ELEMENTS(y,
                   tabulate<f32>(count, [&](std::size_t i) { return i / side < 16 && i % side < 16 ? whole[i] : 0; }));
}

TEST_CASE("tf32 drops the low 13 bits of each factor") {
    auto y = filled<f32>(count);
    run_or_skip(must_have<f32>(), [&] {
        fragments::product(stream(), CubeCount(1), filled(count, 1 + 0x1.FFFp-10F), filled(count, 1.0F), y, false);
    });
    CHECK_ELEMENTS(y, std::vector<f32>(count, 35 + 0x1p-5F));
}

TEST_CASE("an accumulator is loaded, mapped, cast to an operand and stored in parts") {
    auto y = filled<f32>(count);
    run_or_skip(must_have<f16>(),
                [&] { fragments::chained(stream(), CubeCount(1), upload(tabulate<f32>(count, small)), y); });
    const auto expected = product_of<f32>([](std::size_t i) { return 2 * small(i) + 1; }, small, side, 0);
    CHECK_ELEMENTS(y, tabulate<f32>(count, [&](std::size_t i) { return expected[i % side * side + i / side]; }));
}

TEST_CASE("each element of an accumulator knows its row and column") {
    for (const auto launch : {fragments::places, fragments::places_in_8}) {
        if (launch == fragments::places_in_8 && test::device().backend() != Backend::cpu) continue;
        auto y = filled<i32>(count);
        run_or_skip(must_have<f16>(true), [&] { launch(stream(), CubeCount(1), y); });
        CHECK_ELEMENTS(y, tabulate<i32>(count, [](std::size_t i) { return i / side * 100 + i % side; }));
    }
}

TEST_CASE("asynchronous copies take lines, scalars and values, and give zeros past the end") {
    for (const std::size_t length : {320U, 300U, 100U}) {
        auto y = filled<f32>(count, -1);
        fragments::copied(stream(), CubeCount(1), upload(test::counting<f32>(length, 1)), y);
        CHECK_ELEMENTS(y, tabulate<f32>(count, [=](std::size_t i) { return i >= 320 ? 7 : i < length ? i + 1 : 0; }));
    }
}
