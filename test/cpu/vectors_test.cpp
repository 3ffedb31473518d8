// The CPU's vectors give what the simulator does, and touch nothing past a buffer.
#include <catch2/catch_template_test_macros.hpp>
#include <cubex/interop/host.hpp>
#include <fstream>
#include <random>
#include <sstream>

#include "support/sequences.hpp"
#include "support/system.hpp"

#include KERNEL_HEADER

using namespace cubex;

namespace {

template <class T> using Launcher = void (*)(const Stream&, View<const T>, std::size_t, View<T>);

// Elements that end where the mapped memory does.
template <class T> class AtBrink {
public:
    explicit AtBrink(const std::vector<T>& values) : count_(values.size()) {
        if (!test::is_windows) test::unmap_memory(first_ + room, room);
        std::ranges::copy(values, data());
    }
    AtBrink(const AtBrink&) = delete;
    ~AtBrink() { test::unmap_memory(first_, room); }

    [[nodiscard]] View<T> on(const Device& device) const {
        return adopt_host_memory(device, std::span(data(), count_));
    }

private:
    static constexpr u64 room = 1 << 16;

    [[nodiscard]] T* data() const { return reinterpret_cast<T*>(first_ + room) - count_; }

    std::size_t count_;
    std::byte* first_ = static_cast<std::byte*>(test::map_memory(2 * room));
};

template <class T> void compare(Launcher<T> launch) {
    const Device device = Device::open("cpu");
    if (device.properties().architecture == "baseline" && NEEDS_AVX2) SKIP("this processor lacks AVX2");
    const Device simulator = Device::open("sim");
    std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases on every run
    for (const std::size_t length : {16U, 48U, 272U, 1600U}) {
        std::vector<T> x(length);
        for (T& one : x) one = static_cast<T>(std::is_integral_v<T> ? random() : random() % 5000);
        for (const std::size_t n : {1U, 3U, 4U, 32U, 800U}) {
            CAPTURE(length, n);
            const AtBrink<T> input(x);
            const AtBrink<T> output(std::vector<T>(length, 1));
            const View<T> found = output.on(device);
            launch(device.stream(), input.on(device), n, found);
            Buffer<T> expected = simulator.upload(std::vector<T>(length, 1));
            launch(simulator.stream(), simulator.upload(x), n, expected);
            CHECK_ELEMENTS(found.download(), expected.download());
        }
    }
}

}  // namespace

TEMPLATE_TEST_CASE("vectors move dense, strided and scattered elements", "", u8, u16, u32, u64) {
    compare<TestType>(KERNEL_SET::shifted);
    compare<TestType>(KERNEL_SET::strided_by);
    compare<TestType>(KERNEL_SET::as_fields);
    compare<TestType>(KERNEL_SET::gathered);
    compare<TestType>(KERNEL_SET::scattered);
}

TEMPLATE_TEST_CASE("clamped, mirrored and wrapped indices hold at the edges and between them", "", u8, u32) {
    compare<TestType>(KERNEL_SET::edged);
}

TEMPLATE_TEST_CASE("a position may be cut at any bit", "", u32, u64) {
    compare<TestType>(KERNEL_SET::in_stages);
    compare<TestType>(KERNEL_SET::butterfly);
}

TEST_CASE("a gather takes its neighbour along, up to the last element") { compare<u32>(KERNEL_SET::interpolated); }

TEST_CASE("a loop of one unit reads zeros past the end") { compare<u32>(KERNEL_SET::ragged); }

TEST_CASE("a cube of several rows runs each unit once, at its own position") {
    compare<u32>(KERNEL_SET::in_rows);
    compare<u32>(KERNEL_SET::in_blocks);
}

TEST_CASE("lanes leave a loop, or a turn of it, one by one") { compare<u32>(KERNEL_SET::jumping); }

TEST_CASE("a test of a float may be negated") { compare<u32>(KERNEL_SET::negated); }

TEMPLATE_TEST_CASE("sums that threads put off all arrive", "", u32, u64, f32) {
    compare<TestType>(KERNEL_SET::summing);
}

TEST_CASE("the report says how each array is reached") {
    std::stringstream report;
    report << std::ifstream(test::path_of(REPORT)).rdbuf();
    for (const char* words : {"shifted_2 on cpu:\n  in vectors: dense x, y",
                              "transposed in registers x, y",
                              "gathers of x",
                              "atomics on y"}) {
        CAPTURE(words);
        CHECK(report.str().find(words) != std::string::npos);
    }
}
