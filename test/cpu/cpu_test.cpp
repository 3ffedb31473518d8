// The CPU back end's settings and its pool. The device suites test what it computes.
#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cfenv>

#include "common/backend.hpp"
#include "cpu/pool.hpp"
#include "runtime/refusal.hpp"
#include "support/setting.hpp"

using namespace cubex;

namespace {

detail::Listing list_with(const char* name, const char* value) {
    const test::Setting setting(name, value);
    return detail::cpu::about.list();
}

}  // namespace

TEST_CASE("the environment lowers the CPU's level and sets its threads") {
    CHECK(list_with("CUBEX_CPU_LEVEL", "baseline").adapters.at(0)->properties.architecture == "baseline");
    CHECK(list_with("CUBEX_CPU_THREADS", "3").adapters.at(0)->properties.cores == 3);
    CHECK(list_with("CUBEX_CPU_THREADS", "").adapters.at(0)->properties.cores >= 1);
}

TEST_CASE("a setting may have any letter case, and spaces around it") {
    CHECK(list_with("CUBEX_CPU_LEVEL", " BaseLine\r\n").adapters.at(0)->properties.architecture == "baseline");
    CHECK(list_with("CUBEX_CPU_THREADS", " 3\t").adapters.at(0)->properties.cores == 3);
}

TEST_CASE("a wrong setting is an error that names it") {
    CHECK_REFUSED(list_with("CUBEX_CPU_LEVEL", "neon"),
                  invalid_argument,
                  "CUBEX_CPU_LEVEL is \"neon\", and must be baseline, avx2 or avx512");
    for (const char* threads : {"0", "-1", "2x", "2 2", "1025", "99999999999"})
        CHECK_REFUSED(list_with("CUBEX_CPU_THREADS", threads), invalid_argument, "a whole number from 1 to 1024");
}

TEST_CASE("a job does each part once, and starts only when the one before has ended") {
    constexpr u32 jobs = 5000;
    std::vector<u32> visits(97);
    std::atomic<u32> early = 0;
    detail::cpu::Pace pace;
    detail::cpu::Pool pool(4);
    for (u32 job = 0; job < jobs; ++job) {
        pool.add(pace,
                 visits.size(),
                 job % 3 == 0 ? 100 : job % 7 + 1,
                 [&, job](u64 first, u64 end, u32, const std::byte*) {
                     for (; first < end; ++first) early += visits[first]++ != job ? 1 : 0;
                 });
    }
    pool.wait(pool.added());
    CHECK(early == 0);
    CHECK(visits == std::vector(visits.size(), jobs));
}

TEST_CASE("many threads add jobs and wait for their own") {
    detail::cpu::Pace pace;
    detail::cpu::Pool pool(3);
    std::atomic<u32> late = 0;
    {
        std::vector<std::jthread> users(4);
        for (std::jthread& user : users) {
            user = std::jthread([&] {
                for (u64 round = 1; round < 200; ++round) {
                    std::atomic<u64> done = 0;
                    pool.add(pace, round, 1, [&](u64 first, u64 end, u32, const std::byte*) { done += end - first; });
                    pool.wait(pool.added());
                    late += done != round ? 1 : 0;
                }
            });
        }
    }
    CHECK(late == 0);
}

TEST_CASE("a brief job ends though nobody waits for it") {
    detail::cpu::Pace pace;
    detail::cpu::Pool pool(2);
    u32 runs = 0;
    for (u32 round = 0; round < 100; ++round) {
        pace.seconds = 0;
        const u64 job = pool.add(pace, 1, 1, [&](u64 first, u64 end, u32, const std::byte*) { runs += first != end; });
        while (!pool.has_ended(job)) std::this_thread::yield();
        std::this_thread::sleep_for(std::chrono::microseconds(10 * round));
    }
    CHECK(runs == 100);
}

TEST_CASE("whoever waits runs a brief job, with the default rounding, and keeps its own") {
    detail::cpu::Pace pace;
    detail::cpu::Pool pool(2);
    const std::thread::id caller = std::this_thread::get_id();
    u32 here = 0;
    u32 misrounded = 0;
    std::fesetround(FE_UPWARD);
    for (u32 round = 0; round < 100'000 && here == 0; ++round) {
        pace.seconds = 0;
        pool.wait(pool.add(pace, 1, 1, [&](u64, u64, u32, const std::byte*) {
            here += std::this_thread::get_id() == caller ? 1 : 0;
            misrounded += std::fegetround() != FE_TONEAREST ? 1 : 0;
        }));
    }
    const int after = std::fegetround();
    std::fesetround(FE_TONEAREST);
    CHECK(here != 0);
    CHECK(misrounded == 0);
    CHECK(after == FE_UPWARD);
}

TEST_CASE("a job that was taken for brief, and is not, is shared among the threads") {
    const bool waits = GENERATE(true, false);
    detail::cpu::Pace pace{0};
    detail::cpu::Pool pool(2);
    std::atomic<u32> together = 0;
    // Its parts can end only if they run at once.
    const u64 job = pool.add(pace, 2, 1, [&](u64 first, u64 end, u32, const std::byte*) {
        if (first == end) return;
        for (++together; together != 2;) std::this_thread::yield();
    });
    if (waits) pool.wait(job);
    while (!pool.has_ended(job)) std::this_thread::yield();
    CHECK(together == 2);
}
