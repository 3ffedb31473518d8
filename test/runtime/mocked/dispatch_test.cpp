// What reaches a back end: grids, argument blocks and scratch memory.
#include <cstdlib>
#include <new>

#include "runtime/mocked/fake.hpp"

using namespace test;

namespace {

thread_local int heap_allocations = 0;

Image with_fields(std::span<const Field> fields, u32 bytes) {
    Image image = cubin(80);
    image.fields = fields;
    image.block_bytes = bytes;
    return image;
}

}  // namespace

// Out of line, or g++ takes the pairing of new with free for a mistake.
[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
    ++heap_allocations;
    return std::malloc(bytes == 0 ? 1 : bytes);
}
[[gnu::noinline]] void* operator new(std::size_t bytes) {
    if (void* memory = operator new(bytes, std::nothrow)) return memory;
    throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

TEST_CASE_METHOD(Fake, "every field of the argument block comes from its source") {
    const Parameter parameters[] = {{"x", Kind::in, 1, 4},
                                    {"s", Kind::scalar, 1, 1},
                                    {"o", Kind::scalar, 1, 1},
                                    {"t", Kind::in, 1, 4}};
    const Field fields[] = {{Source::address, 8, 0, 0, 0},
                            {Source::length, 4, 0, 0, 8},
                            {Source::shape, 4, 0, 1, 12},
                            {Source::stride, 8, 0, 0, 16},
                            {Source::value, 2, 1, 2, 24},
                            {Source::present, 1, 1, 0, 28},
                            {Source::present, 1, 2, 0, 29},
                            {Source::value, 8, 2, 0, 32},
                            {Source::address, 8, 3, 0, 40},
                            {Source::stride, 4, 3, 2, 48},
                            {Source::device_cores, 4, 0, 0, 52}};
    const Image images[] = {with_fields(fields, 56)};
    const Variant variants[] = {variant("k", parameters, images)};
    const Buffer<i32> x = device.upload({0, 11, 2, 3, 4, 5, 6, 7, 8, 9});

    launch(device.stream(),
           {"k", variants},
           {argument(tensor(x.view(1, 9), {2, 3}, {5, 1})),
            scalar_argument(0xAABB'CCDDU),
            scalar_argument(std::optional<f64>()),
            argument(std::optional<Tensor<const i32, 3>>())});
    CHECK(*last().at<const i32*>(0) == 11);
    CHECK(last().at<u32>(8) == 8);
    CHECK(last().at<u32>(12) == 3);
    CHECK(last().at<u64>(16) == 5);
    CHECK(last().at<u32>(24) == 0xAABB);
    CHECK(last().at<u32>(28) == 1);
    CHECK(last().at<u64>(32) == 0);
    CHECK(last().at<u64>(40) == 0);
    CHECK(last().at<u32>(48) == 0);
    CHECK(last().at<u32>(52) == 10);
}

TEST_CASE_METHOD(Fake, "an extent counts units or cubes, and an empty one launches nothing") {
    const Parameter parameters[] = {{"n", Kind::scalar, 1, 1}};
    const Field fields[] = {{Source::extent, 4, 0, 0, 0}};
    const Image images[] = {with_fields(fields, 4)};
    Variant variants[] = {variant("k", parameters, images)};
    variants[0].plan = [](Plan& plan) -> const char* {
        plan.extent[0] = *static_cast<const u64*>(plan.arguments[0].value);
        return nullptr;
    };
    const auto run = [&](u64 n) { launch(device.stream(), {"k", variants}, {scalar_argument(n)}); };

    variants[0].geometry = Geometry::units;
    run(0);
    CHECK(gpu().loads == 0);
    run(65);
    CHECK(last().count == Triple{2, 1, 1});
    CHECK(last().dim == Triple{64, 1, 1});
    CHECK(last().at<u32>(0) == 65);
    run(0xFFFF'FFFF);
    CHECK_REFUSED(run(u64{1} << 32), no_variant, "the extent along x is 4294967296");
    variants[0].cube[0] = 100;
    CHECK_REFUSED(run(0xFFFF'FFFF), no_variant, "the last unit's position along x");

    variants[0].geometry = Geometry::cubes;
    run(65);
    CHECK(last().count == Triple{65, 1, 1});
}

TEST_CASE_METHOD(Fake, "the caller's geometry is checked") {
    Variant variants[] = {variant("k")};
    variants[0].cube[0] = 0;
    const auto run = [&](CubeCount count, CubeDim dim) { launch(device.stream(), {"k", variants}, {}, count, dim); };

    CHECK_REFUSED(run({}, {33, 32}), invalid_argument, "a cube of 33 x 32 x 1 units is too large");
    CHECK_REFUSED(run({}, {1, 1, 65}), invalid_argument, "the device allows 64 along z");
    CHECK_REFUSED(run({}, {4, 0}), invalid_argument, "is empty");
    CHECK_REFUSED(run({}, CubeDim{(u64{1} << 32) + 1}), invalid_argument, "too large");
    CHECK_REFUSED(run(CubeCount{u64{1} << 32}, {}), no_variant, "the cube count along x is 4294967296");
    CHECK_REFUSED(run({1, -1}, {}), no_variant, "the cube count along y");
    CHECK_REFUSED(run({65536, 65536}, {}), no_variant, "the number of cubes is 4294967296");
    run({5, 0}, {});
    CHECK(gpu().dispatches.empty());
    run({std::size_t{2}, 3U, 4}, {32, 32});
    CHECK(last().count == Triple{2, 3, 4});
    CHECK(last().dim == Triple{32, 32, 1});
}

TEST_CASE_METHOD(Fake, "a grid past the device's limit is split, and covers each cube once") {
    gpu().properties.max_cube_count = {4, 3, 2};
    const Field fields[] = {{Source::cube_base, 4, 0, 0, 0},
                            {Source::cube_base, 4, 0, 1, 4},
                            {Source::cube_base, 4, 0, 2, 8},
                            {Source::cube_count, 4, 0, 0, 12}};
    const Image images[] = {with_fields(fields, 16)};
    const Variant variants[] = {variant("k", {}, images)};
    launch(device.stream(), {"k", variants}, {}, {9, 6, 3});

    std::vector<int> visits(std::size_t{9} * 6 * 3);
    for (const Dispatched& part : gpu().dispatches) {
        CHECK((part.count[0] <= 4 && part.count[1] <= 3 && part.count[2] <= 2));
        CHECK(part.at<u32>(12) == 9);
        const auto base = part.at<Triple>(0);
        for (u32 z = base[2]; z < base[2] + part.count[2]; ++z) {
            for (u32 y = base[1]; y < base[1] + part.count[1]; ++y) {
                for (u32 x = base[0]; x < base[0] + part.count[0]; ++x) ++visits.at((z * 6 + y) * 9 + x);
            }
        }
    }
    CHECK(visits == std::vector<int>(visits.size(), 1));
}

TEST_CASE_METHOD(Fake, "a warm launch neither allocates nor waits") {
    const Parameter wide[] = {{"x", Kind::in, 4, 16}, {"y", Kind::out, 4, 16}};
    const Parameter narrow[] = {{"x", Kind::in, 1, 4}, {"y", Kind::out, 1, 4}};
    const Image hopper[] = {cubin(90)};
    const Message messages[] = {{"hello", ""}};
    Variant variants[] = {variant("a", wide, hopper), variant("b", wide), variant("c", narrow)};
    variants[2].messages = messages;
    variants[2].plan = [](Plan& plan) -> const char* {
        const Scratch scratch(plan, 100, 4);
        return nullptr;
    };
    Buffer<f32> buffer = device.allocate<f32>(16);
    const auto run = [&] {
        launch(device.stream(),
               {"k", variants},
               {argument(tensor(buffer, {7}, {2})), argument(tensor(buffer.view(1, 15), {7}, {2}))});
    };
    gpu().recording = false;
    gpu().waits = 0;
    run();
    const int before = heap_allocations;
    run();
    const int after = heap_allocations;
    CHECK(after == before);
    CHECK(gpu().waits == 0);
}

TEST_CASE_METHOD(Fake, "scratch memory is reused, and given up when the device runs short") {
    const Variant variants[] = {variant("sum_0")};
    const Launcher launcher{"sum", variants};
    const Plan plan{device.stream(), launcher, variants[0], nullptr, 0};
    gpu().waits = 0;
    for (int round = 0; round < 3; ++round) {
        const Scratch small(plan, 10, 4);
        const Scratch large(plan, 1000, 4);
        const Scratch empty(plan, 0, 4);
        CHECK(small.argument().allocation != large.argument().allocation);
        CHECK(small.argument().size == 10);
    }
    CHECK(gpu().allocations == 2);
    CHECK(gpu().waits == 0);

    const Buffer<u8> everything = device.allocate<u8>(gpu().properties.memory_bytes);
    CHECK_REFUSED(Scratch(plan, 1, 4),
                  out_of_memory,
                  "sum needs scratch memory: cannot allocate 1 elements of 4 bytes");
    CHECK_REFUSED(device.allocate<u8>(1), out_of_memory, "on fake:0 (Fake): it is out of memory");
}
