// Plane operations. CUDA's are all built on its votes and shuffles; Vulkan's shuffles lack only the rule for the edges.
// The CPU has reductions, scans and shuffles.
#include "polyfills/define.hpp"

namespace cubex::detail::gen::polyfills {
namespace {

constexpr auto lane = cast<u32>(unit_pos_plane);
constexpr auto everyone = limits<u32>::max;
constexpr auto active() { return native<Op::warp_mask, u32>(); }

template <Op op, class K> constexpr auto source_of(K k) {
    if constexpr (op == Op::plane_shuffle_xor) {
        return lane ^ k;
    } else if constexpr (op == Op::plane_shuffle_up) {
        return lane - k;
    } else if constexpr (op == Op::plane_shuffle_down) {
        return lane + k;
    } else {
        return k;
    }
}

template <Op op> constexpr auto mode = static_cast<u64>(op == Op::plane_broadcast ? Op::plane_shuffle : op);

template <Op op> void define_shuffle(Definitions& all) {
    // CUDA's own shuffles up and down already give a unit its own value from past the edge.
    define<op, u32, u32>(all, on_cuda, fn([](auto x, auto k) {
                             return let(active(), [=](auto mask) {
                                 auto is_there =
                                     k < 32_c && (mask == everyone || (mask >> source_of<op>(k) & 1_c) != 0_c);
                                 return select(is_there, native<Op::warp_shuffle, u32, mode<op>>(x, k, mask), x);
                             });
                         }));
    define<op, u32, u32>(all, on_vulkan, fn([](auto x, auto k) {
                             auto source = source_of<op>(k);
                             return let(native<Op::whole_plane, bool>(),
                                        plane_ballot(lit<true>),
                                        [=](auto whole, auto ballot) {
                                            auto is_active = whole | ((ballot[source / 32_c] >> source & 1_c) != 0_c);
                                            return select((k < plane_dim && source < plane_dim) & is_active,
                                                          native<Op::native_shuffle, u32, mode<op>>(x, k),
                                                          x);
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
        define<op, T>(all, from_sm_80, fn([](auto x) {
                          return native<Op::warp_reduce, T, static_cast<u64>(op)>(x, active());
                      }));
    }
    define<op, T>(all, on_cuda, fn([](auto x) {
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
    define<op, T>(all, on_cuda, fn([](auto x) {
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

// SPIR-V leaves the extreme of NaNs alone undefined, and NVIDIA's driver 580 lets any NaN through. So floats are
// compared as integers of the same order. A NaN takes the key that always loses, which turns back into a NaN.
template <Op op, class T> void define_extreme_by_keys(Definitions& all) {
    using Key = std::conditional_t<sizeof(T) == 4, i32, i64>;
    const auto flip = fn([](auto bits) { return select(bits < 0_c, bits ^ limits<Key>::max, bits); });
    define<op, T>(all, on_vulkan, fn([=](auto x) {
                      auto key = flip(bit_cast<Key>(x));
                      if constexpr (op == Op::plane_min) {
                          return bit_cast<T>(flip(plane_min(select(is_nan(x), limits<Key>::max, std::move(key)))));
                      } else {
                          return bit_cast<T>(flip(plane_max(select(is_nan(x), limits<Key>::min, std::move(key)))));
                      }
                  }));
}

template <class T> void define_for(Definitions& all) {
    if constexpr (std::is_floating_point_v<T>) {
        define_extreme_by_keys<Op::plane_min, T>(all);
        define_extreme_by_keys<Op::plane_max, T>(all);
    }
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

template <class... Ts> void define_each(Definitions& all) { (define_for<Ts>(all), ...); }

// Units find their equals a bit at a time. Spelled as a vote and a select, NVRTC tests each bit twice.
template <std::size_t... bit> constexpr auto agree_in_bits(auto x, std::index_sequence<bit...>) {
    return let(cast<u32>(x),
               [](auto word) { return (native<Op::warp_agree, u32, u64{1} << bit>(word, limits<u32>::max) & ...); });
}

template <class T> void define_match(Definitions& all) {
    define<Op::plane_match, T>(all, on_cuda, fn([](auto x) {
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
    define<Op::plane_match, T>(all, on_vulkan | on_cpu, fn([](auto x) {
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

void define_for_cpu(Definitions& all) {
    const auto word = fn([](auto condition, auto index) {
        return if_(32_c * index < plane_dim,
                   plane_sum(select(condition && lane / 32_c == index, 1_c << lane, 0_c)),
                   0_c);
    });
    define<Op::plane_ballot, bool>(all, on_cpu, fn([=](auto c) {
                                       return line(word(c, 0_c), word(c, 1_c), word(c, 2_c), word(c, 3_c));
                                   }));
    define<Op::plane_any, bool>(all, on_cpu, fn([](auto condition) { return plane_max(cast<u32>(condition)) != 0_c; }));
    define<Op::plane_all, bool>(all, on_cpu, fn([](auto condition) { return !plane_any(!condition); }));
    define<Op::plane_elect>(all, on_cpu, fn([] { return lane == plane_min(lane); }));
    define<Op::plane_broadcast_first, u32>(all, on_cpu, fn([](auto x) { return plane_shuffle(x, plane_min(lane)); }));
}

}  // namespace

void define_planes(Definitions& all) {
    define_for_cpu(all);
    define_match<u8>(all);
    define_match<u16>(all);
    define_match<u32>(all);
    define_match<u64>(all);
    define_each<i32, u32, i64, u64, f32, f64>(all);
    define_shuffle<Op::plane_broadcast>(all);
    define_shuffle<Op::plane_shuffle>(all);
    define_shuffle<Op::plane_shuffle_xor>(all);
    define_shuffle<Op::plane_shuffle_up>(all);
    define_shuffle<Op::plane_shuffle_down>(all);

    const auto votes = fn([](auto condition) { return native<Op::warp_ballot, u32>(condition, active()); });
    define<Op::plane_ballot, bool>(all, on_cuda, fn([=](auto condition) {
                                       return line(votes(condition), 0_c, 0_c, 0_c);
                                   }));
    define<Op::plane_any, bool>(all, on_cuda, fn([=](auto condition) { return votes(condition) != 0_c; }));
    define<Op::plane_all, bool>(all, on_cuda, fn([=](auto condition) { return votes(!condition) == 0_c; }));
    define<Op::plane_elect>(all, on_cuda, fn([] { return lane == trailing_zeros(active()); }));
    define<Op::sync_plane>(all, on_cuda, fn([] { return native<Op::warp_sync, void>(active()); }));
    define<Op::plane_broadcast_first, u32>(
        all,
        on_cuda,
        fn([](auto x) {
            return native<Op::warp_shuffle, u32, static_cast<u64>(Op::plane_shuffle)>(x,
                                                                                      trailing_zeros(active()),
                                                                                      active());
        }));
}

}  // namespace cubex::detail::gen::polyfills
