#include "sim/checks/order.hpp"

#include <algorithm>

#include "sim/settings.hpp"

namespace cubex::detail::sim {
namespace {

u64 who(u32 cube, u32 unit) { return u64{cube} << 32 | unit; }

}  // namespace

Known History::join(Known a, Known b) {
    // A unit that polls one atomic joins the same set again and again.
    if (b == 0 || a == b || nodes_[a].parts[1] == b) return a;
    if (a == 0) return b;
    nodes_.push_back({0, 0, {a, b}, 0});
    return static_cast<Known>(nodes_.size() - 1);
}

Known History::with(Known known, u32 cube, u32 unit, u32 time) {
    nodes_.push_back({who(cube, unit), time, {known, 0}, 0});
    return static_cast<Known>(nodes_.size() - 1);
}

bool History::holds(Known known, const Stamp& access) {
    if (known != searched_) {
        searched_ = known;
        ++search_;
        queue_.assign(1, known);
        visited_ = 0;
        times_ = decltype(times_)();
    }
    const u64 own = who(access.cube, access.unit());
    const u64 all = who(access.cube, all_units);
    for (const u64 key : {own, all}) {
        const auto found = times_.find(key);
        if (found != times_.end() && access.time < found->second) return true;
    }
    while (visited_ < queue_.size()) {
        const Node& node = nodes_[queue_[visited_++]];
        for (const Known part : node.parts) {
            if (part == 0 || nodes_[part].search == search_) continue;
            nodes_[part].search = search_;
            queue_.push_back(part);
        }
        u32& time = times_[node.who];
        time = std::max(time, node.time);
        if ((node.who == own || node.who == all) && access.time < time) return true;
    }
    return false;
}

void CubeOrder::start(u32 cube) {
    cube_ = cube;
    clock_ = barrier_ = 1;
    std::ranges::fill(units_, Unit{});
    met_.clear();
    fellows_.clear();
    signals_.clear();
}

void CubeOrder::sync_cube() {
    barrier_ = ++clock_;
    Known all = 0;
    for (const Unit& unit : units_) all = history_.join(all, unit.known);
    for (Unit& unit : units_) unit.known = all;
}

void CubeOrder::sync_cluster(std::span<CubeOrder* const> cubes) {
    History& history = cubes[0]->history_;
    Known all = 0;
    std::vector<u32> times;
    for (CubeOrder* cube : cubes) {
        cube->sync_cube();
        all = history.with(history.join(all, cube->units_[0].known), cube->cube_, History::all_units, cube->barrier_);
        times.push_back(cube->barrier_);
    }
    for (CubeOrder* cube : cubes) {
        for (Unit& unit : cube->units_) unit.known = all;
        cube->first_fellow_ = cubes[0]->cube_;
        cube->fellows_ = times;
    }
}

void CubeOrder::sync_plane(u32 first_unit, Mask active) {
    met_.resize(units_.size() * plane_);
    ++clock_;
    u32 times[widest_plane] = {};
    Known all = 0;
    for_units(active, [&](u32 lane) {
        const u32 unit = first_unit + lane;
        for (u32 other = 0; other < plane_; ++other) times[other] = std::max(times[other], met_[unit * plane_ + other]);
        times[lane] = clock_;
        all = history_.join(all, units_[unit].known);
    });
    for_units(active, [&](u32 lane) {
        std::copy_n(times, plane_, &met_[std::size_t{first_unit + lane} * plane_]);
        units_[first_unit + lane].known = all;
    });
}

void CubeOrder::acquire(u32 first_unit, Mask units, Known released) {
    for_units(units, [&](u32 lane) {
        Known& known = units_[first_unit + lane].known;
        if (last_join_[0] != known || last_join_[1] != released)
            last_join_ = {known, released, history_.join(known, released)};
        known = last_join_[2];
    });
}

// It includes what barriers have ordered before the unit.
Known CubeOrder::release(u32 unit) {
    Known known = units_[unit].known;
    for (u32 lane = 0; lane < plane_ && !met_.empty(); ++lane) {
        const u32 time = met_[unit * plane_ + lane];
        if (time > barrier_) known = history_.with(known, cube_, unit / plane_ * plane_ + lane, time);
    }
    if (barrier_ > 1) known = history_.with(known, cube_, History::all_units, barrier_);
    return history_.with(known, cube_, unit, ++clock_);
}

void CubeOrder::fence(u32 unit, bool whole_device) {
    Unit& own = units_[unit];
    own.known = history_.join(own.known, own.seen[in_cube]);
    if (whole_device) own.known = history_.join(own.known, own.seen[in_device]);
    own.fenced[in_cube] = release(unit);
    if (whole_device) own.fenced[in_device] = own.fenced[in_cube];
}

void CubeOrder::read(u32 unit, const void* place, bool global, Order order) {
    Unit& own = units_[unit];
    const auto take = [&](const Signals& signals, Scope scope) {
        const auto found = signals.find(place);
        if (found == signals.end()) return;
        Known& into = order == Order::acquire || order == Order::acq_rel ? own.known : own.seen[scope];
        into = history_.join(into, found->second);
    };
    take(signals_, in_cube);
    if (global) take(history_.signals, in_device);
}

void CubeOrder::write(u32 unit, const void* place, bool global, Order order, bool has_read) {
    const Known now = order == Order::release || order == Order::acq_rel ? release(unit) : 0;
    const auto give = [&](Signals& signals, Scope scope) {
        const Known given = now != 0 ? now : units_[unit].fenced[scope];
        if (!has_read) signals.erase(place);
        if (given == 0) return;
        Known& held = signals[place];
        held = history_.join(held, given);
    };
    give(signals_, in_cube);
    if (global) give(history_.signals, in_device);
}

}  // namespace cubex::detail::sim
