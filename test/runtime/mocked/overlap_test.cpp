// Which arguments share memory, and which launches are refused for it.
#include "common/memory/overlap.hpp"

#include <bitset>
#include <random>

#include "runtime/mocked/fake.hpp"

using namespace test;

namespace {

using Bytes = std::bitset<2048>;

struct Layout {
    u64 offset;
    u32 element_bytes;
    std::vector<std::size_t> shape;
    std::vector<std::size_t> strides;

    [[nodiscard]] Argument erased() const {
        return {nullptr,
                offset,
                tensor_span(shape, strides, ~std::size_t{0}),
                element_bytes,
                static_cast<u32>(shape.size()),
                shape.data(),
                strides.data()};
    }

    // Its bytes in the order of their coordinates.
    [[nodiscard]] std::vector<u64> walk() const {
        std::vector<u64> all{offset};
        const auto spread = [&](std::size_t extent, u64 step) {
            std::vector<u64> next;
            next.reserve(all.size() * extent);
            for (std::size_t i = 0; i < all.size() * extent; ++i) next.push_back(all[i / extent] + i % extent * step);
            all = next;
        };
        for (std::size_t axis = 0; axis < shape.size(); ++axis) spread(shape[axis], strides[axis] * element_bytes);
        spread(element_bytes, 1);
        return all;
    }

    [[nodiscard]] Bytes bytes() const {
        Bytes all;
        for (u32 byte = 0; byte < element_bytes; ++byte) all.set(offset + byte);
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            Bytes spread;
            for (std::size_t i = 0; i < shape[axis]; ++i) spread |= all << (i * strides[axis] * element_bytes);
            all = spread;
        }
        return all;
    }
};

Layout random_layout(std::mt19937& random) {
    const auto below = [&](u32 limit) { return static_cast<u32>(random() % limit); };
    Layout layout{0, 1 + below(4), {}, {}};
    layout.offset = u64{below(16)} * layout.element_bytes;
    for (u32 axes = 1 + below(3); axes > 0; --axes) {
        layout.shape.push_back(below(6));
        layout.strides.push_back(below(25));
    }
    return layout;
}

}  // namespace

TEST_CASE("overlap agrees with marking every byte") {
    std::mt19937 random(2026);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
    int interleaved = 0;
    for (int round = 0; round < 100'000; ++round) {
        const Layout a = random_layout(random);
        const Layout b = random_layout(random);
        const bool expected = (a.bytes() & b.bytes()).any();
        if (overlap(a.erased(), b.erased()) != expected) FAIL("overlap is wrong in round " << round);
        if (overlaps_itself(a.erased()) != (a.bytes().count() != a.walk().size()))
            FAIL("overlaps_itself is wrong in round " << round);
        if (a.bytes().none() || b.bytes().none()) continue;
        if (same_elements(a.erased(), b.erased()) != (a.walk() == b.walk()))
            FAIL("same_elements is wrong in round " << round);
        interleaved += expected ? 0 : 1;
    }
    CHECK(interleaved > 5000);
}

TEST_CASE("huge tensors that interleave are told apart") {
    constexpr std::size_t big = std::size_t{1} << 30;
    const auto meet = [](const Layout& a, const Layout& b) { return overlap(a.erased(), b.erased()); };
    CHECK_FALSE(meet({0, 4, {big}, {2}}, {4, 4, {big}, {2}}));
    CHECK_FALSE(meet({0, 4, {big}, {4}}, {4, 4, {big}, {6}}));
    CHECK_FALSE(meet({0, 2, {big, 100}, {301, 1}}, {200, 2, {201, big}, {1, 301}}));
    CHECK(meet({0, 2, {big, 101}, {301, 1}}, {200, 2, {201, big}, {1, 301}}));
}

TEST_CASE_METHOD(Fake, "an output may overlap only an in-place input over the same memory") {
    const Parameter plain[] = {{"x", Kind::in, 1, 4}, {"y", Kind::out, 1, 4}};
    const Parameter in_place[] = {{"x", Kind::in_place, 1, 4}, {"y", Kind::out, 1, 4}};
    const Parameter outputs[] = {{"x", Kind::out, 1, 4}, {"y", Kind::out, 1, 4}};
    const Parameter inputs[] = {{"x", Kind::in, 1, 4}, {"y", Kind::in, 1, 4}};
    const Variant variants[] = {variant("k", plain),
                                variant("k", in_place),
                                variant("k", outputs),
                                variant("k", inputs)};
    const auto run = [&](std::size_t which, const auto& x, const auto& y) {
        launch(device.stream(), {"k", {&variants[which], 1}}, {argument(x), argument(y)});
    };
    Buffer<f32> buffer = device.allocate<f32>(16);
    const View<f32> all = buffer;

    CHECK_REFUSED(run(0, all, all), invalid_argument, "cannot launch k on fake:0 (Fake): the output y overlaps x");
    CHECK_REFUSED(run(0, all.view(0, 9), all.view(8, 8)), invalid_argument, "overlaps");
    CHECK_REFUSED(run(1, all.view(0, 8), all), invalid_argument, "only as the very same elements");
    CHECK_REFUSED(run(1, tensor(all, {4, 4}).permuted({1, 0}), tensor(all, {4, 4})),
                  invalid_argument,
                  "in the same order");
    CHECK_REFUSED(run(1, tensor(all, {2, 16}, {0, 1}), all), invalid_argument, "in the same order");
    CHECK_REFUSED(run(2, all, all), invalid_argument, "the output x overlaps y");
    CHECK(gpu().dispatches.empty());

    run(0, all.view(0, 8), all.view(8, 8));
    run(0, all.view(4, 0), all);
    run(0, tensor(all, {4, 2}, {4, 1}), tensor(all.view(2, 14), {4, 2}, {4, 1}));
    run(1, all, all);
    run(1, all, tensor(all, {4, 4}));
    run(3, all, all);
    CHECK(gpu().dispatches.size() == 6);
}
