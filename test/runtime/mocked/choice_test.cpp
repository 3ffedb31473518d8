// Which variant a launch takes, and what it says when none fits.
#include "runtime/mocked/fake.hpp"

using namespace test;

TEST_CASE_METHOD(Fake, "a launch takes the first variant whose width and alignment fit, and loads no other") {
    const Parameter wide[] = {{"x", Kind::out, 4, 16}};
    const Parameter narrow[] = {{"x", Kind::out, 1, 4}};
    const Variant variants[] = {variant("wide", wide), variant("narrow", narrow)};
    const auto chosen = [&](const auto& x) {
        launch(device.stream(), {"k", variants}, {argument(x)});
        return last().variant;
    };
    Buffer<f32> x = device.allocate<f32>(64);

    CHECK(chosen(x.view()) == "wide");
    CHECK(chosen(x.view(4, 8)) == "wide");
    CHECK(chosen(x.view(1, 0)) == "wide");
    CHECK(chosen(tensor(x, {2, 4}, {8, 1})) == "wide");
    CHECK(chosen(std::optional<Tensor<f32, 2>>()) == "wide");
    CHECK(gpu().loads == 1);

    CHECK(chosen(x.view(0, 7)) == "narrow");
    CHECK(chosen(x.view(1, 8)) == "narrow");
    CHECK(chosen(tensor(x, {2, 6}, {8, 1})) == "narrow");
    CHECK(chosen(tensor(x, {2, 4}, {6, 1})) == "narrow");
    CHECK(chosen(tensor(x, {2, 4}, {16, 2})) == "narrow");
    CHECK(gpu().loads == 2);
}

TEST_CASE_METHOD(Fake, "when no variant fits, the error says why for each") {
    const Parameter wide[] = {{"x", Kind::in, 4, 16}};
    const Parameter aligned[] = {{"x", Kind::in, 1, 8}};
    const Parameter any[] = {{"x", Kind::in, 1, 4}};
    Image greedy[] = {cubin(80)};
    greedy[0].shared_bytes = 50000;
    Variant variants[] = {variant("a", wide),
                          variant("b", wide),
                          variant("c", aligned),
                          variant("d", any, greedy),
                          variant("e", any),
                          variant("f", any),
                          variant("g", any)};
    variants[4].plane = 64;
    variants[5].cube[0] = 2048;
    variants[6].plan = [](Plan&) { return "x.len() > 9"; };

    const Buffer<f32> x = device.allocate<f32>(8);
    CHECK_REFUSED(launch(device.stream(), {"k", variants}, {argument(x.view(1, 7))}),
                  no_variant,
                  "cubex: cannot launch k on fake:0 (Fake): no variant fits\n"
                  "  a and 1 more: the length of x is 7, not a multiple of 4\n"
                  "  c: x is not aligned to 8 bytes\n"
                  "  d: it needs 50000 bytes of shared memory, and the device has 49152\n"
                  "  e: it is for planes of 64 units, and the device's have 32\n"
                  "  f: a cube of 2048 x 1 x 1 units is too large: the device allows 1024 units\n"
                  "  g: it is only for calls where x.len() > 9");
    CHECK(gpu().dispatches.empty());
}

TEST_CASE_METHOD(Fake, "a cubin runs on later GPUs of its generation, and PTX on any later one") {
    Image images[] = {cubin(90, "sm_90"),
                      cubin(89, "sm_89"),
                      cubin(80, "sm_80a"),
                      cubin(75, "sm_75"),
                      cubin(80),
                      cubin(75, "compute_75")};
    images[5].platform.portable = true;
    const std::span all(images);
    const Variant variants[] = {variant("k", {}, all.first(4)), variant("k", {}, all), variant("k", {}, all.last(1))};
    const auto run = [&](std::size_t which) { launch(device.stream(), {"k", {&variants[which], 1}}, {}); };

    CHECK_REFUSED(run(0),
                  no_code,
                  "no code for this GPU's architecture, sm_86, only for sm_90, sm_89, sm_80a, sm_75; "
                  "add it to the Meson option `architectures`, as in -Dcubex:architectures=sm_86");
    run(1);
    CHECK(last().image == &images[4]);
    run(2);
    CHECK(last().image == &images[5]);
}

