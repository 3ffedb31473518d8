// What the prebuilt operations take.
#pragma once
#include <array>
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

}  // namespace cubex::ops
