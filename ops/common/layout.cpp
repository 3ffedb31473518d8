#include "common/layout.hpp"

#include <algorithm>
#include <utility>

namespace cubex_ops {
namespace {

[[noreturn]] void refuse_rank(const Request& request) {
    request.refuse("the strides leave more than ",
                   kernel_rank,
                   " axes that cannot be joined: copy to a contiguous tensor first");
}

}  // namespace

Layout::Layout(std::initializer_list<std::reference_wrapper<const Operand>> operands) {
    for (const std::size_t extent : operands.begin()->get().extents()) add(extent);
    std::size_t next = 0;
    for (const Operand& operand : operands) {
        for (std::size_t i = 0; i < all().size(); ++i)
            all()[i].strides[next] = all()[i].extent == 1 ? 0 : operand.strides[i];
        storages_[next] = operand;
        bytes_[next++] = element_bytes(operand.type);
    }
}

std::size_t Layout::widen(std::initializer_list<std::size_t> operands) {
    Axis& last = all().back();
    const std::span<Axis> outer = all().first(all().size() - 1);
    const auto can_pair = [&](std::size_t operand) {
        const auto is_even = [&](const Axis& axis) { return axis.strides[operand] % 2 == 0; };
        return bytes_[operand] < 8 && last.strides[operand] == 1 && std::ranges::all_of(outer, is_even) &&
               storages_[operand]->size() != 0 && storages_[operand]->is_aligned(2 * bytes_[operand]);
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

ElementType Layout::bits(std::size_t operand) const { return unsigned_of(bytes_[operand]); }

std::size_t Layout::count_parts(const Request& request) const {
    std::size_t count = 1;
    for (const Axis& axis : all().first(surplus())) {
        if (axis.role != 0) refuse_rank(request);
        count *= axis.extent;
    }
    return count;
}

Part Layout::part(std::size_t index, std::size_t tail) const {
    Part made{storages_};
    for (const Axis& axis : all().first(surplus())) {
        for (std::size_t operand = 0; operand < most_operands; ++operand)
            made.firsts[operand] += index % axis.extent * axis.strides[operand];
        index /= axis.extent;
    }
    const std::span<const Axis> own = all().subspan(surplus());
    for (std::size_t i = 0; i < own.size(); ++i) made.axes[place_of(i, own.size(), kernel_rank, tail)] = own[i];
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
    layout.all()[axis].role = 1;
    layout.sort_by(0);
    layout.join();
    return layout;
}

}  // namespace cubex_ops
