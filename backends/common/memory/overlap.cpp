// The bytes of an argument are its offset plus every sum of one multiple of each stride, with the bytes of an element
// as one more axis. Counting a's axes up from its first byte and b's down from its last, the two meet exactly when the
// distance between those bytes is such a sum over the axes of both.
#include "common/memory/overlap.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "common/arithmetic.hpp"
#include "common/backend.hpp"

namespace cubex::detail {
namespace {

constexpr u64 search_steps = 1U << 20;

// Stands for 0, step, 2 step, ..., last × step. No product overflows, since each lies within an allocation.
struct Axis {
    u64 step;
    u64 last;

    [[nodiscard]] u64 reach() const { return step * last; }
    friend bool operator==(const Axis&, const Axis&) = default;
};

class Footprint {
public:
    void add(const Argument& argument) {
        const u64 element = argument.element_bytes;
        add(1, argument.rank == 0 ? argument.size * element : element);
        for (u32 axis = 0; axis < argument.rank; ++axis) add(argument.strides[axis] * element, argument.shape[axis]);
    }

    // Orders the axes by step, and joins each to a finer one that leaves no gap before it.
    std::span<Axis> simplified() {
        const std::span all(axes_.data(), count_);
        std::ranges::sort(all, {}, &Axis::step);
        count_ = 0;
        for (const Axis axis : all) {
            const std::span kept = all.first(count_);
            const auto finer = std::ranges::find_if(kept, [&](Axis other) {
                return axis.step % other.step == 0 && axis.step <= other.reach() + other.step;
            });
            if (finer == kept.end()) {
                axes_[count_++] = axis;
            } else {
                finer->last += axis.reach() / finer->step;
            }
        }
        return all.first(count_);
    }

private:
    void add(u64 step, u64 extent) {
        if (step != 0 && extent > 1) axes_[count_++] = {step, extent - 1};
    }

    std::array<Axis, 2 * (max_tensor_rank + 1)> axes_{};
    std::size_t count_ = 0;
};

// The order of an argument's bytes, with the fastest axis first, and each joined to the one before that it continues.
class Walk {
public:
    explicit Walk(const Argument& argument) {
        const u64 element = argument.element_bytes;
        axes_[0] = {1, (argument.rank == 0 ? argument.size * element : element) - 1};
        for (u32 axis = argument.rank; axis-- > 0;) add(argument.strides[axis] * element, argument.shape[axis]);
    }

    friend bool operator==(const Walk&, const Walk&) = default;

private:
    void add(u64 step, u64 extent) {
        if (extent == 1) return;
        Axis& inner = axes_[last_];
        if (step == inner.reach() + inner.step) {
            inner.last = (inner.last + 1) * extent - 1;
        } else {
            axes_[++last_] = {step, extent - 1};
        }
    }

    std::array<Axis, max_tensor_rank + 1> axes_{};
    std::size_t last_ = 0;
};

// Tries each possible multiple of the axis that has the fewest. Reorders `axes`.
bool is_sum(std::span<Axis> axes, u64 target, u64& steps) {
    if (target == 0 || steps == 0) return true;
    --steps;

    u64 reach = 0;
    u64 divisor = 0;
    for (const Axis axis : axes) {
        reach += axis.reach();
        divisor = std::gcd(divisor, axis.step);
    }
    if (target > reach || divisor == 0 || target % divisor != 0) return false;

    Axis* chosen = axes.data();
    u64 low = 0;
    u64 high = too_many;
    for (Axis& axis : axes) {
        const u64 others = reach - axis.reach();
        const u64 from = target > others ? divide_up(target - others, axis.step) : 0;
        const u64 to = std::min(axis.last, target / axis.step);
        if (from > to) return false;
        if (to - from < high - low) {
            chosen = &axis;
            low = from;
            high = to;
        }
    }
    std::swap(*chosen, axes.front());
    for (u64 multiple = low; multiple <= high; ++multiple) {
        if (is_sum(axes.subspan(1), target - multiple * axes.front().step, steps)) return true;
    }
    return false;
}

// By address, since two handles may have adopted the same memory.
u64 start(const Argument& argument) {
    return argument.offset + (argument.allocation != nullptr ? argument.allocation->address : 0);
}
u64 end(const Argument& argument) { return start(argument) + argument.size * argument.element_bytes; }

}  // namespace

bool overlap(const Argument& a, const Argument& b) {
    if (a.size == 0 || b.size == 0) return false;
    if (end(a) <= start(b) || end(b) <= start(a)) return false;
    Footprint both;
    both.add(a);
    both.add(b);
    u64 steps = search_steps;
    return is_sum(both.simplified(), end(b) - 1 - start(a), steps);
}

// Two elements meet where the steps from one to the other, each up or down, sum to nothing. The coarsest axis that
// moves may be taken to move up, by one step and then more; and each finer one to start from as far down as it goes.
bool overlaps_itself(const Argument& argument) {
    if (argument.size == 0) return false;
    std::array<Axis, max_tensor_rank> axes;
    std::size_t count = 0;
    for (u32 axis = 0; axis < argument.rank; ++axis) {
        if (argument.shape[axis] == 1) continue;
        if (argument.strides[axis] == 0) return true;
        axes[count++] = {argument.strides[axis], argument.shape[axis] - 1};
    }
    std::ranges::sort(std::span(axes).first(count), {}, &Axis::step);
    u64 finer_reach = 0;
    u64 steps = search_steps;
    for (std::size_t moving = 0; moving < count; finer_reach += axes[moving++].reach()) {
        if (axes[moving].step > finer_reach) continue;
        std::array<Axis, max_tensor_rank> moves = axes;
        for (Axis& finer : std::span(moves).first(moving)) finer.last *= 2;
        --moves[moving].last;
        if (is_sum(std::span(moves).first(moving + 1), finer_reach - axes[moving].step, steps)) return true;
    }
    return false;
}

bool same_elements(const Argument& a, const Argument& b) { return start(a) == start(b) && Walk(a) == Walk(b); }

std::string overlap_message(std::string_view output, std::string_view other, bool in_place) {
    return concat("the output ",
                  output,
                  " overlaps ",
                  other,
                  in_place ? ", which may share its memory only as the very same elements, in the same order" : "");
}

}  // namespace cubex::detail
