// Loops in which a unit waits for another of its cube, which would hang everywhere but on CUDA.
#include "errors/generator/outcome.hpp"

namespace generator_errors {
namespace {

constexpr const char* spins = "a unit may spin in the loop below until another of its cube goes on";

void check_spins(const cubex::detail::Export& exported) {
    check_refused(run({exported}, {"--targets=cpu"}), {"has nothing that runs on cpu", spins});
}

void check_builds(const cubex::detail::Export& exported) {
    const Outcome outcome = run({exported}, {"--targets=cpu"});
    CHECK(outcome.message.empty());
    CHECK(outcome.status == 0);
}

constexpr auto unlock = fn([](auto n) { return block(n[2_c] += 1_c, atomic_store(n[0_c], 0_c)); });

TEST_CASE("every unit takes a lock, of any kind") {
    check_spins(launcher("exchange", kernel([](N n) {
                             return block(while_(atomic_compare_exchange(n[0_c], 0_c, 1_c) != 0_c, block()), unlock(n));
                         })));
    check_spins(launcher("test_first", kernel([](N n) {
                             return block(
                                 loop(if_(atomic_load(n[0_c]) == 0_c && atomic_exchange(n[0_c], 1_c) == 0_c, break_)),
                                 unlock(n));
                         })));
    check_spins(launcher("before_break", kernel([](N n) {
                             return loop(if_(atomic_exchange(n[0_c], 1_c) == 0_c, block(unlock(n), break_)));
                         })));
    check_spins(launcher("before_return", kernel([](N n) {
                             return loop(if_(atomic_exchange(n[0_c], 1_c) == 0_c, block(unlock(n), return_)));
                         })));
    check_spins(launcher("ticket", kernel([](N n) {
                             return let(atomic_add(n[1_c], 1_c), [=](auto own) {
                                 return block(while_(atomic_load(n[0_c]) != own, block()), atomic_add(n[0_c], 1_c));
                             });
                         })));
    check_spins(
        launcher("backing_off", kernel([](N n) {
                     return let(var(1_c), [=](auto delay) {
                         return block(while_(atomic_or(n[0_c], 1_c) != 0_c, delay *= 2_c), n[1_c] = delay, unlock(n));
                     });
                 })));
}

TEST_CASE("one unit waits for a flag that another of its cube raises") {
    check_spins(launcher("flag", kernel(cube<64>, [](N) {
                             return let(shared<u32, 1>, [](auto flag) {
                                 return block(if_(unit_pos == 0_c, flag[0_c] = 0_c),
                                              sync_cube,
                                              if_(unit_pos == 63_c,
                                                  atomic_store(flag[0_c], 1_c),
                                                  while_(atomic_load(flag[0_c]) == 0_c, block())));
                             });
                         })));
}

TEST_CASE("loops on atomics that wait for no unit of their cube") {
    check_builds(launcher("queue", kernel([](N n) {
                              return block(while_(atomic_add(n[0_c], 1_c) < 100_c, block()), unlock(n));
                          })));
    check_builds(launcher("probing", kernel([](N n) {
                              return let(var(unit_pos), [=](auto slot) {
                                  return block(while_(atomic_compare_exchange(n[slot], 0_c, 1_c) != 0_c, slot += 1_c),
                                               unlock(n));
                              });
                          })));
    check_builds(launcher("chained", kernel([](N n) {
                              return block(while_(atomic_load(n[cube_pos]) == 0_c, block()),
                                           sync_cube,
                                           if_(unit_pos == 5_c, atomic_store(n[cube_pos + 1_c], 1_c)));
                          })));
    check_builds(launcher("leader", kernel([](N n) {
                              return block(if_(unit_pos != 0_c, return_),
                                           while_(atomic_exchange(n[0_c], 1_c) != 0_c, block()),
                                           unlock(n));
                          })));
}

}  // namespace
}  // namespace generator_errors
