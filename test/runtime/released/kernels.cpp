// tuning.txt was written by the first release, for this file. Neither may change: a user's own kernels keep their
// digests, whatever part of the language they use. In each launcher the first variant is by far the slowest.
#include <array>
#include <boost/hana/adapt_struct.hpp>
#include <cubex/generate.hpp>
#include <cubex/kernels/norms.hpp>
#include <cubex/lang.hpp>

namespace released {
struct Pair {
    cubex::f32 low;
    cubex::u32 high;
};
}  // namespace released
BOOST_HANA_ADAPT_STRUCT(released::Pair, low, high);

using namespace cubex::lang;
using released::Pair;

namespace {

constexpr auto bump = fn([](auto place, auto by) { return place += by; });

template <int rounds>
constexpr auto numbers = kernel(cube<64>, [](In<"x", f32, in_place> x, Out<"y", f32> y, Optional<Scalar<"a", f32>> a) {
    return expects(x.len() == y.len(), over(y.len(), [=](auto i) {
                       return let(x[i], var<f32>(0_c), [=](auto v, auto sum) {
                           auto term = precise(clamp(v, v, v) + min(v, v) * max(v, 0.5_c)) +
                                       fma(v, a, table<std::array{1.0F, 2.0F}>[i % 2_c]);
                           return block(for_(range(lit<rounds>),
                                             [=](auto) { return bump(ref(sum), fast::exp2(-abs(term)) + erf(sum)); }),
                                        y[i] = select(is_nan(sum), limits<f32>::max, sum / lit<rounds>));
                       });
                   }));
});

template <int rounds>
constexpr auto together = kernel(cube<32>, [](InTensor<"x", Line<f32, 2>, 2> x, Out<"y", f32> y, Out<"n", u32> n) {
    return over_cubes(x.shape(0_c), [=](auto row) {
        return let(shared<f32, 32>, local<u32, 2>, var(make<Pair>(0_c, 0_c)), [=](auto all, auto own, auto pair) {
            return block(
                all[unit_pos] = lane_sum(x(row, unit_pos)),
                unroll(range(2_c), [=](auto k) { return own[k] = ballot_rank(plane_ballot(unit_pos > k)); }),
                sync_cube,
                while_(pair[member<&Pair::high>] < lit<rounds>,
                       block(pair[member<&Pair::low>] += cube_sum(all[31_c - unit_pos]),
                             pair[member<&Pair::high>] += 1_c)),
                switch_(cast<u32>(unit_pos), case_(0_c, y[row] = 0_c * pair[member<&Pair::low>]), default_(block())),
                atomic_max(n[0_c], plane_max(own[1_c]), order::relaxed));
        });
    });
});

constexpr auto twice = fn([](auto x) { return 2_c * x; });

constexpr auto in_turn = steps([](In<"x", f32> x, Out<"y", f32> y) {
    return let(scratch<f32>(x.len()), [=](auto between) {
        return block(launch(map<f32>(twice), x, between), launch(variants(numbers<300>, numbers<1>), between, y, 1_c));
    });
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("numbers", variants(values<300, 1>, []<int rounds> { return numbers<rounds>; })),
                           launcher("together", together<300>, unchecked(together<1>)),
                           launcher("in_turn", in_turn),
                           launcher("norm", cubex::kernels::rmsnorm<f32, 2>()));
}
