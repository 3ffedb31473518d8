// Memory is the host's own, and every queue is the one pool of threads, which each run whole cubes.
#include "cpu/context.hpp"

#include <chrono>
#include <cstring>
#include <utility>

#include "common/arithmetic.hpp"
#include "common/errors.hpp"
#include "common/platform/host.hpp"
#include "cpu/pool.hpp"

namespace cubex::detail::cpu {
namespace {

constexpr u64 cache_line = 64;
constexpr u64 huge_page = 2 << 20;
constexpr u64 least_copy = 1 << 20;

using Bytes = std::shared_ptr<std::byte>;
using Clock = std::chrono::steady_clock;

Bytes allocate_aligned(u64 bytes, u64 alignment) {
    return {static_cast<std::byte*>(platform::allocate_aligned(round_up(bytes, alignment), alignment)),
            platform::free_aligned};
}

// An address_space has no first byte, so this goes by the address.
std::byte* first_of(Region region) { return reinterpret_cast<std::byte*>(address_of(region)); }

struct Memory final : Allocation {
    Memory(const void* first, Bytes owned) : contents(std::move(owned)) {
        host = static_cast<std::byte*>(const_cast<void*>(first));
        address = reinterpret_cast<u64>(first);
    }

    Bytes contents;
};

struct Code final : Program {
    CubeFunction* run_cubes = nullptr;
    u64 frame_bytes = 0;
    Bytes frames;  // one for each thread

    struct alignas(cache_line) Thread {
        bool has_begun = false;  // in this launch
    };
    mutable std::vector<Thread> threads;
    mutable Pace pace;
};

class JobMark final : public Mark {
public:
    JobMark(Pool& pool, bool timed) : pool_(pool), time_(timed ? std::make_shared<Clock::time_point>() : nullptr) {
        const auto stamp = [time = time_.get()](u64, u64, u32, const std::byte*) { *time = Clock::now(); };
        static Pace pace;
        job_ = timed ? pool.add(pace, 1, 1, stamp, {}, time_) : pool.added();
    }

    bool passed() noexcept override { return pool_.has_ended(job_); }
    void wait() override { pool_.wait(job_); }
    double seconds_since(Mark& start) override {
        return std::chrono::duration<double>(*time_ - *static_cast<JobMark&>(start).time_).count();
    }

private:
    Pool& pool_;
    std::shared_ptr<Clock::time_point> time_;
    u64 job_ = 0;
};

class PoolQueue final : public Queue {
public:
    explicit PoolQueue(Pool& pool) : pool_(pool) {}

    void dispatch(const Dispatch& work) override {
        const auto run = [code = static_cast<const Code*>(&work.program),
                          count = work.count,
                          dim = work.dim](u64 first, u64 end, u32 thread, const std::byte* block) {
            const bool is_alone = code->threads.size() == 1 || end - first == volume(count);
            const bool begins = !std::exchange(code->threads[thread].has_begun, !is_alone && first != end);
            if (begins && first == end) return;
            code->run_cubes(block,
                            dim.data(),
                            count.data(),
                            first,
                            end,
                            is_alone,
                            begins,
                            code->frames.get() + thread * code->frame_bytes);
        };
        pool_.add(static_cast<const Code&>(work.program).pace, volume(work.count), 1, run, work.block);
    }

    void copy(Region source, Region destination) override {
        const auto run = [from = first_of(source),
                          to = first_of(destination)](u64 first, u64 end, u32, const std::byte*) {
            std::memmove(to + first, from + first, end - first);
        };
        static Pace pace;
        pool_.add(pace, source.bytes, least_copy, run);
    }

    void fill(Region destination, u32 word) override {
        const auto run = [to = reinterpret_cast<u32*>(first_of(destination)),
                          word](u64 first, u64 end, u32, const std::byte*) { std::fill(to + first, to + end, word); };
        static Pace pace;
        pool_.add(pace, destination.bytes / 4, least_copy / 4, run);
    }

    SharedMark mark(bool timed) override { return std::make_shared<JobMark>(pool_, timed); }
    void wait(Mark& /*mark*/) override {}
    void finish() override { pool_.wait(pool_.added()); }

private:
    Pool& pool_;
};

class CpuContext final : public Context {
public:
    explicit CpuContext(u32 threads) : threads_(threads), pool_(threads) {}

    std::shared_ptr<Queue> make_queue() override { return std::make_shared<PoolQueue>(pool_); }

    std::unique_ptr<Allocation> allocate(u64 bytes, Placement /*placement*/) override {
        const bool large = bytes >= 4 * huge_page;
        const Bytes contents = allocate_aligned(bytes, large ? huge_page : cache_line);
        if (contents && large) platform::prefer_huge_pages(contents.get(), bytes);
        return contents ? std::make_unique<Memory>(contents.get(), contents) : nullptr;
    }

    std::unique_ptr<Allocation> adopt(const void* first, u64 /*bytes*/) override {
        return std::make_unique<Memory>(first, nullptr);
    }

    // One job runs at a time, so programs share their frames. Loads come one at a time too.
    std::unique_ptr<Program> load(const Variant& /*variant*/, const Image& image, const detail::Code& linked,
                                  Triple /*dim*/) override {
        if (image.frame_bytes > frame_bytes_) {
            const u64 bytes = round_up(std::max(image.frame_bytes, 2 * frame_bytes_), frame_alignment);
            Bytes larger = allocate_aligned(bytes * threads_, frame_alignment);
            if (!larger)
                fail(ErrorCode::out_of_memory, {"its cubes need ", bytes, " bytes for each of ", threads_, " threads"});
            frames_ = std::move(larger);
            frame_bytes_ = bytes;
        }
        auto code = std::make_unique<Code>();
        code->run_cubes = linked.run_cubes;
        code->threads.resize(threads_);
        code->frame_bytes = frame_bytes_;
        code->frames = frames_;
        return code;
    }

private:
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
