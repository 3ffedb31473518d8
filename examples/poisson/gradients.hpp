// Conjugate gradients for that stencil, in a loop that the device leaves once it has converged.
#pragma once
#include <cubex/lang.hpp>

using namespace cubex::lang;

// A dot product is left as one part for each cube, and every cube of the next kernel adds those up. So no kernel needs
// atomics, and every run gives the same bits.
constexpr auto parts_for(auto cells) { return min(div_ceil(cells.len(), 256_c), 256_c); }
constexpr auto total = fn([](auto dot_parts) { return cube_sum(dot_parts[unit_pos]); });

using Size = Scalar<"size", usize>;
constexpr Let<"part", usize> part;
constexpr Let<"i", usize> i;
constexpr Var<"sum", f32> sum;

constexpr auto each_cell(auto cells, auto... statements) {
    return for_(i, range(absolute_pos, cells.len(), cube_count * cube_dim), statements...);
}
constexpr auto keep_sum(auto dot_parts) {
    return block(sum = cube_sum(sum), if_(unit_pos == 0_c, dot_parts[part] = sum));
}

constexpr auto start = kernel([](In<"charge", f32> charge, Out<"u", f32> u, Out<"r", f32> r, Out<"p", f32> p,
                                  Out<"rr", f32> rr) {
    return over_cubes(part, parts_for(u),
        var(sum = 0_c),
        each_cell(u, u[i] = 0_c, r[i] = charge[i], p[i] = charge[i], sum += charge[i] * charge[i]),
        keep_sum(rr));
});

// q = A p
constexpr auto apply = kernel([](In<"p", f32> p, Size size, Out<"q", f32> q, Out<"pq", f32> pq) {
    Let<"x", usize> x;
    Let<"flux", f32> flux;
    auto along = p[select(x == 0_c, i + size, i) - 1_c] + p[select(x + 1_c == size, i - size, i) + 1_c];
    auto down = p[select(i < size, i + p.len(), i) - size] + p[select(i + size >= p.len(), i - p.len(), i) + size];
    return over_cubes(part, parts_for(p),
        var(sum = 0_c),
        each_cell(p, x = i % size, flux = 4_c * p[i] - along - down, q[i] = flux, sum += p[i] * flux),
        keep_sum(pq));
});

// Moves along p as far as is best.
constexpr auto advance = kernel([](In<"p", f32> p, In<"q", f32> q, In<"pq", f32> pq, In<"rr", f32> rr, Out<"u", f32> u,
                                    Out<"r", f32> r, Out<"next_rr", f32> next_rr) {
    Let<"alpha", f32> alpha;
    return over_cubes(part, parts_for(p),
        alpha = total(rr) / total(pq),
        var(sum = 0_c),
        each_cell(u, u[i] += alpha * p[i], r[i] -= alpha * q[i], sum += r[i] * r[i]),
        keep_sum(next_rr));
});

// Chooses the next direction, and says whether to go on.
constexpr auto turn_aside = kernel([](In<"r", f32> r, In<"rr", f32> rr, In<"next_rr", f32> next_rr,
                                       Scalar<"enough", f32> enough,
                                       Scalar<"turn", u32> turn, Out<"p", f32> p, Out<"going", u32> going,
                                       Out<"turns", u32> turns) {
    Let<"residual", f32> residual;
    Let<"beta", f32> beta;
    return over_cubes(part, parts_for(p),
        residual = total(next_rr),
        beta = residual / total(rr),
        each_cell(p, p[i] = r[i] + beta * p[i]),
        if_(absolute_pos == 0_c, block(going[0_c] = cast<u32>(residual > enough), turns[0_c] = turn + 1_c)));
});

// It stops when the squares of the residual add up to `enough`.
constexpr auto conjugate_gradients = steps([](In<"charge", f32> charge, Size size, Scalar<"enough", f32> enough,
                                               Scalar<"most", u32> most, Out<"u", f32> u, Out<"turns", u32> turns) {
    Let<"r", f32[]> r;
    Let<"p", f32[]> p;
    Let<"q", f32[]> q;
    Let<"dots", f32[]> dots;
    Let<"going", u32[]> going;
    Let<"turn", u32> turn;
    auto dot = [=](auto nth) { return dots.slice(nth * parts_for(u), (nth + 1_c) * parts_for(u)); };
    auto rr = dot(turn % 2_c);
    auto next_rr = dot(1_c - turn % 2_c);
    auto pq = dots.slice(2_c * parts_for(u), dots.len());
    auto solve = block(
        r = scratch<f32>(u.len()), p = scratch<f32>(u.len()), q = scratch<f32>(u.len()),
        dots = scratch<f32>(3_c * parts_for(u)), going = scratch<u32>(1_c),
        launch(start, charge, u, r, p, dots.slice(0_c, parts_for(u))),
        for_(turn, range(most),
            launch(apply, p, size, q, pq),
            launch(advance, p, q, pq, rr, u, r, next_rr),
            launch(turn_aside, r, rr, next_rr, enough, turn, p, going, turns),
            break_unless(going)));
    return expects(charge.len() == size * size, expects(u.len() == charge.len(), solve));
});
