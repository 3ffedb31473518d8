// Kernels that print, assert, and report accesses out of bounds.
#include <boost/hana/adapt_struct.hpp>
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>
#include <cubex/linear.hpp>

using namespace cubex::lang;

struct Marker {
    cubex::linear::Vec2<f32> place;
    u8 codes[2];
};
BOOST_HANA_ADAPT_STRUCT(Marker, place, codes);

namespace {

constexpr auto show = kernel([](In<"x", i32> x) {
    return over(1_c, [=](auto) {
        auto v = x[0_c];
        return block(print_<"no values, and {{braces}}">(),
                     print_<"{} {} {} {} {}">(cast<i8>(v), cast<u8>(v), cast<i64>(v) << 40_c, cast<u64>(v), v < 0_c),
                     print_<"{} {} {} {}">(cast<f16>(v) / 2_c, cast<f32>(v) / 4_c, cast<f64>(v) / 8_c, line(v, 7_c)));
    });
});

constexpr auto formats = kernel([](In<"x", i32> x) {
    Let<"unit", usize> unit;
    auto v = x[0_c];
    auto third = cast<f32>(v) / 8_c;
    return over(
        unit,
        1_c,
        print_<"{} {:.1f}">(tuple(lit<Marker{{0.5F, 2}, {7, 8}}>, v), cubex::linear::complex(third, 1_c)),
        print_<"{:5}|{:<5}|{:*^6}|{:+05d}|{:#x}|{:#010b}|{:X}|{:6}|">(v, v, v, -v, v, 5_c, cast<u8>(v), v < 0_c),
        print_<"{:8.2f}|{:08.2f}|{:.2e}|{:G}|{: }|{:06}|{:a}">(third,
                                                               third,
                                                               third,
                                                               third * 1e-9_c,
                                                               -third,
                                                               limits<f32>::infinity,
                                                               third));
});

constexpr auto roll_call = kernel(
    [](Scalar<"n", usize> n) { return over(n, [](auto i) { return if_(i % 3_c != 1_c, print_<"unit {}">(i)); }); });

constexpr auto positive = kernel([](Out<"x", i32> x) {
    return over(x.len(), [=](auto i) { return block(assert_<"x[{}] is {}">(x[i] > 0_c, i, x[i]), x[i] += 1_c); });
});

// Only one of the indices is out of bounds in each launch.
constexpr auto reach = kernel([](In<"at", i32> at, InTensor<"matrix", u32, 2> matrix, Out<"y", u32> y) {
    return over(1_c, [=](auto) {
        return let(local<u32, 3>, [=](auto own) {
            return block(own[at[0_c]] = matrix(at[1_c], at[2_c]),
                         y.unchecked(at[3_c]) = own[at[0_c]],
                         if_(at[4_c] < 2_c && y.slice(1_c, 3_c)[at[4_c]] == 0_c, y[0_c] = 0_c));
        });
    });
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("show", show),
                           launcher("formats", formats),
                           launcher("roll_call", roll_call),
                           launcher("positive", positive),
                           launcher("reach", report_bounds(reach)));
}
