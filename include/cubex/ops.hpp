// The prebuilt operations of the dependency cubex-ops. docs/ops.md has their types, shapes and edges.
#pragma once
#include <cubex/ops/operands.hpp>
#include <cubex/ops/serving.hpp>
#include <cubex/ops/training.hpp>
#include <initializer_list>
#include <optional>
#include <span>

/// The prebuilt operations, which need no kernel file. Each queues its work on a stream, into outputs that the caller
/// allocates. A wrong type or shape throws an `Error`, and nothing is written. A negative axis counts from the last.
namespace cubex::ops {

// Element-wise.

/// Copies the input to the output, with broadcasting. They have one type, and any strides.
void copy(const Stream& stream, const Input& input, const Output& output);
/// Converts each element to the output's type, with broadcasting. A float becomes an integer toward zero, saturating.
void cast(const Stream& stream, const Input& input, const Output& output);
/// Sets every element of the output to `value`.
void fill(const Stream& stream, const Output& output, Number value);

/// Element-wise `a + b`. The inputs are broadcast to the output's shape.
void add(const Stream& stream, const Input& a, const Input& b, const Output& output);
/// Element-wise `a - b`. The inputs are broadcast to the output's shape.
void subtract(const Stream& stream, const Input& a, const Input& b, const Output& output);
/// Element-wise `a * b`. The inputs are broadcast to the output's shape.
void multiply(const Stream& stream, const Input& a, const Input& b, const Output& output);
/// Element-wise `a / b`, toward zero for integers. The inputs are broadcast to the output's shape.
void divide(const Stream& stream, const Input& a, const Input& b, const Output& output);
/// The element-wise lesser of `a` and `b`, or NaN if either is. The inputs are broadcast to the output's shape.
void minimum(const Stream& stream, const Input& a, const Input& b, const Output& output);
/// The element-wise greater of `a` and `b`, or NaN if either is. The inputs are broadcast to the output's shape.
void maximum(const Stream& stream, const Input& a, const Input& b, const Output& output);

/// Element-wise `-x`, of floats.
void negate(const Stream& stream, const Input& input, const Output& output);
/// The element-wise absolute value, of floats.
void abs(const Stream& stream, const Input& input, const Output& output);
/// The element-wise exponential, of floats.
void exp(const Stream& stream, const Input& input, const Output& output);
/// The element-wise natural logarithm, of floats.
void log(const Stream& stream, const Input& input, const Output& output);
/// The element-wise square root, of floats.
void sqrt(const Stream& stream, const Input& input, const Output& output);
/// The element-wise hyperbolic tangent, of floats.
void tanh(const Stream& stream, const Input& input, const Output& output);
/// The logistic sigmoid, `1 / (1 + exp(-x))`, of each float.
void sigmoid(const Stream& stream, const Input& input, const Output& output);
/// The ReLU activation, `max(x, 0)`, of each float.
void relu(const Stream& stream, const Input& input, const Output& output);
/// The SiLU (swish) activation, `x * sigmoid(x)`, of each float.
void silu(const Stream& stream, const Input& input, const Output& output);
/// The GELU activation of each float: the exact one, not the tanh approximation.
void gelu(const Stream& stream, const Input& input, const Output& output);

// Layout.

/// Copies the input with its last two axes swapped.
void transpose(const Stream& stream, const Input& input, const Output& output);
/// Copies the input with its axes reordered: axis `i` of the output is axis `axes[i]` of the input.
void permute(const Stream& stream, const Input& input, std::span<const int> axes, const Output& output);
inline void permute(const Stream& stream, const Input& input, std::initializer_list<int> axes, const Output& output) {
    permute(stream, input, std::span(axes.begin(), axes.size()), output);
}
/// Gathers along an axis: `output(.., i, ..) = input(.., indices(.., i, ..), ..)`. Indices of rank 1 lie along `axis`,
/// and others are broadcast. An index out of range reads as zero.
void gather(const Stream& stream, const Input& input, int axis, const Input& indices, const Output& output);
/// Scatters along an axis with atomic adds: `output(.., indices(.., i, ..), ..) += source(.., i, ..)`. An index out of
/// range adds nothing. A float's last bits may differ between runs.
void scatter_add(const Stream& stream, const Input& source, int axis, const Input& indices, const Output& output);

// Reductions.

/// The sum along `axis`. With no axis, it reduces all into an output of one element, or else each axis along which the
/// output's extent is 1.
void sum(const Stream& stream, const Input& input, const Output& output);
void sum(const Stream& stream, const Input& input, int axis, const Output& output);
/// The product along `axis`. With no axis, it reduces all into an output of one element, or else each axis along which
/// the output's extent is 1.
void prod(const Stream& stream, const Input& input, const Output& output);
void prod(const Stream& stream, const Input& input, int axis, const Output& output);
/// The mean of floats along `axis`. With no axis, it reduces all into an output of one element, or else each axis along
/// which the output's extent is 1.
void mean(const Stream& stream, const Input& input, const Output& output);
void mean(const Stream& stream, const Input& input, int axis, const Output& output);
/// The least element along `axis`, or NaN if there is one. With no axis, it reduces all into an output of one element,
/// or else each axis along which the output's extent is 1.
void min(const Stream& stream, const Input& input, const Output& output);
void min(const Stream& stream, const Input& input, int axis, const Output& output);
/// The greatest element along `axis`, or NaN if there is one. With no axis, it reduces all into an output of one
/// element, or else each axis along which the output's extent is 1.
void max(const Stream& stream, const Input& input, const Output& output);
void max(const Stream& stream, const Input& input, int axis, const Output& output);
/// The index of the first least element along `axis`, as an i64. With no axis, it reduces all into an output of one
/// element, or else each axis along which the output's extent is 1.
void argmin(const Stream& stream, const Input& input, const Output& output);
void argmin(const Stream& stream, const Input& input, int axis, const Output& output);
/// The index of the first greatest element along `axis`, as an i64. With no axis, it reduces all into an output of one
/// element, or else each axis along which the output's extent is 1.
void argmax(const Stream& stream, const Input& input, const Output& output);
void argmax(const Stream& stream, const Input& input, int axis, const Output& output);

// Scans, softmax and norms.

/// The inclusive prefix sum (scan, cumsum) along `axis`, by default the last. It may work in place.
void inclusive_sum(const Stream& stream, const Input& input, const Output& output);
void inclusive_sum(const Stream& stream, const Input& input, int axis, const Output& output);
/// The exclusive prefix sum (scan) along `axis`, by default the last, which starts at 0. It may work in place.
void exclusive_sum(const Stream& stream, const Input& input, const Output& output);
void exclusive_sum(const Stream& stream, const Input& input, int axis, const Output& output);
/// The softmax along `axis`, by default the last. It may work in place.
void softmax(const Stream& stream, const Input& input, const Output& output);
void softmax(const Stream& stream, const Input& input, int axis, const Output& output);
/// The logarithm of the softmax along `axis`, by default the last. It may work in place.
void log_softmax(const Stream& stream, const Input& input, const Output& output);
void log_softmax(const Stream& stream, const Input& input, int axis, const Output& output);
/// Layer normalisation along the last axis: `(x - mean) / sqrt(variance + epsilon) * weight + bias`. The weight and the
/// bias are optional vectors of that axis's length. It may work in place.
void layernorm(const Stream& stream, const Input& input, const std::optional<Input>& weight,
               const std::optional<Input>& bias, const Output& output, double epsilon = 1e-5);
/// RMS normalisation along the last axis: `x / sqrt(mean(x * x) + epsilon) * weight`. The weight is an optional vector
/// of that axis's length. It may work in place.
void rmsnorm(const Stream& stream, const Input& input, const std::optional<Input>& weight, const Output& output,
             double epsilon = 1e-5);
/// Adds the input to `residual`, and stores the `rmsnorm` of that rounded sum in the output, in one launch.
void add_rmsnorm(const Stream& stream, const Input& input, const Output& residual, const std::optional<Input>& weight,
                 const Output& output, double epsilon = 1e-5);

// Products.

/// Matrix multiplication (GEMM) of the last two axes. The others are a batch, which is broadcast to the output's. To
/// transpose an operand, swap its shape and strides. The output has the operands' type, or i32 for i8 and bf16 for fp8;
/// that of f16, bf16 and fp8 may also be f32.
void matmul(const Stream& stream, const Input& a, const Input& b, const Output& output,
            Precision precision = Precision::full);
/// An accumulating GEMM, `output += a * b`, which rounds once. It takes the operands that `matmul` does.
void matmul_add(const Stream& stream, const Input& a, const Input& b, const Output& output,
                Precision precision = Precision::full);
/// A grouped GEMM, as for a mixture of experts (MoE): the rows of `a` from `offsets[g]` up to the next offset are
/// multiplied by the matrix `b[g]`.
void grouped_matmul(const Stream& stream, const Input& a, const Input& b, const Input& offsets, const Output& output);
/// A block-scaled fp8 GEMM, of e4m3 into bf16. `a` has an f32 scale for each 128 elements of a row, and `b` for each
/// tile of 128 by 128.
void scaled_matmul(const Stream& stream, const Input& a, const Input& a_scales, const Input& b, const Input& b_scales,
                   const Output& output);
/// Fused attention (FlashAttention), `softmax(scale * query * key^T) * value`. Each operand is
/// `[batch, head, position, size]`, and the size is a multiple of 8 up to 256. Neighbouring heads of the query may
/// share one of the key and the value (GQA, MQA).
void attention(const Stream& stream, const Input& query, const Input& key, const Input& value, const Output& output,
               const AttentionOptions& options = {});
/// 2D convolution, plain, grouped or depthwise. The input and the output are NHWC, `[image, y, x, channel]`, and the
/// filter is `[y, x, channel of a group, feature]`.
void conv2d(const Stream& stream, const Input& input, const Input& filter, const Output& output,
            const ConvOptions& options = {});

// Selecting and counting.

/// Stream compaction: copies, in order, the elements whose `mask`, of `bool` or u8, is set. `count`, one u64, gets
/// their number even if they do not all fit.
void compact(const Stream& stream, const Input& input, const Input& mask, const Output& output, const Output& count);
/// A histogram of floats. `counts`, of u32, are equal bins from `low` to `high`, both included. Other values are
/// dropped.
void histogram(const Stream& stream, const Input& input, double low, double high, const Output& counts);
/// A histogram of integers: `counts[i]`, a u32, gets the number of elements that equal `i`.
void bincount(const Stream& stream, const Input& input, const Output& counts);

/// A stable radix sort of fewer than 2^32 keys, of rank 1. NaNs come last in either order. It may work in place.
void sort(const Stream& stream, const Input& keys, const Output& sorted_keys, SortOrder order = SortOrder::ascending);
/// A stable key-value radix sort, of rank 1: each value, of 32 or 64 bits, moves with its key. It may work in place.
void sort_pairs(const Stream& stream, const Input& keys, const Input& values, const Output& sorted_keys,
                const Output& sorted_values, SortOrder order = SortOrder::ascending);

/// A stable sort along an axis, which also gives the index that each element came from, as an i64.
void argsort(const Stream& stream, const Input& input, int axis, const Output& sorted, const Output& indices,
             SortOrder order = SortOrder::ascending);
/// The k greatest elements along an axis, the greatest first, and their i64 indices. The outputs' extent along that
/// axis is k, up to 1,024.
void top_k(const Stream& stream, const Input& input, int axis, const Output& values, const Output& indices);

/// A binary search (searchsorted) for the first index in `sorted` at which each value could be inserted.
void lower_bound(const Stream& stream, const Input& sorted, const Input& values, const Output& places);
/// A binary search (searchsorted) for the last index in `sorted` at which each value could be inserted.
void upper_bound(const Stream& stream, const Input& sorted, const Input& values, const Output& places);

// Segments. Every operand is one contiguous axis. Offsets that fall, or pass the end, make the next wait throw.

/// The sum of each segment, which runs from `offsets[s]` up to `offsets[s + 1]`. An empty one gives 0.
void segmented_sum(const Stream& stream, const Input& values, const Input& offsets, const Output& output);
/// The least value of each segment, which runs from `offsets[s]` up to `offsets[s + 1]`. An empty one gives the type's
/// greatest value.
void segmented_min(const Stream& stream, const Input& values, const Input& offsets, const Output& output);
/// The greatest value of each segment, which runs from `offsets[s]` up to `offsets[s + 1]`. An empty one gives the
/// type's least value.
void segmented_max(const Stream& stream, const Input& values, const Input& offsets, const Output& output);
/// The inclusive prefix sum within each segment (segmented scan). The offsets run from 0 to the number of values.
void segmented_inclusive_sum(const Stream& stream, const Input& values, const Input& offsets, const Output& output);
/// The exclusive prefix sum within each segment (segmented scan). The offsets run from 0 to the number of values.
void segmented_exclusive_sum(const Stream& stream, const Input& values, const Input& offsets, const Output& output);
/// A stable sort within each segment. The offsets run from 0 to the number of keys.
void segmented_sort(const Stream& stream, const Input& keys, const Input& offsets, const Output& sorted_keys,
                    SortOrder order = SortOrder::ascending);
/// A stable key-value sort within each segment. The offsets run from 0 to the number of keys.
void segmented_sort_pairs(const Stream& stream, const Input& keys, const Input& values, const Input& offsets,
                          const Output& sorted_keys, const Output& sorted_values,
                          SortOrder order = SortOrder::ascending);
/// Keeps the first of each run of equal neighbouring keys. `count`, one u64, gets their number even if they do not all
/// fit.
void unique(const Stream& stream, const Input& keys, const Output& unique_keys, const Output& count);
/// Reduce by key: gives the key of each run of equal neighbouring integer keys, and the sum of its values. `count`, one
/// u64, gets the number of runs even if they do not all fit.
void sum_by_key(const Stream& stream, const Input& keys, const Input& values, const Output& unique_keys,
                const Output& sums, const Output& count);
/// A sparse matrix-vector product (SpMV), `y = A x`, for a CSR matrix of f32 or f64. A column outside `x` reads as
/// zero.
void csr_matvec(const Stream& stream, const Input& offsets, const Input& columns, const Input& values, const Input& x,
                const Output& y);

// Fourier transforms, of any length.

/// The complex FFT of the last 1 to 3 axes, of any length below 2^30. It needs no plan, and may work in place.
void fft(const Stream& stream, const ComplexInput& input, const ComplexOutput& output, const FftOptions& options = {});
/// The inverse complex FFT of the last 1 to 3 axes, of any length below 2^30. It may work in place.
void ifft(const Stream& stream, const ComplexInput& input, const ComplexOutput& output, const FftOptions& options = {});
/// The real-to-complex FFT. Of n real numbers along the last axis, it gives the first `n / 2 + 1` frequencies.
void rfft(const Stream& stream, const Input& input, const ComplexOutput& output, const FftOptions& options = {});
/// The complex-to-real FFT, the inverse of `rfft`. It makes n real numbers, as the output's last extent says, from
/// `n / 2 + 1` frequencies.
void irfft(const Stream& stream, const ComplexInput& input, const Output& output, const FftOptions& options = {});

/// Interpolates a tensor at any points, as a texture unit does. `points` is `[.., d]`, for the first d axes of the
/// input, from 1 to 3. Elements' centres are at the whole numbers. The output is `[..]`, or `[.., channels]` if the
/// input has one more axis.
void sample(const Stream& stream, const Input& input, const Input& points, const Output& output,
            const SampleOptions& options = {});

// Random numbers, which depend only on the seed and on each element's place, counting with the last axis fastest.

/// Fills an output of 32-bit integers with random bits, from Philox4x32-10.
void random_bits(const Stream& stream, const Output& output, Seed seed);
/// Fills an output of floats with uniform random numbers, from `low` and below `high`.
void uniform(const Stream& stream, const Output& output, Seed seed, double low = 0, double high = 1);
/// Fills an output of floats with normal (Gaussian) random numbers, of that mean and standard deviation.
void normal(const Stream& stream, const Output& output, Seed seed, double mean = 0, double deviation = 1);
/// Sets each element at random to 1, with probability `chance`, or else to 0, as for a dropout mask.
void bernoulli(const Stream& stream, const Output& output, Seed seed, double chance = 0.5);

// Quantisation.

/// Symmetric quantisation to codes of i8, e4m3 or e5m2, or of u8 for two of 4 bits. Each `block` elements along the
/// last axis get an f32 scale. If `block` is 0, the whole tensor gets one.
void quantize(const Stream& stream, const Input& input, const Output& codes, const Output& scales,
              std::size_t block = 0);
/// The inverse of `quantize`: multiplies each code by its f32 scale. Each `block` elements along the last axis have a
/// scale. If `block` is 0, the whole tensor has one.
void dequantize(const Stream& stream, const Input& codes, const Input& scales, const Output& output,
                std::size_t block = 0);

}  // namespace cubex::ops
