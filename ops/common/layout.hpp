// The axes of some operands of one shape, on their way to the fixed rank of the kernels.
#pragma once
#include <functional>

#include <cubex/runtime/joint_axes.hpp>
#include "common/request.hpp"
#include "common/types.hpp"

namespace cubex_ops {

inline constexpr std::size_t most_operands = 3;

// Axes of role 0 are independent: a launch may take some of them.
using Axes = JointAxes<most_operands>;
using Axis = Axes::Axis;
using Storages = std::array<std::optional<AnyTensor>, most_operands>;

// The operands as the kernels take them, which is all of each unless there are too many axes.
struct Part {
    template <class T> [[nodiscard]] Tensor<T, kernel_rank> tensor(std::size_t operand) const {
        return tensor<T>(operand, [](const Axis& axis) { return axis.extent; });
    }
    // With the extents that `extent_of` gives each axis.
    template <class T> [[nodiscard]] Tensor<T, kernel_rank> tensor(std::size_t operand, const auto& extent_of) const {
        std::array<std::size_t, kernel_rank> shape{};
        std::array<std::size_t, kernel_rank> strides{};
        for (std::size_t i = 0; i < axes.size(); ++i) {
            shape[i] = extent_of(axes[i]);
            strides[i] = axes[i].strides[operand];
        }
        const View<T> all = storages[operand]->storage<T>();
        const std::size_t first = std::min(firsts[operand], all.size());
        return {all.view(first, all.size() - first), shape, strides};
    }

    Storages storages;
    std::array<Axis, kernel_rank> axes{};
    std::array<std::size_t, most_operands> firsts{};
};

class Layout : public Axes {
public:
    // They have the rank of the first, whose shape counts.
    Layout(std::initializer_list<std::reference_wrapper<const Operand>> operands);

    // Takes pairs of neighbouring elements of these operands as one, while it can and up to 8 bytes. Every other
    // operand must repeat along the last axis. Returns how many it has joined.
    std::size_t widen(std::initializer_list<std::size_t> operands);
    [[nodiscard]] ElementType bits(std::size_t operand) const;

    // The last `tail` axes stay last. Refuses more axes than the kernels have, unless they are independent.
    template <class Launch> void for_each_part(const Request& request, std::size_t tail, const Launch& launch) const {
        for (std::size_t i = 0, count = count_parts(request); i < count; ++i) launch(part(i, tail));
    }
    // The same, where a launch must have all.
    [[nodiscard]] Part whole(const Request& request) const;

private:
    [[nodiscard]] std::size_t count_parts(const Request& request) const;
    [[nodiscard]] Part part(std::size_t index, std::size_t tail) const;
    [[nodiscard]] std::size_t surplus() const { return std::max<std::size_t>(all().size(), kernel_rank) - kernel_rank; }

    Storages storages_;
    std::array<std::size_t, most_operands> bytes_{};  // of an element
};

// In the order of the first operand's memory.
Layout elementwise(std::initializer_list<std::reference_wrapper<const Operand>> operands);
// In the order of their coordinates.
Part in_order(const Request& request, std::initializer_list<std::reference_wrapper<const Operand>> operands);
// With one axis last, as role 1.
Layout along(std::size_t axis, std::initializer_list<std::reference_wrapper<const Operand>> operands);

}  // namespace cubex_ops
