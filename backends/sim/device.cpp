// The simulator as a back end. Its memory is the host's, and all work is done before the call that queues it returns.
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <cubex/ir/geometry.hpp>
#include <mutex>

#include "common/backend.hpp"
#include "common/text.hpp"
#include "sim/operations.hpp"
#include "sim/simulate.hpp"

namespace cubex::detail {
namespace sim {
namespace {

// A kernel that reads a buffer before anything writes it gets numbers that stand out: NaN, -1 or the greatest.
constexpr int fresh_byte = 0xFF;
// Filling more would commit memory that a launch may never touch.
constexpr u64 max_filled_bytes = 64 << 20;

std::atomic<u64> operations = 0;

std::byte* first_byte(Region region) {
    return reinterpret_cast<std::byte*>(region.allocation->address + region.offset);
}

struct Loaded final : Program {
    Loaded(const Variant& variant, const Image& image)
        : code({image.code, image.code_bytes}), plane(variant.plane), fixed_dim(variant.cube[0] != 0) {}

    Code code;
    u32 plane;
    bool fixed_dim;
};

class Simulator final : public Context, Queue {
public:
    explicit Simulator(u32 plane) : plane_(plane) {}

private:
    struct Memory final : Allocation {
        Memory(Simulator& simulator, void* start, u64 size) : owner(simulator) {
            address = reinterpret_cast<u64>(start);
            const std::scoped_lock lock(owner.mutex_);
            owner.allocations_[address] = size;
        }
        ~Memory() override {
            const std::scoped_lock lock(owner.mutex_);
            owner.allocations_.erase(address);
            std::free(reinterpret_cast<void*>(address));
        }

        Simulator& owner;
    };

    Queue& queue() override { return *this; }

    std::unique_ptr<Allocation> allocate(u64 bytes) override {
        void* start = nullptr;
        if (posix_memalign(&start, 16, bytes) != 0) return nullptr;
        std::memset(start, fresh_byte, std::min(bytes, max_filled_bytes));
        return std::make_unique<Memory>(*this, start, bytes);
    }

    std::unique_ptr<Program> load(const Variant& variant, const Image& image, Triple) override {
        return std::make_unique<Loaded>(variant, image);
    }

    void dispatch(const Dispatch& work) override {
        const auto& program = static_cast<const Loaded&>(work.program);
        Settings settings = Settings::from_environment();
        settings.plane = program.plane != 0 ? program.plane : plane_;
        const std::scoped_lock lock(mutex_);
        try {
            operations +=
                simulate({program.code, settings, work.count, work.dim, program.fixed_dim, work.block, allocations_});
        } catch (const std::bad_alloc&) {
            fail(ErrorCode::out_of_memory, {"the host has too little memory to simulate it"});
        }
    }

    void copy(Region source, Region destination) override { write(destination, first_byte(source)); }
    void clear(Region destination) override {
        const std::scoped_lock lock(mutex_);
        std::memset(first_byte(destination), 0, destination.bytes);
    }
    void write(Region destination, const void* source) override {
        const std::scoped_lock lock(mutex_);
        std::memcpy(first_byte(destination), source, destination.bytes);
    }
    void read(Region source, void* destination) override {
        const std::scoped_lock lock(mutex_);
        std::memcpy(destination, first_byte(source), source.bytes);
    }
    void finish() override { const std::scoped_lock lock(mutex_); }

    u32 plane_;
    std::mutex mutex_;
    std::map<u64, u64> allocations_;
};

class SimAdapter final : public Adapter {
public:
    explicit SimAdapter(u32 plane) {
        backend = Backend::sim;
        name = "simulator";
        properties.cores = 4;
        properties.plane_size = plane;
        properties.max_cube_units = max_cube_units;
        properties.max_cube_dim = {max_cube_units, max_cube_units, max_cube_units};
        // A grid that was split would hide the races between its parts.
        properties.max_cube_count = {~0U, ~0U, ~0U};
        properties.shared_bytes = 227 << 10;
        properties.memory_bytes = static_cast<u64>(sysconf(_SC_PHYS_PAGES)) * static_cast<u64>(sysconf(_SC_PAGESIZE));
        properties.max_allocation_bytes = properties.memory_bytes;
        properties.architecture = "ir";
        // None below the setting, so that of variants for each size in turn a launch takes the one for that.
        capabilities.plane_sizes = 2 * widest_plane - std::bit_ceil(plane);
    }

    std::unique_ptr<Context> open() override { return std::make_unique<Simulator>(properties.plane_size); }
};

}  // namespace

u64 operations_so_far() { return operations; }

}  // namespace sim

Listing list_sim_devices() {
    Listing listing;
    try {
        listing.adapters.push_back(std::make_unique<sim::SimAdapter>(sim::Settings::from_environment().plane));
    } catch (const Error& error) {
        listing.problem = reason(error);
    }
    return listing;
}

}  // namespace cubex::detail
