// An operand whose type is a value, and the way from there to a typed launcher.
#pragma once
#include <algorithm>
#include <cubex/ops.hpp>

#include "common/arithmetic.hpp"
#include "common/text.hpp"
#include "ops/contract.hpp"

namespace cubex::detail::ops {

using cubex::ops::Input;
using cubex::ops::Output;

struct Operands {
    static const AnyTensor& tensor(const Input& operand) { return operand.tensor_; }
    static long double value(cubex::ops::Number number) { return number.value_; }
};

// A tensor under the name of its parameter.
struct Operand : AnyTensor {
    Operand(const char* parameter, const Input& given) : AnyTensor(Operands::tensor(given)), name(parameter) {
        // Those of nothing may be anything, and would keep its axes from being joined.
        if (size() == 0) strides = {};
    }

    [[nodiscard]] std::span<const std::size_t> extents() const { return std::span(shape).first(rank); }
    [[nodiscard]] std::size_t size() const { return volume(extents()); }
    [[nodiscard]] std::size_t element_bytes() const { return static_cast<std::size_t>(bits_of(elem) / 8); }
    // As: input [2, 3]
    [[nodiscard]] std::string describe() const { return text({name, " ", show_list(extents())}); }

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

inline std::string show(long double number) { return show_value('d', std::bit_cast<u64>(static_cast<double>(number))); }

// The unsigned integer of the same size, and that for signed integers alone.
inline Elem bits_elem(Elem elem) { return unsigned_of(bits_of(elem)); }
inline Elem without_sign(Elem elem) { return is_int(elem) ? bits_elem(elem) : elem; }

// Calls `visit.operator()<T>()` for the type that `elem` names.
template <class... Ts, class Visit> void with_type(Among<Ts...>, Elem elem, const Visit& visit) {
    ((elem == elem_of<Ts> ? visit.template operator()<Ts>() : void()), ...);
}

}  // namespace cubex::detail::ops
