// The building blocks, with fns of a user's.
#include <boost/hana/adapt_struct.hpp>
#include <cubex/generate.hpp>
#include <cubex/kernels.hpp>

using namespace cubex::kernels;

struct Span {
    i32 least, most;
};
BOOST_HANA_ADAPT_STRUCT(Span, least, most);

namespace {

constexpr auto least = member<&Span::least>;
constexpr auto most = member<&Span::most>;

constexpr auto spread =
    reduce<i32, 2>(make<Span>(limits<i32>::max, limits<i32>::min),
                   fn([](auto a, auto b) { return make<Span>(min(a[least], b[least]), max(a[most], b[most])); }),
                   fn([](auto x) { return make<Span>(x, x); }), fn([](auto all) { return all[most] - all[least]; }));

constexpr auto weighted_mean =
    reduce<f16, 1, In<"weights", f32>>(0_c, plus, fn([](auto x, auto i, auto weights) { return x * weights[i]; }),
                                       fn([](auto total, auto count) { return total / cast<f32>(count); }));

// A pair is the map h -> a h + b. Joining them does not commute, and gives a hash of each prefix.
constexpr auto then = fn([](auto f, auto g) { return line(f[0_c] * g[0_c], f[1_c] * g[0_c] + g[1_c]); });
constexpr auto hashes = inclusive_scan<u8, 2>(line(1_c, 0_c), then, fn([](auto x) { return line(31_c, cast<u32>(x)); }),
                                              fn([](auto f) { return f[1_c]; }));

// Nor does this, and it fits the scan in one pass.
constexpr auto last_nonzero = exclusive_scan<u32, 1>(0_c, fn([](auto a, auto b) { return select(b != 0_c, b, a); }));

// Elements and results of different sizes share a tile.
constexpr auto count_odd = inclusive_scan<u8, 2>(0_c, plus, fn([](auto x) { return cast<u32>(x & 1_c); }));

// Divides each row by the sum of its sizes, and adds a vector.
constexpr auto shares = map_rows<f32, 2, In<"offsets", f32>>(
    empty<f32>(), plus, fn([](auto x, auto...) { return lane_sum(abs(x)); }),
    fn([](auto x, auto total, auto /*columns*/, auto at, auto offsets) { return x / total + at(offsets); }));

constexpr auto choose = fn([](auto which, auto a, auto b) { return if_(which, cast<i64>(a), cast<i64>(b) * 1000_c); });
constexpr auto doubled = fn([](auto x) { return cast<f32>(x) * 2_c; });

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(
        argc,
        argv,
        launcher("spread", spread),
        launcher("weighted_mean", weighted_mean),
        launcher("hashes", hashes),
        launcher("last_nonzero", last_nonzero),
        launcher("shares", shares),
        launcher("choose", map_tensors<3, bool, i16, u32>(choose)),
        launcher("add", map_tensors<2, f32, f32>(plus)),
        launcher("transpose_doubled", transpose<u8, 2>(doubled)),
        launcher("gather_doubled", gather<u8, i16, 1>(doubled)),
        launcher("scatter_doubled", scatter_add<u8, i16, 1>(doubled)),
        launcher("above",
                 compact<i32, 1, Scalar<"bound", i32>>(fn([](auto x, auto, auto bound) { return x > bound; }))),
        launcher("by_residue", histogram<i32, 1>(fn([](auto x) { return x % 3_c; }))),
        launcher("count_odd", count_odd),
        launcher("sort_floats", sort<f32>()),
        launcher("sort_by_last_digit", sort<u32>(fn([](auto x) { return cast<u8>(x % 10_c); }))),
        launcher("dice", cubex::kernels::random<1>(fn([](auto words) { return cast<u8>(mul_hi(words, 6_c) + 1_c); }))));
}
