#include <cstring>
#include <cubex/runtime/joint_axes.hpp>

#include "common/launch/joined_arguments.hpp"

namespace cubex::detail {

namespace {

enum Role : u8 { plain, reduced, apart };

// The tensors that a variant joins.
template <std::size_t count> struct Joined {
    Joined(const Variant& variant, std::span<const Argument> all) : how(Joining::of(variant.joining)), given(all) {
        for (std::size_t i = 0, found = 0; found < how.tensors; ++i) {
            if (given[i].rank == 0) continue;
            is_output[found] = variant.parameters[i].kind == Parameter::Kind::out;
            places[found++] = i;
        }
    }

    const Argument& operator[](std::size_t tensor) const { return given[places[tensor]]; }

    // False if their extents disagree.
    bool add(JointAxes<count>& axes, std::size_t axis, bool is_apart) const {
        auto& added = axes.add(1);
        for (std::size_t t = 0; t < how.tensors; ++t) added.extent = std::max(added.extent, (*this)[t].shape[axis]);
        added.role = is_apart ? apart : plain;
        for (std::size_t t = 0; t < how.tensors; ++t) {
            const std::size_t extent = (*this)[t].shape[axis];
            added.strides[t] = extent == 1 ? 0 : (*this)[t].strides[axis];
            if (is_apart || extent == added.extent) continue;
            if (extent != 1 || (how.repeated >> t & 1) == 0) return false;
            if (is_output[t]) added.role = reduced;
        }
        return true;
    }

    // Whether they are one long last axis already, as the operands of most small calls are.
    [[nodiscard]] bool are_joined() const {
        const std::size_t last = (*this)[0].rank - 1;
        if (how.kept != 0 || how.has_axis || (*this)[0].shape[last] == 1) return false;
        for (std::size_t t = 0; t < how.tensors; ++t) {
            const Argument& tensor = (*this)[t];
            if (tensor.shape[last] != (*this)[0].shape[last]) return false;
            for (std::size_t axis = 0; axis < last; ++axis) {
                if (tensor.shape[axis] != 1 || tensor.strides[axis] != 0) return false;
            }
        }
        return true;
    }

    void sort(JointAxes<count>& axes) const {
        bool reduces = false;
        for (std::size_t t = 0; t < how.tensors; ++t) reduces |= is_output[t] && (how.repeated >> t & 1) != 0;
        if (reduces) {
            axes.sort_by(how.lead, how.in_order ? reduced : -1);
        } else if (!how.in_order) {
            axes.sort([&](const auto& axis) { return 0 - axis.strides[how.lead]; });
        }
    }

    Joining how;
    std::span<const Argument> given;
    std::array<std::size_t, count> places{};
    std::array<bool, count> is_output{};
};

}  // namespace

void JoinedArguments::make(const Variant& variant, std::span<const Argument> given) {
    constexpr std::size_t usual = 3;
    joining_ = variant.joining;
    arguments_.clear();
    Joining::of(joining_).tensors <= usual ? join<usual>(variant, given) : join<Joining::most_tensors>(variant, given);
}

template <std::size_t count> void JoinedArguments::join(const Variant& variant, std::span<const Argument> given) {
    const Joined<count> tensors(variant, given);
    const Joining& how = tensors.how;
    const std::size_t rank = tensors[0].rank;
    const std::size_t free = rank - how.kept;
    for (std::size_t t = 0; t < how.tensors; ++t) {
        if (free < 2 || tensors[t].size == 0) return;
    }
    if (tensors.are_joined()) return;

    const auto scalar = static_cast<std::size_t>(
        std::ranges::find(variant.parameters, Parameter::Kind::scalar, &Parameter::kind) - variant.parameters.begin());
    u32 named = ~0U;
    if (how.has_axis) std::memcpy(&named, given[scalar].value, sizeof named);
    if (how.has_axis && named >= free) return;

    JointAxes<count> axes;
    for (std::size_t axis = 0; axis < free; ++axis) {
        if (!tensors.add(axes, axis, axis == named)) return;
    }
    tensors.sort(axes);
    axes.join();

    arguments_.assign(given.begin(), given.end());
    numbers_.assign(2 * rank * how.tensors, 0);
    const auto joined = axes.all();
    for (std::size_t t = 0; t < how.tensors; ++t) {
        std::size_t* const shape = &numbers_[2 * rank * t];
        std::size_t* const strides = shape + rank;
        std::fill_n(shape, free, 1);
        std::copy_n(tensors[t].shape + free, how.kept, shape + free);
        std::copy_n(tensors[t].strides + free, how.kept, strides + free);
        for (std::size_t i = 0; i < joined.size(); ++i) {
            const std::size_t place = JointAxes<count>::place_of(i, joined.size(), free, how.kept == 0 ? 1 : 0);
            const bool repeats = joined[i].role == reduced && tensors.is_output[t];
            shape[place] = joined[i].role == apart ? tensors[t].shape[named] : repeats ? 1 : joined[i].extent;
            strides[place] = joined[i].strides[t];
            if (joined[i].role == apart) axis_ = static_cast<u32>(place);
        }
        arguments_[tensors.places[t]].shape = shape;
        arguments_[tensors.places[t]].strides = strides;
    }
    if (how.has_axis) arguments_[scalar].value = &axis_;
}

}  // namespace cubex::detail
