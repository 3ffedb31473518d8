// The schedule of a kernel of tiles, which stands apart from its algorithm.
#pragma once
#include <cubex/ir/meanings/tiles.hpp>
#include <cubex/lang/kernel.hpp>

namespace cubex::detail::front {

template <u64 number, bool is_sound> struct Scheduling {};

// The body, which is all but the parameters, goes inside a node that holds the schedule.
template <u64 schedule, class Tree> struct Scheduled {
    using type = Refusal<Fault::reported>;
};
template <u64 schedule, u64 options, class... Args>
struct Scheduled<schedule, Node<Op::kernel, void, options, Args...>> {
    using type = typename Closed<
        Node<Op::kernel, void, options,
             std::conditional_t<is_param<Args>, Args, Node<Op::scheduled, void, schedule, Args>>...>>::Kernel;
};

}  // namespace cubex::detail::front

namespace cubex::tiles {

/// Which forms of a kernel of tiles are built for a GPU, joined by `|`. The letters are the layouts of its first two
/// multiplied tensors: `n` is row-major and `t` column-major. With one tensor the second letter is `n`, and with none
/// or more than two, both are.
using detail::Forms;
using detail::Schedule;

/// `schedule<Schedule{.units = 256, .stages = 3}>` gives a kernel of tiles its `Schedule`, as its first option.
template <Schedule options> inline constexpr detail::front::Scheduling<options.pack(), options.is_sound()> schedule{};

/// `kernel(schedule<...>, [options...,] lambda)` makes a kernel of tiles with that schedule.
template <u64 number, bool is_sound, class... Rest>
constexpr auto kernel(detail::front::Scheduling<number, is_sound>, const Rest&... rest) {
    if constexpr (is_sound) {
        using Tree = typename decltype(lang::kernel(rest...))::cubex_kernel;
        return typename detail::front::Scheduled<number, Tree>::type{};
    } else {
        return detail::front::Refusal<detail::unless(is_sound, detail::Fault::bad_schedule)>{};
    }
}

}  // namespace cubex::tiles