TEST_CASE_METHOD(Fake, "an image needs its back end and its features, and a program may serve one cube size") {
    gpu().backend = Backend::vulkan;
    gpu().capabilities = {.features = feature_f64, .program_per_cube = true};
    const Image images[] = {{{Backend::vulkan, "vulkan"}, feature_bytes}, {{Backend::vulkan, "vulkan"}, feature_f64}};
    Variant variants[] = {variant("k"), variant("k", {}, {images, 1}), variant("k", {}, images)};
    variants[2].cube[0] = 0;

    CHECK_REFUSED(launch(device.stream(), {"k", {variants, 1}}, {}), no_code, "it was not compiled for");
    CHECK_REFUSED(launch(device.stream(), {"k", {variants + 1, 1}}, {}), no_code, "needs 8-bit storage");
    for (const int units : {8, 16, 8}) launch(device.stream(), {"k", {variants + 2, 1}}, {}, {}, CubeDim{units});
    CHECK(last().image == &images[1]);
    CHECK(gpu().loads == 2);
}

TEST_CASE_METHOD(Fake, "what does not fit 32-bit indices goes to a 64-bit variant, or is refused") {
    constexpr std::size_t big = std::size_t{1} << 32;
    gpu().properties.memory_bytes = gpu().properties.max_allocation_bytes = 2 * big;
    const Parameter parameters[] = {{"x", Kind::in, 1, 1}, {"n", Kind::index, 1, 1}, {"d", Kind::signed_index, 1, 1}};
    Variant variants[] = {variant("32", parameters), variant("64", parameters)};
    variants[0].counts_units = true;
    variants[1].index_bits = 64;
    const auto chosen = [&](const auto& x, std::size_t n = 0, std::ptrdiff_t d = 0, CubeCount count = {}) {
        launch(device.stream(), {"k", variants}, {argument(x), scalar_argument(n), scalar_argument(d)}, count);
        return last().variant;
    };
    Buffer<u8> x = device.allocate<u8>(big);
    const View<u8> one = x.view(0, 1);

    CHECK(chosen(x.view(1, big - 1), big - 1, INT32_MIN, CubeCount{big / 64 - 1}) == "32");
    CHECK(chosen(x.view()) == "64");
    CHECK(chosen(one, big) == "64");
    CHECK(chosen(one, 0, std::ptrdiff_t{INT32_MIN} - 1) == "64");
    CHECK(chosen(one, 0, std::ptrdiff_t{INT32_MAX} + 1) == "64");
    CHECK(chosen(one, 0, 0, CubeCount{big / 64}) == "64");
    CHECK(chosen(tensor(one, {1}, {big})) == "64");
    CHECK(chosen(tensor(one, {big, 0})) == "64");
    CHECK(chosen(tensor(one, {65536, 65536}, {0, 0})) == "64");
    CHECK_REFUSED(chosen(tensor(one, {big, big}, {0, 0})), no_variant, "the element count of x overflows");
    CHECK_REFUSED(
        launch(device.stream(), {"k", {variants, 1}}, {argument(x.view()), scalar_argument(big), scalar_argument(big)}),
        no_variant,
        "the length of x is 4294967296, too large for its 32-bit indices");
}

TEST_CASE_METHOD(Fake, "a buffer of another device is refused") {
    Fake other;
    other.gpu().id = "fake:1";
    const Parameter parameters[] = {{"x", Kind::in, 1, 4}};
    const Variant variants[] = {variant("k", parameters)};
    Buffer<f32> foreign = other.device.allocate<f32>(1);

    CHECK_REFUSED(launch(device.stream(), {"k", variants}, {argument(foreign.view())}),
                  invalid_argument,
                  "cannot launch k on fake:0 (Fake): x is a buffer of another device, fake:1 (Fake)");
    CHECK_REFUSED(device.stream().copy(foreign, foreign), invalid_argument, "another device");
    CHECK_REFUSED(device.stream().write(foreign, std::vector{1.0F}), invalid_argument, "another device");
}

TEST_CASE_METHOD(Fake, "an unmet expectation shows both sides") {
    Variant variants[] = {variant("k")};
    variants[0].plan = [](Plan& plan) -> const char* { unmet(plan, "a == b", {{'U', 3}, {'I', ~u64{0}}}); };
    CHECK_REFUSED(launch(device.stream(), {"k", variants}, {}),
                  invalid_argument,
                  "cannot launch k on fake:0 (Fake): it expects a == b, but the sides are 3 and -1");
}

TEST_CASE_METHOD(Fake, "steps fit only if every launcher that they call has code") {
    const Image hopper[] = {cubin(90, "sm_90a")};
    const Variant inner[] = {variant("inner", {}, hopper)};
    const Launcher step{"inner", inner};
    const Launcher* const steps[] = {&step};
    Variant outer[] = {variant("outer", {}, {})};
    outer[0].geometry = Geometry::steps;
    outer[0].steps = steps;
    CHECK_REFUSED(launch(device.stream(), {"outer", outer}, {}), no_code, "its step inner cannot run: it has no code");
    gpu().capabilities.architecture = 90;
    CHECK_NOTHROW(launch(device.stream(), {"outer", outer}, {}));
}
