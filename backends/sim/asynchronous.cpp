// Asynchronous work is done at once, but by an agent. A unit is ordered after that only once it has waited.
#include "sim/machine.hpp"

namespace cubex::detail::sim {

// The agent after it writes what a tile's store puts in its tensor, which only wait_written waits for.
u32 Machine::new_agent() { return Stamp::first_agent + 2 * agents_++; }

Backlog& Machine::backlog(u32 lane, Async kind) {
    plane_->backlogs.resize(2 * std::size_t{width_});
    return plane_->backlogs[2 * lane + (kind == Async::copy ? 0 : 1)];
}

Stamp Machine::stamp_of(const Instruction& inst, u32 lane) {
    Stamp now = cube_->order.stamp(plane_->first_unit + lane, index_of(inst));
    if (plane_->doing == Async::none) return now;
    now.cube = plane_->agents[lane] + (code_.memories[inst.link].kind == Op::buffer ? 1 : 0);
    return now;
}

void Machine::switch_agents(Async kind) {
    Plane& plane = *plane_;
    if (plane.doing == Async::product) plane.products.push_back(history_.of_agent(plane.agents[lowest(plane.active)]));
    if (plane.doing == Async::tile_store) commit(Async::tile_store);
    plane.doing = kind;
    if (kind == Async::none) return;
    plane.agents.resize(width_);
    const u32 common = kind == Async::product ? new_agent() : 0;
    for_units(plane.active, [&](u32 lane) {
        if (kind == Async::product || kind == Async::tile_load) {
            plane.agents[lane] = kind == Async::product ? common : new_agent();
            return;
        }
        u32& open = backlog(lane, kind).open;
        if (open == 0) open = new_agent();
        plane.agents[lane] = open;
    });
}

void Machine::commit(Async kind) {
    for_units(plane_->active, [&](u32 lane) {
        Backlog& own = backlog(lane, kind);
        if (kind == Async::tile_store && own.open != 0) own.writers.push_back(own.open + 1);
        own.groups.push_back(own.open == 0 ? 0 : history_.of_agent(std::exchange(own.open, 0)));
    });
}

void Machine::wait_for_groups(const Instruction& inst) {
    // Returns how many have ended.
    const auto wait = [&](std::vector<Known>& groups, Mask units) {
        const std::size_t ended = groups.size() - std::min<std::size_t>(groups.size(), inst.number % until_written);
        for (std::size_t i = 0; i < ended; ++i) cube_->order.acquire(plane_->first_unit, units, groups[i]);
        groups.erase(groups.begin(), groups.begin() + static_cast<std::ptrdiff_t>(ended));
        return ended;
    };
    if (inst.op == Op::wait_products) {
        plane_->products_ended += wait(plane_->products, plane_->active);
        return;
    }
    for_units(plane_->active, [&](u32 lane) {
        Backlog& own = backlog(lane, inst.op == Op::wait_copies ? Async::copy : Async::tile_store);
        wait(own.groups, Mask{1} << lane);
        if (inst.number != until_written) return;
        for (const u32 writer : std::exchange(own.writers, {}))
            cube_->order.acquire(plane_->first_unit, Mask{1} << lane, history_.of_agent(writer));
    });
}

void Machine::require_settled(const Instruction& inst, u32 memory) const {
    if (plane_->doing == Async::product || plane_->locals[memory].in_use_until <= plane_->products_ended) return;
    stop(inst,
         {who(lowest(plane_->active)), " uses a fragment whose product may not have ended: put a wait_products first"});
}

void Machine::require_stores_ended() const {
    for (std::size_t i = 1; i < plane_->backlogs.size(); i += 2) {
        if (plane_->backlogs[i].groups.empty()) continue;
        fail(ErrorCode::kernel_failed,
             {who(static_cast<u32>(i / 2)),
              " ends while a store_tile_async may still be reading its tile: put a wait_stores<0> first"});
    }
}

}  // namespace cubex::detail::sim
