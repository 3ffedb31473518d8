// Atomics under contention, and the orders and fences that publish plain writes.
#include <cubex/generate.hpp>
#include <cubex/lang.hpp>

using namespace cubex::lang;

namespace {

// Each operation has a cell of its own. The rows of `olds` take what add, exchange, compare_exchange and load gave.
template <class Cells, class Values, class Olds> constexpr auto contend(Cells cells, Values values, Olds olds) {
    auto v = values[absolute_pos];
    const auto old = [=](auto row) { return olds[row * values.len() + absolute_pos]; };
    auto bits = [&] {
        if constexpr (Int<element_t<Values>>) {
            return block(atomic_and(cells[9_c], v), atomic_or(cells[10_c], v), atomic_xor(cells[11_c], v));
        } else {
            return block();
        }
    };
    return block(old(0_c) = atomic_add(cells[0_c], 1_c),
                 old(1_c) = atomic_exchange(cells[1_c], v),
                 old(2_c) = atomic_compare_exchange(cells[2_c], 0_c, v),
                 atomic_store(cells[3_c], v),
                 old(3_c) = atomic_load(cells[3_c]),
                 atomic_sub(cells[4_c], v),
                 atomic_min(cells[5_c], v),
                 atomic_max(cells[6_c], v),
                 atomic_add(cells[7_c], v, order::acquire),
                 atomic_add(cells[7_c], v, order::release),
                 atomic_add(cells[7_c], v, order::acq_rel),
                 let(var(atomic_load(cells[8_c], order::acquire)),
                     [=](auto seen) {
                         return loop(let(seen, [=](auto expected) {
                             return block(
                                 seen = atomic_compare_exchange(cells[8_c], expected, expected + 2_c, order::acq_rel),
                                 if_(seen == expected, break_));
                         }));
                     }),
                 bits());
}

template <class T>
constexpr auto in_buffer = kernel(cube<24>, [](In<"values", T> values, Out<"cells", T> cells, Out<"olds", T> olds) {
    return contend(cells, values, olds);
});
template <class T>
constexpr auto in_shared = kernel(cube<96>, [](In<"values", T> values, Out<"cells", T> cells, Out<"olds", T> olds) {
    return let(shared<T, 12>, [=](auto near) {
        return block(near[unit_pos] = cells[unit_pos],
                     sync_cube,
                     contend(near, values, olds),
                     sync_cube,
                     cells[unit_pos] = near[unit_pos]);
    });
});

// An atomic on a float moves its bits as an integer, which must not hide the plain accesses around it.
constexpr auto mixed = kernel(cube<1>, [](In<"at", u32> at, Out<"x", f32> x) {
    return let(at[0_c], at[1_c], [=](auto a, auto b) {
        return block(x.unchecked(a) = 1_c,
                     x.unchecked(1_c) = atomic_load(x.unchecked(b)),
                     atomic_store(x.unchecked(b), 2_c),
                     x.unchecked(2_c) = x.unchecked(a));
    });
});

// Each of `count` units writes its part and takes a ticket. The last to do so adds up all the parts.
template <class Parts, class Count, class Total, class Ticket>
constexpr auto last_one_sums(Parts parts, Count count, Total total, Ticket ticket) {
    return block(parts[absolute_pos] = cast<u32>(absolute_pos) + 1_c,
                 if_(ticket() == count - 1_c, for_(range(count), [=](auto i) { return total[0_c] += parts[i]; })));
}

enum class Ordering { acq_rel, apart, fences };

template <Ordering ordering, class Counter, class Fence> constexpr auto take_ticket(Counter counter, Fence) {
    if constexpr (ordering == Ordering::acq_rel) {
        return atomic_add(counter[0_c], 1_c, order::acq_rel);
    } else if constexpr (ordering == Ordering::apart) {
        return let(atomic_add(counter[0_c], 1_c, order::release),
                   atomic_load(counter[0_c], order::acquire),
                   [](auto old, auto) { return old; });
    } else {
        return let(Fence{}, atomic_add(counter[0_c], 1_c), Fence{}, [](auto old) { return old; });
    }
}

template <Ordering ordering>
constexpr auto across_cubes =
    kernel(cube<8>, [](Out<"parts", u32> parts, Out<"counter", u32> counter, Out<"total", u32> total) {
        return last_one_sums(parts, parts.len(), total, [=] { return take_ticket<ordering>(counter, fence); });
    });
template <Ordering ordering>
constexpr auto within_cube = kernel(cube<256>, [](Out<"total", u32> total) {
    return let(shared<u32, 256>, shared<u32, 1>, [=](auto parts, auto counter) {
        return block(counter[unit_pos] = 0_c, sync_cube, last_one_sums(parts, cube_dim, total, [=] {
                         return take_ticket<ordering>(counter, fence_cube);
                     }));
    });
});

constexpr auto through_buffer = kernel(cube<100>, [](Out<"x", u32> x) {
    return block(x[unit_pos] = cast<u32>(unit_pos), sync_cube, let(x[99_c - unit_pos], [=](auto other) {
                     return block(sync_cube, x[unit_pos] += other * 2_c);
                 }));
});

template <Ordering ordering> constexpr auto publishing = variants(across_cubes<ordering>, within_cube<ordering>);

}  // namespace

int main(int argc, char** argv) {
    constexpr auto all = types<i32, u32, i64, u64, f32, f64>;
    return cubex::generate(argc,
                           argv,
                           launcher("in_buffer", variants(all, []<class T> { return in_buffer<T>; })),
                           launcher("in_shared", variants(all, []<class T> { return in_shared<T>; })),
                           launcher("mixed", mixed),
                           launcher("acq_rel", publishing<Ordering::acq_rel>),
                           launcher("apart", publishing<Ordering::apart>),
                           launcher("fences", publishing<Ordering::fences>),
                           launcher("through_buffer", through_buffer));
}
