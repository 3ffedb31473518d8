// What NVIDIA's Hopper has of its own. A kernel that uses any of it runs there and on the simulator.
#pragma once
#include <cubex/lang/fragments.hpp>

namespace cubex::detail::front {

using Barriers = Memory<u64, Layout::array, 1, Access::read_changing>;

template <class P>
inline constexpr Fault barrier_fault = first_of(
    {operand_fault(sort_of<typename Decay<P>::type>), unless(std::is_same_v<P, Input<u64>>, Fault::needs_barrier)});

template <class P, class... N>
struct Typing<Op::arrive, P, N...> : Gives<void, first_of({barrier_fault<P>, index_fault(sort_of<N>)...}), P, N...> {};
template <class P, class N> struct Typing<Op::wait_phases, P, N> : Typing<Op::arrive, P, N> {};

template <int units, class I>
using NamedBarrier =
    Gives<void,
          first_of({bounded_fault(sort_of<I>, named_barriers, Fault::bad_count),
                    unless(units > 0 && units <= 1024 && units % int{warp_units} == 0, Fault::bad_count)}),
          I>;

template <class M, Access wanted>
inline constexpr Fault mapped_fault = first_of({operand_fault(sort_of<M>), Fault::needs_tensor});
template <class T, int rank, Access access>
inline constexpr Fault mapped_fault<Memory<T, Layout::tensor, rank, access>, access> =
    unless(rank >= 2 && rank <= 5, Fault::needs_tensor);

template <Access access, class M, class X, class... I> constexpr Fault transfer_fault() {
    return first_of({tile_fault<M>,
                     mapped_fault<X, access>,
                     alike_fault<M, X>,
                     index_fault(sort_of<I>)...,
                     unless(sizeof...(I) == MemoryOf<X>::rank, Fault::bad_rank)});
}

template <u64 reach, class M, class P, class X, class... I>
using TileLoad =
    MakeUnless<first_of({barrier_fault<Written<P>>, transfer_fault<Access::read, Type<M>, Type<X>, Type<I>...>()}),
               Op::load_tile_async, void, reach, M, P, X, I...>;

template <class C, class A, class B>
struct Typing<Op::multiply_add_async, C, A, B>
    : Gives<void,
            first_of({fragment_fault<C>,
                      fragment_fault<A> == Fault::none ? Fault::none : tile_fault<A>,
                      tile_fault<B>,
                      alike_fault<A, B>}),
            C, A, B> {};

}  // namespace cubex::detail::front

