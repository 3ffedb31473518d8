// The skeleton of a warp-specialised pipeline on Hopper: one warpgroup fills stages of shared memory for the others.
#pragma once
#include <cubex/kernels/common/calling.hpp>

namespace cubex::detail::blocks {

inline constexpr int group_units = 128;

// `Filled` and `Taken` are variables that count turns.
template <int stages, int cubes, class Full, class Empty, class Filled, class Taken> struct Ring {
    // Waits until the next stage is free, and has `start(stage, full)` fill it and arrive at `full[stage]`.
    static constexpr auto fill(auto start) {
        return let(Filled{} % lit<stages>, Filled{} / lit<stages>, [=](auto stage, auto laps) {
            return block(wait_phases(Empty{}[stage], laps), start(stage, Full{}), Filled{} += 1_c);
        });
    }

    // Has this plane arrive for the stage that it filled that many turns ago.
    static constexpr auto announce(auto ago) {
        return block(sync_plane, if_(unit_pos_plane == 0_c, arrive(Full{}[(Filled{} - ago) % lit<stages>])));
    }

    // Waits until the next stage is full, and runs `use(stage)`.
    static constexpr auto take(auto use) {
        return let(Taken{} % lit<stages>, Taken{} / lit<stages>, [=](auto stage, auto laps) {
            return block(wait_phases(Full{}[stage], laps + 1_c), use(stage), Taken{} += 1_c);
        });
    }

    // Tells the producers that this plane is done with the stage that it took that many turns ago.
    static constexpr auto release(auto ago) {
        return let((Taken{} - ago) % lit<stages>, [=](auto stage) {
            if constexpr (cubes == 1) {
                return block(sync_plane, if_(unit_pos_plane == 0_c, arrive(Empty{}[stage])));
            } else {
                return block(sync_plane,
                    if_(unit_pos_plane < lit<cubes>, arrive(shared_of(Empty{}, unit_pos_plane)[stage])));
            }
        });
    }
};

}  // namespace cubex::detail::blocks

namespace cubex::kernels {

/// The size of the producer-consumer pipeline that `with_ring` declares.
struct RingShape {
    int stages;        ///< the stages of shared memory in the ring
    int consumers;     ///< the consumer warpgroups of a cube, each of four planes
    int cubes = 1;     ///< the cubes of the cluster, if each producer also fills the others' stages (multicast)
    int arrivals = 1;  ///< the arrivals at its barrier that make a stage full
};

/// Declares the barriers of a multi-stage producer-consumer pipeline, and runs `body(ring)`. Every unit of the cluster
/// must come here.
/// - `ring.fill(start)` waits for a free stage, and has `start(stage, full)` fill it and arrive at `full[stage]`.
/// - `ring.announce(n)` has this plane arrive for the stage that it filled `n` turns ago.
/// - `ring.take(use)` waits for a full stage, and runs `use(stage)`.
/// - `ring.release(n)` frees the stage that this plane took `n` turns ago.
template <RingShape shape, class Body> constexpr auto with_ring(Body body) {
    return let(phase_barriers<shape.stages, shape.arrivals>,
        phase_barriers<shape.stages, 4 * shape.consumers * shape.cubes>,
        var<u32>(0_c),
        var<u32>(0_c),
        [=](auto... parts) {
            constexpr detail::blocks::Ring<shape.stages, shape.cubes, decltype(parts)...> ring;
            if constexpr (shape.cubes == 1) {
                return body(ring);
            } else {
                return block(body(ring), sync_cluster);
            }
        });
}

/// Warp specialisation: in a cube of `1 + consumers` warpgroups, the first runs `produce()` and the others
/// `consume(group)`, counting from 0. Unless `registers` is 0, the producer keeps that many for each unit, and the
/// consumers share the rest.
template <int consumers, int registers = 0, class Produce, class Consume>
constexpr auto with_roles(Produce produce, Consume consume) {
    // From a broadcast, a compiler knows that no plane is split.
    return let(plane_broadcast_first(unit_pos / lit<detail::blocks::group_units>), [=](auto group) {
        if constexpr (registers == 0) {
            return if_(group == 0_c, produce(), consume(group - 1_c));
        } else {
            constexpr int all = 512 / (1 + consumers) / 8 * 8 * (1 + consumers);
            return if_(group == 0_c,
                block(set_registers<registers>, produce()),
                block(set_registers<(all - registers) / consumers / 8 * 8>, consume(group - 1_c)));
        }
    });
}

}  // namespace cubex::kernels
