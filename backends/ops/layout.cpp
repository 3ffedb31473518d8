#include "ops/layout.hpp"

#include <algorithm>
#include <utility>

#include "common/backend.hpp"

namespace cubex::detail::ops {
namespace {

[[noreturn]] void refuse_rank(const Request& request) {
    request.refuse({"the strides leave more than ",
                    kernel_rank,
                    " axes that cannot be joined: copy to a contiguous tensor first"});
}

}  // namespace

Layout::Layout(std::initializer_list<std::reference_wrapper<const Operand>> operands)
    : rank_(operands.begin()->get().rank) {
    std::size_t next = 0;
    for (const Operand& operand : operands) {
        for (std::size_t i = 0; i < rank_; ++i) {
            if (next == 0) axes_[i].extent = operand.shape[i];
            axes_[i].strides[next] = axes_[i].extent == 1 ? 0 : operand.strides[i];
        }
        regions_[next] = operand.region;
        bytes_[next++] = operand.element_bytes();
    }
}

void Layout::sort_by(std::size_t operand, int in_order) {
    // An axis that the operand repeats along goes first. This sort is stable, and takes no memory.
    const auto key = [&](const Axis& axis) {
        return std::pair(axis.role, axis.role == in_order ? 0 : 0 - axis.strides[operand]);
    };
    const std::span<Axis> all = axes();
    for (auto next = all.begin(); next != all.end(); ++next)
        std::rotate(std::ranges::upper_bound(all.begin(), next, key(*next), {}, key), next, next + 1);
}

void Layout::join() {
    std::size_t kept = 0;
    for (const Axis& axis : axes()) {
        if (axis.extent == 1 && axis.role == 0) continue;
        Axis* const outer = kept != 0 && axes_[kept - 1].role == axis.role ? &axes_[kept - 1] : nullptr;
        if (outer != nullptr && axis.extent == 1) continue;
        const auto continues = [&](std::size_t wide, std::size_t narrow) { return wide == narrow * axis.extent; };
        if (outer != nullptr && (outer->extent == 1 || std::ranges::equal(outer->strides, axis.strides, continues))) {
            *outer = {outer->extent * axis.extent, axis.strides, axis.role};
        } else {
            axes_[kept++] = axis;
        }
    }
    if (kept == 0) axes_[kept++] = {};
    rank_ = kept;
}

std::size_t Layout::widen(std::initializer_list<std::size_t> operands) {
    Axis& last = axes().back();
    const std::span<Axis> outer = axes().first(rank_ - 1);
    const auto can_pair = [&](std::size_t operand) {
        const auto is_even = [&](const Axis& axis) { return axis.strides[operand] % 2 == 0; };
        return bytes_[operand] < 8 && last.strides[operand] == 1 && std::ranges::all_of(outer, is_even) &&
               regions_[operand].bytes != 0 && address_of(regions_[operand]) % (2 * bytes_[operand]) == 0;
    };
    const bool others_repeat = std::cmp_equal(std::ranges::count(last.strides, 0U), most_operands - operands.size());
    std::size_t joined = 1;
    for (; others_repeat && last.role == 0 && last.extent % 2 == 0 && std::ranges::all_of(operands, can_pair);
         joined *= 2) {
        last.extent /= 2;
        for (const std::size_t operand : operands) {
            bytes_[operand] *= 2;
            for (Axis& axis : outer) axis.strides[operand] /= 2;
        }
    }
    return joined;
}

Elem Layout::bits(std::size_t operand) const { return unsigned_of(8 * static_cast<int>(bytes_[operand])); }

std::size_t Layout::count_parts(const Request& request) const {
    std::size_t count = 1;
    for (const Axis& axis : std::span(axes_).first(surplus())) {
        if (axis.role != 0) refuse_rank(request);
        count *= axis.extent;
    }
    return count;
}

// The outermost axis goes first, where it costs the kernels no division, and spare axes of extent 1 follow it.
Part Layout::part(std::size_t index, std::size_t tail) const {
    Part made{{}, regions_};
    for (const Axis& axis : std::span(axes_).first(surplus())) {
        for (std::size_t operand = 0; operand < most_operands; ++operand) {
            Region& region = made.regions[operand];
            const u64 skipped =
                std::min<u64>(index % axis.extent * axis.strides[operand] * bytes_[operand], region.bytes);
            region = detail::part(region, skipped, region.bytes);
        }
        index /= axis.extent;
    }
    const std::span<const Axis> own = std::span(axes_).first(rank_).subspan(surplus());
    const std::size_t leading = own.size() > tail ? 1 : 0;
    std::ranges::copy(own.first(leading), made.axes.begin());
    std::ranges::copy_backward(own.subspan(leading), made.axes.end());
    return made;
}

Part Layout::whole(const Request& request) const {
    if (surplus() != 0) refuse_rank(request);
    return part(0, 1);
}

Layout elementwise(std::initializer_list<std::reference_wrapper<const Operand>> operands) {
    Layout layout(operands);
    layout.sort_by(0);
    layout.join();
    return layout;
}

Part in_order(const Request& request, std::initializer_list<std::reference_wrapper<const Operand>> operands) {
    Layout layout(operands);
    layout.join();
    return layout.whole(request);
}

Layout along(std::size_t axis, std::initializer_list<std::reference_wrapper<const Operand>> operands) {
    Layout layout(operands);
    layout.axes()[axis].role = 1;
    layout.sort_by(0);
    layout.join();
    return layout;
}

}  // namespace cubex::detail::ops
