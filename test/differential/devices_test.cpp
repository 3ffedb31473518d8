// Random programs give on a device what they give on the simulator.
#include <catch2/catch_test_macros.hpp>

#include "support/sequences.hpp"
#include "support/system.hpp"
#include "trial.hpp"

#include KERNEL_HEADER

using namespace differential;

namespace {

Buffers run(const Device& device, u32 seed) {
    const Shape shape = shape_of(seed);
    Buffers buffers(seed);
    const auto input = device.upload(buffers.input);
    auto own = device.upload(buffers.own);
    auto totals = device.upload(buffers.totals);
    auto notes = device.upload(buffers.notes);
    const CubeCount count(shape.count[0], shape.count[1], shape.count[2]);
    if (shape.fixed_dim) {
        KERNEL_SET::run(device.stream(), count, seed, input, own, totals, notes);
    } else {
        KERNEL_SET::run(device.stream(),
                        count,
                        CubeDim(shape.dim[0], shape.dim[1], shape.dim[2]),
                        seed,
                        input,
                        own,
                        totals,
                        notes);
    }
    buffers.own = own.download();
    buffers.totals = totals.download();
    buffers.notes = notes.download();
    return buffers;
}

}  // namespace

// Where the device is the simulator itself, this shows that the order of units does not matter.
TEST_CASE("random programs give what they give on the simulator") {
    const Device device = test::device();
    const u32 plane = device.properties().plane_size;
    if (plane > 64) SKIP("the simulator has no planes of " << plane << " units");
    test::set_variable("CUBEX_SIM_PLANE", std::to_string(plane));
    const Device simulator = Device::open("sim");
    REQUIRE(simulator.properties().plane_size == plane);

    int compared = 0;
    for (u32 seed = 0; seed < CUBEX_RANDOM_PROGRAMS; ++seed) {
        CAPTURE(seed);
        test::set_variable("CUBEX_SIM_SEED", "0");
        const Buffers wanted = run(simulator, seed);
        test::set_variable("CUBEX_SIM_SEED", std::to_string(seed + 1));
        try {
            const Buffers found = run(device, seed);
            CHECK(difference(found, wanted) == test::no_difference);
            ++compared;
        } catch (const Error& error) {
            const DeviceFeatures has = device.properties().features;
            const bool has_all = has.f64 && has.atomics_64_bit && has.divergent_planes;
            if (error.code() != ErrorCode::no_code || (has_all && device.properties().architecture != "baseline"))
                throw;
        }
    }
    if (compared == 0) SKIP("each program needs something that this device lacks");
}
