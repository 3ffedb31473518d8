#include "cpu/pool.hpp"

#include <algorithm>
#include <cfenv>
#include <chrono>

namespace cubex::detail::cpu {

Pool::Pool(u32 threads) : thread_count_(threads) {
    threads_.reserve(threads);
    try {
        for (u32 thread = 0; thread < threads; ++thread) threads_.emplace_back([this, thread] { serve(thread); });
    } catch (...) {
        stop();
        throw;
    }
}

Pool::~Pool() {
    wait(added());
    stop();
}

void Pool::stop() {
    std::unique_lock lock(mutex_);
    is_stopping_ = true;
    lock.unlock();
    has_work_.notify_all();
    for (std::thread& thread : threads_) thread.join();
}

u64 Pool::push(u64 parts, u64 grain, Run* run, std::span<const std::byte> work, std::span<const std::byte> data,
               std::shared_ptr<void> held) {
    std::unique_lock lock(mutex_);
    has_progressed_.wait(lock, [&] { return added_ - done_ < max_queued; });
    Job& job = jobs_[added_ % max_queued];
    job.parts = parts;
    job.grain = grain;
    job.run = run;
    job.held = std::move(held);
    job.next = 0;
    std::ranges::copy(work, job.work);
    std::ranges::copy(data, job.data);
    if (added_++ == done_) parts > grain ? has_work_.notify_all() : has_work_.notify_one();
    return added_;
}

void Pool::wait(u64 job) {
    std::unique_lock lock(mutex_);
    has_progressed_.wait(lock, [&] { return has_ended(job); });
}

// Long runs keep the prefetcher busy, and short ones at the end keep the threads even.
void Pool::help(Job& job, u32 thread) const {
    for (u64 first = job.next; first < job.parts;) {
        const u64 left = job.parts - first;
        const u64 end = first + std::min(left, std::max(job.grain, left / (u64{4} * thread_count_)));
        if (!job.next.compare_exchange_weak(first, end)) continue;
        job.run(job, first, end, thread);
        first = job.next;
    }
    job.run(job, job.parts, job.parts, thread);
}

// The others' last parts seldom take as long as going to sleep and waking would.
void Pool::await_briefly(u64 job, std::unique_lock<std::mutex>& lock) const {
    lock.unlock();
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
    while (!has_ended(job) && std::chrono::steady_clock::now() < end) std::this_thread::yield();
    while (!lock.try_lock()) std::this_thread::yield();
}

void Pool::serve(u32 thread) {
    // A thread inherits the rounding of the one that made it.
    std::fesetenv(FE_DFL_ENV);
    std::unique_lock lock(mutex_);
    for (;;) {
        has_work_.wait(lock, [&] { return is_stopping_ || (done_ != added_ && front().next < front().parts); });
        if (is_stopping_) return;
        Job& job = front();
        ++job.helpers;
        lock.unlock();
        help(job, thread);
        lock.lock();
        if (--job.helpers != 0) {
            if (done_ + 1 != added_) await_briefly(done_ + 1, lock);
            continue;
        }
        job.held.reset();
        ++done_;
        has_progressed_.notify_all();
        if (done_ != added_ && front().parts > front().grain) has_work_.notify_all();
    }
}

}  // namespace cubex::detail::cpu
