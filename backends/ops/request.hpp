// One call of an operation: the checks on its operands, and the wording of their errors.
#pragma once
#include <algorithm>
#include <cubex/ops.hpp>

#include "common/text.hpp"

namespace cubex::detail::ops {

using cubex::ops::Input;
using cubex::ops::Output;

struct Operands {
    static const AnyTensor& tensor(const Input& operand) { return operand.tensor_; }
    static long double value(cubex::ops::Number number) { return number.value_; }
};

// A tensor under the name of its parameter.
struct Operand : AnyTensor {
    Operand(const char* parameter, const Input& given) : AnyTensor(Operands::tensor(given)), name(parameter) {}

    [[nodiscard]] std::span<const std::size_t> extents() const { return std::span(shape).first(rank); }
    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] std::size_t element_bytes() const { return static_cast<std::size_t>(bits_of(elem) / 8); }
    // As: input [2, 3]
    [[nodiscard]] std::string describe() const;

    // The elements of one that has one axis with a stride of 1.
    template <class T> [[nodiscard]] View<T> view() const { return Internals::view<T>(region); }
    // One that has one axis.
    template <class T> [[nodiscard]] Tensor<T, 1> vector() const { return tensor(view<T>(), {shape[0]}, {strides[0]}); }
    // One that has so many.
    template <class T, std::size_t axes> [[nodiscard]] Tensor<T, axes> typed() const {
        std::array<std::size_t, axes> extents{};
        std::array<std::size_t, axes> steps{};
        std::copy_n(shape.begin(), axes, extents.begin());
        std::copy_n(strides.begin(), axes, steps.begin());
        return {view<T>(), extents, steps};
    }

    const char* name;
};

const char* name_of(Elem elem);
inline std::string show(long double number) { return show_value('d', std::bit_cast<u64>(static_cast<double>(number))); }

// The unsigned integer of the same size, and that for signed integers alone.
Elem bits_elem(Elem elem);
inline Elem without_sign(Elem elem) { return is_int(elem) ? bits_elem(elem) : elem; }

template <class... Ts> struct Among {};
inline constexpr Among<f16, bf16, f32, f64> floats;
inline constexpr Among<f16, bf16, f32> narrow_floats;
inline constexpr Among<f16, bf16, f32, f64, u32, u64> summable;
inline constexpr Among<f16, bf16, f32, f64, i32, u32, i64, u64> ordered;
inline constexpr Among<u8, u16, u32, u64> sizes;

// Calls `visit.operator()<T>()` for the type that `elem` names.
template <class... Ts, class Visit> void with_type(Among<Ts...>, Elem elem, const Visit& visit) {
    ((elem == elem_of<Ts> ? visit.template operator()<Ts>() : void()), ...);
}

class Request {
public:
    Request(const char* operation, const Stream& queue) : stream(queue), name_(operation) {}

    [[noreturn]] void refuse(std::initializer_list<Piece> why) const;

    // Refuses an operand of another device.
    [[nodiscard]] Operand take(const char* name, const Input& given) const;
    // Also refuses one whose strides make two of its elements one.
    [[nodiscard]] Operand take_output(const char* name, const Output& given) const;

    template <class... Ts> void require_type(const Operand& operand, Among<Ts...>) const {
        require_type(operand, {elem_of<Ts>...});
    }
    void require_type(const Operand& operand, std::initializer_list<Elem> allowed) const;
    void require_same_type(const Operand& a, const Operand& b) const;

    // `source` says where the wanted shape comes from.
    void require_shape(const Operand& operand, std::span<const std::size_t> wanted, const Operand& source) const;
    void require_same_shape(const Operand& operand, const Operand& source) const {
        require_shape(operand, source.extents(), source);
    }
    void require_one_axis(const Operand& operand) const;
    void require_axes(const Operand& operand, std::size_t count, const char* names) const;
    void require_dense_vector(const Operand& operand) const;

    // With `in_place`, the two may also be the very same elements.
    void require_apart(const Operand& output, const Operand& other, bool in_place = false) const;

    // With the shape of `whole`, and a stride of 0 where it repeats.
    [[nodiscard]] Operand broadcast(const Operand& part, const Operand& whole) const;
    [[nodiscard]] std::size_t axis_of(const Operand& operand, int axis) const;

    const Stream& stream;

private:
    const char* name_;
};

}  // namespace cubex::detail::ops
