// The kernels of kernels.cpp as plain loops, which OpenMP shares among `threads`.
#pragma once
#include <cstdint>
#include <span>

namespace plain {

extern int threads;

template <class T> using In = std::span<const T>;
using Out = std::span<float>;

void blur(In<float> image, Out result);
void blur_rgba(In<std::uint8_t> image, std::span<std::uint8_t> result);
void rotate(In<float> image, Out result);
void bilateral(In<float> image, Out result);
void jacobi(In<float> heat, Out next);
void sparse(In<std::uint32_t> starts, In<std::uint32_t> columns, In<float> values, In<float> vector, Out product);
void deposit(In<float> particles, Out grid);
void nearest(In<float> tree, In<float> queries, Out found);
void fft(In<float> signal, In<float> twiddles, Out spectrum);
void mandelbrot(Out result);
void histogram(In<float> values, std::span<std::uint32_t> counts);
void loss(In<float> found, In<float> wanted, Out total);
void gravity(In<float> bodies, Out pulls);

}  // namespace plain
