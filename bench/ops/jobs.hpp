// The operations to time, each with random data of its own and a check of its result.
#pragma once
#include "ops/matrix.hpp"

namespace bench {

struct Job {
    std::function<void()> run;
    std::function<bool(benchmark::State&)> is_right;
    std::size_t bytes = 0;  // each input and each output once
    // The memory of the main input and output, on which a peer may work.
    cubex::View<cubex::u8> input;
    cubex::View<cubex::u8> output;
};

using Maker = std::function<Job(const cubex::Device&)>;

enum class Norm : cubex::u8 { softmax, layernorm, rmsnorm };

// One row, on the host.
Numbers normed(Norm kind, Numbers row, const Numbers& weight, const Numbers& bias);

// `T` is f32 or bf16.
template <class T> Maker sum(Shape shape, int axis);
template <class T> Maker mean(Shape shape);
template <class T> Maker gelu(std::size_t count);
template <class T> Maker scatter_rows(Shape shape);
template <class T> Maker scan(Shape shape, int axis);
template <class T> Maker norm(Norm kind, Shape shape);
template <class T> Maker softmax_columns(Shape shape);
template <class T> Maker add_row(Shape shape);
template <class T> Maker transpose(Shape shape);
Maker argmax(Shape shape);
Maker gather_rows(Shape shape);
Maker compact(std::size_t count);
Maker histogram(std::size_t count);
Maker quantize(Shape shape, std::size_t block);
Maker random(std::size_t count, bool normal);
Maker sort(std::size_t count, bool pairs);

}  // namespace bench
