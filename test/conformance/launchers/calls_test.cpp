#include <catch2/catch_template_test_macros.hpp>
#include <catch2/matchers/catch_matchers_vector.hpp>

#include "calls.cubex.hpp"
#include "runtime/mocked/fake.hpp"
#include "support/sequences.hpp"

using namespace cubex;
using Catch::Matchers::Approx;

namespace {

// The last checks of a refusal: `y` still holds its nines, and the device still works.
void check_unharmed(Buffer<float>& y) {
    CHECK_ELEMENTS(y, std::vector(y.size(), 9.0F));
    calls::shifted_erf(test::stream(), CubeCount(1), CubeDim(y.size()), test::filled<float>(y.size()), y);
    CHECK_ELEMENTS(y, std::vector(y.size(), 0.0F));
}

}  // namespace

TEST_CASE("an unchecked kernel runs with the caller's CubeCount and CubeDim") {
    const auto x = test::upload<float>({-1, 0, 1, 5});
    for (const auto& [count, dim] : {std::pair{1, 4}, {2, 3}}) {
        auto y = test::filled<float>(4, 9);
        calls::shifted_erf(test::stream(), {count, 1, 1}, {dim, 1, 1}, x, y);
        CHECK_THAT(y.download(), Approx<float>({-0.160641F, 0, 0.492115F, 2.5F}).epsilon(0).margin(1e-6F));
    }
}

TEST_CASE("a map computes GELU") {
    auto y = test::filled<float>(5);
    calls::gelu(test::stream(), test::upload<float>({-1, 0, 1, 5, 20.625}), y);
    CHECK_THAT(y.download(), Approx<float>({-0.158655F, 0, 0.841345F, 4.999999F, 20.625F}).epsilon(0).margin(2e-6F));
}

TEMPLATE_TEST_CASE("a map writes its output and no more, at any length and alignment", "", u8, bf16, i32, double) {
    using T = TestType;
    constexpr std::size_t width = 16 / sizeof(T);
    const auto x = test::upload(test::tabulate<T>(258 * width, [](auto i) { return static_cast<float>(i % 100); }));
    for (const std::size_t length :
         {0 * width, 1 + 0 * width, width - 1, width, width + 1, 256 * width - 1, 256 * width, 256 * width + 1}) {
        for (const auto& offsets : {std::pair<std::size_t, std::size_t>{0, width}, {1, width}, {0, 1}, {1, 1}}) {
            const std::size_t from = offsets.first;
            const std::size_t to = offsets.second;
            CAPTURE(length, from, to);
            auto y = test::filled(length + 2 * width, T(200.0F));
            calls::increment(test::stream(), x.view(from, length), y.view(to, length));
            const auto wanted = [&](auto i) {
                return i >= to && i < to + length ? static_cast<float>((i - to + from) % 100 + 1) : 200.0F;
            };
            CHECK_ELEMENTS(y, test::tabulate<T>(y.size(), wanted));
        }
    }
}

TEST_CASE("queued maps run in order, in place, and after one with nothing to do") {
    auto x = test::filled<i32>(7);
    auto none = test::filled<i32>(0);
    calls::increment(test::stream(), none, none);
    for (int turn = 0; turn < 3; ++turn) calls::increment(test::stream(), x, x);
    CHECK_ELEMENTS(x, std::vector(7, 3));
}

TEST_CASE("a map fuses composed fns, which may branch") {
    auto x = test::upload(test::counting<i32>(23));
    calls::composed(test::stream(), x, x);
    CHECK_ELEMENTS(x, test::tabulate<i32>(23, [](auto i) { return 21 - std::abs(2 * static_cast<int>(i) - 18); }));
}

TEST_CASE("a map takes several inputs of different types") {
    const auto a = test::upload(test::counting<i16>(11, -20));
    const auto first = test::upload(test::tabulate<bool>(11, [](auto i) { return i % 3 == 0; }));
    auto b = test::upload(test::counting<float>(11));
    calls::blend(test::stream(), a, b, first, b);
    CHECK_ELEMENTS(b, {-20, 1, 2, -17, 4, 5, -14, 7, 8, -11, 10});
}

TEST_CASE("a map refuses buffers of different lengths") {
    auto y = test::filled<float>(4, 9);
    CHECK_REFUSED(calls::gelu(test::stream(), test::filled<float>(5), y), invalid_argument, "the sides are 5 and 4");
    check_unharmed(y);
}

TEST_CASE("an empty CubeCount launches nothing") {
    auto y = test::filled<float>(4, 9);
    calls::shifted_erf(test::stream(), {1, 0}, CubeDim(4), test::filled<float>(4), y);
    check_unharmed(y);
}

TEST_CASE("a cube that is too large or empty is refused") {
    const auto x = test::filled<float>(4);
    auto y = test::filled<float>(4, 9);
    for (const CubeDim dim : {CubeDim(1025), {32, 33}, {1ULL << 32, 1ULL << 32}})
        CHECK_REFUSED(calls::shifted_erf(test::stream(), CubeCount(1), dim, x, y), invalid_argument, "is too large");
    CHECK_REFUSED(calls::shifted_erf(test::stream(), CubeCount(1), {4, 0}, x, y), invalid_argument, "is empty");
    check_unharmed(y);
}

TEST_CASE("a grid whose positions would wrap around is refused") {
    auto y = test::filled<float>(4, 9);
    CHECK_REFUSED(calls::shifted_erf(test::stream(), CubeCount(1 << 25), CubeDim(256), test::filled<float>(4), y),
                  no_variant,
                  "too large for its 32-bit indices");
    check_unharmed(y);
}

TEST_CASE("an Out that overlaps an In is refused") {
    auto y = test::filled<float>(8, 9);
    CHECK_REFUSED(calls::shifted_erf(test::stream(), CubeCount(1), CubeDim(8), y, y),
                  invalid_argument,
                  "output overlaps input");
    CHECK_REFUSED(calls::gelu(test::stream(), y.view(0, 4), y.view(3, 4)), invalid_argument, "output overlaps input");
    check_unharmed(y);
}

TEST_CASE("a launcher with no code for this device is refused") {
    if (test::device().backend() == Backend::sim) SKIP("the simulator runs a kernel whatever it is exported for");
    const auto backend = static_cast<std::size_t>(test::device().backend());
    constexpr decltype(&calls::for_cuda) launchers[] = {calls::for_cuda, calls::for_vulkan, calls::for_cpu};
    constexpr const char* reasons[] = {"not compiled for CUDA", "not compiled for Vulkan", "not compiled for this CPU"};
    auto y = test::filled<float>(4, 9);
    CHECK_REFUSED(launchers[(backend + 1) % 3](test::stream(), y), no_code, reasons[backend]);
    check_unharmed(y);
    launchers[backend](test::stream(), y);
    CHECK_ELEMENTS(y, {1, 1, 1, 1});
}

TEST_CASE("a buffer of another device is refused") {
    const test::Fake other;
    auto y = test::filled<float>(4, 9);
    CHECK_REFUSED(calls::gelu(test::stream(), other.device.allocate<float>(4), y),
                  invalid_argument,
                  "input is a buffer of another device");
    check_unharmed(y);
}

TEST_CASE("a device offers only the sizes that generated code assumes") {
    const DeviceProperties properties = test::device().properties();
    CHECK(properties.max_cube_units <= 1024);
    CHECK(properties.plane_size >= 4);
    CHECK(properties.plane_size <= 128);
}
