// Kernels in the flat form.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

constexpr auto softmax = kernel(cube<256>, [](InTensor<"x", f32, 2> x, OutTensor<"y", f32, 2> y) {
    Let<"row", usize> row;
    Let<"c", usize> c;
    Let<"top", f32> top;
    Var<"peak", f32> peak;
    Var<"total", f32> total;
    auto columns = range(unit_pos, x.shape(1_c), cube_dim);
    return over_cubes(row, x.shape(0_c),
        var(peak = limits<f32>::neg_infinity),
        for_(c, columns, peak = max(peak, x(row, c))),
        top = cube_max(peak),
        var(total = 0_c),
        for_(c, columns, total += exp(x(row, c) - top)),
        total = cube_sum(total),
        for_(c, columns, y(row, c) = exp(x(row, c) - top) / total));
});

constexpr auto loops = kernel([](Out<"y", i32> y) {
    Let<"unit", usize> unit;
    Let<"i", i32> i;
    Let<"j", i32> j;
    Let<"old", i32> old;
    Let<"square", i32> square;
    Var<"sum", i32> sum;
    Var<"count", i32> count;
    return over(unit, 1_c,
        old = y[0_c],
        y[0_c] = y[1_c],
        y[1_c] = old,
        var(sum = 0_c, count = sum + 1_c),
        for_(i, range(3_c), j, range(i, 4_c), square = i * j, sum += square),
        y[2_c] = sum,
        unroll(i, range(5_c, -1_c, -2_c), square = i * i, y[3_c] += square),
        while_(count < 20_c, square = count * 3_c, count = square),
        y[4_c] = count,
        loop(count -= 5_c, if_(count < 0_c, break_)),
        y[5_c] = count,
        if_(old > 0_c, block(square = 1_c, y[6_c] = square), block(square = 2_c, y[6_c] = square)));
});

constexpr auto transpose = kernel(cube<4, 4>, [](InTensor<"x", u32, 2> x, OutTensor<"y", u32, 2> y) {
    Let<"across", usize> across;
    Let<"down", usize> down;
    VarOf<"tile", shared<u32, 4, 5>> tile;
    return over_cubes(across, div_ceil(x.shape(1_c), 4_c), down, div_ceil(x.shape(0_c), 4_c),
        var(tile),
        tile(unit_pos_y, unit_pos_x) = x(down * 4_c + unit_pos_y, across * 4_c + unit_pos_x),
        sync_cube,
        y(across * 4_c + unit_pos_y, down * 4_c + unit_pos_x) = tile(unit_pos_x, unit_pos_y));
});

constexpr auto wide_rows = kernel(cube<8>, [](In<"x", u32> x, Out<"y", Line<u32, 4>> y) {
    Let<"only", usize> only;
    VarOf<"tile", shared<u32, 3, 8>> tile;
    Let<"quads", decltype(as_lines<4>(tile))> quads;
    return over_cubes(only, 1_c,
        var(tile),
        quads = as_lines<4>(tile),
        if_(unit_pos < 6_c, quads[unit_pos] = as_lines<4>(x)[unit_pos]),
        sync_cube,
        y[unit_pos] = quads(unit_pos % 3_c, unit_pos / 3_c) + as_scalars(quads)(2_c, 7_c));
});

constexpr auto divide = fn<"divide">([](auto a, auto b) { return tuple(a / b, a % b); });

constexpr auto parts = kernel([](In<"x", u32> x, Out<"y", u32> y) {
    Let<"unit", usize> unit;
    Let<"tail", const u32[]> tail;
    Let<"rest", u32[]> rest;
    Let<"pairs", decltype(as_lines<2>(x))> pairs;
    Let<"quotient", u32> quotient;
    Let<"remainder", usize> remainder;
    Var<"a", u32> a;
    Var<"b", u32> b;
    return over(unit, 1_c,
        tail = x.slice(1_c, 3_c),
        rest = y.slice(2_c, y.len()),
        pairs = as_lines<2>(x),
        tuple(quotient, remainder) = divide(tail[0_c], tail[1_c]),
        y[0_c] = quotient,
        y[1_c] = cast<u32>(remainder),
        var(a = tail[2_c], b = lane_sum(pairs[1_c])),
        tuple(a, b) = tuple(b, a),
        tuple(rest[0_c], rest[1_c]) = tuple(a, b),
        rest[2_c] = max(a, 3_c, x[1_c], b));
});

// A helper and its caller both have a "total" and an "i".
template <class F> constexpr auto sum_of(F term) {
    Let<"i", u32> i;
    Var<"total", u32> total;
    return block(var(total = 0_c), for_(i, range(4_c), total += term(i)), total);
}

constexpr auto triangle = fn([](auto n) {
    Let<"i", u32> i;
    Var<"total", u32> total;
    return block(var(total = 0_c), for_(i, range_inclusive(n), total += i), total);
});

template <class S> constexpr auto twice(S statement) {
    Let<"turn", u32> turn;
    return for_(turn, range(2_c), statement);
}

constexpr auto strangers = kernel([](Out<"y", u32> y) {
    Let<"unit", usize> unit;
    Let<"i", u32> i;
    auto pure = triangle(cast<u32>(y.len()) - 3_c);
    return over(unit, 1_c,
        i = 4_c,
        y[0_c] = sum_of(triangle),
        y[1_c] = sum_of([=](auto k) { return k * i; }),
        y[2_c] = triangle(triangle(3_c)),
        y[3_c] = pure + pure,
        twice(twice(y[4_c] += 1_c)),
        y[5_c] = let(i + 1_c, [=](auto next) {
            return block(for_(range(next), [=](auto k) { return y[6_c] += k * i; }), next);
        }));
});

constexpr auto add_one = kernel([](In<"x", u32> x, Out<"y", u32> y) {
    Let<"i", usize> i;
    return over(i, y.len(), y[i] = with_cache_hint<CacheHint::streaming>(x)[i] + 1_c);
});

constexpr auto add_two = steps([](In<"x", u32> x, Out<"y", u32> y) {
    Let<"between", u32[]> between;
    return block(between = scratch<u32>(x.len()), launch(add_one, x, between), launch(add_one, between, y));
});

constexpr auto strays = kernel([](In<"at", u32> at, Out<"y", u32> y) {
    Let<"unit", usize> unit;
    Let<"slot", u32> slot;
    VarOf<"bins", local<u32, 3>> bins;
    return over(unit, 1_c,
        var(bins),
        slot = at[0_c],
        assert_(slot != 7_c),
        if_(slot != 7_c, block(bins[slot] = 1_c, y[0_c] = bins[slot])));
});

}  // namespace

int main(int argc, char** argv) {
    return cubex::generate(argc,
        argv,
        launcher("softmax", softmax),
        launcher("loops", loops),
        launcher("transpose", transpose),
        launcher("wide_rows", wide_rows),
        launcher("parts", parts),
        launcher("strangers", strangers),
        launcher("add_two", add_two),
        launcher("strays", report_bounds(strays)));
}
