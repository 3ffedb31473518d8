// Threads that take jobs in order, and share the parts of each.
#pragma once
#include <atomic>
#include <condition_variable>
#include <cubex/ir/elements.hpp>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace cubex::detail::cpu {

class Pool {
public:
    // Does the parts from `first` up to `end`, on the thread of that number. It must not throw.
    using Work = std::function<void(u64 first, u64 end, u32 thread)>;

    explicit Pool(u32 threads);
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;
    ~Pool() { finish(); }

    // A thread takes at least `grain` parts at once. It waits only if very many jobs are queued.
    void add(u64 parts, u64 grain, Work work);
    // Waits for the jobs added so far.
    void finish();

private:
    struct Job {
        Job(u64 count, u64 least, Work body) : parts(count), grain(least), work(std::move(body)) {}

        u64 parts;
        u64 grain;
        Work work;
        std::atomic<u64> next = 0;
        u32 helpers = 0;
    };

    void serve(const std::stop_token& stop, u32 thread);
    void help(Job& job, u32 thread) const;

    const u32 thread_count_;
    std::mutex mutex_;
    std::condition_variable_any has_work_;
    std::condition_variable has_progressed_;
    std::deque<Job> jobs_;
    u64 done_ = 0;
    std::vector<std::jthread> threads_;
};

}  // namespace cubex::detail::cpu
