// The atomics that a device lacks, from compare-exchange.
#include "polyfills/define.hpp"

namespace cubex::detail::gen::polyfills {
namespace {

template <Op op, Op join, class F, class Bits> void define_by_exchange(Definitions& all, u32 needs) {
    define<op, Place<F>, F>(
        all,
        needs,
        fn([](auto place, auto value) {
            return let(var(atomic_load(place)), [=](auto old) {
                auto attempt =
                    let(old, front::Apply<join, 0, decltype(old), decltype(value)>{}, [=](auto expected, auto wanted) {
                        auto same = [=](auto x) { return bit_cast<Bits>(x) == bit_cast<Bits>(expected); };
                        return block(if_(!same(wanted), old = atomic_compare_exchange(place, expected, wanted)),
                                     if_(same(old), break_));
                    });
                return block(loop(attempt), old);
            });
        }));
}

template <class... Ts> void define_sub(Definitions& all) {
    (define<Op::atomic_sub, Place<Ts>, Ts>(all, always, fn([](auto place, auto value) {
                                               return atomic_add(place, -value);
                                           })),
     ...);
}

}  // namespace

void define_atomics(Definitions& all) {
    define_sub<i32, u32, i64, u64, f32, f64>(all);
    define_by_exchange<Op::atomic_min, Op::min, f32, u32>(all, needs_atomic_min_max_f32);
    define_by_exchange<Op::atomic_max, Op::max, f32, u32>(all, needs_atomic_min_max_f32);
    define_by_exchange<Op::atomic_min, Op::min, f64, u64>(all, needs_atomic_min_max_f64);
    define_by_exchange<Op::atomic_max, Op::max, f64, u64>(all, needs_atomic_min_max_f64);
    define_by_exchange<Op::atomic_add, Op::add, f32, u32>(all, needs_atomic_add_f32);
    define_by_exchange<Op::atomic_add, Op::add, f64, u64>(all, needs_atomic_add_f64);
}

}  // namespace cubex::detail::gen::polyfills
