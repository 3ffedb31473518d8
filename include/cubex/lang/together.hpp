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

/// Waits for every unit of the cube, and makes what they wrote visible to each other.
inline constexpr detail::front::Bare<detail::Op::sync_cube> sync_cube{};

/// The same for every unit of the cluster.
inline constexpr detail::front::Bare<detail::Op::sync_cube, detail::whole_cluster> sync_cluster{};

/// The same for every unit of the launch, which may have only as many cubes as the device runs at once.
inline constexpr detail::front::Bare<detail::Op::sync_cube, detail::whole_grid> sync_grid{};

/// The same among the active units of a plane.
inline constexpr detail::front::Bare<detail::Op::sync_plane> sync_plane{};

/// True in the lowest active unit of the plane.
constexpr detail::front::Make<detail::Op::plane_elect, bool, 0> plane_elect() { return {}; }

/// The last operand of an atomic, which is otherwise relaxed.
namespace order {
inline constexpr detail::front::Ordering<detail::Order::relaxed> relaxed{};
inline constexpr detail::front::Ordering<detail::Order::acquire> acquire{};
inline constexpr detail::front::Ordering<detail::Order::release> release{};
inline constexpr detail::front::Ordering<detail::Order::acq_rel> acq_rel{};
}  // namespace order

/// Orders this unit's accesses before and after it, as seen by the whole device or by the cube.
inline constexpr detail::front::Bare<detail::Op::fence> fence{};
inline constexpr detail::front::Bare<detail::Op::fence_cube> fence_cube{};

// Each takes an element of an Out or of a shared array, and gives its old value.
#define CUBEX_ATOMIC(name, ...)                                                     \
    constexpr detail::front::AtomicOf<detail::Op::name, ordered, __VA_ARGS__> name( \
        __VA_ARGS__,                                                                \
        detail::front::Ordering<ordered> = {}) {                                    \
        return {};                                                                  \
    }
#define CUBEX_ATOMIC_2(name) \
    template <class P, class V, detail::Order ordered = detail::Order::relaxed> CUBEX_ATOMIC(name, P, V)

template <class P, detail::Order ordered = detail::Order::relaxed>
CUBEX_ATOMIC(atomic_load, P)
/// `atomic_compare_exchange(place, expected, desired)` compares bits.
template <class P, class E, class V, detail::Order ordered = detail::Order::relaxed>
CUBEX_ATOMIC(atomic_compare_exchange, P, E, V)
CUBEX_ATOMIC_2(atomic_store) CUBEX_ATOMIC_2(atomic_exchange) CUBEX_ATOMIC_2(atomic_add) CUBEX_ATOMIC_2(atomic_sub)
    CUBEX_ATOMIC_2(atomic_min) CUBEX_ATOMIC_2(atomic_max) CUBEX_ATOMIC_2(atomic_and) CUBEX_ATOMIC_2(atomic_or)
        CUBEX_ATOMIC_2(atomic_xor)

#undef CUBEX_ATOMIC_2
#undef CUBEX_ATOMIC

}  // namespace cubex::lang
