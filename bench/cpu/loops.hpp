// What one would write by hand for a CPU.
#pragma once
#include <barrier>
#include <functional>
#include <thread>
#include <vector>

namespace loops {

/// Threads that last, and each take an equal part of a range.
class Team {
public:
    explicit Team(unsigned threads);
    Team(const Team&) = delete;
    ~Team();

    using Work = std::function<void(std::size_t first, std::size_t count, unsigned thread)>;
    void run(std::size_t count, Work work);

private:
    std::barrier<> meeting_;
    Work work_;
    std::size_t count_ = 0;
    std::vector<std::jthread> threads_;
};

void gelu(const float* x, float* y, std::size_t count);
// These two use the widest vectors that the processor has.
void saxpy(float a, const float* x, float* y, std::size_t count);
float sum(const float* x, std::size_t count);

}  // namespace loops
