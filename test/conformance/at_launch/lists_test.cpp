#include "lists.cubex.hpp"
#include "runtime/refusal.hpp"
#include "support/cache.hpp"
#include "support/sequences.hpp"

using namespace cubex;
using test::device, test::filled, test::stream, test::tabulate, test::upload;

namespace {

template <class T> using Inputs = std::vector<View<const T>>;
template <class T> using Outputs = std::vector<View<T>>;

}  // namespace

TEST_CASE("one launch updates many buffers, each within its own bounds") {
    std::vector<Buffer<f32>> owned;
    Outputs<f32> weights;
    Inputs<f32> grads;
    const auto all_grads = upload(test::counting<f32>(3000));
    for (std::size_t k = 0; k < 300; ++k) {
        const std::size_t length = k % 50 == 1 ? 2500 : k % 7;
        weights.push_back(owned.emplace_back(filled<f32>(length + 1, 1)).view(0, length));
        grads.push_back(all_grads.view(k, length));
    }
    lists::descend(stream(), weights, grads, 2);
    std::vector<f32> found;
    std::vector<f32> wanted;
    for (std::size_t k = 0; k < owned.size(); ++k) {
        std::ranges::copy(owned[k].download(), std::back_inserter(found));
        for (std::size_t i = 0; i < weights[k].size(); ++i) wanted.push_back(1 - 2 * static_cast<f32>(k + i));
        wanted.push_back(1);
    }
    CHECK_ELEMENTS(found, wanted);
    CHECK_REFUSED(lists::descend(stream(), weights, {}, 2), invalid_argument, "grads.len() == weights.len()");
}

TEST_CASE("a buffer past either end of a list is empty, and a list may be") {
    const auto x = upload(test::counting<u8>(10));
    auto y = filled<u32>(5, 9);
    lists::lengths(stream(), Inputs<u8>{x.view(4, 6), {}, x.view(0, 2)}, y);
    CHECK_ELEMENTS(y, {0, 305, 0, 101, 0});
    lists::lengths(stream(), {}, y.view(1, 4));
    CHECK_ELEMENTS(y, {0, 0, 0, 101, 0});
}

TEST_CASE("each buffer of a list must fit, and belong to the device") {
    const auto x = filled<u8>(10);
    auto y = filled<u32>(4);
    CHECK_REFUSED(lists::lengths(stream(), Inputs<u8>{x, x.view(1, 2)}, y), no_variant, "x[1] is not aligned to 2");
    CHECK_REFUSED(lists::lengths(stream(), Inputs<u8>{x, x, x.view(0, 3)}, y), no_variant, "the length of x[2] is 3");
    for (const Device& other : Device::all()) {
        if (other.id() == device().id()) continue;
        CHECK_REFUSED(lists::lengths(stream(), Inputs<u8>{x, other.allocate<u8>(2)}, y), invalid_argument,
            "x[1] is a buffer of another device");
    }
}

TEST_CASE("an output in a list overlaps nothing, but for an input in place") {
    auto all = upload(test::counting<u32>(8));
    const auto part = [&](std::size_t first, std::size_t count) { return all.view(first, count); };
    lists::accumulate(stream(), Inputs<u32>{part(2, 2), part(6, 2), part(6, 1)},
        Outputs<u32>{part(2, 2), part(0, 2), part(4, 2)});
    CHECK_ELEMENTS(all, {6, 8, 4, 6, 10, 5, 6, 7});

    CHECK_REFUSED(lists::accumulate(stream(), {}, Outputs<u32>{part(3, 2), part(6, 2), part(0, 4)}), invalid_argument,
        "the output y[2] overlaps y[0]");
    CHECK_REFUSED(lists::accumulate(stream(), Inputs<u32>{part(0, 2), part(3, 2)}, Outputs<u32>{part(4, 2)}),
        invalid_argument, "the output y[0] overlaps x[1], which may share its memory only as the very same");
}

TEST_CASE("a long list is checked in less than quadratic time") {
    constexpr std::size_t count = 100'000;
    auto all = filled<u32>(count);
    Outputs<u32> y;
    for (std::size_t k = 0; k < count; ++k) y.push_back(all.view(count - 1 - k, 1));
    Inputs<u32> x(y.begin(), y.end());
    x.back() = all.view(0, 2);
    CHECK_REFUSED(lists::accumulate(stream(), x, y), invalid_argument, "y[99999] overlaps x[99999]");
}

TEST_CASE("a list and its buffers may be dropped while a stream or a graph still needs them") {
    auto y = filled<u32>(4);
    const Stream other = device().make_stream();
    for (u32 round = 1; round <= 20; ++round) {
        lists::accumulate(other, Inputs<u32>{filled<u32>(4, round)}, Outputs<u32>{y});
        stream().fill(device().allocate<u32>(4), 1000);
    }
    other.synchronize();
    CHECK_ELEMENTS(y, {210, 210, 210, 210});

    const Graph graph = device().record([&](const Stream& recording) {
        lists::accumulate(recording, Inputs<u32>{filled<u32>(2, 1)}, Outputs<u32>{y.view(0, 2)});
        lists::accumulate(recording, Inputs<u32>{filled<u32>(2, 5)}, Outputs<u32>{y.view(2, 2)});
    });
    for (int round = 0; round < 2; ++round) {
        stream().fill(device().allocate<u32>(2), 1000);
        stream().replay(graph);
    }
    CHECK_ELEMENTS(y, {212, 212, 220, 220});
}

TEST_CASE("tuning times a list on copies of its outputs") {
    const test::EmptyCache cache;
    auto y = upload<u32>({1, 2, 3});
    device().set_tuning(true);
    lists::accumulate(stream(), Inputs<u32>{y.view(0, 2), filled<u32>(1, 10)},
        Outputs<u32>{y.view(0, 2), y.view(2, 1)});
    device().set_tuning(false);
    CHECK_ELEMENTS(y, {2, 4, 13});
    CHECK(exists(cache.tuning));
}

TEST_CASE("steps pass on a list, or one of its buffers") {
    auto x = upload<u32>({1, 2, 3, 4, 5});
    auto y = filled<u32>(5, 10);
    lists::add_then_clear(stream(), Outputs<u32>{x.view(0, 3), x.view(3, 2)}, Outputs<u32>{y.view(2, 3), y.view(0, 2)});
    CHECK_ELEMENTS(y, {14, 15, 11, 12, 13});
    CHECK_ELEMENTS(x, {1, 2, 0, 4, 0});
}

TEST_CASE("the simulator tells the buffers of a list apart when it looks for races") {
    auto y = filled<u32>(2);
    const Outputs<u32> both{y.view(0, 1), y.view(1, 1)};
    lists::racing(stream(), CubeCount(1), both, 1);
    CHECK_ELEMENTS(y, {1, 2});
    if (device().backend() != Backend::sim) return;
    CHECK_REFUSED(lists::racing(stream(), CubeCount(1), both, 0), kernel_failed, "data race on element 0 of one of y");
}
