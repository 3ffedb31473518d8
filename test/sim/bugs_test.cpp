// Each seeded bug is found in any order of units, and its mended twin is not reported.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <functional>

#include "cluster_bugs.cubex.hpp"
#include "faults.cubex.hpp"
#include "pipeline_bugs.cubex.hpp"
#include "races.cubex.hpp"
#include "support/setting.hpp"

using namespace cubex;
using Catch::Matchers::ContainsSubstring;

namespace {

using Launcher = std::function<void(const Stream&, CubeCount, View<u32>)>;
using Words = std::initializer_list<const char*>;

constexpr std::string_view no_report;

std::string report(const Launcher& launch, u64 seed) {
    const test::Setting order("CUBEX_SIM_SEED", std::to_string(seed));
    const Device device = Device::open("sim");
    auto y = device.upload(std::vector<u32>(512));
    try {
        launch(device.stream(), CubeCount(3), y);
        device.stream().synchronize();
    } catch (const Error& error) {
        CHECK(error.code() == ErrorCode::kernel_failed);
        return error.what();
    }
    return {};
}

// Every report holds `kind`, and the one with no seed holds `details` too.
void check(const char* name, const Launcher& buggy, const Launcher& mended, const char* kind, Words details) {
    for (u64 seed = 0; seed < 8; ++seed) {
        CAPTURE(seed);
        const std::string found = report(buggy, seed);
        CHECK_THAT(found, ContainsSubstring(name) && ContainsSubstring(kind));
        for (const char* detail : seed == 0 ? details : Words{}) CHECK_THAT(found, ContainsSubstring(detail));
        CHECK(report(mended, seed) == no_report);
    }
}

Launcher of_pipeline(void (*launch)(const Stream&, CubeCount, View<u32>)) { return launch; }
Launcher of_pipeline(void (*launch)(const Stream&, CubeCount, const Tensor<const u32, 2>&, const Tensor<u32, 2>&)) {
    return [=](const Stream& stream, CubeCount count, View<u32> y) {
        launch(stream, count, tensor(y.view(256, 64), {8, 8}), tensor(y.view(0, 192), {24, 8}));
    };
}

}  // namespace

