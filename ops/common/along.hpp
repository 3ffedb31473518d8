// Operands as rows along one axis.
#pragma once
#include <cubex/runtime/joint_axes.hpp>

#include "common/operand.hpp"

namespace cubex_ops {

// The other axes, which all the operands share, are joined into two where they can be. Any more make several parts.
template <std::size_t count> class Along {
public:
    Along(std::size_t axis, const std::array<const Operand*, count>& operands) : axis_(axis), operands_(operands) {
        for (std::size_t i = 0; i < operands[0]->rank; ++i) {
            if (i == axis) continue;
            Axis& added = batch_.add(operands[0]->shape[i]);
            for (std::size_t nth = 0; nth < count; ++nth) added.strides[nth] = operands[nth]->strides[i];
        }
        batch_.sort_by(0);
        batch_.join();
    }

    [[nodiscard]] std::size_t parts() const {
        std::size_t all = 1;
        for (const Axis& one : surplus()) all *= one.extent;
        return all;
    }

    // The last of its three axes is the chosen one.
    template <class T> [[nodiscard]] Tensor<T, 3> rows(std::size_t nth, std::size_t part) const {
        std::size_t first = 0;
        for (const Axis& one : surplus()) {
            first += part % one.extent * one.strides[nth];
            part /= one.extent;
        }
        const std::span<const Axis> all = batch_.all();
        const Axis outer = all[surplus().size()];
        const Axis inner = all.size() > 1 ? all.back() : Axis{};
        const Operand& operand = *operands_[nth];
        const View<T> storage = operand.storage<T>();
        return tensor(storage.view(first, storage.size() - first),
                      {outer.extent, inner.extent, operand.shape[axis_]},
                      {outer.strides[nth], inner.strides[nth], operand.strides[axis_]});
    }

private:
    using Axis = typename JointAxes<count>::Axis;

    [[nodiscard]] std::span<const Axis> surplus() const {
        const std::span<const Axis> all = batch_.all();
        return all.first(std::max<std::size_t>(all.size(), 2) - 2);
    }

    std::size_t axis_;
    std::array<const Operand*, count> operands_;
    JointAxes<count> batch_;
};

}  // namespace cubex_ops
