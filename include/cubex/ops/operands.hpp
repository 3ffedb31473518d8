// What the prebuilt operations take.
#pragma once
#include <array>
#include <cubex/linear/types.hpp>
#include <cubex/runtime.hpp>
#include <cubex/runtime/any_tensor.hpp>
#include <optional>

namespace cubex::ops {

/// An operand that an operation reads. It borrows a `Tensor` of any rank, or a `Buffer` or a `View` as one axis.
class Input {
public:
    /// Converts implicitly from a `Tensor`, a `View` or a `Buffer`.
    template <AnyElement T, std::size_t rank> Input(const Tensor<T, rank>& tensor) : tensor_(tensor) {}
    template <AnyElement T> Input(const View<T>& view) : tensor_(view) {}
    template <AnyElement T> Input(const Buffer<T>& buffer) : tensor_(buffer) {}
    template <AnyElement T> Input(const Buffer<T>&& temporary) : tensor_(std::move(temporary)) {}

    /// The borrowed tensor, with its element type and rank as values.
    [[nodiscard]] const AnyTensor& tensor() const { return tensor_; }

private:
    friend class ComplexInput;
    explicit Input(const AnyTensor& tensor) : tensor_(tensor) {}

    AnyTensor tensor_;
};

/// An operand that an operation writes. It borrows a `Tensor`, or a `Buffer` or a `View` as one axis.
class Output : public Input {
public:
    /// Converts implicitly from a `Tensor`, a `View` or a `Buffer` whose elements are not const.
    template <AnyElement T, std::size_t rank>
        requires(!std::is_const_v<T>)
    Output(const Tensor<T, rank>& tensor) : Input(tensor) {}
    template <AnyElement T>
        requires(!std::is_const_v<T>)
    Output(const View<T>& view) : Input(view) {}
    template <AnyElement T> Output(Buffer<T>& buffer) : Input(buffer.view()) {}
};

/// A `Complex` or a `std::complex` of f32 or f64.
template <class Z>
concept AnyComplex =
    std::is_same_v<std::remove_const_t<Z>, linear::Complex<f32>> ||
    std::is_same_v<std::remove_const_t<Z>, linear::Complex<f64>> || requires(std::remove_const_t<Z> z) {
        z.imag(z.real());
        requires std::is_floating_point_v<typename Z::value_type> && sizeof(Z) == 2 * sizeof(typename Z::value_type);
        requires sizeof(Z) <= 16;
    };

/// An operand of complex numbers that an FFT reads. It borrows a `Tensor`, or a `Buffer` or a `View` as one axis.
class ComplexInput {
public:
    /// Converts implicitly from a `Tensor`, a `View` or a `Buffer` of complex numbers.
    template <AnyComplex Z, std::size_t rank>
        requires(rank < AnyTensor::most_axes)
    ComplexInput(const Tensor<Z, rank>& tensor) : parts_(parts_of(tensor)) {}
    template <AnyComplex Z> ComplexInput(const View<Z>& view) : ComplexInput(tensor(view, {view.size()})) {}
    template <AnyComplex Z> ComplexInput(const Buffer<Z>& buffer) : ComplexInput(buffer.view()) {}
    template <AnyComplex Z> ComplexInput(const Buffer<Z>&& temporary) : ComplexInput(std::move(temporary).view()) {}

    /// The elements as real numbers, with a last axis of 2 for the real and the imaginary part.
    [[nodiscard]] const Input& parts() const { return parts_; }

private:
    template <class Z, std::size_t rank> static AnyTensor parts_of(const Tensor<Z, rank>& tensor) {
        using Real = std::conditional_t<sizeof(Z) == 8, f32, f64>;
        const View<Z> storage = tensor.storage();
        AnyTensor parts = detail::Internals::view<std::conditional_t<std::is_const_v<Z>, const Real, Real>>(
            detail::Internals::region(storage),
            detail::Internals::share(storage));
        parts.rank = rank + 1;
        for (std::size_t axis = 0; axis <= rank; ++axis) {
            parts.shape[axis] = axis < rank ? tensor.shape()[axis] : 2;
            parts.strides[axis] = axis < rank ? 2 * tensor.strides()[axis] : 1;
        }
        return parts;
    }

