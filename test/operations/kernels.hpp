// Kernels that hold every row of a type and are told which to compute, since each kernel costs runs of two compilers.
#pragma once
#include "words.hpp"

namespace operations {

// Each of these is a block of `offer(row, number of operands, result)`.
#define EXPRESSION(name, operands, kernel, host) offer(lit<Row::name>, lit<operands>, word(kernel)),

template <class T, Share share> constexpr auto integer_rows(auto x, auto y, auto z, auto v, auto offer) {
    if constexpr (share == Share::single) {
        return block(INTEGER_ROWS(EXPRESSION) COMPARISON_ROWS(EXPRESSION) block());
    } else {
        return block(integer_rows<T, Share::single>(x, y, z, v, offer), INTEGER_COMPOUND_ROWS(EXPRESSION) block());
    }
}

template <class T, Share share> constexpr auto float_rows(auto x, auto y, auto z, auto v, auto offer) {
    if constexpr (share == Share::paired) {
        return block(PAIRED_FLOAT_ROWS(EXPRESSION) block());
    } else {
        return block(float_rows<T, Share::paired>(x, y, z, v, offer),
                     FLOAT_ROWS(EXPRESSION) FLOAT_TEST_ROWS(EXPRESSION) COMPARISON_ROWS(EXPRESSION) block());
    }
}

template <class T, Share share> constexpr auto arithmetic_rows(auto x, auto y, auto z, auto v, auto offer) {
    if constexpr (Int<T>) {
        return integer_rows<T, share>(x, y, z, v, offer);
    } else if constexpr (Float<T> && share != Share::single) {
        return float_rows<T, share>(x, y, z, v, offer);
    } else if constexpr (std::is_same_v<T, bool>) {
        return block(BOOL_ROWS(EXPRESSION) block());
    } else {
        return block();
    }
}

template <class T, class To> constexpr auto bit_cast_row(auto row, auto x, auto offer) {
    if constexpr (sizeof(T) == sizeof(To) && std::is_same_v<T, Stored<T>> && !std::is_same_v<T, bool>) {
        return offer(row, 1_c, word(bit_cast<To>(x)));
    } else {
        return block();
    }
}

#define CAST(type) offer(lit<Row::to_##type>, 1_c, word(cast<type>(x))),
#define BIT_CAST(type) bit_cast_row<T, type>(lit<Row::bits_to_##type>, x, offer),

template <class T, Share share> constexpr auto rows(auto x, auto y, auto z, auto v, auto offer) {
    if constexpr (share == Share::paired) {
        return arithmetic_rows<T, share>(x, y, z, v, offer);
    } else {
        return block(arithmetic_rows<T, share>(x, y, z, v, offer),
                     MOVE_ROWS(EXPRESSION) CAST_ROWS(CAST) BIT_CAST_ROWS(BIT_CAST) block());
    }
}

#undef EXPRESSION
#undef CAST
#undef BIT_CAST

template <class Number, Row row> constexpr bool is_row = std::is_same_v<const Number, decltype(lit<row>)>;
template <class Number>
constexpr bool is_of_f64 = is_row<Number, f64_rows[0]> || is_row<Number, f64_rows[1]> || is_row<Number, f64_rows[2]>;

// Assigns the chosen row's word to `result`.
template <class T, Share share> constexpr auto compute(auto chosen, auto first, auto second, auto third, auto result) {
    return let(
        cast<T>(std::move(first)),
        cast<T>(std::move(second)),
        cast<T>(std::move(third)),
        [](auto x, auto, auto) { return var(x); },
        [=](auto x, auto y, auto z, auto v) {
            return rows<T, share>(x, y, z, v, [=](auto row, auto, auto value) {
                if constexpr (share == Share::no_f64 && is_of_f64<decltype(row)>) {
                    return block();
                } else {
                    return if_(chosen == row, result = std::move(value));
                }
            });
        });
}

template <class T, int n = 0, Share share = Share::all, class Operand = Lanes<Stored<T>, n>>
constexpr auto from_buffers = kernel([](Scalar<"row", u32> row, In<"xs", Operand> xs, In<"ys", Operand> ys,
                                        In<"zs", Operand> zs, Out<"words", Lanes<u64, n>> words) {
    return over(words.len(), [=](auto i) {
        return let(var(empty<Lanes<u64, n>>()), [=](auto result) {
            return block(compute<T, share>(row, xs[i], ys[i], zs[i], result), words[i] = result);
        });
    });
});

}  // namespace operations
