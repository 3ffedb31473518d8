// What the prebuilt operations take.
#pragma once
#include <array>
#include <cubex/linear/types.hpp>
#include <cubex/runtime.hpp>
#include <cubex/runtime/any_tensor.hpp>
#include <optional>

namespace cubex::ops {

/// Borrows a `Tensor`, or a `Buffer` or a `View` as one axis, for an operation to read.
class Input {
public:
    template <AnyElement T, std::size_t rank> Input(const Tensor<T, rank>& tensor) : tensor_(tensor) {}
    template <AnyElement T> Input(const View<T>& view) : tensor_(view) {}
    template <AnyElement T> Input(const Buffer<T>& buffer) : tensor_(buffer) {}
    template <AnyElement T> Input(const Buffer<T>&& temporary) : tensor_(std::move(temporary)) {}

    [[nodiscard]] const AnyTensor& tensor() const { return tensor_; }

private:
    friend class ComplexInput;
    explicit Input(const AnyTensor& tensor) : tensor_(tensor) {}

    AnyTensor tensor_;
};

/// The same for one to write, so its elements must not be const.
class Output : public Input {
public:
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

/// Borrows complex numbers, as an `Input` does real ones.
class ComplexInput {
public:
    template <AnyComplex Z, std::size_t rank>
        requires(rank < AnyTensor::most_axes)
    ComplexInput(const Tensor<Z, rank>& tensor) : parts_(parts_of(tensor)) {}
    template <AnyComplex Z> ComplexInput(const View<Z>& view) : ComplexInput(tensor(view, {view.size()})) {}
    template <AnyComplex Z> ComplexInput(const Buffer<Z>& buffer) : ComplexInput(buffer.view()) {}
    template <AnyComplex Z> ComplexInput(const Buffer<Z>&& temporary) : ComplexInput(std::move(temporary).view()) {}

    /// As real numbers, with one more axis for the real and the imaginary part.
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

class ComplexOutput : public ComplexInput {
public:
    template <AnyComplex Z, std::size_t rank>
        requires(!std::is_const_v<Z>)
    ComplexOutput(const Tensor<Z, rank>& tensor) : ComplexInput(tensor) {}
    template <AnyComplex Z>
        requires(!std::is_const_v<Z>)
    ComplexOutput(const View<Z>& view) : ComplexInput(view) {}
    template <AnyComplex Z> ComplexOutput(Buffer<Z>& buffer) : ComplexInput(buffer.view()) {}
};

/// Any C++ number or small float, kept exactly.
class Number {
public:
    template <class T>
        requires(std::is_arithmetic_v<T> || AnyElement<T>)
    Number(T value) : value_(exact(value)) {}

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

/// Names a run of random numbers. Each element takes a word, or an f64 two, and `offset` counts fours of words.
struct Seed {
    u64 key = 0;
    u64 sequence = 0;
    u64 offset = 0;
};

enum class SortOrder : u8 { ascending, descending };

/// Of a product of f32. With tf32, a device may keep as few as 10 bits of each factor's mantissa.
enum class Precision : u8 { full, tf32 };

struct AttentionOptions {
    bool causal = false;            ///< the last query sees every key, and each before it one fewer
    std::optional<double> scale{};  ///< of the scores; by default 1 / sqrt(size)
};

/// Each pair is for y and then x. The padding is of zeros, on both sides.
struct ConvOptions {
    std::array<u32, 2> stride{1, 1};
    std::array<u32, 2> padding{0, 0};
    std::array<u32, 2> dilation{1, 1};
    /// Of neighbouring channels, each of which makes its share of the features. One for each channel is depthwise.
    u32 groups = 1;
};

/// Which direction of an FFT divides by its number of points, as in NumPy. With `ortho` each divides by the root.
enum class FftNorm : u8 { backward, ortho, forward, none };

struct FftOptions {
    u32 axes = 1;  ///< the last 1 to 3 are transformed, and the others are a batch
    FftNorm norm = FftNorm::backward;
};

enum class Filter : u8 { nearest, linear };
/// What lies past the ends of an axis: its nearest element, the tensor again, its mirror image, or zeros.
enum class Edge : u8 { clamp, wrap, mirror, zero };

struct SampleOptions {
    Filter filter = Filter::linear;
    Edge edge = Edge::clamp;
};

}  // namespace cubex::ops
