#include "cpu/pool.hpp"

#include <algorithm>
#include <cfenv>
#include <chrono>

#include "common/default_rounding.hpp"

namespace cubex::detail::cpu {
namespace {

using Clock = std::chrono::steady_clock;

// About what it takes to wake a thread and to hear back from it.
constexpr float brief_seconds = 20e-6F;
// The longest that a brief job lies in the queue if nobody waits for it.
constexpr std::chrono::microseconds doze(200);

}  // namespace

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

u64 Pool::push(Pace& pace, u64 parts, u64 grain, Run* run, std::span<const std::byte> work,
               std::span<const std::byte> data, std::shared_ptr<void> held) {
    std::unique_lock lock(mutex_);
    has_progressed_.wait(lock, [&] { return added_ - done_ < max_queued; });
    Job& job = jobs_[added_ % max_queued];
    job.parts = parts;
    job.grain = grain;
    const float seconds = pace.seconds.load(std::memory_order_relaxed) * static_cast<float>(parts);
    job.pace = &pace;
    job.is_brief = seconds < brief_seconds;
    job.run = run;
    job.held = std::move(held);
    job.next = 0;
    std::ranges::copy(work, job.work);
    std::ranges::copy(data, job.data);
    if (added_++ == done_) unannounced_seconds_ = 0;
    const bool was_announced = unannounced_seconds_ >= brief_seconds;
    unannounced_seconds_ += is_dozing_ || !job.is_brief ? seconds : brief_seconds;
    if (!was_announced && unannounced_seconds_ >= brief_seconds) announce();
    return added_;
}

void Pool::announce() {
    front().parts > front().grain && !front().is_brief ? has_work_.notify_all() : has_work_.notify_one();
}

// The caller stands for the first thread, with its number.
void Pool::wait(u64 job) {
    if (has_ended(job)) return;
    std::unique_lock lock(mutex_);
    while (!has_ended(job) && !is_first_lent_ && front().is_brief && front().helpers == 0) {
        const DefaultRounding exact;
        is_first_lent_ = true;
        join_front(lock, 0);
        is_first_lent_ = false;
    }
    if (has_room()) announce();
    has_progressed_.wait(lock, [&] { return has_ended(job); });
}

bool Pool::has_room() const {
    return done_ != added_ && front().next < front().parts && !(front().is_brief && front().helpers != 0);
}

bool Pool::is_front_withheld() const {
    return done_ != added_ && front().is_brief && front().helpers != 0 && front().parts > front().grain;
}

void Pool::share_front() {
    front().is_brief = false;
    has_work_.notify_all();
}

bool Pool::join_front(std::unique_lock<std::mutex>& lock, u32 thread) {
    Job& job = front();
    ++job.helpers;
    if (!is_dozing_ && is_front_withheld()) has_work_.notify_one();
    lock.unlock();
    help(job, thread);
    lock.lock();
    if (--job.helpers != 0) return false;
    job.held.reset();
    ++done_;
    has_progressed_.notify_all();
    if (done_ != added_ && front().parts > front().grain && !front().is_brief) has_work_.notify_all();
    return true;
}

// Long runs keep the prefetcher busy, and short ones at the end keep the threads even.
void Pool::help(Job& job, u32 thread) {
    const Clock::time_point start = Clock::now();
    float seconds = 0;
    u64 taken = 0;
    for (u64 first = job.next; first < job.parts;) {
        if (job.is_brief && seconds > 2 * brief_seconds) {
            const std::scoped_lock lock(mutex_);
            share_front();
        }
        const u64 left = job.parts - first;
        const u64 end = first + std::min(left, std::max(job.grain, left / (u64{4} * thread_count_)));
        if (!job.next.compare_exchange_weak(first, end)) continue;
        job.run(job, first, end, thread);
        taken += end - first;
        seconds = std::chrono::duration<float>(Clock::now() - start).count();
        first = job.next;
    }
    job.run(job, job.parts, job.parts, thread);
    if (taken != 0) job.pace->seconds.store(seconds / static_cast<float>(taken), std::memory_order_relaxed);
}

// The others' last parts seldom take as long as going to sleep and waking would.
void Pool::await_briefly(u64 job, std::unique_lock<std::mutex>& lock) const {
    lock.unlock();
    const auto end = Clock::now() + std::chrono::microseconds(100);
    while (!has_ended(job) && Clock::now() < end) std::this_thread::yield();
    while (!lock.try_lock()) std::this_thread::yield();
}

// One thread dozes for as long as jobs keep coming. It also sees when a job that was taken for brief is not.
void Pool::await_work(std::unique_lock<std::mutex>& lock, u32 thread) {
    for (u64 seen = 0; !is_stopping_ && !(has_room() && (thread != 0 || !is_first_lent_));) {
        if (is_dozing_ || (seen == added_ && !is_front_withheld())) {
            has_work_.wait(lock);
            continue;
        }
        seen = added_;
        const u64 watched = is_front_withheld() ? done_ + 1 : 0;
        is_dozing_ = true;
        const bool has_dozed = has_work_.wait_for(lock, doze) == std::cv_status::timeout;
        is_dozing_ = false;
        if (has_dozed && watched == done_ + 1) share_front();
    }
}

void Pool::serve(u32 thread) {
    // A thread inherits the rounding of the one that made it.
    std::fesetenv(FE_DFL_ENV);
    std::unique_lock lock(mutex_);
    for (;;) {
        await_work(lock, thread);
        if (is_stopping_) return;
        if (!join_front(lock, thread) && done_ + 1 != added_) await_briefly(done_ + 1, lock);
    }
}

}  // namespace cubex::detail::cpu
