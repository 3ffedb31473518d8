// Views and tensors of temporaries, which must not come to read a later buffer.
#include <cubex/interop/host.hpp>

#include "runtime/work.hpp"

using namespace test;

namespace {

template <class Pinned>
concept GivesPointer = requires { std::declval<Pinned>().data(); } || requires { std::declval<Pinned>().begin(); };
static_assert(GivesPointer<PinnedBuffer<u32>&> && !GivesPointer<PinnedBuffer<u32>>);

}  // namespace

TEST_CASE_METHOD(OnDevice, "a view or a tensor of a temporary buffer keeps its memory, and then frees it") {
    {
        const auto made = tensor(device.upload({1U, 2U}), {2}).slice(0, 1, 2);
        const View<const u32> converted = device.upload({3U});
        const View<u32> part = device.upload({4U, 5U}).view(1, 1);
        const IndirectCount count(device.upload({6U}), CubeCount{9});
        const Tensor<const u32, 1> constant = tensor(device.upload({7U}).view(), {1});
        std::vector<Buffer<u32>> later(5);
        for (Buffer<u32>& buffer : later) buffer = device.upload({0U, 0U});
        CHECK(made.view().download() == Words{2});
        CHECK(converted.download() == Words{3});
        CHECK(part.download() == Words{5});
        CHECK(count.counts().download() == Words{6});
        CHECK(constant.view().download() == Words{7});
    }
    CHECK(device.memory().used_bytes == 0);
}

TEST_CASE_METHOD(OnDevice, "a temporary goes straight to a launcher, and a buffer that was moved there stays whole") {
    Buffer<u32> y = device.upload({1U});
    Buffer<u32> x = device.upload({100U});
    work::accumulate(stream, device.upload({10U}), y);
    work::accumulate(stream, static_cast<Buffer<u32>&&>(x), y);
    CHECK(y.download() == Words{111});
    CHECK(x.download() == Words{100});
}

TEST_CASE_METHOD(OnDevice, "a view of adopted memory keeps its owner") {
    if (device.backend() != Backend::cpu && device.backend() != Backend::sim) SKIP("it adopts the host's memory");
    auto values = std::make_shared<Words>(Words{8, 9});
    const std::weak_ptr<Words> watched = values;
    View<u32> view = adopt_host_memory(device, *values, values);
    values.reset();
    CHECK(view.download() == Words{8, 9});
    view = {};
    device.synchronize();
    CHECK(watched.expired());
}

TEST_CASE_METHOD(OnDevice, "a tensor stands for a buffer only if it is contiguous") {
    Buffer<u32> x = device.upload(counting(6));
    Buffer<u32> y = device.upload(Words(3, 0));
    CHECK_REFUSED(tensor(x, {3}, {2}).view(), invalid_argument, "shape [3] and strides [2] is not contiguous");
    CHECK_REFUSED(tensor(x, {3}, {0}).view(), invalid_argument, "is not contiguous");
    CHECK_REFUSED(stream.fill(tensor(x, {2, 3}).permuted({1, 0}), 0), invalid_argument, "is not contiguous");
    work::accumulate(stream, tensor(x, {2, 3}).slice(0, 1, 2).view(), y);
    work::accumulate(stream, tensor(x, {1, 3}, {77, 1}).view(), y);
    CHECK(y.download() == Words{3, 5, 7});
    CHECK(tensor(x, {0, 2}, {5, 9}).view().empty());
}
