// Choosing a device by name, and how long it stays open.
#include "common/drivers.hpp"
#include "runtime/mocked/fake.hpp"
#include "support/system.hpp"

using namespace test;

namespace {

Listing no_driver() { return {{}, "no driver was found"}; }

Listing two_devices() {
    Listing listing;
    listing.adapters.push_back(std::make_unique<FakeAdapter>());
    listing.adapters.push_back(std::make_unique<FakeAdapter>());
    return listing;
}

template <Backend backend> Listing one_without_gpu() {
    Listing listing;
    Adapter& adapter = *listing.adapters.emplace_back(std::make_unique<FakeAdapter>());
    adapter.backend = backend;
    adapter.properties.is_gpu = false;
    return listing;
}

Listing never_listed() {
    FAIL("a driver was loaded needlessly");
    return {};
}

}  // namespace

TEST_CASE("the best device is the first of the first driver that has one") {
    Driver all[] = {{"cuda", no_driver}, {"vulkan", two_devices}, {"other", never_listed}};
    CHECK(first_device(all).id() == "vulkan:0");
}

TEST_CASE("with no GPU the CPU comes before an emulated one, and the simulator never unasked") {
    Driver all[] = {{"vulkan", one_without_gpu<Backend::vulkan>},
                    {"cpu", one_without_gpu<Backend::cpu>},
                    {"sim", never_listed, true}};
    CHECK(first_device(all).id() == "cpu:0");
    CHECK(ranked_devices(all, false).back().id() == "vulkan:0");
}

TEST_CASE("with no driver, the error gives each back end's reason") {
    Driver all[] = {{"cuda", no_driver}, {"vulkan", no_driver}};
    CHECK_REFUSED(first_device(all), no_device, "\n  cuda: no driver was found\n  vulkan: no driver was found");
    CHECK_REFUSED(named_device(all, "cuda", "CUBEX_DEVICE"), no_device, "no driver was found");
}

TEST_CASE("a name is a back end and an optional index") {
    Driver all[] = {{"cuda", never_listed}, {"vulkan", two_devices}};
    const auto open = [&](const char* id) { return named_device(all, id, "the device"); };
    CHECK(open("vulkan") == open("vulkan:0"));
    CHECK(open("vulkan:1") != open("vulkan:0"));
    CHECK_REFUSED(open("vulkan:2"), no_device, "there is vulkan:1 (Fake)");
    for (const char* id : {"vulkan:", "vulkan:x", "vulkan:-1", "vulkan:0 ", "vulkan:99999999999999999999999"}) {
        CHECK_REFUSED(open(id), no_device, "index after the colon");
    }
    for (const char* id : {"", "metal", "Vulkan", ":0"})
        CHECK_REFUSED(open(id), no_device, "use cuda, vulkan, cpu or sim");
}

TEST_CASE("an unknown CUBEX_DEVICE is named") {
    test::set_variable("CUBEX_DEVICE", "metal");
    CHECK_REFUSED(Device::best(), no_device, "cubex: CUBEX_DEVICE \"metal\" names no back end");
    test::unset_variable("CUBEX_DEVICE");
}

TEST_CASE("a context is made on demand, and lasts while a handle, a stream or a buffer does") {
    DeviceState state(std::make_unique<FakeAdapter>());
    const auto& gpu = static_cast<const FakeAdapter&>(state.adapter());

    std::optional<Device> device = state.handle();
    CHECK(device->properties().cores == 10);
    CHECK(gpu.contexts == 0);

    std::optional<Stream> stream = device->stream();
    Buffer<int> buffer = state.handle().upload({1, 2});
    CHECK(gpu.contexts == 1);
    device.reset();
    CHECK(stream->device().allocate<int>(3).size() == 3);
    stream.reset();
    CHECK(buffer.download() == std::vector{1, 2});
    buffer = {};
    CHECK(gpu.contexts == 0);
    CHECK(state.handle().upload({3}).download() == std::vector{3});
}

TEST_CASE("a memory limit holds when the device is opened again") {
    DeviceState state(std::make_unique<FakeAdapter>());
    state.handle().set_memory_limit(1 << 20);
    REQUIRE(static_cast<const FakeAdapter&>(state.adapter()).contexts == 0);
    CHECK(state.handle().memory().limit_bytes == 1 << 20);
    CHECK_REFUSED(state.handle().allocate<u8>(2 << 20), out_of_memory, "memory limit");
}

TEST_CASE("what a temporary handle gives stays valid") {
    DeviceState state(std::make_unique<FakeAdapter>());
    const Stream& stream = state.handle().stream();
    CHECK(stream.upload({1, 2}).download() == std::vector{1, 2});
    const Device& device = state.handle().make_stream().device();
    CHECK(device.upload({3}).download() == std::vector{3});

    const std::string* const name = &DeviceState::adopt(std::make_unique<FakeAdapter>()).name();
    const DeviceProperties* const properties = &DeviceState::adopt(std::make_unique<FakeAdapter>()).properties();
    CHECK(*name == "Fake");
    CHECK(properties->architecture == "sm_86");
}
