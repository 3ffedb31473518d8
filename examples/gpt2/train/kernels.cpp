// What training needs beside the prebuilt operations: the work between the matrix products.
#include <cubex/autodiff.hpp>
#include <cubex/generate.hpp>

#include "gpt2/contract.hpp"

using namespace cubex::lang;
using cubex::autodiff::vjp;

template <class T> using Piece = Line<T, 16 / sizeof(T)>;
template <class T> using Wide = Line<f32, 16 / sizeof(T)>;

template <class T>
constexpr auto gelu = fn([](auto x) {
    auto inner = x * (0.7978845608028654_c + 0.035677408136300125_c * x * x);
    if constexpr (sizeof(T) == 2) {
        return 0.5_c * x * (1_c + fast::tanh(inner));
    } else {
        return 0.5_c * x * (1_c + tanh(inner));
    }
});

// Runs `visit(row, column)` for each piece of a matrix.
constexpr auto over_pieces(auto matrix, auto visit) {
    Let<"i", usize> i;
    return over(i, matrix.shape(0_c) * matrix.lines(), visit(i / matrix.lines(), i % matrix.lines()));
}

template <class T>
constexpr auto embed = kernel([](In<"tokens", u32> tokens, InTensor<"words", Piece<T>, 2> words,
                                  InTensor<"places", Piece<T>, 2> places, OutTensor<"x", Piece<T>, 2> x) {
    return over_pieces(x, [=](auto row, auto column) {
        return x(row, column) =
                   cast<T>(cast<f32>(words(tokens[row], column)) + cast<f32>(places(row % places.shape(0_c), column)));
    });
});

template <class T>
constexpr auto add_bias = kernel([](In<"bias", Piece<T>> bias, Optional<InTensor<"residual", Piece<T>, 2>> residual,
                                     OutTensor<"x", Piece<T>, 2> x) {
    return over_pieces(x, [=](auto row, auto column) {
        return x(row, column) =
                   cast<T>(cast<f32>(x(row, column)) + cast<f32>(bias[column]) + cast<f32>(residual(row, column)));
    });
});

template <class T>
constexpr auto activate = kernel([](InTensor<"sums", Piece<T>, 2> sums, In<"bias", Piece<T>> bias,
                                     OutTensor<"output", Piece<T>, 2> output) {
    return over_pieces(sums, [=](auto row, auto column) {
        return output(row, column) = cast<T>(gelu<T>(cast<f32>(sums(row, column)) + cast<f32>(bias[column])));
    });
});

// A bias's gradient is a sum over the rows. This adds up `term(row, column)` for each strip of them.
template <class T> constexpr auto over_strips(auto strips, auto term) {
    Let<"column", usize> column;
    Let<"strip", usize> strip;
    Let<"first", usize> first;
    Let<"i", usize> i;
    Var<"sum", Wide<T>> sum;
    constexpr auto rows = lit<gpt2::strip_rows>;
    return over(column, strips.lines(), strip, strips.shape(0_c),
        var(sum = 0_c),
        for_(first, range(strip * rows, (strip + 1_c) * rows, 4_c),
            unroll(i, range(4_c), sum += term(first + i, column))),
        strips(strip, column) = sum);
}

template <class T>
constexpr auto sum_strips =
    kernel([](InTensor<"gradient", Piece<T>, 2> gradient, OutTensor<"strips", Wide<T>, 2> strips) {
        return over_strips<T>(strips, [=](auto row, auto column) { return cast<f32>(gradient(row, column)); });
    });

template <class T>
constexpr auto activate_backward = kernel([](InTensor<"sums", Piece<T>, 2> sums, In<"bias", Piece<T>> bias,
                                              InTensor<"output_gradient", Piece<T>, 2> seed,
                                              OutTensor<"gradient", Piece<T>, 2> gradient,
                                              OutTensor<"strips", Wide<T>, 2> strips) {
    return over_strips<T>(strips, [=](auto row, auto column) {
        Let<"slope", Wide<T>> slope;
        return block(
            slope = vjp(gelu<T>)(cast<f32>(sums(row, column)) + cast<f32>(bias[column]), cast<f32>(seed(row, column))),
            gradient(row, column) = cast<T>(slope),
            slope);
    });
});

int main(int argc, char** argv) {
    return cubex::generate(argc, argv,
        launcher("embed", variants(embed<bf16>, embed<f32>)),
        launcher("add_bias", variants(add_bias<bf16>, add_bias<f32>)),
        launcher("activate", variants(activate<bf16>, activate<f32>)),
        launcher("sum_strips", variants(sum_strips<bf16>, sum_strips<f32>)),
        launcher("activate_backward", variants(activate_backward<bf16>, activate_backward<f32>)));
}
