// The ways to take a lock that the generator lets through, each of which must end.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

using Lock = Out<"lock", u32>;
using Count = Out<"count", u32>;

constexpr auto try_lock =
    fn([](auto lock) { return atomic_compare_exchange(lock[0_c], 0_c, 1_c, order::acquire) == 0_c; });
constexpr auto add_and_unlock =
    fn([](auto lock, auto count) { return block(count[0_c] += 1_c, atomic_store(lock[0_c], 0_c, order::release)); });

constexpr auto by_one_unit = kernel(cube<256>, [](Lock lock, Count count) {
    return if_(unit_pos == 0_c, block(loop(if_(try_lock(lock), break_)), add_and_unlock(lock, count)));
});

constexpr auto by_all = kernel(cube<256>, [](Lock lock, Count count) {
    return block(loop(if_(try_lock(lock), break_)), add_and_unlock(lock, count));
});

constexpr auto before_break = kernel(cube<256>, [](Lock lock, Count count) {
    return loop(if_(try_lock(lock), block(add_and_unlock(lock, count), break_)));
});

constexpr auto under_flag = kernel(cube<256>, [](Lock lock, Count count) {
    return let(var(lit<false>), [=](auto done) {
        return while_(!done, if_(try_lock(lock), block(add_and_unlock(lock, count), done = lit<true>)));
    });
});

// It retries, and waits for nobody.
constexpr auto lock_free = kernel(cube<256>, [](Lock, Count count) {
    return block(
        loop(let(atomic_load(count[0_c]),
                 [=](auto old) { return if_(atomic_compare_exchange(count[0_c], old, old + 1_c) == old, break_); })),
        atomic_or(count[0_c], 0_c));
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("by_one_unit", by_one_unit),
                           launcher("by_all", only_for<target::cuda>(by_all)),
                           launcher("before_break", only_for<target::cuda>(before_break)),
                           launcher("under_flag", under_flag),
                           launcher("lock_free", lock_free));
}