    Input parts_;
};

/// An operand of complex numbers that an FFT writes. It borrows a `Tensor`, or a `Buffer` or a `View` as one axis.
class ComplexOutput : public ComplexInput {
public:
    /// Converts implicitly from a `Tensor`, a `View` or a `Buffer` of complex numbers that are not const.
    template <AnyComplex Z, std::size_t rank>
        requires(!std::is_const_v<Z>)
    ComplexOutput(const Tensor<Z, rank>& tensor) : ComplexInput(tensor) {}
    template <AnyComplex Z>
        requires(!std::is_const_v<Z>)
    ComplexOutput(const View<Z>& view) : ComplexInput(view) {}
    template <AnyComplex Z> ComplexOutput(Buffer<Z>& buffer) : ComplexInput(buffer.view()) {}
};

/// A scalar argument of any C++ arithmetic type or small float, such as the value of `fill`.
class Number {
public:
    /// Converts implicitly from a number.
    template <class T>
        requires(std::is_arithmetic_v<T> || AnyElement<T>)
    Number(T value) : value_(exact(value)) {}

    /// The number, as a `long double`.
    [[nodiscard]] long double value() const { return value_; }

private:
    template <class T> static long double exact(T value) {
        if constexpr (std::is_arithmetic_v<T>) {
            return static_cast<long double>(value);
        } else {
            return static_cast<float>(value);
        }
    }

    long double value_;
};

/// A position in a sequence of Philox random numbers. Each element takes one 32-bit word, or an f64 two, counting with
/// the last axis fastest. So the words depend on neither the device nor the strides.
struct Seed {
    u64 key = 0;       ///< the seed proper, which is Philox's key
    u64 sequence = 0;  ///< chooses one of that key's independent sequences
    u64 offset = 0;    ///< where to start, in fours of words: add a quarter of the words drawn to carry on
};

/// The direction of a sort. NaNs come last in both.
enum class SortOrder : u8 {
    ascending,  ///< the least first
    descending  ///< the greatest first
};

/// The precision of a GEMM of f32.
enum class Precision : u8 {
    full,  ///< all the bits of f32
    tf32   ///< TF32, for tensor cores: a device may keep as few as 10 bits of each factor's mantissa
};

/// The mask and the scale of `attention`.
struct AttentionOptions {
    bool causal = false;            ///< a causal mask: the last query sees every key, and each before it one fewer
    std::optional<double> scale{};  ///< the factor of the scores, which is positive; by default `1 / sqrt(size)`
};

/// The stride, padding, dilation and groups of a 2D convolution. Each pair is for y and then x.
struct ConvOptions {
    std::array<u32, 2> stride{1, 1};    ///< the step between the filter's positions, in pixels
    std::array<u32, 2> padding{0, 0};   ///< the zeros added on both sides, in pixels
    std::array<u32, 2> dilation{1, 1};  ///< the step between the filter's taps, in pixels
    /// The groups of neighbouring channels, each of which makes its share of the features. One for each channel is a
    /// depthwise convolution.
    u32 groups = 1;
};

/// How an FFT of n points is normalised, as NumPy's `norm`.
enum class FftNorm : u8 {
    backward,  ///< the inverse transform divides by n
    ortho,     ///< both directions divide by `sqrt(n)`
    forward,   ///< the forward transform divides by n
    none       ///< neither direction divides
};

/// The axes and the normalisation of an FFT.
struct FftOptions {
    u32 axes = 1;  ///< how many of the last axes are transformed, from 1 to 3; the others are a batch
    FftNorm norm = FftNorm::backward;  ///< which direction divides by the number of points
};

/// How `sample` and `resize2d` interpolate.
enum class Filter : u8 {
    nearest,  ///< the nearest element
    linear    ///< linear along each axis: linear, bilinear or trilinear
};
/// What `sample` reads past the ends of an axis, as a texture's address mode.
enum class Edge : u8 {
    clamp,   ///< the nearest element
    wrap,    ///< the tensor again
    mirror,  ///< the tensor's mirror image
    zero     ///< zeros
};

/// The filter and the address mode of `sample`.
struct SampleOptions {
    Filter filter = Filter::linear;  ///< how to interpolate between elements
    Edge edge = Edge::clamp;         ///< what lies past the ends of each axis
};

}  // namespace cubex::ops
