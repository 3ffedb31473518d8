// Steps that copy both operands of a matmul, with their rows along the depth and padded with zeros, and multiply those.
// The copies may be of a type that the tensor cores take: an fp8 fits an f16, and an f32 is the sum of two bf16, of
// whose four products three count.
#pragma once
#include <cubex/kernels/matmul/problem.hpp>

namespace cubex::detail::blocks {

template <class T, class U> inline constexpr int terms_of = sizeof(U) < sizeof(T) ? 3 : 1;

// The low part has the sign of the high one, and where that is exact it is negligible and not 0. An infinity times the
// other operand's parts then sums to no NaN.
inline constexpr auto in_two_bf16 = fn([](auto x) {
    auto high = bit_cast<f32>(bit_cast<u32>(x) & 0xFFFF'0000_c);
    return tuple(cast<bf16>(high), cast<bf16>(select(high == x, x * 0x1p-40_c, x - high)));
});

// `to` is dense, and has each row of `from` once for each term, padded to whole lines. Of three terms, `low` is the
// one with the low parts.
template <class T, class U, bool in_lines>
inline constexpr auto copy_operand_by = strided(
    kernel(cube<256>, [](InTensor<"from", T, 3> from, OutTensor<"to", U, 3> to, Scalar<"low", u32> low) {
        using Found = Line<U, 8>;
        Let<"index", usize> index;
        Let<"batch", usize> batch;
        Let<"outer", usize> outer;
        Let<"row", usize> row;
        Let<"place", usize> place;
        Let<"i", u32> i;
        Var<"found", Line<T, 8>> found;
        Var<"highs", Found> highs;
        Var<"lows", Found> lows;
        auto lines = div_ceil(from.shape(2_c), 8_c);
        auto goes_down = from.stride(1_c) == 1_c;
        auto neighbours = select(goes_down, from.shape(1_c), lines);
        auto first = batch * from.stride(0_c) + row * from.stride(1_c) + place * 8_c;
        auto take = [=] {
            if constexpr (in_lines) {
                return found = as_lines<8>(from.storage())[first / 8_c];
            } else {
                return unroll(i, range(8_c), found[i] = from(batch, row, place * 8_c + i));
            }
        };
        auto convert = [=] {
            if constexpr (terms_of<T, U> == 1) {
                return highs = cast<U>(found);
            } else {
                return unroll(i, range(8_c),
                    let(in_two_bf16(found[i]), [=](auto x, auto y) { return block(highs[i] = x, lows[i] = y); }));
            }
        };
        auto body = over(index, from.shape(1_c) * lines, batch, from.shape(0_c),
            outer = index / neighbours,
            row = select(goes_down, index - outer * neighbours, outer),
            place = select(goes_down, outer, index - outer * neighbours),
            var(found = empty<Line<T, 8>>(), highs = empty<Found>(), lows = empty<Found>()),
            take(),
            convert(),
            unroll(i, range(lit<terms_of<T, U>>),
                as_lines<8>(to.storage())[((batch * from.shape(1_c) + row) * lit<terms_of<T, U>> + i) * lines + place] =
                    select(i == low, lows, highs)));
        return when(lit<!in_lines> || has_lines<8, 2>(from), body);
    }));
template <class T, class U>
inline constexpr auto copy_operand = variants(copy_operand_by<T, U, true>, copy_operand_by<T, U, false>);

// `kernels` multiply matrices of `U`, of which the second lies by columns.
template <class P, class U> constexpr auto matmul_of_copies(auto suits, auto kernels) {
    using T = typename P::T;
    Let<"a_copy", U[]> a_copy;
    Let<"b_copy", U[]> b_copy;
    auto depth = div_ceil(P::depth(), 8_c) * lit<8 * terms_of<T, U>>;
    auto count = [](auto x) { return product_over<P::down>(shape_of(x)); };
    auto along_depth = [=](auto x, auto rows, auto depth_axis) {
        return as_tensor(x.storage(), count(x), x.shape(rows), P::depth(),
            x.stride(0_c), x.stride(rows), x.stride(depth_axis));
    };
    auto dense = [=](auto memory, auto x, auto rows) {
        return as_tensor(memory, count(x), rows, depth, rows * depth, depth, 1_c);
    };
    auto as_operand = [=](auto memory, auto x, auto rows, auto columns, auto down, auto across) {
        if constexpr (P::down == 0) {
            return as_tensor(memory, rows, columns, down, across);
        } else {
            return as_tensor(memory, count(x), rows, columns, rows * columns, down, across);
        }
    };
    constexpr auto down = lit<P::down>;
    constexpr auto across = lit<P::across>;
    auto a_size = count(P::a) * P::rows() * depth;
    auto b_size = count(P::b) * P::columns() * depth;
    return steps(P::taking([=] {
        return when(suits && P::output.len() > 0_c && P::depth() > 0_c && max(a_size, b_size) < 0x4000'0000_c,
            block(a_copy = scratch<U>(a_size),
                b_copy = scratch<U>(b_size),
                launch(copy_operand<T, U>, along_depth(P::a, down, across), dense(a_copy, P::a, P::rows()), 1_c),
                launch(copy_operand<T, U>, along_depth(P::b, across, down), dense(b_copy, P::b, P::columns()), 2_c),
                P::call(kernels,
                    as_operand(a_copy, P::a, P::rows(), depth, depth, 1_c),
                    as_operand(b_copy, P::b, depth, P::columns(), 1_c, depth),
                    P::output)));
    }));
}

// Without TMA, the quick tilings need whole lines. With few products for each element, a copy costs more than it saves.
template <class P> constexpr auto padded_matmul() {
    constexpr int lanes = line_of<typename P::T>;
    auto is_in_lines = [=](auto x) {
        return is_aligned_to<16>(x) && (has_lines<lanes, P::across>(x) || has_lines<lanes, P::down>(x));
    };
    auto is_large = min(P::rows(), P::columns()) >= 192_c && P::depth() >= 64_c;
    if constexpr (lanes > 8) {
        return no_variants;
    } else {
        auto suits = is_large && !(is_in_lines(P::a) && is_in_lines(P::b));
        return matmul_of_copies<P, typename P::T>(suits, later_variants);
    }
}

}  // namespace cubex::detail::blocks
