// Phase barriers and named barriers.
#include "sim/machine.hpp"

namespace cubex::detail::sim {

void Machine::count_arrival(Barrier& barrier, u32 arrivals, Known released) {
    barrier.arrived += arrivals;
    barrier.gathered = history_.join(barrier.gathered, released);
    ++writes_;
    if (barrier.arrived < barrier.arrivals || barrier.bytes != 0) return;
    barrier.arrived = 0;
    barrier.released = barrier.gathered;
    ++barrier.ended;
}

// The plane runs this instruction again once something has changed.
void Machine::block() {
    --plane_->next;
    plane_->state = Plane::State::spinning;
    plane_->frames.back().writes = writes_;
    plane_->changed = 0;
}

void Machine::touch_barrier(const Instruction& inst) {
    for_units(plane_->active, [&](u32 lane) {
        const std::byte* const place = reach(inst, lane, Touch::atomic_write);
        if (place == nullptr) return;
        Barrier& barrier = cluster_->barriers[place];
        const u32 unit = plane_->first_unit + lane;
        const auto number = static_cast<u32>(row(inst.args[2])[lane]);
        if (inst.op == Op::init_barrier) {
            barrier = {number};
        } else if (inst.op == Op::deliver) {
            barrier.bytes -= number;
            count_arrival(barrier, 0, history_.of_agent(plane_->agents[lane]));
        } else if (barrier.arrived == barrier.arrivals) {
            stop(inst,
                 {who(lane),
                  " comes to a barrier whose phase has had its ",
                  barrier.arrivals,
                  " arrivals, and still waits for bytes"});
        } else {
            barrier.bytes += number;
            // At another cube's barrier, a device orders none of the unit's own accesses.
            const bool is_own = !inst.remote || row(inst.end)[lane] == cube_->position % launch_.cluster;
            count_arrival(barrier, 1, is_own ? cube_->order.release(unit) : cube_->order.known(unit));
        }
    });
}

void Machine::wait_for_phases(const Instruction& inst) {
    bool blocked = false;
    for_units(plane_->active, [&](u32 lane) {
        const Barrier& barrier = cluster_->barriers[reach(inst, lane, Touch::atomic_read)];
        const u64 wanted = row(inst.args[2])[lane];
        if (barrier.ended == wanted) return cube_->order.acquire(plane_->first_unit, Mask{1} << lane, barrier.released);
        blocked = true;
        if (barrier.ended + 1 == wanted) return;
        stop(inst,
             {who(lane),
              " waits for ",
              wanted,
              " phases of a barrier that has ended ",
              barrier.ended,
              ", and a device tells only the last from the next"});
    });
    if (blocked) block();
}

void Machine::meet_units(const Instruction& inst) {
    Plane& plane = *plane_;
    Barrier& barrier = cube_->named[row(inst.args[0])[lowest(plane.active)]];
    if (plane.awaited == 0) {
        if (barrier.arrived != 0 && barrier.arrivals != inst.number)
            stop(inst,
                 {who(lowest(plane.active)),
                  " takes a named barrier to be for ",
                  inst.number,
                  " units, and others for ",
                  barrier.arrivals});
        barrier.arrivals = static_cast<u32>(inst.number);
        if (inst.op == Op::sync_units) plane.awaited = barrier.ended + 1;
        for_units(plane.active,
                  [&](u32 lane) { count_arrival(barrier, 1, cube_->order.release(plane.first_unit + lane)); });
    }
    if (barrier.ended < plane.awaited) return block();
    if (std::exchange(plane.awaited, 0) != 0) cube_->order.acquire(plane.first_unit, plane.active, barrier.released);
}

// Of the running plane, if it is blocked.
std::string Machine::describe_wait() {
    const Instruction& inst = code_.instructions[plane_->next];
    const u32 lane = lowest(plane_->active);
    if (inst.op != Op::wait_phases && inst.op != Op::sync_units) return {};
    const Barrier& barrier = inst.op == Op::sync_units ? cube_->named[row(inst.args[0])[lane]]
                                                       : cluster_->barriers[reach(inst, lane, Touch::atomic_read)];
    const std::string bytes = barrier.bytes > 0   ? concat(", and lacks ", barrier.bytes, " bytes")
                              : barrier.bytes < 0 ? concat(", and ", -barrier.bytes, " bytes more than it expects")
                                                  : "";
    return concat(who(lane),
                  " waits at a barrier whose phase ",
                  barrier.ended,
                  " has had ",
                  barrier.arrived,
                  " of its ",
                  barrier.arrivals,
                  " arrivals",
                  bytes,
                  statement(inst));
}

}  // namespace cubex::detail::sim