namespace cubex::lang {

/// Declares `count` barriers in shared memory (`mbarrier`). A phase of one ends once it has had `arrivals` arrivals,
/// and all the bytes that they said to expect. The declaration includes a `sync_cluster`.
template <int count, int arrivals>
inline constexpr auto phase_barriers =
    detail::front::MakeUnless<detail::unless(count >= 1 && count <= 1024 && arrivals >= 1 && arrivals <= 8192,
                                             detail::Fault::bad_count),
                              detail::Op::phase_barriers, detail::Declared<detail::front::Barriers>, u64(arrivals),
                              std::integral_constant<int, count>>{};

/// `arrive(barrier)` counts this unit's arrival at one of the `phase_barriers`, and does not wait. It may be another
/// cube's, by way of `shared_of`.
template <class P> CUBEX_DETAIL_KEEP constexpr detail::front::ApplyAt<detail::Op::arrive, 0, P> arrive(P) { return {}; }

/// `arrive_expecting(barrier, bytes)` counts this unit's arrival, and has the phase also wait for TMA to load that many
/// bytes.
template <class P, class N>
CUBEX_DETAIL_KEEP constexpr detail::front::ApplyAt<detail::Op::arrive, 0, P, N> arrive_expecting(P, N) {
    return {};
}

/// `wait_phases(barrier, n)` waits until `n` phases of the barrier have ended. An `mbarrier` keeps only the parity of
/// its phase, so the number that have ended by then must be `n - 1` or `n`.
template <class P, class N>
CUBEX_DETAIL_KEEP constexpr detail::front::ApplyAt<detail::Op::wait_phases, 0, P, N> wait_phases(P, N) {
    return {};
}

/// `sync_units<units>(id)` waits at a named barrier (`bar.sync`), whose `id` is below 15. It opens once that many
/// units, in whole planes, have called this or `arrive_units`.
template <int units, class I>
CUBEX_DETAIL_KEEP constexpr detail::front::Build<detail::front::NamedBarrier<units, detail::front::Type<I>>,
                                                 detail::Op::sync_units, u64(units), I>
sync_units(I) {
    return {};
}
/// `arrive_units<units>(id)` arrives at the named barrier of `sync_units`, and goes on without waiting (`bar.arrive`).
template <int units, class I>
CUBEX_DETAIL_KEEP constexpr detail::front::Build<detail::front::NamedBarrier<units, detail::front::Type<I>>,
                                                 detail::Op::arrive_units, u64(units), I>
arrive_units(I) {
    return {};
}

/// Gives each unit of a warpgroup that many registers, once other warpgroups have given up enough (`setmaxnreg`).
template <int count>
inline constexpr detail::front::MakeUnless<detail::unless(count >= 24 && count <= 256 && count % 8 == 0,
                                                          detail::Fault::bad_count),
                                           detail::Op::set_registers, void, u64(count)>
    set_registers{};

/// `load_tile_async(tile, barrier, tensor, coordinates...)` starts a TMA load of a swizzled tile from the last two axes
/// of a tensor, with zeros past its edges. The bytes count towards the barrier's phase.
template <class M, class P, class X, class... I>
CUBEX_DETAIL_KEEP constexpr detail::front::TileLoad<0, M, P, X, I...> load_tile_async(M, P, X, I...) {
    return {};
}

/// `multicast_tile_async(tile, barrier, tensor, coordinates...)` is a `load_tile_async` by TMA multicast: it fills that
/// tile, and counts towards that barrier, in every cube of the cluster.
template <class M, class P, class X, class... I>
CUBEX_DETAIL_KEEP constexpr detail::front::TileLoad<detail::whole_cluster, M, P, X, I...> multicast_tile_async(M, P, X,
                                                                                                               I...) {
    return {};
}

/// `store_tile_async(tile, tensor, coordinates...)` starts a TMA store of a swizzled tile to the last two axes of a
/// tensor, and leaves out what is past the edges.
template <class M, class X, class... I>
CUBEX_DETAIL_KEEP constexpr detail::front::MakeUnless<
    detail::front::transfer_fault<detail::Access::write, detail::front::Type<M>, detail::front::Type<X>,
                                  detail::front::Type<I>...>(),
    detail::Op::store_tile_async, void, 0, M, X, I...>
store_tile_async(M, X, I...) {
    return {};
}

/// `add_tile_async(tile, tensor, coordinates...)` starts a TMA reduction, which adds each element of a tile of f32
/// atomically to the tensor's.
template <class M, class X, class... I>
CUBEX_DETAIL_KEEP constexpr detail::front::MakeUnless<
    detail::front::transfer_fault<detail::Access::write, detail::front::Type<M>, detail::front::Type<X>,
                                  detail::front::Type<I>...>(),
    detail::Op::store_tile_async, void, detail::adds_tile, M, X, I...>
add_tile_async(M, X, I...) {
    return {};
}

/// Waits until all of this unit's TMA stores but the latest `pending` have read their tiles, which may then be reused.
template <int pending> inline constexpr detail::front::Wait<detail::Op::wait_stores, pending> wait_stores{};

/// Waits until all of this unit's TMA stores have reached their tensors, so that a releasing atomic can hand the data
/// to another cube.
inline constexpr detail::front::Make<detail::Op::wait_stores, void, detail::until_written> wait_written{};

/// A warpgroup starts `accumulator += a * b` on the tensor cores (`wgmma`), with 16 rows for each of its four planes.
/// `b` is a swizzled tile, and `a` is one of 64 rows or a `fragment_a` of 16.
template <class C, class A, class B>
CUBEX_DETAIL_KEEP constexpr detail::front::Apply<detail::Op::multiply_add_async, 0, C, A, B> multiply_add_async(C, A,
                                                                                                                B) {
    return {};
}

/// A warpgroup starts `accumulator = a * b` on the tensor cores (`wgmma`), with the operands of `multiply_add_async`.
template <class C, class A, class B>
CUBEX_DETAIL_KEEP constexpr detail::front::Apply<detail::Op::multiply_add_async, detail::overwrites, C, A, B>
multiply_async(C, A, B) {
    return {};
}

/// Waits for all of this plane's `multiply_add_async` and `multiply_async` but the latest `pending`.
template <int pending> inline constexpr detail::front::Wait<detail::Op::wait_products, pending> wait_products{};

}  // namespace cubex::lang
