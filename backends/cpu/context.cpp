// Memory is the host's own, and a queue is a pool of threads that each run whole cubes.
#include "cpu/context.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "common/arithmetic.hpp"
#include "common/text.hpp"
#include "cpu/pool.hpp"

namespace cubex::detail::cpu {
namespace {

constexpr u64 cache_line = 64;
constexpr u64 huge_page = 2 << 20;
constexpr u64 least_copy = 1 << 20;

using Bytes = std::shared_ptr<std::byte>;

Bytes allocate_aligned(u64 bytes, u64 alignment) {
    return {static_cast<std::byte*>(std::aligned_alloc(alignment, round_up(bytes, alignment))), std::free};
}

std::byte* pointer(Region region) { return reinterpret_cast<std::byte*>(region.allocation->address + region.offset); }

class Memory final : public Allocation {
public:
    Memory(Pool& pool, Bytes contents) : pool_(pool), contents_(std::move(contents)) {
        address = reinterpret_cast<u64>(contents_.get());
    }
    // A job that does nothing holds it until those before have ended.
    ~Memory() override {
        pool_.add(1, 1, [held = std::move(contents_)](u64, u64, u32) {});
    }

private:
    Pool& pool_;
    Bytes contents_;
};

struct Code final : Program {
    CubeFunction* run_cube = nullptr;
    u64 frame_bytes = 0;
    Bytes frames;  // one for each thread
};

class CpuContext final : public Context, Queue {
public:
    explicit CpuContext(u32 threads) : threads_(threads), pool_(threads) {}

    Queue& queue() override { return *this; }

    std::unique_ptr<Allocation> allocate(u64 bytes) override {
        const bool large = bytes >= 4 * huge_page;
        Bytes contents = allocate_aligned(bytes, large ? huge_page : cache_line);
        if (contents && large) madvise(contents.get(), bytes, MADV_HUGEPAGE);
        return contents ? std::make_unique<Memory>(pool_, std::move(contents)) : nullptr;
    }

    // One job runs at a time, so programs share their frames. Loads come one at a time too.
    std::unique_ptr<Program> load(const Variant& /*variant*/, const Image& image, Triple /*dim*/) override {
        if (image.frame_bytes > frame_bytes_) {
            const u64 bytes = round_up(std::max(image.frame_bytes, 2 * frame_bytes_), frame_alignment);
            Bytes larger = allocate_aligned(bytes * threads_, frame_alignment);
            if (!larger)
                fail(ErrorCode::out_of_memory, {"its cubes need ", bytes, " bytes for each of ", threads_, " threads"});
            frames_ = std::move(larger);
            frame_bytes_ = bytes;
        }
        auto code = std::make_unique<Code>();
        code->run_cube = image.run_cube;
        code->frame_bytes = frame_bytes_;
        code->frames = frames_;
        return code;
    }

private:
    void dispatch(const Dispatch& work) override {
        const auto& code = static_cast<const Code&>(work.program);
        std::vector<u64> block(work.block.size() / sizeof(u64) + 1);
        std::memcpy(block.data(), work.block.data(), work.block.size());
        pool_.add(volume(work.count),
                  1,
                  [run_cube = code.run_cube,
                   frames = code.frames,
                   bytes = code.frame_bytes,
                   block = std::move(block),
                   count = work.count,
                   dim = work.dim](u64 first, u64 end, u32 thread) {
                      Triple cube{static_cast<u32>(first % count[0]),
                                  static_cast<u32>(first / count[0] % count[1]),
                                  static_cast<u32>(first / count[0] / count[1])};
                      for (; first < end; ++first) {
                          run_cube(block.data(), cube.data(), dim.data(), frames.get() + thread * bytes);
                          for (std::size_t axis = 0; axis < 3 && ++cube[axis] == count[axis]; ++axis) cube[axis] = 0;
                      }
                  });
    }

    void copy(Region source, Region destination) override { move(pointer(source), pointer(destination), source.bytes); }

    void clear(Region destination) override {
        pool_.add(destination.bytes, least_copy, [to = pointer(destination)](u64 first, u64 end, u32) {
            std::memset(to + first, 0, end - first);
        });
    }

    void write(Region destination, const void* source) override {
        move(static_cast<const std::byte*>(source), pointer(destination), destination.bytes);
        finish();
    }

    void read(Region source, void* destination) override {
        move(pointer(source), static_cast<std::byte*>(destination), source.bytes);
        finish();
    }

    void move(const std::byte* from, std::byte* to, u64 bytes) {
        pool_.add(bytes, least_copy, [=](u64 first, u64 end, u32) {
            std::memmove(to + first, from + first, end - first);
        });
    }

    void finish() override { pool_.finish(); }

    u32 threads_;
    u64 frame_bytes_ = 0;
    Bytes frames_;
    Pool pool_;
};

}  // namespace

std::unique_ptr<Context> open_context(u32 threads) try {
    return std::make_unique<CpuContext>(threads);
} catch (const std::system_error& error) {
    fail(ErrorCode::device_fault,
         {"cannot start ", threads, " threads (", error.what(), "): set CUBEX_CPU_THREADS to fewer"});
}

}  // namespace cubex::detail::cpu
