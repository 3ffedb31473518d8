// Threads that take jobs in order, and share the parts of each. Waking one takes longer than a brief job does, so
// whoever waits for such a job runs it.
#pragma once
#include <atomic>
#include <condition_variable>
#include <cubex/ir/contract.hpp>
#include <limits>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

namespace cubex::detail::cpu {

// The seconds that a part of some kind of job last took.
struct Pace {
    std::atomic<float> seconds = std::numeric_limits<float>::infinity();
};

class Pool {
public:
    explicit Pool(u32 threads);
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;
    ~Pool();

    // Has threads call `work(first, end, thread, data)` for runs of at least `grain` parts, with a copy of `data`, and
    // each then for an empty run. The work must not throw. This takes nothing from the heap, and waits only if very
    // many jobs are queued. The pace must outlive the job.
    template <class Work>
    u64 add(Pace& pace, u64 parts, u64 grain, const Work& work, std::span<const std::byte> data = {},
            std::shared_ptr<void> held = nullptr) {
        static_assert(std::is_trivially_copyable_v<Work> && sizeof(Work) <= sizeof(Job::work));
        const auto run = [](const Job& job, u64 first, u64 end, u32 thread) {
            (*reinterpret_cast<const Work*>(job.work))(first, end, thread, job.data);
        };
        return push(pace, parts, grain, run, std::as_bytes(std::span(&work, 1)), data, std::move(held));
    }

    // Jobs are numbered from 1.
    [[nodiscard]] u64 added() const { return added_; }
    [[nodiscard]] bool has_ended(u64 job) const { return done_ >= job; }
    void wait(u64 job);

private:
    struct Job;
    using Run = void(const Job& job, u64 first, u64 end, u32 thread);

    struct Job {
        u64 parts = 0;
        u64 grain = 0;
        Pace* pace = nullptr;
        std::atomic<bool> is_brief = false;  // then only one thread works on it
        Run* run = nullptr;
        std::shared_ptr<void> held;
        std::atomic<u64> next = 0;
        u32 helpers = 0;
        alignas(16) std::byte work[48];
        alignas(16) std::byte data[max_argument_bytes];
    };

    static constexpr u64 max_queued = 1024;

    u64 push(Pace& pace, u64 parts, u64 grain, Run* run, std::span<const std::byte> work,
             std::span<const std::byte> data, std::shared_ptr<void> held);
    [[nodiscard]] Job& front() const { return jobs_[done_ % max_queued]; }
    // Whether another thread could help with the front job now, and whether only its being brief keeps others out.
    [[nodiscard]] bool has_room() const;
    [[nodiscard]] bool is_front_withheld() const;
    void stop();
    void announce();
    void share_front();
    // Returns whether that ended it.
    bool join_front(std::unique_lock<std::mutex>& lock, u32 thread);
    void help(Job& job, u32 thread);
    void await_work(std::unique_lock<std::mutex>& lock, u32 thread);
    void await_briefly(u64 job, std::unique_lock<std::mutex>& lock) const;
    void serve(u32 thread);

    const u32 thread_count_;
    std::mutex mutex_;
    std::condition_variable has_work_;
    std::condition_variable has_progressed_;
    const std::unique_ptr<Job[]> jobs_{new Job[max_queued]};
    std::atomic<u64> added_ = 0;
    std::atomic<u64> done_ = 0;
    float unannounced_seconds_ = 0;  // of the jobs for which no thread was woken
    bool is_dozing_ = false;         // whether a thread will soon look for jobs of its own accord
    bool is_first_lent_ = false;     // whether a caller of `wait` stands for the first thread
    bool is_stopping_ = false;
    std::vector<std::thread> threads_;
};

}  // namespace cubex::detail::cpu
