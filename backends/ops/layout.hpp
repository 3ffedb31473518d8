// The axes of some operands of one shape, on their way to the fixed rank of the kernels.
#pragma once
#include <functional>

#include "ops/contract.hpp"
#include "ops/request.hpp"

namespace cubex::detail::ops {

inline constexpr std::size_t most_operands = 3;

struct Axis {
    std::size_t extent = 1;
    std::array<std::size_t, most_operands> strides{};
    // Axes of one role may be joined and reordered. Those of role 0 are independent: a launch may take some of them.
    int role = 0;
};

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
        return {Internals::view<T>(regions[operand]), shape, strides};
    }

    std::array<Axis, kernel_rank> axes;
    std::array<Region, most_operands> regions;
};

class Layout {
public:
    // They have the rank of the first, whose shape counts.
    Layout(std::initializer_list<std::reference_wrapper<const Operand>> operands);

    [[nodiscard]] std::span<Axis> axes() { return std::span(axes_).first(rank_); }

    // Sorts by role and then, but for axes of the role `in_order`, so that this operand's strides fall.
    void sort_by(std::size_t operand, int in_order = -1);
    // Drops independent axes of extent 1, and joins the neighbours that every operand allows.
    void join();
    // Takes pairs of neighbouring elements of these operands as one, while it can and up to 8 bytes. Every other
    // operand must repeat along the last axis. Returns how many it has joined.
    std::size_t widen(std::initializer_list<std::size_t> operands);
    [[nodiscard]] Elem bits(std::size_t operand) const;

    // The last `tail` axes stay last. Refuses more axes than the kernels have, unless they are independent.
    template <class Launch> void for_each_part(const Request& request, std::size_t tail, const Launch& launch) const {
        for (std::size_t i = 0, count = count_parts(request); i < count; ++i) launch(part(i, tail));
    }
    // The same, where a launch must have all.
    [[nodiscard]] Part whole(const Request& request) const;

private:
    [[nodiscard]] std::size_t count_parts(const Request& request) const;
    [[nodiscard]] Part part(std::size_t index, std::size_t tail) const;
    [[nodiscard]] std::size_t surplus() const { return rank_ > kernel_rank ? rank_ - kernel_rank : 0; }

    std::array<Axis, max_tensor_rank> axes_;
    std::size_t rank_;
    std::array<Region, most_operands> regions_;
    std::array<std::size_t, most_operands> bytes_{};  // of an element
};

// In the order of the first operand's memory.
Layout elementwise(std::initializer_list<std::reference_wrapper<const Operand>> operands);
// In the order of their coordinates.
Part in_order(const Request& request, std::initializer_list<std::reference_wrapper<const Operand>> operands);
// With one axis last, as role 1.
Layout along(std::size_t axis, std::initializer_list<std::reference_wrapper<const Operand>> operands);

}  // namespace cubex::detail::ops
