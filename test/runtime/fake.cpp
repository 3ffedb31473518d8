#include "runtime/fake.hpp"

#include <sys/mman.h>

namespace test {
namespace {

std::byte* pointer(Region region) { return reinterpret_cast<std::byte*>(region.allocation->address + region.offset); }

// Mapped, so that a huge buffer costs nothing until it is touched.
class Memory final : public Allocation {
public:
    Memory(FakeAdapter& gpu, u64 size) : gpu_(gpu), size_(size) {
        void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        REQUIRE(mapped != MAP_FAILED);
        address = reinterpret_cast<u64>(mapped);
        ++gpu.allocations;
        gpu.allocated_bytes += size;
    }
    ~Memory() override {
        munmap(reinterpret_cast<void*>(address), size_);
        gpu_.allocated_bytes -= size_;
    }

private:
    FakeAdapter& gpu_;
    u64 size_;
};

struct Loaded final : Program {
    const char* variant = nullptr;
    const Image* image = nullptr;
};

class FakeContext final : public Context, Queue {
public:
    explicit FakeContext(FakeAdapter& gpu) : gpu_(gpu) { ++gpu.contexts; }
    ~FakeContext() override { --gpu_.contexts; }

    Queue& queue() override { return *this; }
    std::unique_ptr<Allocation> allocate(u64 bytes) override {
        if (gpu_.allocated_bytes + bytes > gpu_.properties.memory_bytes) return nullptr;
        return std::make_unique<Memory>(gpu_, bytes);
    }
    std::unique_ptr<Program> load(const Variant& variant, const Image& image, Triple /*dim*/) override {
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
        gpu_.dispatches.push_back(
            {program.variant, program.image, work.count, work.dim, {work.block.begin(), work.block.end()}});
        if (gpu_.kernel) gpu_.kernel(gpu_.dispatches.back());
    }
    void copy(Region source, Region destination) override { write(destination, pointer(source)); }
    void clear(Region destination) override { std::memset(pointer(destination), 0, destination.bytes); }
    void write(Region destination, const void* source) override {
        std::memcpy(pointer(destination), source, destination.bytes);
    }
    void read(Region source, void* destination) override {
        finish();
        std::memcpy(destination, pointer(source), source.bytes);
    }
    void finish() override { ++gpu_.waits; }

    FakeAdapter& gpu_;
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
