// How long launches take, so that no submission lasts long enough for the system to reset the GPU: amdgpu allows 2 s.
#pragma once
#include <optional>
#include <unordered_map>

#include "common/backend.hpp"

namespace cubex::detail::vulkan {

// The commands of one submission, by what they are expected to take. Both limits leave room for launches that take
// several times as long as they did, as they may on other data.
struct Budget {
    static constexpr double most_seconds = 0.025;
    static constexpr u32 most_commands = 128;

    [[nodiscard]] bool has_room_for(double more) const {
        return commands == 0 || (commands < most_commands && seconds + more <= most_seconds);
    }
    void spend(double more) {
        seconds += more;
        ++commands;
    }

    double seconds = 0;
    u32 commands = 0;
};

// At a rate that the slowest bus has.
inline double transfer_seconds(u64 bytes) { return static_cast<double>(bytes) / 3e9; }

// One thread at a time.
class Durations {
public:
    // Launches are of one kind if they have one pipeline, and their grids and numbers are within a factor of two.
    using Kind = u64;
    static Kind kind_of(const Dispatch& work);

    [[nodiscard]] std::optional<double> seconds(Kind kind) const;

    void note(Kind kind, double seconds);

    // Forgets all if several launches took far more or less than they were expected to, since any may be the cause.
    void check(double expected, double taken);

private:
    std::unordered_map<Kind, double> seconds_;
};

}  // namespace cubex::detail::vulkan
