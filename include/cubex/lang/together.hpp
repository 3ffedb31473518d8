// Barriers, fences and atomics. The other plane operations are rows of the table.
#pragma once
#include <cubex/lang/control.hpp>

namespace cubex::detail::front {

template <Order order> struct Ordering {};

template <Op op, class P, class... Vs> struct Atomic {
    using T = typename Decay<P>::type;
    using Result =
        Gives<std::conditional_t<op == Op::atomic_store, void, T>,
              first_of({place_fault<P>, convert_fault<T, Vs>()..., judge(op, {sort_of<T>}).fault}), T, Vs...>;
};

template <Op op, Order order, class P, class... V>
using AtomicOf = Build<typename Atomic<op, Written<P>, Type<V>...>::Result, op, static_cast<u64>(order), P, V...>;

}  // namespace cubex::detail::front

namespace cubex::lang {

/// A barrier for every unit of the cube, which also makes what they wrote visible to each other (`__syncthreads`). The
/// whole cube must reach it.
inline constexpr detail::front::Bare<detail::Op::sync_cube> sync_cube{};

/// A barrier for every unit of the cluster, which also makes what they wrote visible to each other.
inline constexpr detail::front::Bare<detail::Op::sync_cube, detail::whole_cluster> sync_cluster{};

/// A barrier for every unit of the launch (a cooperative launch's `grid.sync()`). The launch may have only as many
/// cubes as the device runs at once. Only CUDA and the simulator have it.
inline constexpr detail::front::Bare<detail::Op::sync_cube, detail::whole_grid> sync_grid{};

/// A barrier for the active units of a plane, which also makes what they wrote visible to each other (`__syncwarp`).
inline constexpr detail::front::Bare<detail::Op::sync_plane> sync_plane{};

/// True in the lowest active unit of the plane.
constexpr detail::front::Make<detail::Op::plane_elect, bool, 0> plane_elect() { return {}; }

/// The last operand of an atomic, which is otherwise relaxed.
namespace order {
/// As the last operand of an atomic: it orders no other access. This is the default.
inline constexpr detail::front::Ordering<detail::Order::relaxed> relaxed{};
/// As the last operand of an atomic: this unit's later accesses cannot move before it.
inline constexpr detail::front::Ordering<detail::Order::acquire> acquire{};
/// As the last operand of an atomic: this unit's earlier accesses cannot move after it.
inline constexpr detail::front::Ordering<detail::Order::release> release{};
/// As the last operand of an atomic: it both acquires and releases.
inline constexpr detail::front::Ordering<detail::Order::acq_rel> acq_rel{};
}  // namespace order

/// A memory fence: the whole device sees this unit's earlier accesses before its later ones (`__threadfence`).
inline constexpr detail::front::Bare<detail::Op::fence> fence{};
/// A memory fence: the cube sees this unit's earlier accesses before its later ones (`__threadfence_block`).
inline constexpr detail::front::Bare<detail::Op::fence_cube> fence_cube{};

#define CUBEX_ATOMIC(name, ...)                                                     \
    constexpr detail::front::AtomicOf<detail::Op::name, ordered, __VA_ARGS__> name( \
        __VA_ARGS__,                                                                \
        detail::front::Ordering<ordered> = {}) {                                    \
        return {};                                                                  \
    }
#define CUBEX_ATOMIC_2(name) \
    template <class P, class V, detail::Order ordered = detail::Order::relaxed> CUBEX_ATOMIC(name, P, V)

// clang-format off
/// `atomic_load(place)` reads an element of an `Out` or of a shared array atomically.
template <class P, detail::Order ordered = detail::Order::relaxed> CUBEX_ATOMIC(atomic_load, P)
/// `atomic_compare_exchange(place, expected, desired)` stores `desired` if the element has the bits of `expected`
/// (compare-and-swap, CAS). It gives the old value.
template <class P, class E, class V, detail::Order ordered = detail::Order::relaxed>
CUBEX_ATOMIC(atomic_compare_exchange, P, E, V)
/// `atomic_store(place, value)` writes an element of an `Out` or of a shared array atomically.
CUBEX_ATOMIC_2(atomic_store)
/// `atomic_exchange(place, value)` replaces an element of an `Out` or of a shared array, and gives its old value.
CUBEX_ATOMIC_2(atomic_exchange)
/// `atomic_add(place, value)` adds to an element of an `Out` or of a shared array, and gives its old value.
CUBEX_ATOMIC_2(atomic_add)
/// `atomic_sub(place, value)` subtracts from an element of an `Out` or of a shared array, and gives its old value.
CUBEX_ATOMIC_2(atomic_sub)
/// `atomic_min(place, value)` leaves the lesser of the two in the element, and gives its old value. It ignores NaN.
CUBEX_ATOMIC_2(atomic_min)
/// `atomic_max(place, value)` leaves the greater of the two in the element, and gives its old value. It ignores NaN.
CUBEX_ATOMIC_2(atomic_max)
/// `atomic_and(place, value)` applies `&=` to an integer element, and gives its old value.
CUBEX_ATOMIC_2(atomic_and)
/// `atomic_or(place, value)` applies `|=` to an integer element, and gives its old value.
CUBEX_ATOMIC_2(atomic_or)
/// `atomic_xor(place, value)` applies `^=` to an integer element, and gives its old value.
CUBEX_ATOMIC_2(atomic_xor)
// clang-format on

#undef CUBEX_ATOMIC_2
#undef CUBEX_ATOMIC

}  // namespace cubex::lang
