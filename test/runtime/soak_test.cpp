// Threads that do everything at once. The test named "a long soak" is run only by name.
#include <atomic>
#include <barrier>
#include <random>
#include <thread>

#include "runtime/work.hpp"
#include "support/system.hpp"

using namespace test;

namespace {

constexpr int thread_count = 8;

// Keeps a buffer whose elements are all `expected`, whatever it does with it.
class Worker {
public:
    Worker(const Device& device, unsigned seed) : device_(device), stream_(device.make_stream()), random_(seed) {
        stream_.fill(y_, expected_);
    }

    // Whether the buffer was right, if this looked.
    bool step() {
        const u64 choice = random_() % 1000;
        if (choice < 450) {
            work::add(stream_, y_, 3);
            expected_ += 3;
        } else if (choice < 550) {
            work::twice(stream_, y_, static_cast<u32>(random_() % 5000));
            expected_ *= 2;
        } else if (choice < 700) {
            Buffer<u32> moved = (choice % 2 == 0 ? stream_ : device_.stream()).allocate<u32>(y_.size());
            stream_.copy(y_, moved);
            y_ = std::move(moved);
        } else if (choice < 850) {
            stream_.fill(stream_.allocate<u32>(1 + random_() % 20'000).view(0, 1), 0);
        } else if (choice < 880) {
            y_ = stream_.upload(Words(1 + random_() % 200, expected_));
        } else if (choice < 920) {
            move_to(choice < 882 ? device_.make_stream() : choice % 2 == 0 ? device_.stream() : own_);
        } else if (choice < 930) {
            const Graph graph = device_.record([&](const Stream& recording) { work::add(recording, y_, 1); });
            stream_.replay(graph);
            stream_.replay(graph);
            expected_ += 2;
        } else if (choice < 931) {
            device_.trim();
        } else if (choice < 970) {
            stream_.flush();
        } else {
            return y_.download() == Words(y_.size(), expected_);
        }
        return true;
    }

private:
    void move_to(const Stream& next) {
        next.wait(stream_.event());
        stream_ = next;
    }

    Device device_;
    Stream stream_;
    Stream own_ = stream_;
    std::mt19937_64 random_;
    Buffer<u32> y_ = stream_.allocate<u32>(100);
    u32 expected_ = 1;
};

// Gives the growth of the process after the first quarter.
i64 soak(const Device& device, int operations) {
    std::atomic<int> wrong = 0;
    u64 early = 0;
    std::barrier warmed(thread_count, [&]() noexcept { early = test::resident_bytes(); });
    std::vector<std::thread> threads;
    threads.reserve(thread_count);
    for (unsigned seed = 0; seed < thread_count; ++seed) {
        threads.emplace_back([&, seed] {
            Worker worker(device, seed);
            for (int i = 0; i < operations / thread_count; ++i) {
                if (i == operations / thread_count / 4) warmed.arrive_and_wait();
                wrong += worker.step() ? 0 : 1;
            }
        });
    }
    for (std::thread& thread : threads) thread.join();
    const auto growth = static_cast<i64>(test::resident_bytes() - early);
    CHECK(wrong == 0);
    CHECK(device.memory().used_bytes == 0);
    device.trim();
    CHECK(device.memory().reserved_bytes == 0);
    return growth;
}

}  // namespace

TEST_CASE_METHOD(OnDevice, "threads mix all operations, and leave nothing behind") { soak(device, 16'000); }

TEST_CASE_METHOD(OnDevice, "a long soak", "[.]") {
    const i64 growth = soak(device, 1'000'000);
    WARN("the process grew by " << growth / 1024 << " KiB");
    CHECK(growth < 64 << 20);
}
