// Which cube and which plane run next. Cubes run one after another, unless one may be waiting for another.
#include <algorithm>
#include <numeric>
#include <utility>

#include "sim/machine.hpp"

namespace cubex::detail::sim {
namespace {

using State = Plane::State;

constexpr std::size_t max_resident_cubes = 64;
// The instructions of a plane, and the rounds of a cube's planes, before another has its turn.
constexpr u64 plane_quantum = 1024;
constexpr u64 cube_quantum = 8;

bool is_done(const Cube& cube) {
    return std::ranges::all_of(cube.planes, [](const Plane& plane) { return plane.state == State::done; });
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

std::unique_ptr<Cube> Machine::make_cube() {
    auto cube = std::make_unique<Cube>(history_, units_, width_);
    for (u32 first = 0; first < units_; first += width_) {
        Plane& plane = cube->planes.emplace_back();
        plane.first_unit = first;
        plane.units = ~Mask{0} >> (64 - std::min(width_, units_ - first));
        plane.registers.resize(std::size_t{code_.header.registers} * width_);
        for (std::size_t i = 0; i < code_.constants.size(); ++i)
            std::fill_n(&plane.registers[i * width_], width_, code_.constants[i]);
        open_buffers(plane);
    }
    return cube;
}

void Machine::start(Cube& cube, u64 position) {
    const std::array<u32, 3>& count = launch_.count;
    cube.position = position;
    cube.coordinates = {position % count[0], position / count[0] % count[1], position / count[0] / count[1]};
    cube.order.start(static_cast<u32>(position + 1));
    cube.steps = 0;
    for (Plane& plane : cube.planes) {
        plane.state = State::running;
        plane.next = 0;
        plane.active = plane.units;
        plane.frames.assign(1, {0, code_.header.instructions});
    }
}

// Once no plane can go on: all must be at the same barrier, in the same turn of each loop, or all be done.
void Machine::pass_barrier() {
    std::vector<Plane>& planes = cube_->planes;
    const auto is_moving = [](const Plane& plane) {
        return plane.state == State::running || plane.state == State::spinning;
    };
    if (std::ranges::any_of(planes, is_moving)) return;
    report_unwritten();
    const auto first = std::ranges::find(planes, State::at_barrier, &Plane::state);
    if (first == planes.end()) return;

    for (const Plane& plane : planes) {
        const char* why = nullptr;
        if (plane.state == State::done) {
            why = "has ended";
        } else if (plane.next != first->next) {
            why = "waits at another";
        } else if (!std::ranges::equal(plane.frames, first->frames, {}, &Frame::turn, &Frame::turn)) {
            why = "comes to it in another turn of a loop";
        }
        if (why != nullptr)
            report_barrier(code_.instructions[first->next - 1], first->first_unit, plane.first_unit, why);
    }
    cube_->order.sync_cube();
    for (Plane& plane : planes) plane.state = State::running;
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

void Machine::report_deadlock(Cube& cube) {
    cube_ = &cube;
    plane_ = &*std::ranges::find(cube.planes, State::spinning, &Plane::state);
    stop(code_.instructions[plane_->frames.back().opener],
         {"deadlock: ",
          who(lowest(plane_->active)),
          " repeats a loop in which nothing changes, and no unit that could end it is able to run"});
}

u64 Machine::run() {
    const u64 total = u64{launch_.count[0]} * launch_.count[1] * launch_.count[2];
    // A stride with no factor in common with the total visits every cube once.
    u64 stride = 1 + random(total);
    while (std::gcd(stride, total) != 1) ++stride;
    u64 position = random(total);

    std::vector<std::unique_ptr<Cube>> resident;
    std::unique_ptr<Cube> spare;
    u64 started = 0;
    u64 steps = 0;
    for (bool wants_another = true; started < total || !resident.empty();) {
        const bool has_room = started < total && resident.size() < max_resident_cubes;
        if (has_room && (wants_another || resident.empty())) {
            resident.push_back(spare ? std::exchange(spare, nullptr) : make_cube());
            start(*resident.back(), position);
            position = (position + stride) % total;
            ++started;
        }
        bool any_ran = false;
        wants_another = false;
        for (std::unique_ptr<Cube>& cube : resident) {
            const bool ran = advance(*cube);
            any_ran = any_ran || ran;
            if (is_done(*cube)) {
                steps += cube->steps;
                spare = std::move(cube);
            } else if (!ran || cube->polled) {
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
