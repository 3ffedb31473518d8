// The CPU has reductions, scans and shuffles.
#include "targets/cpu/polyfills.hpp"

#include "polyfills/shuffles.hpp"

namespace cubex::detail::gen::cpu {

void define_polyfills(polyfills::Definitions& all) {
    using namespace polyfills;
    using planes::lane;
    const auto word = fn([](auto condition, auto index) {
        return if_(32_c * index < plane_dim,
                   plane_sum(select(condition && lane / 32_c == index, 1_c << lane, 0_c)),
                   0_c);
    });
    define<Op::plane_ballot, bool>(all, always, fn([=](auto c) {
                                       return line(word(c, 0_c), word(c, 1_c), word(c, 2_c), word(c, 3_c));
                                   }));
    define<Op::plane_any, bool>(all, always, fn([](auto condition) { return plane_max(cast<u32>(condition)) != 0_c; }));
    define<Op::plane_all, bool>(all, always, fn([](auto condition) { return !plane_any(!condition); }));
    define<Op::plane_elect>(all, always, fn([] { return lane == plane_min(lane); }));
    define<Op::plane_broadcast_first, u32>(all, always, fn([](auto x) { return plane_shuffle(x, plane_min(lane)); }));
}

}  // namespace cubex::detail::gen::cpu
