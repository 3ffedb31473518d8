// The state of a launch. A plane runs each instruction for all its active units at once, which gives plane operations
// their meaning. That order is no promise: the race check takes every unit for a thread of its own.
#pragma once
#include <cubex/ir/fragments.hpp>
#include <utility>

#include "common/errors.hpp"
#include "sim/checks/shadow.hpp"
#include "sim/simulate.hpp"

namespace cubex::detail::sim {

inline constexpr u32 no_change = ~0U;

// A branch, loop or call that a plane is inside.
struct Frame {
    u32 opener;
    u32 stop;                 // the end of the region that is running
    Mask waiting = 0;         // for the second region of a branch, or the next turn of a loop
    Mask finished = 0;        // for what follows it
    u64 turn = 0;             // of a loop, or the region of a branch
    Mask began = 0;           // this turn
    u64 writes = 0;           // Machine::writes_ as this turn began
    u32 changed = no_change;  // Plane::changed, before this turn
};

// Where a plane finds one memory.
struct Window {
    std::byte* data = nullptr;
    u64 bytes = 0;
    u64 shadow = 0;  // the address by which its shadow knows it
    u32 since = 0;   // a shared array holds nothing that was written before this time
};

// A local array, for each unit of a plane in turn.
struct Locals {
    std::vector<std::byte> data;
    std::vector<u8> written;
    u64 in_use_until = 0;  // that many of the plane's products have ended
};

// One unit's copies, or its stores of tiles, that it has not waited for.
struct Backlog {
    u32 open = 0;  // the agent of those that are in no group yet
    std::vector<Known> groups;
    std::vector<u32> writers;  // the agents of stores that are not known to have reached their tensors
};

// A phase barrier, or a named one.
struct Barrier {
    u32 arrivals = 0;  // that end a phase
    u32 arrived = 0;
    i64 bytes = 0;  // that are expected, less those that have come
    u64 ended = 0;
    Known gathered = 0;
    Known released = 0;  // by the phases that have ended
};

struct Plane {
    enum class State : u8 { running, at_barrier, spinning, done };

    u32 first_unit = 0;
    Mask units = 0;
    State state = State::done;
    u32 next = 0;  // instruction
    Mask active = 0;
    std::vector<Frame> frames;   // the first is the kernel's own
    std::vector<u64> registers;  // each for all units
    std::vector<Window> windows;
    std::vector<Locals> locals;
    u32 changed = no_change;  // the earliest declaration whose contents have changed in this turn of a loop

    Async doing = Async::none;
    std::vector<u32> agents;        // of each unit, while it is doing something
    std::vector<Backlog> backlogs;  // two for each unit, or none yet
    std::vector<Known> products;    // that it has not waited for
    u64 products_ended = 0;
    u64 awaited = 0;  // the phases of the named barrier at which it waits
};

struct Cube {
    Cube(History& history, u32 units, u32 plane) : order(history, units, plane) {}

    u64 position = 0;
    std::array<u64, 3> coordinates{};
    std::vector<Plane> planes;
    CubeOrder order;
    u64 steps = 0;
    bool polled = false;  // whether it has lately read a global atomic, and so may be waiting for another cube
    // A read of shared memory that nothing has written is reported at the next barrier, unless a write comes first and
    // shows it to be a race.
    std::string unwritten;
    std::string first_stray;  // its first checked access that was out of bounds, which may be why it never ends
    const Instruction* visit = nullptr;  // an access to another cube's shared memory, since the last sync_cluster
    std::array<Barrier, named_barriers> named;
};

// Cubes that run at once, which is one unless the kernel has clusters.
struct Cluster {
    // That of each cube in turn.
    struct Array {
        u64 shadow;
        std::vector<std::byte> data;
    };

    std::vector<Cube> cubes;
    Shadow shadow;
    // By its memory and the turns of the unrolls around it, since each turn declares an array of its own.
    std::map<std::vector<u64>, Array> arrays;
    std::map<const std::byte*, Barrier> barriers;
    bool has_met = false;  // at a sync_cluster
};

class Machine {
public:
    explicit Machine(const Launch& launch);

