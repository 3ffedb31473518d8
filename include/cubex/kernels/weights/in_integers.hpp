// A few rows times quantised weights, four at a time as bytes (dp4a). Each 16 terms of a row are rounded to 16 bits of
// the largest among them, and their high and low bytes meet the codes apart.
#pragma once
#include <cubex/kernels/weights/by_units.hpp>

namespace cubex::detail::blocks::weights {

using Words = Line<u32, 4>;

// Gives the high bytes, the low ones, and the value of a 1 beside that of all the terms together.
inline constexpr auto rounded_terms = fn<"rounded_terms">([](auto terms) {
    Let<"largest", f32> largest;
    Let<"rounded", Line<u32, 16>> rounded;
    // Added to this, a number is rounded to the integer in its last bits.
    constexpr auto shift = lit<0x1.8p23>;
    auto bytes = [=](auto selector) {
        return make_line<4>([=](auto quad) {
            auto two = [=](auto at) { return permute_bytes(rounded[at], rounded[at + 1_c], 0x5140_c); };
            return permute_bytes(two(quad * 4_c), two(quad * 4_c + 2_c), selector);
        });
    };
    auto unit = largest * lit<1.0 / 32760>;
    auto total = bit_cast<i32>(lane_sum(rounded) - 16_c * bit_cast<u32>(cast<f32>(shift)));
    // By its bits a NaN is the largest, and so reaches the results.
    auto most_bits = lane_max(bit_cast<Line<u32, 16>>(abs(terms)));
    return block(
        largest = bit_cast<f32>(max(most_bits, bit_cast<u32>(cast<f32>(0x1p-110_c)))),
        rounded = bit_cast<Line<u32, 16>>(fma(terms, 32760_c / largest, shift)),
        tuple(bytes(0x7632_c), bytes(0x5410_c), line(unit, unit * cast<f32>(total))));
});

// The codes of four fields, as bytes. Where they lie a byte apart in one word, the test folds away and leaves a mask.
inline constexpr auto codes_of = fn<"codes_of">([](auto a, auto b, auto c, auto d) {
    auto ones = (1_c << a[Field::count]) - 1_c;
    auto code = [=](auto one) { return one[Field::word] >> one[Field::offset] & ones; };
    auto follows = [=](auto one, auto by) {
        return (one[Field::word] == a[Field::word]) & (one[Field::offset] == a[Field::offset] + by);
    };
    return select(follows(b, 8_c) & follows(c, 16_c) & follows(d, 24_c),
        a[Field::word] >> a[Field::offset] & ones * 0x0101'0101_c,
        code(a) | code(b) << 8_c | code(c) << 16_c | code(d) << 24_c);
});

template <class L, int rows, int own, int slots, class... Extra> constexpr auto product_in_integers(auto suits) {
    using T = Teams<L, rows, own, slots, Extra...>;
    using P = typename L::P;
    constexpr int groups = P::part / 16;
    constexpr auto r = T::r;
    constexpr auto c = T::c;
    Let<"turn", usize> turn;
    Let<"task", usize> task;
    Let<"j", u32> j;
    Let<"g", u32> g;
    Let<"high", Words> high;
    Let<"low", Words> low;
    Let<"worth", Pair> worth;
    Let<"codes", Words> codes;
    Var<"dots", f32> dots;
    Var<"total", f32> total;
    // With one more of each, neighbouring slots lie in other banks.
    VarOf<"bytes", shared<Words, rows, slots, 2 * groups + 1>> bytes;
    VarOf<"worths", shared<Pair, rows, slots, groups + 1>> worths;

    auto slot = task / lit<groups> % lit<slots>;
    auto nth = task % lit<groups>;
    auto row = task / lit<groups * slots>;
    auto first_four = (min(turn + slot, T::steps - 1_c) * lit<groups> + nth) * 4_c;
    auto term = [=](auto k) { return T::four_terms(row, first_four + k / 4_c)[k % 4_c]; };
    auto round = unroll(j, range(lit<(rows * slots * groups + T::units - 1) / T::units>),
        task = cast<usize>(j) * lit<T::units> + unit_pos,
        if_(slot < T::team && row < lit<rows>,
            block(tuple(high, low, worth) = rounded_terms(make_line<16>(term)),
                bytes(row, slot, 2_c * nth) = high,
                bytes(row, slot, 2_c * nth + 1_c) = low,
                worths(row, slot, nth) = worth)));

    auto of_run = j * lit<P::run / 16> + g;
    auto quad_of = [=](auto quad) {
        auto at = of_run * 16_c + quad * 4_c;
        return codes_of(T::decoded(at), T::decoded(at + 1_c), T::decoded(at + 2_c), T::decoded(at + 3_c));
    };
    auto factor = [=](auto which) { return cast<f32>(T::decoded(j * lit<P::run>)[which]); };
    auto less_least = [=] {
        if constexpr (has_least<decltype(T::decoded(j))>) {
            return T::sums(r, c, 0_c) -= factor(Field::least) * total;
        } else {
            return block();
        }
    };
    auto each_group = [=](auto... statements) { return unroll(g, range(lit<P::run / 16>), statements...); };
    auto of_high = cast<u32>(packed_dot(bit_cast<Line<i8, 16>>(high), bit_cast<Line<u8, 16>>(codes))) << 8_c;
    auto product = cast<i32>(packed_dot(bit_cast<Line<u8, 16>>(low), bit_cast<Line<u8, 16>>(codes), of_high));
    auto multiply = unroll(j, range(lit<P::part / P::run>),
        T::each_sum(var(dots = 0_c, total = 0_c),
            each_group(
                codes = make_line<4>(quad_of),
                worth = worths.unchecked(r, T::own_slot, of_run),
                high = bytes.unchecked(r, T::own_slot, 2_c * of_run),
                low = bytes.unchecked(r, T::own_slot, 2_c * of_run + 1_c),
                dots += worth[0_c] * cast<f32>(product),
                total += worth[1_c]),
            T::sums(r, c, 0_c) += (dots - factor(Field::zero) * total) * factor(Field::scale),
            less_least()));
    return T::kernel_of(suits,
        var(bytes, worths),
        for_(turn, range(0_c, T::steps, T::team),
            T::step = min(turn + T::own_slot, T::steps - 1_c),
            var(T::words),
            T::each_word(lit<true>, T::words[T::i] = T::load(T::step, T::i)),
            sync_cube,  // the last turn's terms have been read
            round,
            sync_cube,
            if_(turn + T::own_slot < T::steps, multiply)));
}

}  // namespace cubex::detail::blocks::weights
