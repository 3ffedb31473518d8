// Accesses that the generator may share or merge, and those beside them that it must keep apart.
#include <boost/hana/adapt_struct.hpp>
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

#include "record.hpp"

BOOST_HANA_ADAPT_STRUCT(Record, weight, scale, shift, kind, flag);

using namespace cubex::lang;

namespace {

template <class T, int n>
constexpr auto reverse_lanes = kernel([](In<"x", Line<T, n>> x, Out<"y", Line<T, n>> y) {
    return over(y.len() + 1_c,
                [=](auto i) { return unroll(range(lit<n>), [=](auto j) { return y[i][j] = x[i][lit<n - 1> - j]; }); });
});

constexpr auto records = kernel([](In<"x", Record> x, Out<"y", Record> y) {
    return over(y.len(), [=](auto i) { return block(y[i] = x[i], y[i][member<&Record::shift>] -= 1_c); });
});

// Each lane reads what the one before it has just written, through `y`, or through `x` if that is the same memory.
constexpr auto running_sums = kernel([](In<"x", Line<u32, 4>, in_place> x, Out<"y", Line<u32, 4>> y) {
    return over(y.len(), [=](auto i) {
        return block(y[i][0_c] = x[i][0_c] + 1_c,
                     unroll(range(1_c, 4_c), [=](auto j) { return y[i][j] = y[i][j] + x[i][j - 1_c]; }));
    });
});

// Only the launch tells that `a` and `b` are one element.
constexpr auto aliased =
    kernel(cube<1>, [](Scalar<"a", u32> a, Scalar<"b", u32> b, Out<"y", Line<u32, 2>> y, Out<"seen", u32> seen) {
        return block(y[a][0_c] = 10_c,
                     seen[0_c] = y[b][0_c],
                     y[a][1_c] = 11_c,
                     seen[1_c] = y[a][0_c],
                     y[b][1_c] = 12_c,
                     seen[2_c] = y[a][1_c],
                     y[a][0_c] = 13_c,
                     seen[3_c] = atomic_add(y[a][0_c], 1_c),
                     y[a][1_c] = 15_c,
                     y[a][0_c] = 16_c,
                     y[b][0_c] = 17_c,
                     y[a][1_c] = 18_c);
    });

// A load in one arm is not there for the other.
constexpr auto gathered = kernel([](In<"at", u32> at, In<"x", u32> x, Out<"y", u32> y) {
    return over(y.len(), [=](auto i) {
        auto v = x[at[i]];
        return block(if_(i % 2_c == 0_c, y[i] = v * v, y[i] = v + 1_c), y[i] += v);
    });
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           host_type<Record, "Record", "conformance/low_level/record.hpp">,
                           launcher("reverse_lanes",
                                    reverse_lanes<u8, 16>,
                                    reverse_lanes<i8, 2>,
                                    reverse_lanes<i16, 4>,
                                    reverse_lanes<f32, 8>,
                                    reverse_lanes<f64, 2>),
                           launcher("records", records),
                           launcher("running_sums", running_sums),
                           launcher("aliased", aliased),
                           launcher("gathered", gathered));
}
