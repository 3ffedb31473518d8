// An operand whose type is a value, and the way from there to a typed launcher.
#pragma once
#include <cubex/ops.hpp>
#include <string>

#include "common/types.hpp"

namespace cubex_ops {

using ops::Input;
using ops::Output;

// As [2, 3, 4].
template <class Numbers> std::string show_list(const Numbers& numbers) {
    std::string all;
    for (const auto number : numbers) all += (all.empty() ? "" : ", ") + std::to_string(number);
    return '[' + all + ']';
}

// In the fewest digits that read back as the same double.
std::string show(long double number);

// A tensor under the name of its parameter.
struct Operand : AnyTensor {
    Operand(const char* parameter, const Input& given) : AnyTensor(given.tensor()), name(parameter) {
        // Those of nothing may be anything, and would keep its axes from being joined.
        if (size() == 0) strides = {};
    }

    // As: input [2, 3]
    [[nodiscard]] std::string describe() const { return name + (' ' + show_list(extents())); }

    // One that has so many axes.
    template <class T, std::size_t axes> [[nodiscard]] Tensor<T, axes> typed() const {
        using Numbers = std::span<const std::size_t, axes>;
        return {storage<T>(), Numbers(shape.data(), axes), Numbers(strides.data(), axes)};
    }

    const char* name;
};

}  // namespace cubex_ops