    u64 run();

private:
    // schedule.cpp
    std::unique_ptr<Cluster> make_cluster();
    void start(Cluster& cluster, u64 position);
    bool advance(Cluster& cluster);
    bool advance(Cube& cube);
    void pass_barrier();
    bool pass_cluster_barrier();
    [[noreturn]] void report_deadlock(Cluster& cluster);
    u64 random(u64 bound);

    // control.cpp
    void run_plane(u64 quantum);
    void enter(const Instruction& inst);
    void jump(Op op);
    void end_region();
    void begin_turn(Frame& frame);
    void arrive();

    // values.cpp
    void compute(const Instruction& inst);
    void reinterpret(const Instruction& inst);
    void assign(const Instruction& inst);
    void check_bounds(const Instruction& inst);
    [[nodiscard]] u64 position(const Instruction& inst, u32 lane) const;

    // planes.cpp
    void cooperate(const Instruction& inst);
    void reduce(const Instruction& inst, Op op);
    void shuffle(const Instruction& inst);

    // memory.cpp
    void open_buffers(Plane& plane) const;
    void declare(const Instruction& inst);
    u64 distance_to_owner(const Instruction& inst, u32 lane);
    std::byte* reach(const Instruction& inst, u32 lane, Touch kind);
    void watch(const Instruction& inst, u32 lane, Touch kind, u64 offset, u64 bytes);
    void load(const Instruction& inst);
    void store(const Instruction& inst);
    void atomic(const Instruction& inst, u32 lane);
    void write_log(const Instruction& inst, u32 lane);

    // products.cpp
    void multiply_add(const Instruction& inst);
    void multiply_arrays(const Instruction& inst);

    // asynchronous.cpp
    u32 new_agent();
    Backlog& backlog(u32 lane, Async kind);
    Stamp stamp_of(const Instruction& inst, u32 lane);
    void switch_agents(Async kind);
    void commit(Async kind);
    void wait_for_groups(const Instruction& inst);
    void require_settled(const Instruction& inst, u32 memory) const;
    void require_stores_ended() const;

    // phases.cpp
    void count_arrival(Barrier& barrier, u32 arrivals, Known released);
    void block();
    void touch_barrier(const Instruction& inst);
    void wait_for_phases(const Instruction& inst);
    void meet_units(const Instruction& inst);
    std::string describe_wait();

    // report.cpp
    [[nodiscard]] std::string who(u32 lane) const;
    [[nodiscard]] std::string element(const Instruction& inst, u32 lane) const;
    [[nodiscard]] std::string statement(const Instruction& inst) const;
    [[noreturn]] void stop(const Instruction& inst, std::initializer_list<Piece> why) const;
    // The same, for a cube that does not end.
    [[noreturn]] void stop_endless(const Instruction& inst, std::initializer_list<Piece> why) const;
    [[noreturn]] void report_race(const Instruction& inst, u32 lane, const Stamp& rival) const;
    [[noreturn]] void report_barrier(const Instruction& barrier, u32 present, u32 absent, const char* why) const;
    void report_unwritten() const;

    // One register of the running plane.
    [[nodiscard]] u64* row(u32 index) const { return &plane_->registers[std::size_t{index} * width_]; }
    [[nodiscard]] u32 index_of(const Instruction& inst) const {
        return static_cast<u32>(&inst - code_.instructions.data());
    }
    static u32 lowest(Mask units) { return static_cast<u32>(std::countr_zero(units)); }

    // For effects whose order shows.
    template <class Visit> void for_shuffled_units(const Visit& visit) {
        u32 lanes[widest_plane];
        u32 count = 0;
        for_units(plane_->active, [&](u32 lane) { lanes[count++] = lane; });
        for (u32 i = 0; i < count; ++i) {
            std::swap(lanes[i], lanes[i + random(count - i)]);
            visit(lanes[i]);
        }
    }

    const Launch& launch_;
    const Code& code_;
    u32 width_;  // of a plane
    u32 units_;  // of a cube
    u64 random_;
    History history_;
    Shadow shadow_;
    u64 writes_ = 0;  // that have changed shared or global memory
    u32 agents_ = 0;
    Cluster* cluster_ = nullptr;
    Cube* cube_ = nullptr;
    Plane* plane_ = nullptr;
};

}  // namespace cubex::detail::sim
