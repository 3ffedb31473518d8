// The transforms of up to 32 points that one unit does in registers. Each works in place on the start of a local array.
#pragma once
#include <cubex/kernels/fft/roots.hpp>
#include <numeric>
#include <utility>

namespace cubex::detail::blocks::fourier {

template <class F> struct Butterflies {
    using C = Complex<F>;

    static constexpr auto of_two(auto x) {
        Let<"sum", C> sum;
        return block(sum = x[0_c] + x[1_c], x[1_c] = x[0_c] - x[1_c], x[0_c] = sum);
    }

    static constexpr auto of_four(auto x) {
        Let<"even_sum", C> even_sum;
        Let<"even_gap", C> even_gap;
        Let<"odd_sum", C> odd_sum;
        Let<"odd_gap", C> odd_gap;
        return block(
            even_sum = x[0_c] + x[2_c], even_gap = x[0_c] - x[2_c],
            odd_sum = x[1_c] + x[3_c], odd_gap = times_minus_i(x[1_c] - x[3_c]),
            x[0_c] = even_sum + odd_sum, x[1_c] = even_gap + odd_gap,
            x[2_c] = even_sum - odd_sum, x[3_c] = even_gap - odd_gap);
    }

    // Points j and radix - j share their cosines and sines, and so do the results k and radix - k.
    template <int radix> static constexpr auto of_odd_prime(auto x) {
        Let<"j", u32> j;
        Let<"k", u32> k;
        Let<"first", C> first;
        Let<"w", C> w;
        Var<"even", C> even;
        Var<"odd", C> odd;
        VarOf<"sums", local<C, radix>> sums;
        VarOf<"gaps", local<C, radix>> gaps;
        auto half = range_inclusive(1_c, lit<radix / 2>);
        return block(
            var(sums, gaps),
            first = x[0_c],
            unroll(j, half,
                sums[j] = x[j] + x[lit<radix> - j],
                gaps[j] = x[j] - x[lit<radix> - j],
                x[0_c] += sums[j]),
            unroll(k, half,
                var(even = first, odd = 0_c),
                unroll(j, half,
                    w = constant_root<F, radix>(j * k % lit<radix>),
                    even += sums[j] * w.re,
                    odd = select(j == 1_c, gaps[j] * w.im, odd + gaps[j] * w.im)),
                x[k] = even - times_minus_i(odd),
                x[lit<radix> - k] = even + times_minus_i(odd)));
    }

    // The multiple of `b` that leaves 1 when it is divided by `a`.
    static constexpr int unit_modulo(int a, int b) {
        int multiple = b;
        while (std::gcd(a, b) == 1 && multiple % a != 1) multiple += b;
        return multiple;
    }

    // Cooley and Tukey's step, or for coprime factors Good and Thomas's, which needs no twiddle factors.
    // Its names come from lambdas, since a factor may be a product too.
    template <int a, int b> static constexpr auto of_product(auto x) {
        constexpr bool are_coprime = std::gcd(a, b) == 1;
        constexpr auto radix = lit<a * b>;
        constexpr auto turned = fn<"turned">([=](auto z, auto turn) {
            auto rotated = select(4_c * turn == radix, times_minus_i(z), z * constant_root<F, a * b>(turn));
            return select(lit<are_coprime> || turn == 0_c, z, rotated);
        });
        auto source = [=](auto k, auto i) { return (k * lit<b> + i * lit<(are_coprime ? a : 1)>) % radix; };
        auto place = [=](auto k, auto i) {
            return (k * lit<(are_coprime ? unit_modulo(a, b) : 1)> +
                       i * lit<(are_coprime ? unit_modulo(b, a) : a)>) %
                   radix;
        };
        return let(local<C, std::max(a, b)>, local<C, std::size_t{a} * b>, [=](auto part, auto between) {
            auto first = [=](auto i) {
                return block(
                    unroll(range(lit<a>), [=](auto k) { return part[k] = x[source(k, i)]; }),
                    of<a>(part),
                    unroll(range(lit<a>), [=](auto k) { return between[k * lit<b> + i] = turned(part[k], k * i); }));
            };
            auto second = [=](auto k) {
                return block(
                    unroll(range(lit<b>), [=](auto i) { return part[i] = between[k * lit<b> + i]; }),
                    of<b>(part),
                    unroll(range(lit<b>), [=](auto i) { return x[place(k, i)] = part[i]; }));
            };
            return block(unroll(range(lit<b>), first), unroll(range(lit<a>), second));
        });
    }

    template <int radix> static constexpr auto of(auto x) {
        constexpr int factor = radix % 4 == 0 ? 4 : radix % 2 == 0 ? 2
                                                : radix % 3 == 0   ? 3
                                                : radix == 25      ? 5
                                                                   : radix;
        if constexpr (radix == 1) {
            return block();
        } else if constexpr (radix == 2) {
            return of_two(x);
        } else if constexpr (radix == 4) {
            return of_four(x);
        } else if constexpr (factor == radix) {
            return of_odd_prime<radix>(x);
        } else {
            return of_product<factor, radix / factor>(x);
        }
    }
};

}  // namespace cubex::detail::blocks::fourier
