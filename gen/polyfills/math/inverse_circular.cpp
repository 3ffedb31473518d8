// asin, acos, atan and atan2.
#include "polyfills/math/common.hpp"

namespace cubex::detail::gen::polyfills::math {
namespace {

// asin x = x + x³ P(x²) on [0, 0.5], to 2^-27.6 in f32 and 2^-55.8 in f64.
constexpr Fit asin_fit{std::array{0.16666752F, 0.074953094F, 0.04546915F, 0.024184778F, 0.042158306F},
                       std::array{0.1666666666666541,
                                  0.07500000000336587,
                                  0.044642856828604124,
                                  0.030381959127782066,
                                  0.022371758234239956,
                                  0.01735970238476956,
                                  0.013885256086521,
                                  0.012169090659423495,
                                  0.006528449402124727,
                                  0.01952707657392058,
                                  -0.016222529423443037,
                                  0.03191117084463711}};

// atan x = x + x³ P(x²) on [0, 1], to 2^-25.8 in f32 and 2^-54.3 in f64.
constexpr Fit atan_fit{
    std::array{
        -0.33333153F, 0.19993766F, -0.1421098F, 0.10665662F, -0.07551423F, 0.04320206F, -0.016361725F, 0.0029191137F},
    std::array{-0.33333333333331866,
               0.19999999999755833,
               -0.14285714271368574,
               0.11111110679507623,
               -0.09090901246100709,
               0.076922130331346,
               -0.06665861063177193,
               0.05877311281897378,
               -0.05239246221987019,
               0.04673987526933422,
               -0.04092721742792712,
               0.03406922771156625,
               -0.02582864250168868,
               0.01697986478618448,
               -0.009185912089625577,
               0.0038566979705979107,
               -0.001164335411426621,
               0.0002230810694031705,
               -2.0264562270475145e-05}};

constexpr Extended half_pi{std::numbers::pi / 2, 6.123233995736766e-17};

// count π/2 - angle
template <int count>
constexpr auto right_angles_minus = fn([](auto angle) {
    constexpr int digits = FormatOf<decltype(angle)>::digits;
    return lit<count * half_pi.head(digits)> - (angle - lit<count * half_pi.tail(digits)>);
});

// asin a up to ½, and beyond that acos a, which is 2 asin √((1 - a) / 2).
constexpr auto smaller_angle = fn([](auto a) {
    const auto far = a > 0.5_c;
    return let(select(far, root(fma(a, -0.5_c, 0.5_c)), a),
               select(far, fma(a, -0.5_c, 0.5_c), a * a),
               [=](auto s, auto z) {
                   const auto factor = select(a > 1_c, limits<element_t<decltype(a)>>::nan, 2_c);
                   return fma(z * horner<asin_fit>(z), s, s) * select(far, factor, 1_c);
               });
});

constexpr auto arc_sine = fn([](auto x) {
    return let(smaller_angle(abs(x)), [=](auto angle) {
        return flipped(select(abs(x) > 0.5_c, right_angles_minus<1>(angle), angle), bits(x));
    });
});

constexpr auto arc_cosine = fn([](auto x) {
    return let(smaller_angle(abs(x)), [=](auto angle) {
        const auto far = select(x < 0_c, right_angles_minus<2>(angle), angle);
        return select(abs(x) > 0.5_c, far, right_angles_minus<1>(flipped(angle, bits(x))));
    });
});

// atan t, or atan(1 / t) if it is steep.
constexpr auto first_quadrant = fn([](auto t, auto steep) {
    return let(odd_series<atan_fit>(t), [=](auto angle) { return select(steep, right_angles_minus<1>(angle), angle); });
});

constexpr auto arc_tangent = fn([](auto x) {
    const auto a = abs(x);
    return flipped(first_quadrant(select(a > 1_c, 1_c / a, a), a > 1_c), bits(x));
});

// small / large, taking 0 / 0 as 0 and ∞ / ∞ as 1. Both are moved away from the ends of the range, where a target's
// division is undefined.
constexpr auto slope = fn([](auto small, auto large) {
    using T = element_t<decltype(small)>;
    const auto scale = select(large > 0x1p64_c, 0x1p-32_c, select(large < 0x1p-32_c, 0x1p64_c, cast<T>(1_c)));
    // A device may take a subnormal for zero in a product, though not in a comparison.
    const auto extreme = (large * scale == 0_c) | (large == limits<T>::infinity);
    return select(extreme, cast<T>(small == limits<T>::infinity), quotient(small * scale, large * scale));
});

constexpr auto angle_of_point = fn([](auto y, auto x) {
    const auto leftward = bits(x) >= lit<FormatOf<decltype(x)>::sign>;
    // By their bits, and as whole numbers if both are subnormal, since a device may flush in one step and not the next.
    using F = FormatOf<decltype(x)>;
    const auto a = bits(x) & lit<F::sign - 1>;
    const auto b = bits(y) & lit<F::sign - 1>;
    const auto size = [=](auto word) {
        using T = element_t<decltype(x)>;
        return select(max(a, b) < lit<F::exponent_one>, cast<T>(word), bit_cast<T>(word));
    };
    return let(first_quadrant(slope(size(min(a, b)), size(max(a, b))), b > a), [=](auto angle) {
        const auto result = flipped(select(leftward, right_angles_minus<2>(angle), angle), bits(y));
        return select(is_nan(x) | is_nan(y), x + y, result);
    });
});

}  // namespace

void define_inverse_circular(Definitions& all) {
    define_unary<Op::asin>(all, arc_sine);
    define_unary<Op::acos>(all, arc_cosine);
    define_unary<Op::atan>(all, arc_tangent);
    define_binary<Op::atan2>(all, angle_of_point);
}

}  // namespace cubex::detail::gen::polyfills::math
