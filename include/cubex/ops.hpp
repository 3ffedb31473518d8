// The prebuilt operations of the dependency cubex-ops. docs/ops.md has their types, shapes and edges.
//
// Each queues its work on the stream. One that is given what it cannot take throws an Error, and writes nothing.
// A negative axis counts from the last.
#pragma once
#include <cubex/ops/operands.hpp>
#include <cubex/ops/serving.hpp>
#include <cubex/ops/training.hpp>
#include <initializer_list>
#include <optional>
#include <span>

namespace cubex::ops {

// Element by element. Inputs are broadcast to the output's shape.

void copy(const Stream& stream, const Input& input, const Output& output);
void cast(const Stream& stream, const Input& input, const Output& output);
void fill(const Stream& stream, const Output& output, Number value);

void add(const Stream& stream, const Input& a, const Input& b, const Output& output);
void subtract(const Stream& stream, const Input& a, const Input& b, const Output& output);
void multiply(const Stream& stream, const Input& a, const Input& b, const Output& output);
void divide(const Stream& stream, const Input& a, const Input& b, const Output& output);
void minimum(const Stream& stream, const Input& a, const Input& b, const Output& output);
void maximum(const Stream& stream, const Input& a, const Input& b, const Output& output);

void negate(const Stream& stream, const Input& input, const Output& output);
void abs(const Stream& stream, const Input& input, const Output& output);
void exp(const Stream& stream, const Input& input, const Output& output);
void log(const Stream& stream, const Input& input, const Output& output);
void sqrt(const Stream& stream, const Input& input, const Output& output);
void tanh(const Stream& stream, const Input& input, const Output& output);
void sigmoid(const Stream& stream, const Input& input, const Output& output);
void relu(const Stream& stream, const Input& input, const Output& output);
void silu(const Stream& stream, const Input& input, const Output& output);
void gelu(const Stream& stream, const Input& input, const Output& output);

// Layout.

/// Swaps the last two axes.
void transpose(const Stream& stream, const Input& input, const Output& output);
/// Axis `i` of the output is axis `axes[i]` of the input.
void permute(const Stream& stream, const Input& input, std::span<const int> axes, const Output& output);
inline void permute(const Stream& stream, const Input& input, std::initializer_list<int> axes, const Output& output) {
    permute(stream, input, std::span(axes.begin(), axes.size()), output);
}
/// `output(.., i, ..) = input(.., indices(.., i, ..), ..)`. Indices of one axis lie along `axis`, and others broadcast.
void gather(const Stream& stream, const Input& input, int axis, const Input& indices, const Output& output);
/// `output(.., indices(.., i, ..), ..) += source(.., i, ..)`.
void scatter_add(const Stream& stream, const Input& source, int axis, const Input& indices, const Output& output);

// Reductions. With no axis, an output of one element takes all, and otherwise each axis goes where its extent is 1.

void sum(const Stream& stream, const Input& input, const Output& output);
void sum(const Stream& stream, const Input& input, int axis, const Output& output);
void prod(const Stream& stream, const Input& input, const Output& output);
void prod(const Stream& stream, const Input& input, int axis, const Output& output);
void mean(const Stream& stream, const Input& input, const Output& output);
void mean(const Stream& stream, const Input& input, int axis, const Output& output);
void min(const Stream& stream, const Input& input, const Output& output);
void min(const Stream& stream, const Input& input, int axis, const Output& output);
void max(const Stream& stream, const Input& input, const Output& output);
void max(const Stream& stream, const Input& input, int axis, const Output& output);
/// The output is of i64.
void argmin(const Stream& stream, const Input& input, const Output& output);
void argmin(const Stream& stream, const Input& input, int axis, const Output& output);
void argmax(const Stream& stream, const Input& input, const Output& output);
void argmax(const Stream& stream, const Input& input, int axis, const Output& output);

// Along one axis, which is the last unless it is given.

void inclusive_sum(const Stream& stream, const Input& input, const Output& output);
void inclusive_sum(const Stream& stream, const Input& input, int axis, const Output& output);
void exclusive_sum(const Stream& stream, const Input& input, const Output& output);
void exclusive_sum(const Stream& stream, const Input& input, int axis, const Output& output);
void softmax(const Stream& stream, const Input& input, const Output& output);
void softmax(const Stream& stream, const Input& input, int axis, const Output& output);
void log_softmax(const Stream& stream, const Input& input, const Output& output);
void log_softmax(const Stream& stream, const Input& input, int axis, const Output& output);
void layernorm(const Stream& stream, const Input& input, const std::optional<Input>& weight,
               const std::optional<Input>& bias, const Output& output, double epsilon = 1e-5);
void rmsnorm(const Stream& stream, const Input& input, const std::optional<Input>& weight, const Output& output,
             double epsilon = 1e-5);
/// Adds the input to the residual, and gives the rmsnorm of that sum.
void add_rmsnorm(const Stream& stream, const Input& input, const Output& residual, const std::optional<Input>& weight,
                 const Output& output, double epsilon = 1e-5);

// Products.

/// Of the last two axes. The others are a batch, which is broadcast to the output's. Transposing is a matter of
/// strides. The output of narrow floats may be of f32.
void matmul(const Stream& stream, const Input& a, const Input& b, const Output& output,
            Precision precision = Precision::full);
/// The same, but it adds the product to what the output holds, and rounds once.
void matmul_add(const Stream& stream, const Input& a, const Input& b, const Output& output,
                Precision precision = Precision::full);
/// The rows of `a` from `offsets[g]` up to the next offset, times the matrix `b[g]`, as for a mixture of experts.
void grouped_matmul(const Stream& stream, const Input& a, const Input& b, const Input& offsets, const Output& output);
/// Of e4m3, into bf16. `a` has a scale for each 128 of a row, and `b` for each block of 128 by 128.
void scaled_matmul(const Stream& stream, const Input& a, const Input& a_scales, const Input& b, const Input& b_scales,
                   const Output& output);
/// Each operand is [batch, head, position, size]. Neighbouring heads of the query may share one of the key and the
/// value.
void attention(const Stream& stream, const Input& query, const Input& key, const Input& value, const Output& output,
               const AttentionOptions& options = {});
/// The input and the output are [image, y, x, channel], and the filter is [y, x, channel of a group, feature].
void conv2d(const Stream& stream, const Input& input, const Input& filter, const Output& output,
            const ConvOptions& options = {});

// Selecting and counting.

/// Copies, in order, the elements whose `mask` is set. `count`, one u64, gets their number even if they do not all fit.
void compact(const Stream& stream, const Input& input, const Input& mask, const Output& output, const Output& count);
/// `counts`, of u32, are equal bins from `low` to `high`, both included.
void histogram(const Stream& stream, const Input& input, double low, double high, const Output& counts);
/// `counts[i]` gets the number of elements that equal `i`.
void bincount(const Stream& stream, const Input& input, const Output& counts);

/// Stable, and of one axis.
void sort(const Stream& stream, const Input& keys, const Output& sorted_keys, SortOrder order = SortOrder::ascending);
void sort_pairs(const Stream& stream, const Input& keys, const Input& values, const Output& sorted_keys,
                const Output& sorted_values, SortOrder order = SortOrder::ascending);

/// Sorts along an axis, stably, and gives the place that each element came from.
void argsort(const Stream& stream, const Input& input, int axis, const Output& sorted, const Output& indices,
             SortOrder order = SortOrder::ascending);
/// The greatest elements along an axis, the greatest first. The outputs' extent there says how many, up to 1,024.
void top_k(const Stream& stream, const Input& input, int axis, const Output& values, const Output& indices);

/// The first place in `sorted` where each value could be inserted, and the last.
void lower_bound(const Stream& stream, const Input& sorted, const Input& values, const Output& places);
void upper_bound(const Stream& stream, const Input& sorted, const Input& values, const Output& places);

// Segments. Segment `s` runs from `offsets[s]` up to `offsets[s + 1]`. Every operand is one contiguous axis. Offsets
// that fall, or pass the end, make the next wait throw.

void segmented_sum(const Stream& stream, const Input& values, const Input& offsets, const Output& output);
void segmented_min(const Stream& stream, const Input& values, const Input& offsets, const Output& output);
void segmented_max(const Stream& stream, const Input& values, const Input& offsets, const Output& output);
/// For these four the offsets run from 0 to the number of elements.
void segmented_inclusive_sum(const Stream& stream, const Input& values, const Input& offsets, const Output& output);
void segmented_exclusive_sum(const Stream& stream, const Input& values, const Input& offsets, const Output& output);
void segmented_sort(const Stream& stream, const Input& keys, const Input& offsets, const Output& sorted_keys,
                    SortOrder order = SortOrder::ascending);
void segmented_sort_pairs(const Stream& stream, const Input& keys, const Input& values, const Input& offsets,
                          const Output& sorted_keys, const Output& sorted_values,
                          SortOrder order = SortOrder::ascending);
/// Keeps the first of each run of equal keys. `count`, one u64, gets their number even if they do not all fit.
void unique(const Stream& stream, const Input& keys, const Output& unique_keys, const Output& count);
/// The same, with the sum of each run's values.
void sum_by_key(const Stream& stream, const Input& keys, const Input& values, const Output& unique_keys,
                const Output& sums, const Output& count);
/// `y = A x`, for a sparse matrix whose rows are segments of `columns` and `values`.
void csr_matvec(const Stream& stream, const Input& offsets, const Input& columns, const Input& values, const Input& x,
                const Output& y);

// Fourier transforms, of any length.

void fft(const Stream& stream, const ComplexInput& input, const ComplexOutput& output, const FftOptions& options = {});
void ifft(const Stream& stream, const ComplexInput& input, const ComplexOutput& output, const FftOptions& options = {});
/// Of n real numbers along the last axis, it gives the first n / 2 + 1 frequencies.
void rfft(const Stream& stream, const Input& input, const ComplexOutput& output, const FftOptions& options = {});
/// The output's shape says what n is.
void irfft(const Stream& stream, const ComplexInput& input, const Output& output, const FftOptions& options = {});

/// `points` is [.., d], for the first d axes of the input, from 1 to 3. Elements' centres are at the whole numbers. The
/// output is [..], or [.., channels] if the input has one more axis.
void sample(const Stream& stream, const Input& input, const Input& points, const Output& output,
            const SampleOptions& options = {});

// Random numbers, which depend only on the seed and on each element's place, counting with the last axis fastest.

void random_bits(const Stream& stream, const Output& output, Seed seed);
/// From `low`, and below `high`.
void uniform(const Stream& stream, const Output& output, Seed seed, double low = 0, double high = 1);
void normal(const Stream& stream, const Output& output, Seed seed, double mean = 0, double deviation = 1);
void bernoulli(const Stream& stream, const Output& output, Seed seed, double chance = 0.5);

// Symmetric quantisation. Codes are i8, e4m3 or e5m2, or u8 for two of 4 bits. Each `block` elements along the last
// axis have a scale, of f32. With a block of 0 the whole tensor has one.

void quantize(const Stream& stream, const Input& input, const Output& codes, const Output& scales,
              std::size_t block = 0);
void dequantize(const Stream& stream, const Input& codes, const Input& scales, const Output& output,
                std::size_t block = 0);

}  // namespace cubex::ops
