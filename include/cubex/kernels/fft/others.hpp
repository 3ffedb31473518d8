// The kernels that only some lengths need.
#pragma once
#include <cubex/kernels/fft/lines.hpp>

namespace cubex::detail::blocks::fourier {

// Past this, Bluestein's algorithm is far quicker than the definition, and nearly as accurate.
inline constexpr int largest_prime = 251;
inline constexpr int prime_tile_points = 1536;

// A pass whose length is an odd prime, by the definition. A unit makes the results k and `length - k`.
template <class L> constexpr auto prime_pass() {
    using F = typename L::F;
    using C = typename L::C;
    Let<"cube", usize> cube;
    Let<"j", u32> j;
    Let<"side", u32> side;
    Var<"z", C> z;
    Let<"w", C> w;
    Var<"even", C> even;
    Var<"odd", C> odd;
    Var<"turn", u32> turn;
    VarOf<"pair", local<C, 2>> pair;
    VarOf<"roots", shared<C, largest_prime>> roots;
    // A line holds the sums of its points j and `length - j`, and then their differences.
    VarOf<"tile", shared<C, prime_tile_points>> tile;
    auto length = L::length;
    auto lines = L::rows * L::per_row;
    auto count = L::lines_here;
    auto half = length / 2_c + 1_c;
    auto point = [=](auto line, auto index) { return tile.unchecked(line * length + index); };
    auto either = [=](auto k) { return select(side == 0_c, k, length - k); };
    auto read = [=](auto line, auto k) {
        return L::locate(first_line + line, L::per_row,
            var(pair),
            L::with_source(L::column + k * L::per_row, (length - 2_c * k) * L::per_row,
                [=](auto get) { return unroll(side, range(2_c), pair[side] = get(side)); }),
            if_(L::template is<Flag::conjugates_first>, unroll(side, range(2_c), pair[side] = conj(pair[side]))),
            if_(k == 0_c,
                point(line, k) = pair[0_c],
                block(point(line, k) = pair[0_c] + pair[1_c], point(line, length - k) = pair[0_c] - pair[1_c])));
    };
    auto write = [=](auto line, auto k) {
        return L::locate(first_line + line, L::per_row,
            var(even = point(line, 0_c), odd = 0_c, turn = 0_c),
            for_(j, range(1_c, half),
                turn = min(turn + k, turn + k - length),
                w = roots.unchecked(turn),
                even += point(line, j) * w.re,
                odd += point(line, length - j) * w.im),
            for_(side, range(2_c),
                var(z = even + times_minus_i(select(side == 0_c, -odd, odd))),
                if_(L::has_twiddles, z *= root_of_unity<F>(L::turn * either(k), L::period)),
                L::with_destination(L::destination_of(either(k)), cast<u32>(1_c), cast<u32>(either(k) < length),
                    [=](auto put) { return put(cast<u32>(0_c), L::scaled(z)); })));
    };
    auto each_pair = [=](auto is_across, auto visit) {
        auto divisor = select(is_across, count, half);
        auto place = [=](auto task) { return L::line_and_index(task, divisor, reciprocal_of(divisor), is_across); };
        return L::each_of(count * half, place, visit);
    };
    auto body = over_cubes(cube, cast<usize>(div_ceil(lines, L::width)),
        var(roots, tile),
        first_line = cast<u32>(cube) * L::width,
        if_(unit_pos < length, roots.unchecked(unit_pos) = root_of_unity<F>(cast<u32>(unit_pos), length)),
        each_pair(L::template is<Flag::reads_across>, read),
        sync_cube,  // a unit reads a whole line
        each_pair(L::template is<Flag::writes_across>, write));
    return L::make_kernel(body, lang::cube<256>);
}

// Ends a real transform whose last pass has left its results in scratch.
template <class L> constexpr auto untangle_rows() {
    Let<"task", usize> task;
    auto columns = L::points / 2_c + 1_c;
    auto k = L::column;
    return L::make_kernel(over(task, cast<usize>(L::rows) * columns,
        L::locate(cast<u32>(task), columns,
            L::store_untangled(k, L::place_in(L::from, k), L::place_in(L::from, select(k == 0_c, k, L::points - k))))));
}

// Bluestein's algorithm multiplies by the `chirp` exp(-pi i j^2 / n), convolves with its conjugate, which is wrapped
// around a longer `signal`, and multiplies again.
template <class F>
inline constexpr auto make_chirp = kernel([](Out<"chirp", Complex<F>> chirp, Out<"signal", Complex<F>> signal) {
    Let<"j", usize> j;
    Let<"w", Complex<F>> w;
    auto distance = min(j, signal.len() - j);
    auto period = 2_c * cast<u32>(chirp.len());
    auto turn = cast<u64>(distance) * cast<u64>(distance) % cast<u64>(period);
    return over(j, signal.len(),
        w = root_of_unity<F>(cast<u32>(turn), period),
        if_(j < chirp.len(), chirp[j] = w),
        signal[j] = select(distance < chirp.len(), conj(w), empty<Complex<F>>()));
});

}  // namespace cubex::detail::blocks::fourier
