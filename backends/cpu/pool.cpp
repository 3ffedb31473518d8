#include "cpu/pool.hpp"

#include <algorithm>
#include <cfenv>
#include <chrono>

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

void Pool::wait(u64 job) {
    if (has_ended(job)) return;
    std::unique_lock lock(mutex_);
    while (!has_ended(job) && !is_taken_ && front().is_brief) run_alone(lock);
    if (has_parts_to_take()) announce();
    has_progressed_.wait(lock, [&] { return has_ended(job); });
}

// No other thread works meanwhile, so this one can stand for the first. If the job is not brief after all, they get the
// rest of it.
void Pool::run_alone(std::unique_lock<std::mutex>& lock) {
    Job& job = front();
    is_taken_ = true;
    lock.unlock();
    std::fenv_t callers;
    std::fegetenv(&callers);
    std::fesetenv(FE_DFL_ENV);
    help(job, 0, 2 * brief_seconds);
    std::fesetenv(&callers);
    lock.lock();
    is_taken_ = job.is_brief = false;
    if (job.next == job.parts) end_front();
}

void Pool::end_front() {
    front().held.reset();
    ++done_;
    has_progressed_.notify_all();
}

bool Pool::has_parts_to_take() const { return done_ != added_ && !is_taken_ && front().next < front().parts; }

// Long runs keep the prefetcher busy, and short ones at the end keep the threads even.
void Pool::help(Job& job, u32 thread, float most_seconds) const {
    const Clock::time_point start = Clock::now();
    float seconds = 0;
    u64 taken = 0;
    for (u64 first = job.next; first < job.parts && seconds < most_seconds;) {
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
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
    while (!has_ended(job) && std::chrono::steady_clock::now() < end) std::this_thread::yield();
    while (!lock.try_lock()) std::this_thread::yield();
}

// One thread dozes for as long as jobs keep coming.
void Pool::await_work(std::unique_lock<std::mutex>& lock) {
    for (u64 seen = 0; !is_stopping_ && !has_parts_to_take();) {
        if (is_dozing_ || seen == added_) {
            has_work_.wait(lock);
            continue;
        }
        seen = added_;
        is_dozing_ = true;
        has_work_.wait_for(lock, doze);
        is_dozing_ = false;
    }
}

void Pool::serve(u32 thread) {
    // A thread inherits the rounding of the one that made it.
    std::fesetenv(FE_DFL_ENV);
    std::unique_lock lock(mutex_);
    for (;;) {
        await_work(lock);
        if (is_stopping_) return;
        Job& job = front();
        if (job.is_brief) {
            run_alone(lock);
            if (has_parts_to_take() && !front().is_brief) announce();
            continue;
        }
        ++job.helpers;
        lock.unlock();
        help(job, thread, std::numeric_limits<float>::infinity());
        lock.lock();
        if (--job.helpers != 0) {
            if (done_ + 1 != added_) await_briefly(done_ + 1, lock);
            continue;
        }
        end_front();
        if (done_ != added_ && front().parts > front().grain && !front().is_brief) has_work_.notify_all();
    }
}

}  // namespace cubex::detail::cpu
