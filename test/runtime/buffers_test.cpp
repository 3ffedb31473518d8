// Buffers, views, tensors and copies, on a real device.
#include <array>
#include <numeric>
#include <thread>

#include "runtime/refusal.hpp"
#include "support/device.hpp"
#include "support/system.hpp"

using namespace cubex;

static_assert(!std::is_copy_constructible_v<Buffer<f32>> && std::is_nothrow_move_constructible_v<Buffer<f32>>);
static_assert(std::is_convertible_v<Buffer<f32>&, View<f32>> && std::is_convertible_v<View<f32>, View<const f32>>);
static_assert(std::is_convertible_v<const Buffer<f32>&, View<const f32>>);
static_assert(!std::is_convertible_v<const Buffer<f32>&, View<f32>> &&
              !std::is_convertible_v<View<const f32>, View<f32>>);
static_assert(!std::is_convertible_v<Buffer<f32>&, View<const i32>>);
static_assert(std::is_convertible_v<Tensor<f32, 2>, Tensor<const f32, 2>>);
static_assert(!std::is_convertible_v<Tensor<const f32, 2>, Tensor<f32, 2>>);

namespace {

constexpr std::size_t most = ~std::size_t{0};

std::vector<u32> counting(std::size_t count, u32 first = 0) {
    std::vector<u32> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

struct Odd {
    explicit Odd(u8 seed) : bytes{seed, 1, 2} {}
    bool operator==(const Odd&) const = default;
    u8 bytes[3];
};

}  // namespace

TEST_CASE("a device describes itself, and is the same however it is reached") {
    const Device device = test::device();
    const DeviceProperties& properties = device.properties();
    CHECK_FALSE(device.name().empty());
    CHECK(properties.cores >= 1);
    CHECK((std::has_single_bit(properties.plane_size) || device.backend() == Backend::sim));
    CHECK(properties.max_cube_units >= 128);
    CHECK(properties.max_cube_count.z >= 65535);
    CHECK(properties.shared_bytes >= 16384);
    CHECK(properties.max_allocation_bytes <= properties.memory_bytes);

    CHECK(Device::open(device.id()).stream() == device.stream());
    CHECK(device.stream().device() == device);
    int listed = 0;
    for (const Device& other : Device::all()) listed += other == device ? 1 : 0;
    CHECK(listed == (device.backend() == Backend::sim ? 0 : 1));
}

TEST_CASE("any trivially copyable type makes the round trip") {
    const Device device = test::device();
    CHECK(device.upload({1.5, -2.0}).download() == std::vector{1.5, -2.0});
    CHECK(device.upload(std::array<u8, 3>{1, 2, 3}).download() == std::vector<u8>{1, 2, 3});
    CHECK(device.upload(std::vector{Odd(7), Odd(9)}).download() == std::vector{Odd(7), Odd(9)});

    Buffer<bool> flags = device.upload(std::vector{true, false, true});
    device.stream().write(flags.view(1, 2), std::vector{true, false});
    CHECK(flags.download() == std::vector{true, true, false});
}

TEST_CASE("a transfer may be larger than the staging memory") {
    const Device device = test::device();
    const std::vector<u32> values = counting(9'000'001);
    const Buffer<u32> buffer = device.upload(values);
    CHECK((buffer.download() == values));
    CHECK((buffer.view(3, 2'500'000).download() == counting(2'500'000, 3)));
}

TEST_CASE("empty buffers work") {
    const Device device = test::device();
    Buffer<f32> empty = device.allocate<f32>(0);
    device.stream().copy(device.upload(std::vector<f32>()), empty);
    device.stream().write(empty, std::vector<f32>());
    CHECK(empty.download().empty());
    CHECK(Buffer<f32>().download().empty());
    CHECK(tensor(empty, {3, 0}).storage().empty());
}

TEST_CASE("a size that overflows or passes the limit is refused") {
    const Device device = test::device();
    CHECK_REFUSED(device.allocate<f64>(most / 8 + 2), out_of_memory, "overflows");
    CHECK_REFUSED(device.allocate<u8>(device.properties().max_allocation_bytes + 1), out_of_memory, device.name());
    CHECK(device.upload({1}).download() == std::vector{1});
}

TEST_CASE("a view stays inside its buffer, and survives the buffer's moving") {
    Buffer<u32> buffer = test::device().upload(counting(10));
    const View<u32> view = buffer.view(2, 6);
    const Buffer<u32> moved = std::move(buffer);
    CHECK(view.view(1, 2).download() == std::vector<u32>{3, 4});
    CHECK(moved.view(10, 0).empty());
    CHECK_REFUSED(view.view(5, 2), invalid_argument, "a view of 2 elements from offset 5 passes the end of 6");
    CHECK_REFUSED(view.view(7, 0), invalid_argument, "passes the end");
    CHECK_REFUSED(view.view(1, most), invalid_argument, "passes the end");
}

TEST_CASE("a tensor stays inside its buffer") {
    Buffer<u32> buffer = test::device().allocate<u32>(24);
    const Tensor<const u32, 3> dense = tensor(buffer, {2, 3, 4});
    CHECK(dense.strides() == std::array<std::size_t, 3>{12, 4, 1});
    CHECK(tensor(buffer, dense.shape()).strides() == dense.strides());
    CHECK(tensor(buffer, dense.shape(), std::array<std::size_t, 3>{1, 2, 6}).strides()[2] == 6);
    static_assert(!std::is_reference_v<decltype(tensor(buffer, {2}).shape())>, "it would dangle");
    CHECK(tensor(buffer, {3, 2}, {1, 10}).storage().size() == 13);
    CHECK(tensor(buffer, {1000, 2}, {0, 1}).storage().size() == 2);
    CHECK_REFUSED(tensor(buffer, {5, 5}),
                  invalid_argument,
                  "shape [5, 5] and strides [5, 1] spans 25 elements, but its buffer has 24");
    CHECK_REFUSED(tensor(buffer, {3}, {most / 2 + 1}), invalid_argument, "2^64 or more");
    CHECK_REFUSED(tensor(buffer, {2, 2}, {most, 2}), invalid_argument, "2^64 or more");
    CHECK_REFUSED(tensor(buffer, {0, most / 2, 4}), invalid_argument, "overflows");
}

TEST_CASE("a tensor is sliced and permuted without a copy") {
    using Two = std::array<std::size_t, 2>;
    const Buffer<u32> buffer = test::device().upload({0U, 1U, 2U, 3U, 4U, 5U});
    const auto matrix = tensor(buffer, {2, 3});
    const auto columns = matrix.slice(1, 1, 3);
    CHECK(columns.shape() == Two{2, 2});
    CHECK(columns.strides() == Two{3, 1});
    CHECK(columns.storage().download() == std::vector<u32>{1, 2, 3, 4, 5});
    const auto turned = columns.permuted({1, 0});
    CHECK(turned.strides() == Two{1, 3});
    CHECK(turned.slice(1, 1, 2).storage().download() == std::vector<u32>{4, 5});
    CHECK(tensor(buffer, {1, 2, 3}).permuted({2, 0, 1}).shape() == std::array<std::size_t, 3>{3, 1, 2});

    CHECK(columns.slice(0, 2, 2).shape() == Two{0, 2});
    CHECK(tensor(buffer, {0, 9}).slice(1, 7, 9).shape() == Two{0, 2});
    CHECK_REFUSED(matrix.slice(2, 0, 1), invalid_argument, "shape [2, 3] has no axis 2");
    CHECK_REFUSED(matrix.slice(0, 1, 3), invalid_argument, "no slice from 1 to 3 along axis 0 of shape [2, 3]");
    CHECK_REFUSED(matrix.slice(1, 2, 1), invalid_argument, "no slice from 2 to 1");
    CHECK_REFUSED(matrix.permuted({1, 1}), invalid_argument, "[1, 1] leaves out axis 0");
    CHECK_REFUSED(matrix.permuted({0, 2}), invalid_argument, "[0, 2] leaves out axis 1");
}

TEST_CASE("a write takes a braced list") {
    Buffer<f32> buffer = test::device().upload({0.0F, 0.0F, 0.0F});
    test::device().stream().write(buffer.view(1, 2), {1, 2.5});
    CHECK(buffer.download() == std::vector<f32>{0, 1, 2.5});
}

TEST_CASE("a forked child is refused, and may drop what it was left") {
    const Device device = test::device();
    Buffer<u32> buffer = device.upload({7U});
    const Stream& stream = device.stream();
    const Event event = stream.event();
    const int status = test::status_of_fork([&] {
        const auto is_refused = [](const auto& call) {
            try {
                call();
            } catch (const Error& error) {
                return test::Refusal(ErrorCode::no_device, "forked").match(error);
            }
            return false;
        };
        const bool all = is_refused([&] { (void)buffer.download(); }) &&
                         is_refused([&] { (void)device.allocate<u32>(1); }) &&
                         is_refused([&] { (void)stream.allocate<u32>(1); }) && is_refused([&] { (void)event.done(); });
        buffer = {};
        return all ? 0 : 1;
    });
    CHECK(status == 0);
    CHECK(buffer.download() == std::vector{7U});
}

TEST_CASE("copies and writes are checked, and touch only their own bytes") {
    const Device device = test::device();
    const Stream& stream = device.stream();
    Buffer<u8> bytes = device.upload<u8>({0, 1, 2, 3, 4, 5, 6});
    CHECK_REFUSED(stream.copy(bytes.view(0, 2), bytes.view(2, 3)),
                  invalid_argument,
                  "2 elements but a destination of 3");
    CHECK_REFUSED(stream.copy(bytes.view(0, 3), bytes.view(2, 3)), invalid_argument, "overlap");
    CHECK_REFUSED(stream.write(bytes, std::vector<u8>(8)), invalid_argument, "8 elements but a destination of 7");
    stream.copy(bytes, bytes);
    stream.write(bytes.view(1, 1), std::array<u8, 1>{9});
    stream.copy(bytes.view(0, 3), bytes.view(3, 3));
    CHECK(bytes.download() == std::vector<u8>{0, 9, 2, 0, 9, 2, 6});
}

TEST_CASE("work happens in order, and outlives the buffers dropped under it") {
    const Device device = test::device();
    const std::vector<u32> values = counting(1 << 18);
    Buffer<u32> current = device.upload(values);
    for (int round = 0; round < 300; ++round) {
        Buffer<u32> next = device.allocate<u32>(values.size());
        device.stream().copy(current, next);
        current = std::move(next);
    }
    CHECK((current.download() == values));
}

TEST_CASE("threads share a device") {
    const Device device = test::device();
    std::array<int, 4> wrong{};
    std::vector<std::thread> threads;
    threads.reserve(wrong.size());
    for (u32 thread = 0; thread < wrong.size(); ++thread) {
        threads.emplace_back([&, thread] {
            for (u32 round = 0; round < 100; ++round) {
                const Device own = Device::open(device.id());
                const std::vector<u32> values = counting(1 + round * 97, thread * 1000 + round);
                Buffer<u32> copy = own.allocate<u32>(values.size());
                own.stream().copy(own.upload(values), copy);
                wrong[thread] += copy.download() == values ? 0 : 1;
            }
        });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(wrong == std::array<int, 4>{});
}
