#include "runtime/mocked/fake.hpp"
#include "support/system.hpp"

namespace test {
namespace {

struct Passed final : Mark {
    bool passed() noexcept override { return true; }
    void wait() override {}
    double seconds_since(Mark& start) override { return time - static_cast<Passed&>(start).time; }

    double time = 0;
};

// Mapped, so that a huge buffer costs nothing until it is touched.
class Memory final : public Allocation {
public:
    Memory(FakeAdapter& gpu, u64 size, bool pinned) : gpu_(gpu), size_(size), counted_(pinned ? 0 : size) {
        void* mapped = map_memory(size);
        REQUIRE(mapped != nullptr);
        address = reinterpret_cast<u64>(mapped);
        host = static_cast<std::byte*>(mapped);
        gpu.allocations += pinned ? 0 : 1;
        gpu.allocated_bytes += counted_;
    }
    ~Memory() override {
        unmap_memory(reinterpret_cast<void*>(address), size_);
        gpu_.allocated_bytes -= counted_;
    }

private:
    FakeAdapter& gpu_;
    u64 size_;
    u64 counted_;
};

struct Loaded final : Program {
    const char* variant = nullptr;
    const Image* image = nullptr;
};

class FakeContext final : public Context, Queue {
public:
    explicit FakeContext(FakeAdapter& gpu) : gpu_(gpu) { ++gpu.contexts; }
    ~FakeContext() override { --gpu_.contexts; }

    std::shared_ptr<Queue> make_queue() override { return {std::shared_ptr<void>(), static_cast<Queue*>(this)}; }
    std::unique_ptr<Allocation> allocate(u64 bytes, Placement placement) override {
        const bool pinned = placement == Placement::pinned;
        if (!pinned && gpu_.allocated_bytes + bytes > gpu_.properties.memory_bytes - gpu_.taken_by_others)
            return nullptr;
        return std::make_unique<Memory>(gpu_, bytes, pinned);
    }
    std::unique_ptr<Program> load(const Variant& variant, const Image& image, const Code& /*code*/,
                                  Triple /*dim*/) override {
        ++gpu_.loads;
        auto program = std::make_unique<Loaded>();
        program->variant = variant.name;
        program->image = &image;
        return program;
    }

private:
    void dispatch(const Dispatch& work) override {
        if (!gpu_.recording) return;
        const auto& program = static_cast<const Loaded&>(work.program);
        gpu_.dispatches.push_back({program.variant,
                                   program.image,
                                   work.count,
                                   work.dim,
                                   {work.block.begin(), work.block.end()},
                                   std::exchange(overlaps_, false)});
        if (gpu_.kernel) gpu_.kernel(gpu_.dispatches.back());
    }
    void copy(Region source, Region destination) override {
        overlaps_ = false;
        std::memcpy(on_host(destination), on_host(source), source.bytes);
    }
    void fill(Region destination, u32 word) override {
        overlaps_ = false;
        std::fill_n(reinterpret_cast<u32*>(on_host(destination)), destination.bytes / 4, word);
    }
    void overlap_next() override { overlaps_ = true; }
    SharedMark mark(bool /*timed*/) override {
        auto now = std::make_shared<Passed>();
        now->time = gpu_.clock;
        return now;
    }
    void wait(Mark& /*mark*/) override {}
    void finish() override {
        ++gpu_.waits;
        if (gpu_.lost) throw Error(ErrorCode::device_fault, "queued work failed: the device is lost");
    }

    FakeAdapter& gpu_;
    bool overlaps_ = false;
};

}  // namespace

FakeAdapter::FakeAdapter() {
    id = "fake:0";
    name = "Fake";
    properties = {10, 32, 1024, {1024, 1024, 64}, {0x7FFF'FFFF, 65535, 65535}, 48 << 10, 1 << 30, 1 << 30, "sm_86"};
    properties.is_gpu = true;
    capabilities = {.architecture = 86, .features = ~0U, .plane_sizes = 32};
}

std::unique_ptr<Context> FakeAdapter::open() { return std::make_unique<FakeContext>(*this); }

}  // namespace test
