// Before main, after a fork and at exit, a call works or throws. A suite apart, since it leaves its device open; the
// hidden cases are whole processes, which must end cleanly.
#include <cstdlib>
#include <functional>
#include <optional>
#include "runtime/work.hpp"
#include "support/setting.hpp"

using namespace test;

namespace {

enum class Result : u8 { right, refused, wrong };

Result try_work(const std::function<Device()>& find) try {
    const Device device = find();
    Buffer<u32> y = device.upload({1U, 2U});
    work::add(device.make_stream(), y, 5);
    return y.download() == Words{6, 7} ? Result::right : Result::wrong;
} catch (const Error&) {
    return Result::refused;
}

bool is_host(const Device& device) { return device.backend() == Backend::cpu || device.backend() == Backend::sim; }

// The host's own back ends have no reason to refuse.
bool is_sound(Result result, const Device& device) {
    return result == Result::right || (result == Result::refused && !is_host(device));
}

int status_of_process(const char* hidden_case) {
    const Setting named("HIDDEN_CASE", hidden_case);
    return status_of_case(hidden_case);
}

// These are made before any driver is loaded, and so destroyed after the driver's own statics.
Buffer<int> early;

struct Late {
    ~Late() try {
        if (!device) return;
        device->stream().synchronize();
        device->synchronize();
        if (!is_sound(try_work([&] { return *device; }), *device)) std::_Exit(3);
    } catch (...) {
        std::_Exit(4);
    }

    std::optional<Device> device;
} late;

const Result before_main = [] {
    const char* const hidden_case = std::getenv("HIDDEN_CASE");
    return hidden_case != nullptr && hidden_case == std::string_view("before main") ? try_work(Device::best)
                                                                                    : Result::wrong;
}();

}  // namespace

TEST_CASE("before main", "[.]") { CHECK(before_main == Result::right); }

TEST_CASE("after a fork", "[.]") {
    REQUIRE(try_work(Device::best) == Result::right);
    const Device closed = Device::best();
    CHECK(status_of_fork([&] { return is_sound(try_work(Device::best), closed) ? 0 : 1; }) == 0);
    CHECK(try_work(Device::best) == Result::right);
}

TEST_CASE("at exit", "[.]") {
    late.device = Device::best();
    early = late.device->allocate<int>(1);
    CHECK(try_work(Device::best) == Result::right);
}

TEST_CASE("in a library", "[.]") {
    void* const leave_work = symbol_of_closed_library(path_of(MODULE), "leave_work");
    REQUIRE(leave_work != nullptr);
    CHECK(reinterpret_cast<bool (*)()>(leave_work)());
}

TEST_CASE("a library of kernels stays loaded, and may have work queued at exit") {
    CHECK(status_of_process("in a library") == 0);
}
TEST_CASE("a call works before main") { CHECK(status_of_process("before main") == 0); }
TEST_CASE("a call works or throws in a child that was forked with the device closed") {
    if (is_windows) SKIP("Windows has no fork");
    CHECK(status_of_process("after a fork") == 0);
}
TEST_CASE("a call works or throws at exit, and a wait returns") { CHECK(status_of_process("at exit") == 0); }

TEST_CASE("buffers may be statics, with work queued at exit") {
    const Device device = test::device();
    static const Buffer<int> kept = device.upload(std::vector<int>(1 << 22, 1));
    early = device.allocate<int>(kept.size());
    for (int round = 0; round < 10; ++round) device.stream().copy(kept, early);
    CHECK(early.size() == kept.size());
}
