// Reads whose bounds checks can almost be proved. Each is tried on a buffer, and on a table of constant length.
#include <array>
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

constexpr auto eight = table<std::array<u32, 8>{1, 2, 3, 4, 5, 6, 7, 8}>;

template <class Lambda> constexpr auto probe(Lambda lambda) {
    return kernel([=](In<"x", u32> x, In<"pairs", Line<u32, 2>> pairs, Out<"y", Line<u32, 2>> y) {
        return over(pairs.len(), [=](auto i) {
            return let(cast<usize>(pairs[i][0_c]), cast<usize>(pairs[i][1_c]), [=](auto a, auto b) {
                return y[i] = line(fn(lambda)(x, a, b), fn(lambda)(eight, a, b));
            });
        });
    });
}

template <class Range, class Lambda> constexpr auto sum(Range indices, Lambda term) {
    return let(var(0_c),
               [=](auto total) { return block(for_(indices, [=](auto i) { return total += term(i); }), total); });
}

constexpr auto at_most = probe([](auto x, auto a, auto) { return if_(a <= x.len(), x[a], 99_c); });
constexpr auto next = probe([](auto x, auto a, auto) { return if_(a < x.len(), x[a + 1_c], 99_c); });
constexpr auto previous = probe([](auto x, auto a, auto) { return if_(a < x.len(), x[a - 1_c], 99_c); });
constexpr auto wrapped_sum = probe([](auto x, auto a, auto b) { return if_(a + b < x.len(), x[a], 99_c); });
constexpr auto wrapped_product = probe([](auto x, auto a, auto) { return if_(a * 2_c < x.len(), x[a], 99_c); });
constexpr auto either = probe([](auto x, auto a, auto b) { return if_(a < x.len() || b < x.len(), x[a], 99_c); });
constexpr auto not_both = probe([](auto x, auto a, auto b) { return if_(a >= x.len() && b > 3_c, 99_c, x[a]); });
constexpr auto chained = probe([](auto x, auto a, auto b) { return if_(a <= b && b <= x.len(), x[a], 99_c); });
constexpr auto difference = probe([](auto x, auto a, auto b) { return if_(b <= a && a <= x.len(), x[a - b], 99_c); });
constexpr auto last = probe([](auto x, auto a, auto) { return x[min(a, x.len() - 1_c)] + x[min(a, x.len())]; });
constexpr auto clamped =
    probe([](auto x, auto a, auto b) { return x[clamp(a, b, 7_c)] - x[min(max(a, b), 7_c)] + x[clamp(a, 1_c, 8_c)]; });
constexpr auto modulo = probe([](auto x, auto a, auto b) { return x[a % x.len()] + x[a % 9_c] + x[a % b]; });
constexpr auto quotient =
    probe([](auto x, auto a, auto b) { return x[min(a, 15_c) / (b & 2_c)] + x[min(a, 16_c) >> 1_c]; });
constexpr auto masked =
    probe([](auto x, auto a, auto b) { return x[a & 8_c] + x[(a & 7_c) | (b & 8_c)] + x[(a & 7_c) + (b & 1_c)]; });
constexpr auto shifted =
    probe([](auto x, auto a, auto b) { return x[(a & 15_c) >> max(b, 1_c)] + x[leading_zeros(a) / 4_c]; });
constexpr auto signed_index = probe([](auto x, auto a, auto) {
    auto s = cast<i32>(a);
    return if_(s < cast<i32>(x.len()), x[s] + x[s % 8_c] + x[s >> 29_c] + x[abs(s) % 7_c], 99_c);
});
constexpr auto both_signs = probe([](auto x, auto a, auto b) {
    return if_(cast<i32>(a) < cast<i32>(b), if_(a < b, x[a & 7_c], 77_c), if_(b < a, x[b & 7_c], 99_c));
});
constexpr auto narrowed =
    probe([](auto x, auto a, auto) { return if_(cast<usize>(cast<u8>(a)) < x.len(), x[a] + x[cast<i8>(a)], 99_c); });
constexpr auto widened =
    probe([](auto x, auto a, auto b) { return if_(a < x.len(), x[(cast<u64>(b) << 32_c) + cast<u64>(a)], 99_c); });
constexpr auto past_line = probe([](auto x, auto a, auto b) {
    return if_(a < x.len() / 4_c, x[a * 4_c + min(b, 4_c)], 99_c) + if_(a <= x.len() / 4_c, x[a * 4_c], 99_c);
});
constexpr auto changed = probe([](auto x, auto a, auto b) {
    return let(var(a), [=](auto i) { return if_(i < x.len(), block(if_(b > 1_c, i += b), x[i]), 99_c); });
});
constexpr auto after_branch =
    probe([](auto x, auto a, auto b) { return block(if_(b > 3_c, if_(a >= x.len(), return_(99_c))), x[a]); });
constexpr auto after_loop = probe([](auto x, auto a, auto b) {
    return block(for_(range(b & 1_c), [=](auto) { return if_(a >= x.len(), return_(99_c)); }), x[a]);
});
constexpr auto inclusive =
    probe([](auto x, auto, auto) { return sum(range_inclusive(x.len()), [=](auto i) { return x[i]; }); });
constexpr auto descending =
    probe([](auto x, auto, auto) { return sum(range(x.len(), 0_c, -1_c), [=](auto i) { return x[i]; }); });
constexpr auto in_pairs =
    probe([](auto x, auto a, auto) { return sum(range(a, x.len(), 2_c), [=](auto i) { return x[i + 1_c]; }); });
constexpr auto sliced =
    probe([](auto x, auto a, auto b) { return x.slice(a, b)[0_c] + x.slice(a, b).slice(1_c, 3_c)[a]; });

constexpr auto rounded_up = kernel([](In<"x", u32> x, Out<"y", u32> y) {
    return expects(x.len() <= y.len(), over(div_ceil(y.len(), 2_c), [=](auto i) {
                       return block(y[i * 2_c] = x[i * 2_c], y[i * 2_c + 1_c] = x[i * 2_c + 1_c]);
                   }));
});

}  // namespace

#define EXPORT(name) launcher(#name, name)

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           EXPORT(at_most),
                           EXPORT(next),
                           EXPORT(previous),
                           EXPORT(wrapped_sum),
                           EXPORT(wrapped_product),
                           EXPORT(either),
                           EXPORT(not_both),
                           EXPORT(chained),
                           EXPORT(difference),
                           EXPORT(last),
                           EXPORT(clamped),
                           EXPORT(modulo),
                           EXPORT(quotient),
                           EXPORT(masked),
                           EXPORT(shifted),
                           EXPORT(signed_index),
                           EXPORT(both_signs),
                           EXPORT(narrowed),
                           EXPORT(widened),
                           EXPORT(past_line),
                           EXPORT(changed),
                           EXPORT(after_branch),
                           EXPORT(after_loop),
                           EXPORT(inclusive),
                           EXPORT(descending),
                           EXPORT(in_pairs),
                           EXPORT(sliced),
                           EXPORT(rounded_up));
}
