// Which accesses happen before which. It follows from what the kernel says, and never from the order of simulation.
#pragma once
#include <array>
#include <cubex/ir/meanings/nodes.hpp>
#include <span>
#include <unordered_map>
#include <vector>

#include "sim/mask.hpp"

namespace cubex::detail::sim {

// One access. Its time is that of its cube's clock, which moves at each barrier and release.
struct Stamp {
    static constexpr int instruction_bits = 22;
    // From here on, `cube` is an agent: some asynchronous work of `unit`.
    static constexpr u32 first_agent = 3U << 30;

    u32 cube = 0;  // its position plus 1, or 0 for no access
    u32 time = 0;
    u32 where = 0;

    [[nodiscard]] u32 unit() const { return where >> instruction_bits; }
    [[nodiscard]] u32 instruction() const { return where & ((1U << instruction_bits) - 1); }
};

// A set of accesses, as a node of a History. 0 is the empty set.
using Known = u32;
// What has been released through each atomic.
using Signals = std::unordered_map<const void*, Known>;

// All that the units of a launch release. Sets share their parts, so that a chain of n releases takes n nodes where
// vector clocks would take n^2 entries.
class History {
public:
    static constexpr u32 all_units = ~0U;

    Known join(Known a, Known b);
    // With all that this unit did before `time`.
    Known with(Known known, u32 cube, u32 unit, u32 time);
    Known of_agent(u32 agent) { return with(0, agent, all_units, ~0U); }
    bool holds(Known known, const Stamp& access);

    Signals signals;

private:
    struct Node {
        u64 who;
        u32 time;
        Known parts[2];
        u32 search;  // the last that reached it
    };

    std::vector<Node> nodes_ = std::vector<Node>(1);
    // The search of one set goes no further than it must, and resumes if the next question is about the same set.
    Known searched_ = 0;
    u32 search_ = 0;
    std::vector<Known> queue_;
    std::size_t visited_ = 0;
    std::unordered_map<u64, u32> times_;
};

// What each unit of one cube is ordered after.
class CubeOrder {
public:
    CubeOrder(History& history, u32 units, u32 plane) : history_(history), plane_(plane), units_(units) {}

    void start(u32 cube);

    [[nodiscard]] Stamp stamp(u32 unit, u32 instruction) const {
        return {cube_, clock_, unit << Stamp::instruction_bits | instruction};
    }
    [[nodiscard]] u32 last_barrier() const { return barrier_; }
    // 0 within a plane, 1 within a cube, and otherwise 2.
    [[nodiscard]] int distance(const Stamp& a, const Stamp& b) const {
        return a.cube != b.cube ? 2 : a.unit() / plane_ != b.unit() / plane_ ? 1 : 0;
    }

    // By program order and barriers alone.
    [[nodiscard]] bool plainly_precedes(const Stamp& access, u32 unit) const {
        if (access.cube != cube_) {
            const u32 fellow = access.cube - first_fellow_;
            return access.cube == 0 || (fellow < fellows_.size() && access.time < fellows_[fellow]);
        }
        if (access.unit() == unit || access.time < barrier_) return true;
        return !met_.empty() && access.unit() / plane_ == unit / plane_ &&
               access.time < met_[unit * plane_ + access.unit() % plane_];
    }
    bool precedes(const Stamp& access, u32 unit) {
        return plainly_precedes(access, unit) || history_.holds(units_[unit].known, access);
    }

    void sync_cube();
    static void sync_cluster(std::span<CubeOrder* const> cubes);
    void sync_plane(u32 first_unit, Mask active);
    void fence(u32 unit, bool whole_device);
    // The two halves of an atomic. A store that does not read ends what earlier writes released there.
    void read(u32 unit, const void* place, bool global, Order order);
    void write(u32 unit, const void* place, bool global, Order order, bool has_read);

    // All that precedes this unit, and the part of that which it has acquired.
    Known release(u32 unit);
    [[nodiscard]] Known known(u32 unit) const { return units_[unit].known; }
    void acquire(u32 first_unit, Mask units, Known released);

private:
    enum Scope : u8 { in_cube, in_device };
    struct Unit {
        Known known = 0;
        Known fenced[2] = {};  // what a relaxed write releases, by Scope
        Known seen[2] = {};    // what the next fence acquires
    };

    History& history_;
    u32 plane_;
    u32 cube_ = 0;
    u32 clock_ = 1;
    u32 barrier_ = 1;
    std::vector<Unit> units_;
    std::vector<u32> met_;  // for each unit and each lane of its plane, the time up to which sync_plane orders them
    Signals signals_;
    std::array<Known, 3> last_join_{};  // two sets and their union, so that units that knew the same still do
    u32 first_fellow_ = 0;
    std::vector<u32> fellows_;  // for each cube of the cluster, its time at the last sync_cluster
};

}  // namespace cubex::detail::sim
