// One butterfly of a pass whose length has no prime factor above 13. A cube takes some lines through a few stages, by
// decimation in frequency. The first stage reads global memory and the last writes it. Between them the lines lie in
// shared memory, where a butterfly works in place, so the results' digits are reversed until the last stage.
//
// A butterfly's index has the digits of its results so far, lowest first, and above them its place `i` in what is left
// to transform. The first digit has an odd step in a line, which spares later stages any bank conflicts.
#pragma once
#include <cubex/kernels/fft/butterflies.hpp>
#include <cubex/kernels/fft/lines.hpp>

namespace cubex::detail::blocks::fourier {

template <class F> inline constexpr Let<"tile", Line<F, 2>[]> tile{};

// `S` describes the stage, in constants or in values: its `radix`, which is at `most` so much; the products of those
// before and after it, `outer` and `inner`; whether it `is_first` and `is_last`; and the `pitch` of the lines.
// `S::find(index)` gives where a butterfly begins in its line, and its `i`.
template <class L, class S> struct Stage {
    using F = typename L::F;
    using C = typename L::C;

    static constexpr VarOf<"v", local<C, S::most>> v{};
    static constexpr Let<"j", u32> j{};
    static constexpr auto step = S::inner | cast<u32>(S::is_first);  // from one point to the next

    static constexpr auto from_tile = fn<"from_tile">([](auto place) {
        Let<"parts", Line<F, 2>> parts;
        return block(parts = tile<F>.unchecked(place), complex(parts[0_c], parts[1_c]));
    });
    static constexpr auto to_tile(auto start) { return tile<F>.unchecked(start + j * step) = line(v[j].re, v[j].im); }

    // CUDA would carry an array that some paths leave unset from one turn of a loop to the next.
    static constexpr auto clear(auto array) { return unroll(j, range(cast<u32>(array.len())), array[j] = 0_c); }

    // For each point `j`, and up to three more: a branch for each would keep their loads apart.
    static constexpr auto in_fours(auto... statements) {
        Let<"first", u32> first;
        return unroll(first, range(0_c, lit<S::most>, 4_c),
            if_(first == 0_c || first < S::radix,
                unroll(j, range(first, min(first + 4_c, lit<S::most>)), statements...)));
    }

    // The twiddle factor of point j is the jth power of one root. The powers 1, 2, 4 and so on are worked out, and the
    // rest are their products, which keeps the error near that of a table.
    static constexpr int power_count = std::max<int>(std::bit_width(S::most - 1U), 2);
    static constexpr VarOf<"powers", local<C, power_count>> powers{};
    static constexpr auto find_powers(auto root) {
        Let<"bit", u32> bit;
        return block(
            clear(powers),
            unroll(bit, range(lit<power_count>),
                if_(bit < 2_c || (1_c << bit) < S::radix, powers[bit] = root(1_c << bit))));
    }
    // `start` times the power `bits`, both of which are known when generated. There is no start unless it is `given`.
    static constexpr auto power_of = fn<"power_of">([](auto bits, auto start, auto given) {
        Let<"bit", u32> bit;
        Var<"product", C> product;
        auto is_first = !given && bits >> bit == 1_c;
        return block(
            var(product = start),
            unroll(bit, reversed(range(lit<power_count>)),
                if_((bits >> bit & 1_c) != 0_c, product = if_(is_first, powers[bit], product * powers[bit]))),
            product);
    });
    static constexpr auto twiddle = fn<"twiddle">([](auto common, auto given) {
        Let<"high", C> high;
        Let<"low", C> low;
        return block(
            high = power_of(j & ~cast<u32>(3_c), common, given),
            low = power_of(j & 3_c, common, lit<false>),
            if_(given || j != 0_c, v[j] *= if_(j % 4_c == 0_c, high, if_(!given && j < 4_c, low, high * low))));
    });

    static constexpr auto read_first(auto line, auto i) {
        auto first = L::column + i * L::per_row;
        auto apart = S::inner * L::per_row;
        auto index = first + j * apart;
        auto chirp = in_fours(v[j] = select(index < L::points, v[j] * L::first_factors[index], empty<C>()));
        return L::locate(first_line + line, L::per_row,
            L::template with_source<S::takes_all>(first, apart, [=](auto get) { return in_fours(v[j] = get(j)); }),
            if_(L::template is<Flag::conjugates_first>, in_fours(v[j].im = -v[j].im)),
            if_(lit<S::takes_all> && L::first_factors.len() != 0_c, chirp));
    }

    static constexpr auto write_last(auto line, auto digits) {
        Let<"first_index", u32> first_index;
        Let<"common", C> common;
        auto apart = S::outer * L::done;
        auto between_passes = block(
            find_powers([](auto power) { return root_of_unity<F>(L::turn * S::outer * power, L::period); }),
            common = root_of_unity<F>(L::turn * digits, L::period),
            in_fours(twiddle(common, lit<true>)));
        return L::locate(first_line + line, L::per_row,
            first_index = L::destination_of(digits),
            if_(L::has_twiddles, between_passes),
            if_(lit<S::takes_all> && L::last_factors.len() != 0_c,
                in_fours(v[j] *= conj(L::last_factors[first_index + j * apart]))),
            if_(L::is_scaled, in_fours(v[j] = L::scaled(v[j]))),
            L::with_destination(first_index, apart, S::radix, [=](auto put) { return in_fours(put(j, v[j])); }));
    }

    static constexpr auto untangles = lit<L::kind == Kind::from_real> && L::template is<Flag::writes_output>;

    // `S::each_line` takes a unit from its first line to any others, which have the same twiddle factors.
    static constexpr auto butterflies(auto own_line, auto index) {
        Let<"i", u32> i;
        Let<"in_line", u32> in_line;
        Let<"line", u32> line;
        auto start = line * S::pitch + in_line;
        auto of_radix = [=]<int radix> {
            auto points = range(lit<radix>);
            return block(
                if_(!S::is_first, unroll(j, points, v[j] = from_tile(start + j * step))),
                Butterflies<F>::template of<radix>(v),
                if_(!S::is_last, block(unroll(j, points, twiddle(empty<C>(), lit<false>), to_tile(start)), continue_)));
        };
        auto root = [=](auto power) {
            return short_root<F>(cast<f32>(i) * cast<f32>(power), cast<f32>(S::radix * S::inner));
        };
        auto read = [=] {
            if constexpr (S::may_be_first) {
                return if_(S::is_first, read_first(line, i));
            } else {
                return block();
            }
        };
        auto write = [=] {
            if constexpr (S::may_be_last) {
                return if_(untangles, in_fours(if_(j < S::radix, to_tile(start))), write_last(line, index));
            } else {
                return block();
            }
        };
        return block(
            tuple(in_line, i) = S::find(index),
            var(powers),
            if_(S::is_last, clear(powers), find_powers(root)),
            S::each_line(line, own_line, var(v), clear(v), read(), S::for_radix(of_radix), write()));
    }

    // The result k of a butterfly of the last stage has its mirror image in that with the opposite lowest digits.
    static constexpr auto untangle(auto own_line, auto digits) {
        Let<"line", u32> line;
        Let<"start", u32> start;
        Let<"mirror_end", u32> mirror_end;
        auto k = digits + j * S::outer;
        return block(
            start = S::find(digits)[0_c],
            mirror_end = S::radix + if_(digits == 0_c, 0_c, S::find(S::outer - digits)[0_c] - 1_c),
            S::each_line(line, own_line,
                L::locate(first_line + line, L::per_row,
                    for_(j, range(S::radix / 2_c + cast<u32>(2_c * digits <= S::radix % 2_c * S::outer)),
                        L::store_untangled(k, from_tile(line * S::pitch + start + j),
                            from_tile(line * S::pitch + select(k == 0_c, start, mirror_end - j)))))));
    }

    // `S::each_butterfly(visit)` calls `visit(line, index)` for those of this unit.
    static constexpr auto run() {
        auto end_real = [] {
            if constexpr (L::kind == Kind::from_real && S::may_be_last) {
                return if_(S::is_last && untangles, S::each_butterfly([](auto... at) { return untangle(at...); }));
            } else {
                return block();
            }
        };
        return block(
            S::each_butterfly([](auto... at) { return butterflies(at...); }),
            if_(!S::is_last || untangles, sync_cube),  // the next stage reads what other units wrote
            end_real());
    }
};

// `statements` see the cube's `tile`, of so many points, and its `first_line`.
template <class L> constexpr auto over_tiles(auto points, auto... statements) {
    Let<"cube", usize> cube;
    return over_cubes(cube, cast<usize>(div_ceil(L::rows * L::per_row, L::width)),
        tile<typename L::F> = shared_sized<Line<typename L::F, 2>>(cast<usize>(points)),
        first_line = cast<u32>(cube) * L::width,
        statements...);
}

// Of `width` lines that take `dense` points each. Units that take neighbouring lines must meet different banks.
constexpr auto pitch_across(auto dense, auto width) {
    return select(width >= 16_c, dense | 1_c, dense + ((16_c >> trailing_zeros(width)) - dense) % 16_c);
}

}  // namespace cubex::detail::blocks::fourier
