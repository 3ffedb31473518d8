// The host's own arrays.
#include <array>
#include <cubex/interop/host.hpp>
#include <utility>

#include "runtime/work.hpp"

using namespace test;

namespace {

struct Transposed {
    static constexpr std::size_t rank() { return 2; }
    [[nodiscard]] const float* data_handle() const { return values; }
    [[nodiscard]] int extent(std::size_t axis) const { return axis == 0 ? 3 : 2; }
    [[nodiscard]] int stride(std::size_t axis) const { return axis == 0 ? step : 3; }

    const float* values;
    int step = 1;
};

}  // namespace

TEST_CASE_METHOD(OnDevice, "the host's arrays are adopted by the host's devices, and by no other") {
    Words words = counting(256);
    if (device.backend() == Backend::cuda || device.backend() == Backend::vulkan) {
        CHECK_REFUSED(adopt_host_memory(device, words), invalid_argument, "the CPU device or the simulator");
        return;
    }
    Words copy(256);
    work::late_copy(stream, adopt_host_memory(device, std::as_const(words)), adopt_host_memory(device, copy), rounds);
    CHECK(copy == words);
    work::add(stream, adopt_host_memory(device, std::span(words).subspan(1, 2)), 10);
    CHECK(Words(words.begin(), words.begin() + 4) == Words{0, 11, 12, 3});

    Graph graph;
    {
        const auto late = adopt_host_memory(device, copy);
        graph = device.record(
            [&](const Stream& recording) { work::late_copy(recording, device.upload(Words(256, 4)), late, rounds); });
        stream.replay(graph);
    }
    CHECK(copy == Words(256, 4));

    auto owned = std::make_shared<Words>(counting(256));
    const std::weak_ptr watch = owned;
    Buffer<u32> y = device.allocate<u32>(256);
    work::late_copy(stream, adopt_host_memory(device, *watch.lock(), std::exchange(owned, nullptr)), y, rounds);
    device.trim();
    CHECK(watch.expired());
    CHECK(host_pointer(y.view(5, 1))[0] == 5);

    const std::array<float, 6> matrix{1, 2, 3, 10, 20, 30};
    Buffer<float> sums = device.allocate<float>(3);
    work::sum_rows(stream, adopt_host_memory(device, Transposed{matrix.data()}), sums);
    CHECK(sums.download() == std::vector<float>{11, 22, 33});
    CHECK_REFUSED(adopt_host_memory(device, Transposed{matrix.data() + 2, -1}), invalid_argument, "negative");
    CHECK_REFUSED(adopt_host_memory(device, Transposed{nullptr}), invalid_argument, "null");
}
