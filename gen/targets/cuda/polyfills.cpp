// CUDA's plane operations are all built on its votes and shuffles.
#include "targets/cuda/polyfills.hpp"
#include "polyfills/shuffles.hpp"

namespace cubex::detail::gen::cuda {
namespace {

using namespace polyfills;
using namespace polyfills::planes;

constexpr auto everyone = limits<u32>::max;

constexpr auto active() { return native<Op::warp_mask, u32>(); }

template <Op op> void define_shuffle(Definitions& all) {
    // CUDA's own shuffles up and down already give a unit its own value from past the edge.
    define<op, u32, u32>(all, always, fn([](auto x, auto k) {
                             return let(active(), [=](auto mask) {
                                 auto is_there =
                                     k < 32_c && (mask == everyone || (mask >> source_of<op>(k) & 1_c) != 0_c);
                                 return select(is_there, native<Op::warp_shuffle, u32, mode<op>>(x, k, mask), x);
                             });
                         }));
}

template <Op join, class A, class B> constexpr auto joined(A, B) { return front::Apply<join, 0, A, B>{}; }

// Visits the active units from the lowest, for a plane that is not whole.
template <class Mask, class Visit> constexpr auto each_active(Mask mask, Visit visit) {
    return let(var(mask),
               [=](auto left) { return while_(left != 0_c, block(visit(trailing_zeros(left)), left &= left - 1_c)); });
}

template <Op op, Op join, class T> void define_reduction(Definitions& all) {
    if constexpr (std::is_integral_v<T> && sizeof(T) == 4 && op != Op::plane_prod) {
        define<op, T>(all, has_warp_reductions, fn([](auto x) {
                          return native<Op::warp_reduce, T, static_cast<u64>(op)>(x, active());
                      }));
    }
    define<op, T>(all, always, fn([](auto x) {
                      return let(active(), var(x), [=](auto mask, auto total) {
                          auto butterfly = unroll(range(5_c), [=](auto round) {
                              return total = joined<join>(total, plane_shuffle_xor(total, 16_c >> round));
                          });
                          auto in_turn = each_active(mask & (mask - 1_c), fn([=](auto unit) {
                                                         return total = joined<join>(total, plane_shuffle(x, unit));
                                                     }));
                          return block(
                              if_(mask == everyone, butterfly, block(total = plane_broadcast_first(x), in_turn)),
                              total);
                      });
                  }));
}

template <Op op, Op join, bool inclusive, class T> void define_scan(Definitions& all) {
    define<op, T>(all, always, fn([](auto x) {
                      auto identity = lit<(join == Op::add ? 0 : 1)>;
                      return let(active(), var(x), [=](auto mask, auto total) {
                          auto doubling = unroll(range(5_c), [=](auto round) {
                              return total = select(lane >= 1_c << round,
                                                    joined<join>(plane_shuffle_up(total, 1_c << round), total),
                                                    total);
                          });
                          auto shifted =
                              if_(lit<!inclusive>, total = select(lane == 0_c, identity, plane_shuffle_up(total, 1_c)));
                          auto in_turn = each_active(mask, fn([=](auto unit) {
                                                         return total =
                                                                    select(unit < lane + lit<(inclusive ? 1 : 0)>,
                                                                           joined<join>(total, plane_shuffle(x, unit)),
                                                                           total);
                                                     }));
                          return block(
                              if_(mask == everyone, block(doubling, shifted), block(total = identity, in_turn)),
                              total);
                      });
                  }));
}

template <class T> void define_reductions(Definitions& all) {
    define_reduction<Op::plane_min, Op::min, T>(all);
    define_reduction<Op::plane_max, Op::max, T>(all);
    if constexpr (!is_signed(sort_of<T>.elem)) {
        define_reduction<Op::plane_sum, Op::add, T>(all);
        define_reduction<Op::plane_prod, Op::mul, T>(all);
        define_scan<Op::plane_inclusive_sum, Op::add, true, T>(all);
        define_scan<Op::plane_exclusive_sum, Op::add, false, T>(all);
        define_scan<Op::plane_inclusive_prod, Op::mul, true, T>(all);
        define_scan<Op::plane_exclusive_prod, Op::mul, false, T>(all);
    }
}

// Units find their equals a bit at a time. Spelled as a vote and a select, NVRTC tests each bit twice.
template <std::size_t... bit> constexpr auto agree_in_bits(auto x, std::index_sequence<bit...>) {
    return let(cast<u32>(x),
               [](auto word) { return (native<Op::warp_agree, u32, u64{1} << bit>(word, limits<u32>::max) & ...); });
}

template <class T> void define_match(Definitions& all) {
    define<Op::plane_match, T>(all, always, fn([](auto x) {
                                   return let(active(), [=](auto mask) {
                                       auto matched = [=] { return native<Op::warp_agree, u32>(x, mask); };
                                       // Votes are quicker than CUDA's own instruction, which takes a turn for each
                                       // different value. With a mask that is not constant, ptxas 13.0 runs out of
                                       // predicates for them.
                                       if constexpr (sizeof(T) <= 2) {
                                           constexpr std::make_index_sequence<8 * sizeof(T)> bits;
                                           return line(if_(mask == limits<u32>::max, agree_in_bits(x, bits), matched()),
                                                       0_c,
                                                       0_c,
                                                       0_c);
                                       } else {
                                           return line(matched(), 0_c, 0_c, 0_c);
                                       }
                                   });
                               }));
}

}  // namespace

void define_polyfills(Definitions& all) {
    // These two conversions saturate, as the language's do.
    define<Op::cast, f32>(all, always, fn([](auto x) { return native<Op::native_cast, i32>(x); }));
    define<Op::cast, f32>(all, always, fn([](auto x) { return native<Op::native_cast, u32>(x); }));

    [&]<class... Ts>(front::List<Ts...>) { (define_match<Ts>(all), ...); }(front::List<u8, u16, u32, u64>{});
    [&]<class... Ts>(front::List<Ts...>) {
        (define_reductions<Ts>(all), ...);
    }(front::List<i32, u32, i64, u64, f32, f64>{});
    for_each_shuffle([&]<Op op> { define_shuffle<op>(all); });

    const auto votes = fn([](auto condition) { return native<Op::warp_ballot, u32>(condition, active()); });
    define<Op::plane_ballot, bool>(all, always, fn([=](auto condition) {
                                       return line(votes(condition), 0_c, 0_c, 0_c);
                                   }));
    define<Op::plane_any, bool>(all, always, fn([=](auto condition) { return votes(condition) != 0_c; }));
    define<Op::plane_all, bool>(all, always, fn([=](auto condition) { return votes(!condition) == 0_c; }));
    define<Op::plane_elect>(all, always, fn([] { return lane == trailing_zeros(active()); }));
    define<Op::sync_plane>(all, always, fn([] { return native<Op::warp_sync, void>(active()); }));
    define<Op::plane_broadcast_first, u32>(
        all,
        always,
        fn([](auto x) {
            return native<Op::warp_shuffle, u32, static_cast<u64>(Op::plane_shuffle)>(x,
                                                                                      trailing_zeros(active()),
                                                                                      active());
        }));
}

}  // namespace cubex::detail::gen::cuda
