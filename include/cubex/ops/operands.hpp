// What the prebuilt operations take.
#pragma once
#include <array>
#include <cubex/ir/sorts.hpp>
#include <cubex/runtime.hpp>
#include <cubex/runtime/internals.hpp>
#include <optional>

namespace cubex::detail::ops {

template <class T> inline constexpr Elem elem_of = Elem::none;
#define CUBEX_ROW(name, type, bits) template <> inline constexpr Elem elem_of<type> = Elem::name;
CUBEX_DETAIL_ELEMS(CUBEX_ROW)
#undef CUBEX_ROW

template <class T>
concept Element = elem_of<std::remove_const_t<T>> != Elem::none;

// A tensor whose element type and rank are values.
struct AnyTensor {
    Region region;
    Elem elem = Elem::none;
    std::size_t rank = 0;
    std::array<std::size_t, max_tensor_rank> shape{};
    std::array<std::size_t, max_tensor_rank> strides{};
};

template <class T, std::size_t rank> AnyTensor erased(const Tensor<T, rank>& tensor) {
    AnyTensor any{Internals::region(tensor.storage()), elem_of<std::remove_const_t<T>>, rank};
    for (std::size_t axis = 0; axis < rank; ++axis) {
        any.shape[axis] = tensor.shape()[axis];
        any.strides[axis] = tensor.strides()[axis];
    }
    return any;
}

template <class T> AnyTensor erased(const View<T>& view) {
    return {Internals::region(view), elem_of<std::remove_const_t<T>>, 1, {view.size()}, {1}};
}

struct Operands;

}  // namespace cubex::detail::ops

namespace cubex::ops {

/// Borrows a `Tensor`, or a `Buffer` or a `View` as one axis, for an operation to read.
class Input {
public:
    template <detail::ops::Element T, std::size_t rank>
    Input(const Tensor<T, rank>& tensor)
        : tensor_(detail::ops::erased(tensor)), share_(detail::Internals::share(tensor.storage())) {}
    template <detail::ops::Element T>
    Input(const View<T>& view) : tensor_(detail::ops::erased(view)), share_(detail::Internals::share(view)) {}
    template <detail::ops::Element T> Input(const Buffer<T>& buffer) : Input(buffer.view()) {}
    template <detail::ops::Element T> Input(const Buffer<T>&& temporary) : Input(std::move(temporary).view()) {}

private:
    friend struct detail::ops::Operands;

    detail::ops::AnyTensor tensor_;
    detail::Share share_;
};

/// The same for one to write, so its elements must not be const.
class Output : public Input {
public:
    template <detail::ops::Element T, std::size_t rank>
        requires(!std::is_const_v<T>)
    Output(const Tensor<T, rank>& tensor) : Input(tensor) {}
    template <detail::ops::Element T>
        requires(!std::is_const_v<T>)
    Output(const View<T>& view) : Input(view) {}
    template <detail::ops::Element T> Output(Buffer<T>& buffer) : Input(buffer) {}
};

/// Any C++ number or small float, kept exactly.
class Number {
public:
    template <class T>
        requires(std::is_arithmetic_v<T> || detail::ops::Element<T>)
    Number(T value) : value_(exact(value)) {}

private:
    friend struct detail::ops::Operands;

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

/// Each for y and then x. The padding is of zeros, on both sides.
struct ConvOptions {
    std::array<u32, 2> stride{1, 1};
    std::array<u32, 2> padding{0, 0};
    std::array<u32, 2> dilation{1, 1};
};

}  // namespace cubex::ops
