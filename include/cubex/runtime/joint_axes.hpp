// Sorting and joining the axes of several tensors at once.
#pragma once
#include <algorithm>
#include <array>
#include <cubex/runtime/tensor.hpp>
#include <span>
#include <utility>

namespace cubex {

/// Sorts and merges the axes of `count` tensors of one shape. It does what `joined_axes` does at a launch, for host
/// code that must bring tensors of any rank to the rank of a launcher.
template <std::size_t count> class JointAxes {
public:
    /// One axis that all the tensors share.
    struct Axis {
        std::size_t extent = 1;                    ///< the number of elements along it
        std::array<std::size_t, count> strides{};  ///< each tensor's stride along it
        int role = 0;                              ///< the caller's tag: only axes of one role are joined
    };

    /// Appends an axis, with strides of 0 for the caller to set. There may be up to 16.
    Axis& add(std::size_t extent) { return axes_.at(rank_++) = {extent}; }

    /// The axes, in their present order.
    [[nodiscard]] std::span<Axis> all() { return std::span(axes_).first(rank_); }
    [[nodiscard]] std::span<const Axis> all() const { return std::span(axes_).first(rank_); }

    /// Sorts the axes, stably, by `key(axis)`.
    template <class Key> void sort(const Key& key) {
        const std::span<Axis> axes = all();
        for (auto next = axes.begin(); next != axes.end(); ++next)
            std::rotate(std::ranges::upper_bound(axes.begin(), next, key(*next), {}, key), next, next + 1);
    }

    /// Sorts the axes by role, and then by falling stride in that tensor, with a stride of 0 first. Axes of the role
    /// `in_order` keep their order.
    void sort_by(std::size_t tensor, int in_order = -1) {
        sort([&](const Axis& axis) {
            return std::pair(axis.role, axis.role == in_order ? 0 : 0 - axis.strides[tensor]);
        });
    }

    /// Drops axes of extent 1 and role 0, and merges neighbours that lie one inside the other in every tensor. It
    /// leaves at least one axis.
    void join() {
        std::size_t kept = 0;
        for (const Axis& axis : all()) {
            Axis* const outer = kept != 0 && axes_[kept - 1].role == axis.role ? &axes_[kept - 1] : nullptr;
            if (axis.extent == 1 && (axis.role == 0 || outer != nullptr)) continue;
            const auto continues = [&](std::size_t wide, std::size_t narrow) { return wide == narrow * axis.extent; };
            if (outer != nullptr && (axis.extent == 0 || outer->extent <= ~std::size_t{0} / axis.extent) &&
                (outer->extent == 1 || std::ranges::equal(outer->strides, axis.strides, continues))) {
                *outer = {outer->extent * axis.extent, axis.strides, axis.role};
            } else {
                axes_[kept++] = axis;
            }
        }
        if (kept == 0) axes_[kept++] = {};
        rank_ = kept;
    }

    /// The position of the `i`th of `used` axes in a tensor of `rank` axes. The last `tail` stay last. Of the others
    /// the outermost goes first, where it costs a kernel no division, and spare axes of extent 1 follow it.
    static std::size_t place_of(std::size_t i, std::size_t used, std::size_t rank, std::size_t tail) {
        return i == 0 && used > tail ? 0 : i + rank - used;
    }

private:
    std::array<Axis, detail::max_tensor_rank> axes_;
    std::size_t rank_ = 0;
};

}  // namespace cubex
