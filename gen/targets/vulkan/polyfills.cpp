#include "targets/vulkan/polyfills.hpp"

#include <numbers>

#include "polyfills/shuffles.hpp"

namespace cubex::detail::gen::vulkan {
namespace {

using namespace polyfills;
using namespace polyfills::planes;

// Its shuffles lack only the rule for the edges.
template <Op op> void define_shuffle(Definitions& all) {
    define<op, u32, u32>(all, always, fn([](auto x, auto k) {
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

// SPIR-V leaves the extreme of NaNs alone undefined, and NVIDIA's driver 580 lets any NaN through. So floats are
// compared as integers of the same order. A NaN takes the key that always loses, which turns back into a NaN.
template <Op op, class T> void define_extreme_by_keys(Definitions& all) {
    using Key = std::conditional_t<sizeof(T) == 4, i32, i64>;
    const auto flip = fn([](auto bits) { return select(bits < 0_c, bits ^ limits<Key>::max, bits); });
    define<op, T>(all, always, fn([=](auto x) {
                      auto key = flip(bit_cast<Key>(x));
                      if constexpr (op == Op::plane_min) {
                          return bit_cast<T>(flip(plane_min(select(is_nan(x), limits<Key>::max, std::move(key)))));
                      } else {
                          return bit_cast<T>(flip(plane_max(select(is_nan(x), limits<Key>::min, std::move(key)))));
                      }
                  }));
}

template <class F, class Bits> void define_for(Definitions& all) {
    define<Op::copysign, F, F>(all, always, fn([](auto size, auto sign) {
                                   auto rest = limits<Bits>::max >> 1_c;
                                   return bit_cast<F>((bit_cast<Bits>(size) & rest) | (bit_cast<Bits>(sign) & ~rest));
                               }));
    // Vulkan bounds a division only where the divisor and its reciprocal are normal, and AMD's does take the
    // reciprocal.
    define<Op::div, F, F>(all, always, fn([](auto x, auto y) {
                              constexpr F least = std::numeric_limits<F>::min();
                              auto scale = select(abs(y) > lit<1 / least>,
                                                  0.25_c,
                                                  select(abs(y) < lit<least>, 0x1p60_c, cast<F>(1_c)));
                              return fast::div(x * scale, y * scale);
                          }));
    define<Op::fast_recip, F>(all, always, fn([](auto x) { return fast::div(1_c, x); }));
    define_extreme_by_keys<Op::plane_min, F>(all);
    define_extreme_by_keys<Op::plane_max, F>(all);
}

}  // namespace

void define_polyfills(Definitions& all) {
    define_for<f32, u32>(all);
    define_for<f64, u64>(all);
    define_exact_fma(all);
    define_wide_integers(all);
    for_each_shuffle([&]<Op op> { define_shuffle<op>(all); });
    define<Op::leading_zeros, u32>(all, always, fn([](auto x) { return 31_c - native<Op::highest_bit, u32>(x); }));

    // Where a plane of f64 is wider than the CPU's vectors, lavapipe (Mesa 26.2) gets these two wrong, but not floor.
    define<Op::trunc, f64>(all, always, fn([](auto x) { return copysign(floor(abs(x)), x); }));
    define<Op::round, f64>(all, always, fn([](auto x) {
                               auto size = abs(x);
                               return copysign(select(size < 0x1p52_c, precise((size + 0x1p52_c) - 0x1p52_c), size), x);
                           }));
    // Drivers' own tanh gives NaN for a large argument.
    define<Op::fast_tanh, f32>(all, always, fn([](auto x) {
                                   return 1_c -
                                          fast::div(2_c, fast::exp2(min(x, 20_c) * lit<2 * std::numbers::log2e>) + 1_c);
                               }));
}

}  // namespace cubex::detail::gen::vulkan
