// Structured control flow: units part at a branch or a jump, and meet again where the construct ends.
#include <algorithm>

#include "sim/machine.hpp"

namespace cubex::detail::sim {

using State = Plane::State;

void Machine::run_plane(u64 quantum) {
    Plane& plane = *plane_;
    while (plane.state == State::running) {
        if (plane.active == 0 || plane.next == plane.frames.back().stop) {
            end_region();
            if (plane.state == State::done) return;
        } else {
            const Instruction& inst = code_.instructions[plane.next++];
            cube_->steps += static_cast<u64>(std::popcount(plane.active));
            if (is_among(inst.op, Op::multiply_add, OpGroup::warpgroup) && plane.active != plane.units)
                stop(inst,
                     {"only a part of the plane of ", who(lowest(plane.active)), " reaches what takes all of it"});
            switch (inst.op) {
                case Op::if_:
                case Op::for_:
                case Op::unroll:
                case Op::loop:
                case Op::call: enter(inst); break;
                case Op::break_:
                case Op::continue_:
                case Op::return_:
                case Op::terminate_: jump(inst.op); break;
                case Op::sync_cube: arrive(); break;
                case Op::fence:
                case Op::fence_cube:
                    for_units(plane.active,
                              [&](u32 lane) { cube_->order.fence(plane.first_unit + lane, inst.op == Op::fence); });
                    break;
                case Op::local:
                case Op::shared: declare(inst); break;
                case Op::load: load(inst); break;
                case Op::store: store(inst); break;
                case Op::var: assign(inst); break;
                case Op::multiply_add: multiply_add(inst); break;
                case Op::multiply_arrays: multiply_arrays(inst); break;
                case Op::asynchronously: switch_agents(static_cast<Async>(inst.number)); break;
                case Op::commit_copies: commit(Async::copy); break;
                case Op::wait_copies:
                case Op::wait_products:
                case Op::wait_stores: wait_for_groups(inst); break;
                case Op::init_barrier:
                case Op::arrive:
                case Op::deliver: touch_barrier(inst); break;
                case Op::wait_phases: wait_for_phases(inst); break;
                case Op::sync_units:
                case Op::arrive_units: meet_units(inst); break;
                case Op::print_:
                case Op::fail: for_shuffled_units([&](u32 lane) { write_log(inst, lane); }); break;
                case Op::sync_plane:
                case Op::warp_sync: cooperate(inst); break;
                default:
                    if (is_atomic(inst.op)) {
                        for_shuffled_units([&](u32 lane) { atomic(inst, lane); });
                    } else if (info(inst.op).effect == Effect::together) {
                        cooperate(inst);
                    } else {
                        compute(inst);
                    }
            }
        }
        if (cube_->steps > launch_.settings.steps) {
            // The loop that it is in says more than the instruction that it has come to.
            u32 at = plane.next - 1;
            for (const Frame& frame : std::span(plane.frames).subspan(1)) {
                const Op op = code_.instructions[frame.opener].op;
                if (op == Op::loop || op == Op::for_) at = frame.opener;
            }
            stop_endless(code_.instructions[at],
                         {"cube ",
                          cube_->position,
                          " has passed the step limit of ",
                          launch_.settings.steps,
                          " operations; if it does end, raise CUBEX_SIM_STEPS"});
        }
        if (--quantum == 0) return;
    }
}

void Machine::enter(const Instruction& inst) {
    Plane& plane = *plane_;
    Frame& frame = plane.frames.emplace_back(Frame{index_of(inst), inst.end});
    if (inst.op == Op::if_) {
        const u64* const condition = row(inst.args[0]);
        for_units(plane.active, [&](u32 lane) { frame.waiting |= (condition[lane] ^ 1) << lane; });
        plane.active &= ~frame.waiting;
        frame.stop = inst.link;
    } else if (inst.op != Op::call) {
        begin_turn(frame);
    }
}

void Machine::jump(Op op) {
    Plane& plane = *plane_;
    for (std::size_t depth = plane.frames.size() - 1; op != Op::terminate_; --depth) {
        Frame& frame = plane.frames[depth];
        const Op opener = code_.instructions[frame.opener].op;
        if (opener == Op::if_ || (op == Op::return_ && opener != Op::call)) continue;
        (op == Op::continue_ ? frame.waiting : frame.finished) |= plane.active;
        break;
    }
    plane.active = 0;
}

void Machine::begin_turn(Frame& frame) {
    Plane& plane = *plane_;
    const Instruction& loop = code_.instructions[frame.opener];
    plane.next = frame.opener + 1;
    if (loop.op == Op::loop) {
        frame.began = plane.active;
        frame.writes = writes_;
        frame.changed = std::min(frame.changed, plane.changed);
        plane.changed = no_change;
        return;
    }
    const u64* const count = row(loop.args[0]);
    u64* const index = row(loop.result);
    for_units(plane.active, [&](u32 lane) {
        index[lane] = frame.turn;
        if (frame.turn >= count[lane]) frame.finished |= Mask{1} << lane;
    });
    plane.active &= ~frame.finished;
}

void Machine::end_region() {
    Plane& plane = *plane_;
    if (plane.frames.size() == 1) {
        require_stores_ended();
        plane.state = State::done;
        return;
    }
    Frame& frame = plane.frames.back();
    const Instruction& opener = code_.instructions[frame.opener];
    if (opener.op == Op::if_ || opener.op == Op::call) {
        frame.finished |= plane.active;
        plane.active = 0;
    }
    plane.active |= frame.waiting;
    frame.waiting = 0;
    ++frame.turn;

    if (plane.active == 0) {
        plane.active = frame.finished;
        plane.next = opener.end;
        plane.changed = std::min(plane.changed, frame.changed);
        plane.frames.pop_back();
    } else if (opener.op == Op::if_) {
        plane.next = opener.link;
        frame.stop = opener.end;
    } else {
        // A turn that changed nothing outside itself will repeat until another plane writes.
        if (opener.op == Op::loop && plane.active == frame.began && frame.writes == writes_ &&
            plane.changed > frame.opener)
            plane.state = State::spinning;
        cube_->steps += static_cast<u64>(std::popcount(plane.active));
        begin_turn(frame);
    }
}

void Machine::arrive() {
    Plane& plane = *plane_;
    if (plane.active != plane.units) {
        report_barrier(code_.instructions[plane.next - 1],
                       plane.first_unit + lowest(plane.active),
                       plane.first_unit + lowest(plane.units & ~plane.active),
                       "has gone another way");
    }
    plane.state = State::at_barrier;
    // Other planes need this one at the next barrier too, so it must never be taken to be spinning.
    plane.changed = 0;
}

}  // namespace cubex::detail::sim
