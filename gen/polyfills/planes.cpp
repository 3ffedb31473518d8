// Plane operations, from others.
#include "polyfills/define.hpp"

namespace cubex::detail::gen::polyfills {
namespace {

template <class T> void define_match_by_ballots(Definitions& all) {
    define<Op::plane_match, T>(all, needs_plane_match, fn([](auto x) {
                                   return let(var(plane_ballot(lit<true>)), [=](auto peers) {
                                       auto narrow = [=](auto bit) {
                                           auto is_set = (x >> bit & 1_c) != 0_c;
                                           return let(plane_ballot(is_set),
                                                      [=](auto vote) { return peers &= select(is_set, vote, ~vote); });
                                       };
                                       if constexpr (sizeof(T) == 1) {
                                           return block(unroll(range(8_c), narrow), peers);
                                       } else {
                                           return block(for_(range(limits<T>::bits), narrow), peers);
                                       }
                                   });
                               }));
}

}  // namespace

void define_planes(Definitions& all) {
    define_match_by_ballots<u8>(all);
    define_match_by_ballots<u16>(all);
    define_match_by_ballots<u32>(all);
    define_match_by_ballots<u64>(all);
}

}  // namespace cubex::detail::gen::polyfills
