// The simulator as a back end. Its memory is the host's, and all work is done before the call that queues it returns.
#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <cubex/ir/geometry.hpp>
#include <mutex>

#include "common/backend.hpp"
#include "common/default_rounding.hpp"
#include "common/errors.hpp"
#include "common/platform/host.hpp"
#include "sim/operations.hpp"
#include "sim/simulate.hpp"

namespace cubex::detail::sim {
namespace {

// A kernel that reads a buffer before anything writes it gets numbers that stand out: NaN, -1 or the greatest.
constexpr int fresh_byte = 0xFF;
// Filling more would commit memory that a launch may never touch.
constexpr u64 max_filled_bytes = 64 << 20;

std::atomic<u64> operations = 0;

class Instant final : public Mark {
public:
    bool passed() noexcept override { return true; }
    void wait() override {}
    double seconds_since(Mark& start) override {
        return std::chrono::duration<double>(time_ - static_cast<Instant&>(start).time_).count();
    }

private:
    std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

struct Loaded final : Program {
    Loaded(const Variant& variant, std::span<const unsigned char> image)
        : code(image), plane(variant.plane), cluster(variant.cluster), fixed_dim(variant.cube[0] != 0) {}

    Code code;
    u32 plane;
    u32 cluster;
    bool fixed_dim;
};

class Simulator final : public Context, Queue {
public:
    explicit Simulator(u32 plane) : plane_(plane) {}

private:
    struct Memory final : Allocation {
        Memory(Simulator& simulator, void* start, u64 size, bool adopted) : owner(simulator), is_callers(adopted) {
            host = static_cast<std::byte*>(start);
            address = reinterpret_cast<u64>(start);
            const std::scoped_lock lock(owner.mutex_);
            entry = (is_callers ? owner.memory_.adopted : owner.memory_.own).emplace(address, size);
        }
        ~Memory() override {
            const std::scoped_lock lock(owner.mutex_);
            (is_callers ? owner.memory_.adopted : owner.memory_.own).erase(entry);
            if (!is_callers) platform::free_aligned(host);
        }

        Simulator& owner;
        bool is_callers;
        std::multimap<u64, u64>::iterator entry;
    };

    std::shared_ptr<Queue> make_queue() override { return {std::shared_ptr<void>(), static_cast<Queue*>(this)}; }

    std::unique_ptr<Allocation> allocate(u64 bytes, Placement /*placement*/) override {
        // As on a GPU, so that the same variants fit in every run.
        void* const start = platform::allocate_aligned(bytes, 256);
        if (start == nullptr) return nullptr;
        std::memset(start, fresh_byte, std::min(bytes, max_filled_bytes));
        return std::make_unique<Memory>(*this, start, bytes, false);
    }

    std::unique_ptr<Allocation> adopt(const void* first, u64 bytes) override {
        return std::make_unique<Memory>(*this, const_cast<void*>(first), bytes, true);
    }

    std::unique_ptr<Program> load(const Variant& variant, const Image& /*image*/, const detail::Code& code,
                                  Triple /*dim*/) override {
        return std::make_unique<Loaded>(variant, code.bytes);
    }

    void dispatch(const Dispatch& work) override {
        const auto& program = static_cast<const Loaded&>(work.program);
        Settings settings = Settings::from_environment();
        settings.plane = program.plane != 0 ? program.plane : plane_;
        const std::scoped_lock lock(mutex_);
        const DefaultRounding exact;
        try {
            operations += simulate({program.code,
                                    settings,
                                    work.count,
                                    work.dim,
                                    program.cluster,
                                    program.fixed_dim,
                                    work.block,
                                    memory_});
        } catch (const std::bad_alloc&) {
            fail(ErrorCode::out_of_memory, {"the host has too little memory to simulate it"});
        }
    }

    void copy(Region source, Region destination) override {
        const std::scoped_lock lock(mutex_);
        std::memmove(on_host(destination), on_host(source), source.bytes);
    }
    void fill(Region destination, u32 word) override {
        const std::scoped_lock lock(mutex_);
        std::fill_n(reinterpret_cast<u32*>(on_host(destination)), destination.bytes / 4, word);
    }
    SharedMark mark(bool /*timed*/) override { return std::make_shared<Instant>(); }
    void wait(Mark& /*mark*/) override {}
    void finish() override { const std::scoped_lock lock(mutex_); }

    u32 plane_;
    std::mutex mutex_;
    HostMemory memory_;
};

class SimAdapter final : public Adapter {
public:
    explicit SimAdapter(const Settings& settings) {
        backend = Backend::sim;
        name = "simulator";
        properties.cores = 4;
        properties.plane_size = settings.plane;
        properties.max_cube_units = max_cube_units;
        properties.max_cube_dim = {max_cube_units, max_cube_units, max_cube_units};
        // A grid that was split would hide the races between its parts.
        properties.max_cube_count = {~0U, ~0U, ~0U};
        properties.shared_bytes = 227 << 10;
        properties.memory_bytes = platform::memory_bytes();
        properties.max_allocation_bytes = properties.memory_bytes;
        properties.architecture = "ir";
        properties.driver = "cubex";
        // None below the setting, so that of variants for each size in turn a launch takes the one for that.
        capabilities.plane_sizes = 2 * widest_plane - std::bit_ceil(settings.plane);
        capabilities.architecture = settings.target;
        capabilities.features = ~0U;
        capabilities.checks_memory = true;
        DeviceFeatures& features = properties.features;
        features.fragments_tf32 = features.fragments_fp8 = features.fragments_f64 =
            settings.target != export_not_for_vulkan;
        features.clusters = features.grid_barrier = features.hopper =
            (settings.target & ~u32{export_not_for_cuda}) == 0;
    }

    std::unique_ptr<Context> open() override { return std::make_unique<Simulator>(properties.plane_size); }

    [[nodiscard]] bool runs(const Platform& platform) const override {
        return (capabilities.architecture & platform.architecture) == 0;
    }

    [[nodiscard]] std::string lack_of_code(const Variant& /*variant*/) const override {
        return concat("it was not generated for the simulator",
                      capabilities.architecture == 0 ? "" : ", or not for CUBEX_SIM_TARGET");
    }
};

}  // namespace

u64 operations_so_far() { return operations; }

Listing list_devices() {
    Listing listing;
    listing.adapters.push_back(std::make_unique<SimAdapter>(Settings::from_environment()));
    return listing;
}

}  // namespace cubex::detail::sim
