// Gradients of tiles, and into buffers.
#include <cubex/autodiff.hpp>
#include <cubex/generate.hpp>
#include <cubex/tiles.hpp>

using namespace cubex::lang;
using namespace cubex::tiles;
using namespace cubex::autodiff;

using X = InTensor<"x", f32, 2>;
using W = InTensor<"w", f32, 2>;
using Square = Tile<f32, 16, 16>;

constexpr auto layer = [](auto x, auto w) {
    Let<"scores", Square> scores;
    Let<"weights", Square> weights;
    return block(scores = dot(x, transposed(w)),
        weights = exp(scores - row_max(scores)),
        weights / row_sum(weights) * x + column_max(w));
};

constexpr auto pieces = [](auto x, auto w) {
    auto bent = fn([](auto a, auto b) { return if_(a > 0_c, sqrt(a) * b, a * a); });
    return bent(hstack(slice<16, 8>(x, 0_c, 9_c), slice<16, 8>(w, 1_c, 0_c)), row_cumsum(w)) *
           item(row_sum(column_sum(x)));
};

constexpr auto turns = [](auto x, auto w) {
    Let<"i", u32> i;
    Var<"state", Square> state;
    return block(var(state = x),
        for_(i, range(3_c), if_(item(slice<1, 1>(x, i, i)) > 0_c, state = tanh(dot(state, w) * 0.25_c), state *= w)),
        state);
};

// For the sum of `f`, its value, its slope along the transposes by jvp, and its gradients.
constexpr auto probe(auto f) {
    return kernel([=](X x, W w, Out<"sums", f32> sums, OutTensor<"gradients", f32, 2> gradients) {
        Let<"only", usize> only;
        Let<"a", Square> a;
        Let<"b", Square> b;
        Let<"value", Square> value;
        Let<"slope", Square> slope;
        Let<"by_a", Square> by_a;
        Let<"by_b", Square> by_b;
        return over_cubes(only, 1_c,
            a = load<16, 16>(x, 0_c, 0_c),
            b = load<16, 16>(w, 0_c, 0_c),
            tuple(value, slope) = jvp(f)(a, b, transposed(b), transposed(a)),
            tuple(by_a, by_b) = grad(f)(a, b),
            store(hstack(row_sum(column_sum(value)), row_sum(column_sum(slope))), sums, 0_c),
            store(vstack(by_a, by_b), gradients, 0_c, 0_c));
    });
}

constexpr auto squared_pairs = fn([](auto table, auto i) { return table[i % 4_c] * table[i % 4_c + 1_c]; });

constexpr auto scatter = kernel([](In<"table", f32> table, Scalar<"count", usize> count,
                                    Out<"gradient", f32> gradient) {
    Let<"i", usize> i;
    return over(i, count, grad(squared_pairs)(accumulating(table, gradient), i));
});

constexpr auto scatter_tiles = kernel([](X x, OutTensor<"gradient", f32, 2> gradient) {
    Let<"i", usize> i;
    auto squares = [](auto from, auto row) { return powi(load<2, 16>(from, row, 0_c), 2_c); };
    return over_cubes(i, x.shape(0_c), grad(squares)(accumulating(x, gradient), i));
});

constexpr auto powers = kernel([](Scalar<"exponent", u32> exponent, Out<"x", f32> x) {
    Let<"i", usize> i;
    auto power = fn([=](auto base) {
        Let<"turn", u32> turn;
        Var<"product", f32> product;
        return block(var(product = 1_c), for_(turn, at_most<8>(range(exponent)), product *= base), product);
    });
    return over(i, x.len(), x[i] = grad(power)(x[i]));
});

// The lanes of the seed scale every turn's terms.
constexpr auto pulls = kernel([](In<"others", f32> others, In<"seeds", Line<f32, 2>> seeds,
                                  Out<"x", Line<f32, 2>> x) {
    Let<"i", usize> i;
    auto pull = fn([=](auto place) {
        Let<"j", usize> j;
        Var<"total", Line<f32, 2>> total;
        return block(var(total = 0_c),
            for_(j, range(others.len()),
                if_(place[0_c] > 0_c, total += (place + -others[j]) * (place[0_c] - others[j]))),
            total);
    });
    return over(i, x.len(), x[i] = vjp(pull)(x[i], seeds[i]));
});

// Two tangents that gain the same term, on either side of a jump.
constexpr auto leaves = kernel([](In<"x", f32> x, Scalar<"s", f32> s, Out<"sums", Line<f32, 2>> sums) {
    Let<"only", usize> only;
    Let<"j", usize> j;
    Let<"term", f32> term;
    Var<"a", f32> a;
    Var<"b", f32> b;
    auto gain = [=](auto total) {
        Let<"value", f32> value;
        Let<"slope", f32> slope;
        auto step = fn([](auto p, auto q, auto by) { return p + q * stop_gradient(by); });
        return block(tuple(value, slope) = jvp(step)(s, s, term, total, s, term), total = slope);
    };
    return over(only, 1_c, var(a = 0_c), var(b = 0_c),
        for_(j, range(x.len()), term = x[j], gain(a), if_(term > 2_c, break_), gain(b)),
        sums[only] = line(a, b));
});

constexpr auto ratios = kernel([](Out<"x", Line<f32, 4>> x) {
    Let<"i", usize> i;
    return over(i, x.len(), x[i] = grad(fn([](auto v) { return v[0_c] * (v[1_c] / v[2_c]); }))(x[i]));
});

int main(int argc, char** argv) {
    return cubex::generate(argc, argv,
        launcher("layer", probe(layer)), launcher("pieces", probe(pieces)), launcher("turns", probe(turns)),
        launcher("scatter", scatter), launcher("scatter_tiles", scatter_tiles), launcher("powers", powers),
        launcher("pulls", pulls), launcher("leaves", leaves), launcher("ratios", ratios));
}
