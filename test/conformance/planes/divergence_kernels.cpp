// Which units meet, wherever control flow parts them. Each kernel has a twin in plain C++ in the test file.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

// `meet()` adds the sum of the active units' seeds to a trace.
template <class Lambda> constexpr auto meetings(Lambda lambda) {
    return [=](In<"seeds", u32> seeds, Out<"traces", u32> traces) {
        const auto meet = fn([=] { return traces[unit_pos] = traces[unit_pos] * 31_c + plane_sum(seeds[unit_pos]); });
        return let(seeds[unit_pos], [=](auto x) { return block(lambda(x, meet), meet()); });
    };
}

constexpr auto branches = meetings([](auto x, auto meet) {
    return block(if_(x % 2_c == 0_c, block(meet(), if_(x % 3_c == 0_c, meet(), meet()), meet()), meet()),
                 switch_(x % 5_c, case_(0_c, 3_c, meet()), case_(1_c, meet()), default_(meet())),
                 if_(x % 7_c < 4_c && block(meet(), x % 3_c == 1_c), meet()));
});

constexpr auto by_position = meetings([](auto, auto meet) {
    return block(if_(unit_pos < 32_c, meet(), meet()),
                 if_(unit_pos <= 32_c, meet(), meet()),
                 if_(unit_pos / 16_c == 1_c, meet()),
                 if_(plane_pos == 1_c, meet()),
                 if_(!plane_elect(), meet()));
});

constexpr auto trips = meetings([](auto x, auto meet) {
    return for_(range(x % 4_c),
                [=](auto i) { return block(for_(range(i, x % 3_c), [=](auto) { return meet(); }), meet()); });
});

template <bool unrolled>
constexpr auto jumps = meetings([](auto x, auto meet) {
    const auto body = [=](auto i) {
        return block(if_((x + i) % 3_c == 0_c, block(meet(), continue_)),
                     meet(),
                     if_(x % 7_c == i, block(meet(), break_)),
                     meet());
    };
    if constexpr (unrolled) {
        return unroll(range(4_c), body);
    } else {
        return for_(range(4_c), body);
    }
});

// Only a variable says that the units have parted.
constexpr auto through_variable = meetings([](auto x, auto meet) {
    return let(var(0_c), [=](auto n) {
        return block(loop(block(n += 1_c, if_(n > x % 3_c, break_))), while_(n > 0_c, block(meet(), n -= 1_c)));
    });
});

constexpr auto returns = meetings([](auto x, auto meet) {
    const auto inner = fn([=](auto i) {
        return block(for_(range(3_c), [=](auto j) { return block(if_((x + i) % 5_c == j, return_), meet()); }), meet());
    });
    return for_(range(2_c), [=](auto i) { return block(inner(i), meet()); });
});

constexpr auto ends = meetings([](auto x, auto meet) {
    return block(
        if_(x % 11_c == 0_c, terminate_),
        meet(),
        for_(range(3_c), [=](auto i) { return if_(x % 13_c == i, terminate_); }),
        meet(),
        for_(range(x % 4_c), [=](auto i) { return block(if_(x % 5_c == i, block(meet(), return_)), meet()); }));
});

// The lowest unit that is left takes all that have its key.
constexpr auto peeling = meetings(
    [](auto x, auto meet) { return loop(if_(plane_broadcast_first(x % 3_c) == x % 3_c, block(meet(), break_))); });

constexpr auto surplus = kernel([](In<"seeds", u32> seeds, Out<"traces", u32> traces) {
    return over(seeds.len(), [=](auto i) { return traces[i] = plane_sum(seeds[i]); });
});

constexpr auto neighbours = kernel(cube<48>, [](Out<"x", u32> x) {
    return let(shared<u32, 48>, [=](auto all) {
        auto lane = unit_pos_plane;
        return if_(lane % 4_c < 2_c && (lane | 1_c) < plane_dim,
                   block(all[unit_pos] = x[unit_pos], sync_plane, x[unit_pos] = all[unit_pos - lane + (lane ^ 1_c)]));
    });
});

}  // namespace

// A fixed cube of whole planes lets the generator assume the most.
#define EXPORT(name, lambda) launcher(name, kernel(lambda), kernel(cube<128>, lambda))

int main(int argc, char** argv) {
    return cubex::generate(argc,
                           argv,
                           EXPORT("branches", branches),
                           EXPORT("by_position", by_position),
                           EXPORT("trips", trips),
                           EXPORT("jumps", jumps<false>),
                           EXPORT("unrolled_jumps", jumps<true>),
                           EXPORT("through_variable", through_variable),
                           EXPORT("returns", returns),
                           EXPORT("ends", ends),
                           EXPORT("peeling", peeling),
                           launcher("surplus", surplus),
                           launcher("neighbours", neighbours));
}
