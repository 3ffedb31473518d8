// One call of an operation: the checks on its operands, and the wording of their errors.
#pragma once
#include "ops/operand.hpp"

namespace cubex::detail::ops {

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