#define PIPELINE(name, kind, ...) \
    check(#name, of_pipeline(pipeline_bugs::name), of_pipeline(pipeline_bugs::name##_mended), kind, {__VA_ARGS__})
#define RACE(name, ...) check(#name, races::name, races::name##_mended, "data race", {__VA_ARGS__})
#define CLUSTER(name, kind, ...) check(#name, cluster_bugs::name, cluster_bugs::name##_mended, kind, {__VA_ARGS__})
#define FAULT(name, kind, ...) check(#name, faults::name, faults::name##_mended, kind, {__VA_ARGS__})

TEST_CASE("race: shared memory is read before a barrier") {
    RACE(read_too_soon,
         "element 32 of tile",
         "unit 31 of cube 0 reads it",
         "unit 32 of cube 0 writes it",
         "y[absolute_pos] = tile[63 - unit_pos]\n      names: tile (races_kernels.cpp:",
         "tile[unit_pos] = cast<u32>(unit_pos)");
}
TEST_CASE("race: the next turn writes what this one still reads") {
    RACE(written_too_soon, "of a shared array", "reads it", "writes it");
}
TEST_CASE("race: units of a plane are taken to be in step") {
    RACE(in_step, "element 1 of a shared array", "unit 1 of cube 0 writes it", "unit 0 of cube 0 reads it");
}
TEST_CASE("race: sync_plane is used between planes") {
    RACE(across_planes, "element 64 of a shared array", "unit 0 of", "unit 64 of");
}
TEST_CASE("race: a unit misses the sync_plane") {
    RACE(left_out, "unit 1 of cube 0 writes it", "unit 0 of cube 0 reads it");
}
TEST_CASE("race: two units write one element") {
    RACE(same_element, "element 0 of y", "unit 0 of cube 0 writes it", "unit 1 of cube 0 writes it");
}
TEST_CASE("race: barriers do not order cubes") {
    RACE(across_cubes, "element 0 of y", "unit 0 of cube 0", "unit 0 of cube 1");
}
TEST_CASE("race: a counter is not atomic") { RACE(plain_counter, "element 3 of y", "y[3] += 1"); }
TEST_CASE("race: a plain read meets an atomic") {
    RACE(reads_counter, "element 0 of y", "changes it atomically", "reads it");
}
TEST_CASE("race: a line holds another unit's scalar") {
    RACE(through_lines, "element 1 of y", "unit 0 of", "unit 1 of");
}
TEST_CASE("race: a write follows the release") { RACE(after_release, "element 1 of y", "y[1] = 8"); }
TEST_CASE("race: one unit releases for a cube that has not met") {
    RACE(for_the_cube, "of y", "of cube 0 writes it", "of cube 2 reads it");
}
TEST_CASE("race: a lock is given back with no release") { RACE(locked, "element 1 of y", "y[1] += 1"); }

TEST_CASE("race: a flag is raised with no release") {
    check("no_release",
          races::no_release,
          races::release_acquire,
          "data race",
          {"element 1 of y", "unit 0 of cube 1 writes it"});
}
TEST_CASE("race: a flag is read with no acquire") {
    check("no_acquire",
          races::no_acquire,
          races::release_acquire,
          "data race",
          {"element 1 of y", "unit 0 of cube 0 reads it"});
}
TEST_CASE("race: fence_cube is used between cubes") {
    check("cube_fences", races::cube_fences, races::device_fences, "data race", {"element 1 of y", "y[2] = y[1]"});
}
TEST_CASE("race: an input is the output, shifted") {
    const auto in_place = [](auto launch) {
        return [=](const Stream& stream, CubeCount count, View<u32> y) { launch(stream, count, y, y); };
    };
    check("shifted",
          in_place(races::shifted),
          in_place(races::shifted_mended),
          "data race",
          {"element 1 of y", "unit 0 of cube 0 reads it"});
}

TEST_CASE("uninitialised: a shared array is partly filled") {
    FAULT(half_filled, "uninitialised", "unit 0 of cube 0 reads element 7 of a shared array", "v0[7 - unit_pos]");
}
TEST_CASE("uninitialised: a shared counter is never zeroed") {
    FAULT(never_zeroed, "uninitialised", "element 0 of a shared array", "atomic_add(v0[0], 1)");
}
TEST_CASE("uninitialised: shared memory is left from another cube") {
    FAULT(from_another_cube, "uninitialised", "unit 0 of cube 1");
}
TEST_CASE("uninitialised: a shared array is declared again") {
    FAULT(from_last_turn, "uninitialised", "element 0 of a shared array");
}
TEST_CASE("uninitialised: a local array is partly filled") {
    FAULT(short_loop, "uninitialised", "unit 3 of cube 0 reads element 3 of a local array");
}

TEST_CASE("bounds: an unchecked kernel writes one past the end") {
    FAULT(one_past, "index 512 is out of bounds for y, whose length is 512", "y[y.len() - 0] = 1");
}
TEST_CASE("bounds: an unchecked index is negative") {
    FAULT(before_start, "index -1 is out of bounds for a shared array", "unit 0 of cube 0");
}
TEST_CASE("bounds: an unchecked access leaves its slice") {
    FAULT(past_slice, "index 4 is out of bounds for a slice of y, whose length is 4", "y.slice(2, 6)");
}

TEST_CASE("barrier: it stands in a branch") {
    FAULT(in_branch, "not all units reach a barrier", "unit 5 has gone another way", "unit_pos < 5), sync_cube)");
}
TEST_CASE("barrier: some planes have ended") {
    FAULT(ended_early, "not all units reach a barrier", "unit 64 has ended");
}
TEST_CASE("barrier: planes wait at different ones") {
    FAULT(two_barriers, "not all units reach a barrier", "unit 64 waits at another");
}
TEST_CASE("barrier: planes come to it in different turns") {
    FAULT(other_turn, "not all units reach a barrier", "another turn of a loop");
}

TEST_CASE("deadlock: no cube raises the flag") { FAULT(never_raised, "deadlock", "unit 0 of cube 0", "loop(if_("); }
TEST_CASE("deadlock: units of one plane spin on a lock") {
    FAULT(lock_in_plane, "deadlock", "unit 1 of cube 0", "atomic_compare_exchange");
}
TEST_CASE("deadlock: the flag is raised after a barrier") {
    FAULT(raised_after_barrier, "deadlock", "unit 0 of cube 0");
}

TEST_CASE("steps: a loop passes over its end") {
    const test::Setting limit("CUBEX_SIM_STEPS", "100000");
    FAULT(skips_end, "step limit of 100000", "CUBEX_SIM_STEPS", "while_(v0 != 9");
}

TEST_CASE("steps: a stack overflows, and the first access out of bounds is named") {
    const test::Setting limit("CUBEX_SIM_STEPS", "100000");
    FAULT(overflows_stack, "step limit of 100000", "index 2 is out of bounds for a local array, whose length is 2");
}

TEST_CASE("each turn of an unroll has a shared array of its own") {
    CHECK(report(faults::unrolled_arrays, 0) == no_report);
}
TEST_CASE("a kernel for another target runs on the simulator") { CHECK(report(faults::for_cuda, 0) == no_report); }

TEST_CASE("cluster: sync_cube is taken to order its cubes") {
    CLUSTER(between_cubes, "data race", "of a shared array", "of cube 0", "of cube 1");
}
TEST_CASE("cluster: a cube writes to one that may not have started") {
    CLUSTER(too_early, "may not have started", "put a sync_cluster first");
}
TEST_CASE("cluster: a cube reads from one that may have ended") { CLUSTER(too_late, "may have ended", "shared_of(v0"); }
TEST_CASE("cluster: a cube reads what another has never written") { CLUSTER(never_written, "uninitialised"); }
TEST_CASE("cluster: one cube misses a barrier") {
    CLUSTER(missed, "not all units reach a barrier", "cube 1 has ended", "sync_cluster");
}
TEST_CASE("grid: sync_cube is taken to order its cubes") { CLUSTER(across_grid, "data race", "of y"); }
TEST_CASE("grid: one cube misses a barrier") { CLUSTER(grid_missed, "deadlock", "sync_grid"); }

TEST_CASE("pipeline: the latest group of copies is read") {
    PIPELINE(copy_unawaited, "data race", "asynchronous work", "copy_async(");
}
TEST_CASE("pipeline: sync_cube is taken to end a load") { PIPELINE(load_unawaited, "data race", "load_tile_async("); }
TEST_CASE("pipeline: a barrier expects more than is loaded") {
    PIPELINE(too_many_bytes, "deadlock", "lacks 256 bytes");
}
TEST_CASE("pipeline: a stage is filled while it is read") {
    PIPELINE(refilled_too_soon, "data race", "load_tile_async(");
}
TEST_CASE("pipeline: a wait is two phases ahead") {
    PIPELINE(phase_skipped, "waits for 3 phases of a barrier that has ended 1");
}
TEST_CASE("pipeline: a tile is written while it is stored") {
    PIPELINE(store_overwritten, "data race", "store_tile_async(");
}
TEST_CASE("pipeline: a cube ends while its tile is stored") { PIPELINE(store_outlived, "put a wait_stores<0> first"); }
TEST_CASE("pipeline: sums are read while they are made") { PIPELINE(sums_unawaited, "put a wait_products first"); }
TEST_CASE("pipeline: a tile is written while it is multiplied") {
    PIPELINE(operand_overwritten, "data race", "asynchronous work");
}
TEST_CASE("pipeline: planes come to different named barriers") {
    PIPELINE(nobody_comes, "deadlock", "32 of its 64 arrivals");
}
