// Which cube and which plane run next. Clusters run one after another, unless one may be waiting for another.
#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "sim/machine.hpp"

namespace cubex::detail::sim {
namespace {

using State = Plane::State;

// Enough for any grid that has a sync_grid.
constexpr std::size_t max_resident_clusters = 128;
// The instructions of a plane, and the rounds of a cube's planes, before another has its turn.
constexpr u64 plane_quantum = 1024;
constexpr u64 cube_quantum = 8;

bool is_done(const Cube& cube) {
    return std::ranges::all_of(cube.planes, [](const Plane& plane) { return plane.state == State::done; });
}

bool has_state(const Cube& cube, State state) {
    return std::ranges::find(cube.planes, state, &Plane::state) != cube.planes.end();
}

bool is_moving(const Cube& cube) { return has_state(cube, State::running) || has_state(cube, State::spinning); }

// Why a plane does not wait at the barrier where `first` does, or null.
const char* absence(const Plane& plane, const Plane& first) {
    if (plane.state == State::done) return "has ended";
    if (plane.next != first.next) return "waits at another";
    if (!std::ranges::equal(plane.frames, first.frames, {}, &Frame::turn, &Frame::turn))
        return "comes to it in another turn of a loop";
    return nullptr;
}

}  // namespace

Machine::Machine(const Launch& launch)
    : launch_(launch),
      code_(launch.code),
      width_(launch.settings.plane),
      units_(launch.dim[0] * launch.dim[1] * launch.dim[2]),
      random_(launch.settings.seed) {}

// Always 0 without a seed.
u64 Machine::random(u64 bound) {
    if (launch_.settings.seed == 0) return 0;
    random_ = random_ * 6364136223846793005U + 1442695040888963407U;
    return ((random_ ^ random_ >> 29) * 0x9E37'79B9'7F4A'7C15U >> 24) % bound;
}

std::unique_ptr<Cluster> Machine::make_cluster() {
    auto cluster = std::make_unique<Cluster>();
    while (cluster->cubes.size() < launch_.cluster) {
        Cube& cube = cluster->cubes.emplace_back(history_, units_, width_);
        for (u32 first = 0; first < units_; first += width_) {
            Plane& plane = cube.planes.emplace_back();
            plane.first_unit = first;
            plane.units = ~Mask{0} >> (64 - std::min(width_, units_ - first));
            plane.registers.resize(std::size_t{code_.header.registers} * width_);
            for (std::size_t i = 0; i < code_.constants.size(); ++i)
                std::fill_n(&plane.registers[i * width_], width_, code_.constants[i]);
            open_buffers(plane);
        }
    }
    return cluster;
}

void Machine::start(Cluster& cluster, u64 position) {
    const std::array<u32, 3>& count = launch_.count;
    cluster.shadow.forget();
    cluster.has_met = false;
    for (Cube& cube : cluster.cubes) {
        cube.position = position;
        cube.coordinates = {position % count[0], position / count[0] % count[1], position / count[0] / count[1]};
        cube.order.start(static_cast<u32>(++position));
        cube.steps = 0;
        cube.named = {};
        for (Plane& plane : cube.planes) {
            plane.state = State::running;
            plane.next = 0;
            plane.backlogs.clear();
            plane.products.clear();
            plane.active = plane.units;
            plane.frames.assign(1, {0, code_.header.instructions});
        }
    }
}

// Once no plane can go on: all must be at the same barrier, in the same turn of each loop, or all be done.
void Machine::pass_barrier() {
    if (is_moving(*cube_)) return;
    report_unwritten();
    std::vector<Plane>& planes = cube_->planes;
    const auto first = std::ranges::find(planes, State::at_barrier, &Plane::state);
    if (first == planes.end() && cube_->visit != nullptr) {
        stop(*cube_->visit,
             {"cube ",
              cube_->position,
              " reaches the shared memory of a cube that may have ended: put a sync_cluster after it"});
    }
    if (first == planes.end()) return;

    const Instruction& barrier = code_.instructions[first->next - 1];
    for (const Plane& plane : planes) {
        if (const char* why = absence(plane, *first)) report_barrier(barrier, first->first_unit, plane.first_unit, why);
    }
    if (barrier.number == whole_cluster) return;
    cube_->order.sync_cube();
    for (Plane& plane : planes) plane.state = State::running;
}

// A cube that is neither moving nor done waits at a sync_cluster. Returns whether they have all passed one.
bool Machine::pass_cluster_barrier() {
    std::vector<Cube>& cubes = cluster_->cubes;
    const auto first = std::ranges::find_if_not(cubes, is_done);
    if (first == cubes.end() || std::ranges::any_of(cubes, is_moving)) return false;
    const Plane& waiting = first->planes[0];
    std::vector<CubeOrder*> orders;
    for (Cube& cube : cubes) {
        if (const char* why = absence(cube.planes[0], waiting)) {
            stop(code_.instructions[waiting.next - 1],
                 {"not all units reach a barrier: cube ",
                  first->position,
                  " waits at it, and cube ",
                  cube.position,
                  " ",
                  why});
        }
        orders.push_back(&cube.order);
    }
    CubeOrder::sync_cluster(orders);
    cluster_->has_met = true;
    for (Cube& cube : cubes) {
        cube.visit = nullptr;
        for (Plane& plane : cube.planes) plane.state = State::running;
    }
    return true;
}

bool Machine::advance(Cluster& cluster) {
    cluster_ = &cluster;
    bool ran = false;
    const u64 first = launch_.cluster == 1 ? 0 : random(launch_.cluster);
    for (u64 i = 0; i < launch_.cluster; ++i) ran = advance(cluster.cubes[(first + i) % launch_.cluster]) || ran;
    return pass_cluster_barrier() || ran;
}

// Returns whether any plane could run.
bool Machine::advance(Cube& cube) {
    cube_ = &cube;
    cube.polled = false;
    std::vector<Plane*> turns;
    turns.reserve(cube.planes.size());
    for (Plane& plane : cube.planes) turns.push_back(&plane);

    bool ran = false;
    for (u64 rounds = cube_quantum - random(cube_quantum); rounds != 0 && !is_done(cube); --rounds) {
        for (std::size_t i = 0; i < turns.size(); ++i) {
            std::swap(turns[i], turns[i + random(turns.size() - i)]);
            plane_ = turns[i];
            if (plane_->state == State::spinning && plane_->frames.back().writes != writes_)
                plane_->state = State::running;
            if (plane_->state != State::running) continue;
            ran = true;
            run_plane(plane_quantum >> random(10));
        }
        pass_barrier();
    }
    return ran;
}

void Machine::report_deadlock(Cluster& cluster) {
    // Any of the waits may be the one at fault, so each is shown once.
    std::string waits;
    std::set<u32> shown;
    cluster_ = &cluster;
    for (Cube& cube : cluster.cubes) {
        for (Plane& plane : cube.planes) {
            cube_ = &cube;
            plane_ = &plane;
            const std::string wait =
                plane.state == State::spinning && shown.insert(plane.next).second ? describe_wait() : "";
            if (!wait.empty()) waits += (waits.empty() ? "deadlock: " : "\n  and ") + wait;
        }
    }
    if (!waits.empty()) fail(ErrorCode::kernel_failed, {waits});
    cube_ = &*std::ranges::find_if(cluster.cubes, is_moving);
    plane_ = &*std::ranges::find(cube_->planes, State::spinning, &Plane::state);
    stop_endless(code_.instructions[plane_->frames.back().opener],
                 {"deadlock: ",
                  who(lowest(plane_->active)),
                  " repeats a loop in which nothing changes, and no unit that could end it is able to run"});
}

u64 Machine::run() {
    const u64 total = u64{launch_.count[0]} * launch_.count[1] * launch_.count[2] / launch_.cluster;
    // A stride with no factor in common with the total visits every cluster once.
    u64 stride = 1 + random(total);
    while (std::gcd(stride, total) != 1) ++stride;
    u64 position = random(total);

    std::vector<std::unique_ptr<Cluster>> resident;
    std::unique_ptr<Cluster> spare;
    u64 started = 0;
    u64 steps = 0;
    for (bool wants_another = true; started < total || !resident.empty();) {
        const bool has_room = started < total && resident.size() < max_resident_clusters;
        if (has_room && (wants_another || resident.empty())) {
            resident.push_back(spare ? std::exchange(spare, nullptr) : make_cluster());
            start(*resident.back(), position * launch_.cluster);
            position = (position + stride) % total;
            ++started;
        }
        bool any_ran = false;
        wants_another = false;
        for (std::unique_ptr<Cluster>& cluster : resident) {
            const bool ran = advance(*cluster);
            any_ran = any_ran || ran;
            if (std::ranges::all_of(cluster->cubes, is_done)) {
                for (const Cube& cube : cluster->cubes) steps += cube.steps;
                spare = std::move(cluster);
            } else if (!ran || std::ranges::any_of(cluster->cubes, &Cube::polled)) {
                wants_another = true;
            }
        }
        std::erase(resident, nullptr);
        if (!any_ran && !has_room) report_deadlock(*resident.front());
    }
    return steps;
}

u64 simulate(const Launch& launch) { return Machine(launch).run(); }

}  // namespace cubex::detail::sim
