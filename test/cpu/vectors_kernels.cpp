// Each way in which the lanes of a vector may meet memory, or part. All take bytes, a number, and bytes to change.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

constexpr Let<"i", usize> i;
constexpr Let<"j", usize> j;
using Number = Scalar<"n", usize>;

template <class T, class Body> constexpr auto each(Body body) {
    return kernel([=](In<"x", T> x, Number n, Out<"y", T> y) { return over(i, y.len(), body(x, n, y)); });
}
template <class Body> constexpr auto of_each_size(Body body) {
    return variants(each<u8>(body), each<u16>(body), each<u32>(body), each<u64>(body));
}

constexpr auto shifted = [](auto x, auto n, auto y) { return y[i] = x[i - n] + x[i + n]; };
constexpr auto strided_by = [](auto x, auto n, auto y) {
    return if_(i * 3_c < y.len(), unroll(j, range(3_c), y[i * 3_c + j] = x[i * 2_c + n] + x[i * 3_c + j] + x[i * 8_c]));
};
constexpr auto as_fields = [](auto x, auto, auto y) {
    auto turned = fn([](auto v) { return line(v[1_c], v[2_c] + v[0_c], v[3_c], v[0_c]); });
    return as_lines<4>(y)[i] = turned(as_lines<4>(x)[i]);
};
constexpr auto gathered = [](auto x, auto n, auto y) {
    auto far = cast<usize>(x[i]) % (x.len() + n);
    return y[i] = x[far] + as_lines<2>(x)[far / 2_c][1_c] + lane_sum(as_lines<4>(x)[far / 4_c]);
};
// No two units have one place, since 7 divides no length.
constexpr auto scattered = [](auto x, auto, auto y) {
    return if_(i < y.len() / 2_c, as_lines<2>(y)[i * 7_c % (y.len() / 2_c)] = as_lines<2>(x)[i]);
};
constexpr auto edged = [](auto x, auto n, auto y) {
    Var<"sum", element_t<decltype(x)>> sum;
    Let<"d", i32> d;
    auto column = cast<i32>(i % n) + d;
    auto row = i / n * n;
    auto width = cast<i32>(n);
    return block(var(sum = 0_c),
                 for_(d,
                      range(cast<i32>(-2_c), 3_c),
                      sum += x[row + cast<usize>(clamp(column, 0_c, width - 1_c))],
                      sum += x[row + cast<usize>(select(column < 0_c, -column, column))],
                      sum += x[row + (cast<usize>(column) + n) % n]),
                 y[i] = sum);
};
constexpr auto in_stages = [](auto x, auto n, auto y) { return y[i] = x[i ^ n] + x[i & (n - 1_c)] + x[i >> n]; };

constexpr auto butterfly = [](auto x, auto n, auto y) {
    auto low = (i - i % n) * 2_c + i % n;
    return block(y[low] = x[low] + x[low + n], y[low + n] = x[low] - x[low + n]);
};
constexpr auto interpolated = each<u32>([](auto x, auto n, auto y) {
    auto far = cast<usize>(x[i]) % (x.len() + n);
    return y[i] = x[far] - x[far + 1_c] + x[min(far / 2_c, n)] * x[min(far / 2_c + 1_c, n)];
});
// A row may run past the end.
constexpr auto ragged = each<u32>([](auto x, auto n, auto y) {
    Var<"sum", u32> sum;
    auto first = cast<usize>(x[i]) % x.len();
    return block(var(sum = 0_c),
                 for_(j, range(first, first + i % n), sum += x[j] * x[cast<usize>(x[j]) % x.len()]),
                 y[i] = sum);
});

// Its cubes become rows, unless it can tell.
template <bool can_tell>
constexpr auto in_blocks = kernel(cube<8, 4, 2>, [](In<"x", u32> x, Number n, Out<"y", u32> y) {
    Let<"k", usize> k;
    auto at = (k * 5_c + j) * n + i;
    return over(i, n, j, 5_c, k, 3_c, y[at] += x[at] + cast<u32>(select(lit<can_tell>, unit_pos_y, absolute_pos_y)));
});

constexpr auto jumping = each<u32>([](auto x, auto n, auto y) {
    Var<"sum", u32> sum;
    VarOf<"own", local<u32, 4>> own;
    auto walk = for_(j,
                     range(cast<usize>(x[i] % 9_c)),
                     if_(x[i + j] % 3_c == 0_c, continue_),
                     if_(x[j] % 2_c == 0_c, if_(sum % 5_c == 4_c, break_)),
                     own[sum % 4_c] += x[i + j] / cast<u32>(n),
                     sum += own[j % 4_c] + 1_c);
    return block(var(sum = 0_c),
                 if_(x[i] % 4_c != 0_c, block(var(own), unroll(j, range(4_c), own[j] = 0_c), walk)),
                 y[i] = sum);
});

template <class T>
constexpr auto summing = each<T>([](auto x, auto n, auto y) {
    auto small = cast<T>(cast<u32>(x[i]) % 8_c);
    return block(atomic_add(y[cast<usize>(x[i]) % n], small),
                 atomic_add(y[i], small),
                 if_(small > 2_c, atomic_add(y[n], small)),
                 unroll(j, range(3_c), atomic_add(y[cast<usize>(x[i]) % n + j], small)));
});

// Each test is spelled as a comparison, which needs brackets as an operand.
constexpr auto negated = each<u32>([](auto x, auto, auto y) {
    auto number = select(x[i] % 3_c == 0_c, limits<f32>::infinity, bit_cast<f32>(x[i]));
    return y[i] = cast<u32>(!is_inf(number)) + 2_c * cast<u32>(!is_nan(number));
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           launcher("shifted", of_each_size(shifted)),
                           launcher("strided_by", of_each_size(strided_by)),
                           launcher("as_fields", of_each_size(as_fields)),
                           launcher("gathered", of_each_size(gathered)),
                           launcher("scattered", of_each_size(scattered)),
                           launcher("edged", each<u8>(edged), each<u32>(edged)),
                           launcher("in_stages", each<u32>(in_stages), wide_indices(each<u64>(in_stages))),
                           launcher("butterfly", each<u32>(butterfly), each<u64>(butterfly)),
                           launcher("interpolated", interpolated),
                           launcher("ragged", ragged),
                           launcher("in_rows", in_blocks<false>),
                           launcher("in_blocks", in_blocks<true>),
                           launcher("jumping", jumping),
                           launcher("negated", negated),
                           launcher("summing", summing<u32>, summing<u64>, summing<f32>));
}
