#include "cpu/pool.hpp"

#include <algorithm>
#include <cfenv>

namespace cubex::detail::cpu {
namespace {

constexpr std::size_t max_queued = 4096;

}  // namespace

Pool::Pool(u32 threads) : thread_count_(threads) {
    threads_.reserve(threads);
    for (u32 thread = 0; thread < threads; ++thread)
        threads_.emplace_back([this, thread](const std::stop_token& stop) { serve(stop, thread); });
}

void Pool::add(u64 parts, u64 grain, Work work) {
    std::unique_lock lock(mutex_);
    has_progressed_.wait(lock, [&] { return jobs_.size() < max_queued; });
    jobs_.emplace_back(parts, grain, std::move(work));
    if (jobs_.size() == 1) parts > grain ? has_work_.notify_all() : has_work_.notify_one();
}

void Pool::finish() {
    std::unique_lock lock(mutex_);
    const u64 added = done_ + jobs_.size();
    has_progressed_.wait(lock, [&] { return done_ >= added; });
}

// Long runs keep the prefetcher busy, and short ones at the end keep the threads even.
void Pool::help(Job& job, u32 thread) const {
    for (u64 first = job.next; first < job.parts;) {
        const u64 left = job.parts - first;
        const u64 end = first + std::min(left, std::max(job.grain, left / (u64{4} * thread_count_)));
        if (!job.next.compare_exchange_weak(first, end)) continue;
        job.work(first, end, thread);
        first = job.next;
    }
}

void Pool::serve(const std::stop_token& stop, u32 thread) {
    // A thread inherits the rounding of the one that made it.
    std::fesetenv(FE_DFL_ENV);
    std::unique_lock lock(mutex_);
    while (has_work_.wait(lock, stop, [&] { return !jobs_.empty() && jobs_.front().next < jobs_.front().parts; })) {
        Job& job = jobs_.front();
        ++job.helpers;
        lock.unlock();
        help(job, thread);
        lock.lock();
        if (--job.helpers != 0) continue;
        jobs_.pop_front();
        ++done_;
        has_progressed_.notify_all();
        if (!jobs_.empty() && jobs_.front().parts > jobs_.front().grain) has_work_.notify_all();
    }
}

}  // namespace cubex::detail::cpu
