// Which commands of a graph need no barrier between them.
#pragma once
#include <map>

#include "common/backend.hpp"

namespace cubex::detail {

// All that one command touches.
class Touches {
public:
    void read(Region region) { add(region, false); }
    void write(Region region) { add(region, true); }
    // Kernels that print or fail stay in order, so that their lines do, and the failure that is kept is the first.
    void write_log();

    std::vector<Touch> all;

private:
    void add(Region region, bool writes);
};

// A run of commands, none of which writes what another touches.
class Hazards {
public:
    // Whether this command joins the run. Otherwise it starts the next, as the first of all does.
    bool admit(std::span<const Touch> touches);

private:
    class Ranges {
    public:
        [[nodiscard]] bool meet(const Touch& touch) const;
        void add(const Touch& touch);

    private:
        std::map<u64, u64> ends_;  // by their first addresses; no two overlap
    };

    bool has_begun_ = false;
    Ranges touched_;
    Ranges written_;
};

}  // namespace cubex::detail
