// One call of an operation: the checks on its operands, and the wording of their errors.
#pragma once
#include "common/operand.hpp"

namespace cubex_ops {

class Request {
public:
    Request(const char* operation, const Stream& queue) : stream(queue), name_(operation) {}

    template <class... Parts> [[noreturn]] void refuse(const Parts&... why) const {
        fail(ErrorCode::invalid_argument, (std::string() + ... + in_words(why)));
    }

    // Calls `visit.operator()<T>()` for the one of the kernels' types that `type` names. Where ops_types leaves a
    // launcher no type, it is not generated, so its caller declares the name.
    template <class... Ts, class Visit>
    void with_type(Among<Ts...>, [[maybe_unused]] ElementType type, const Visit& visit) const {
        if (!((type == element_type_of<Ts> && (visit.template operator()<Ts>(), true)) || ...)) refuse_unbuilt();
    }

    // For an operation that joins elements where it can, so that its refusal does not depend on the shape.
    void require_built_size(const Operand& operand) const {
        with_type(sizes, as_bits(operand.type), []<class> {});
    }

    // Refuses an operand of another device.
    [[nodiscard]] Operand take(const char* name, const Input& given) const;
    // Also refuses one whose strides make two of its elements one.
    [[nodiscard]] Operand take_output(const char* name, const Input& given) const;
    // Also refuses one that is not a contiguous axis.
    [[nodiscard]] Operand take_vector(const char* name, const Input& given) const;

    template <class... Ts> void require_type(const Operand& operand, Among<Ts...>) const {
        require_type(operand, {element_type_of<Ts>...});
    }
    void require_type(const Operand& operand, std::initializer_list<ElementType> allowed) const;
    void require_same_type(const Operand& a, const Operand& b) const;

    // `source` says where the wanted shape comes from.
    void require_shape(const Operand& operand, std::span<const std::size_t> wanted, const Operand& source) const;
    void require_same_shape(const Operand& operand, const Operand& source) const {
        require_shape(operand, source.extents(), source);
    }
    void require_alike(const Operand& operand, const Operand& source) const {
        require_same_type(operand, source);
        require_same_shape(operand, source);
    }
    void require_one_axis(const Operand& operand) const;
    void require_axes(const Operand& operand, std::size_t count, const char* names) const;
    void require_dense_vector(const Operand& operand) const;

    // With `in_place`, the two may also be the very same elements.
    void require_apart(const Operand& output, const Operand& other, bool in_place = false) const;
    // The outputs from each other too.
    void require_all_apart(std::initializer_list<Operand> outputs, std::initializer_list<Operand> inputs) const;

    [[nodiscard]] f32 positive(const char* name, double wanted) const;

    // With the shape of `whole`, and a stride of 0 where it repeats.
    [[nodiscard]] Operand broadcast(const Operand& part, const Operand& whole) const;
    [[nodiscard]] std::size_t axis_of(const Operand& operand, int axis) const;

    const Stream& stream;

private:
    static std::string in_words(std::string words) { return words; }
    static std::string in_words(std::integral auto number) { return std::to_string(number); }

    [[noreturn]] void fail(ErrorCode code, const std::string& why) const;
    [[noreturn]] void refuse_unbuilt() const;

    const char* name_;
};

}  // namespace cubex_ops
